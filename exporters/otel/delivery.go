package otel

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

// queue guards the SDK's batching processor, which drops spans without saying how many. With no more unsent spans
// let in than it has room for, every drop happens here.
type queue struct {
	sdktrace.SpanProcessor
	delivery *delivery
	size     int64
}

func newQueue(d *delivery, env environment) *queue {
	batcher := sdktrace.NewBatchSpanProcessor(d,
		sdktrace.WithMaxQueueSize(env.queueSize), sdktrace.WithMaxExportBatchSize(min(env.batchSize, env.queueSize)), sdktrace.WithBatchTimeout(env.delay))
	return &queue{batcher, d, int64(env.queueSize)}
}

// OnEnd runs in the poll loop, so it leaves even the logging to the sending goroutine.
func (q *queue) OnEnd(s sdktrace.ReadOnlySpan) {
	if q.delivery.unsent.Add(1) > q.size {
		q.delivery.unsent.Add(-1)
		q.delivery.dropped.Add(1)
		q.delivery.overflowed.Store(true)
		return
	}
	q.SpanProcessor.OnEnd(s)
}

// delivery wraps a sender to count what is lost, to log changes of health, and to be abortable.
type delivery struct {
	sdktrace.SpanExporter
	logger  *slog.Logger
	aborted context.Context
	abort   context.CancelFunc

	unsent     atomic.Int64
	dropped    atomic.Uint64
	overflowed atomic.Bool
	// The SDK never calls ExportSpans concurrently.
	losing bool
}

func newDelivery(sender sdktrace.SpanExporter, logger *slog.Logger) *delivery {
	d := &delivery{SpanExporter: sender, logger: logger}
	d.aborted, d.abort = context.WithCancel(context.Background())
	return d
}

// ExportSpans returns no error, because the SDK would print each one.
func (d *delivery) ExportSpans(ctx context.Context, spans []sdktrace.ReadOnlySpan) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(d.aborted, cancel)()

	err := d.SpanExporter.ExportSpans(ctx, spans)
	lost := spansLost(err, uint64(len(spans)))
	d.dropped.Add(lost)
	d.unsent.Add(-int64(len(spans)))

	overflowed := d.overflowed.Swap(false)
	losing := lost > 0 || overflowed
	switch {
	case losing == d.losing:
	case lost > 0 && d.aborted.Err() != nil:
		d.logger.Warn("Spans are being dropped: the collector did not take them before shutdown")
	case lost > 0:
		d.logger.Warn("Spans are being dropped: check the collector and the OTEL_EXPORTER_OTLP_* variables", "err", clip(err.Error()))
	case overflowed:
		d.logger.Warn("Spans are being dropped: the queue is full; raise OTEL_BSP_MAX_QUEUE_SIZE or check the collector")
	default:
		d.logger.Info("Spans are reaching the collector again", "dropped_total", d.dropped.Load())
	}
	d.losing = losing
	return nil
}

// partialSuccess matches the SDK's error for a batch that was taken in part. The type itself is internal.
type partialSuccess interface {
	error
	ErrorType() string
}

func spansLost(err error, sent uint64) uint64 {
	if err == nil {
		return 0
	}
	if partial, found := errors.AsType[partialSuccess](err); found {
		text := partial.Error()
		var rejected uint64
		if _, err := fmt.Sscanf(text[strings.LastIndexByte(text, '(')+1:], "%d spans rejected)", &rejected); err == nil {
			return min(rejected, sent)
		}
	}
	return sent
}
