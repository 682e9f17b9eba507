// Package otel sends the node's events as OpenTelemetry spans, as the standard OTEL_* variables direct.
package otel

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"time"

	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	serviceName = "podresources-exporter"
	scopeName   = "github.com/podresources/podresources-exporter/exporters/otel"

	// These and the web server's second of grace keep a shutdown within five seconds.
	flushTimeout = 3500 * time.Millisecond
	abortTimeout = 500 * time.Millisecond
)

// Config is what tracing needs beyond the environment.
type Config struct {
	Node, Version string
	Logger        *slog.Logger
	// Console takes the spans when OTEL_TRACES_EXPORTER is "console".
	Console io.Writer
}

// Exporter turns events into spans. It is safe for concurrent use.
type Exporter struct {
	provider *sdktrace.TracerProvider
	tracer   trace.Tracer
	sampler  sdktrace.Sampler
	delivery *delivery
}

// New reads the OTEL_* variables, and returns nil if they leave tracing off. Nothing dials until there is a span to send.
//
// A stray value is logged and ignored. An error means that tracing cannot be done as safely as was asked, and is off.
func New(ctx context.Context, config Config) (*Exporter, error) {
	env, ignored := readEnvironment()
	if ignored != nil {
		config.Logger.Warn(ignoredValue, "err", ignored)
	}
	if env.transport == transportNone {
		return nil, nil
	}
	if err := checkConnection(); err != nil && env.transport != transportConsole {
		return nil, err
	}
	logSDKErrors(config.Logger)
	identity, err := resource.New(ctx,
		resource.WithAttributes(
			semconv.ServiceName(serviceName), semconv.ServiceVersion(config.Version), semconv.K8SNodeName(config.Node)),
		resource.WithTelemetrySDK(),
		resource.WithFromEnv(), // last, so that it wins
	)
	if err != nil {
		config.Logger.Warn(ignoredValue, "err", "OTEL_RESOURCE_ATTRIBUTES has an entry that is not key=value")
	}
	sender, err := newSender(ctx, env.transport, config.Console)
	if err != nil {
		return nil, fmt.Errorf("setting up %s tracing from the OTEL_EXPORTER_OTLP_* variables: %w", env.transport, err)
	}

	delivery := newDelivery(sender, config.Logger)
	provider := sdktrace.NewTracerProvider(
		sdktrace.WithResource(identity),
		sdktrace.WithSampler(env.sampler),
		sdktrace.WithIDGenerator(givenIDs{}),
		sdktrace.WithSpanProcessor(newQueue(delivery, env)),
	)
	config.Logger.Info("Tracing is on", "transport", string(env.transport))
	return &Exporter{
		provider: provider,
		tracer:   provider.Tracer(scopeName, trace.WithInstrumentationVersion(config.Version)),
		sampler:  env.sampler,
		delivery: delivery,
	}, nil
}

// Export queues the spans of the events. It never blocks: a span that finds the queue full is dropped.
func (e *Exporter) Export(events []snapshot.Event) {
	for _, event := range events {
		recordEvent(e.tracer, event)
	}
}

// Dropped counts the spans that found the queue full, could not be sent, or were rejected by the collector.
func (e *Exporter) Dropped() uint64 {
	return e.delivery.dropped.Load()
}

// Sampled reports whether the spans of that trace are sent.
func (e *Exporter) Sampled(ref snapshot.SpanRef) bool {
	id := parseIDs(ref)
	if !id.IsValid() {
		return false
	}
	decision := e.sampler.ShouldSample(sdktrace.SamplingParameters{ParentContext: context.Background(), TraceID: id.TraceID()})
	return decision.Decision == sdktrace.RecordAndSample
}

// Shutdown sends what is queued, until ctx ends and for flushTimeout at most. The rest is dropped.
func (e *Exporter) Shutdown(ctx context.Context) {
	flush, cancelFlush := context.WithTimeout(ctx, flushTimeout)
	defer cancelFlush()

	// The SDK leaves an export running when its context ends, so abort that first and give it a moment to return.
	wait, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	context.AfterFunc(flush, func() {
		e.delivery.abort()
		select {
		case <-time.After(abortTimeout):
			giveUp()
		case <-wait.Done():
		}
	})
	if err := e.provider.Shutdown(wait); err != nil {
		e.delivery.logger.Warn("Some spans were not sent before shutdown", "err", err)
	}
}
