// Package events keeps a Kubernetes Event true for as long as its finding holds, and writes another when it clears.
//
// It does not use client-go's recorder, whose Events have random names. A name that follows from the finding is what
// keeps a restarted exporter from repeating itself.
package events

import (
	"context"
	"log/slog"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"

	"github.com/podresources/podresources-exporter/collector/apiserver"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Writer keeps the API server's Events in step with one snapshot after another. Its only clock is their times.
type Writer struct {
	store    *store
	schedule *schedule
	logger   *slog.Logger
	newest   chan *snapshot.Snapshot
	results  chan result
	failed   atomic.Uint64
}

// result is the end of one write.
type result struct {
	write
	// stored is the Event as the API server now has it, unless the write failed.
	stored  *corev1.Event
	failure *writeFailure
}

// New dials nothing yet. An empty kubeconfig means the credentials of the pod that this runs in.
func New(kubeconfig string, logger *slog.Logger) (*Writer, error) {
	server, err := apiserver.New(kubeconfig)
	if err != nil {
		return nil, err
	}
	client := server.Client(corev1.SchemeGroupVersion.WithKind("Event"), &corev1.Event{})
	return &Writer{
		store: &store{server, client, writeTimeout}, schedule: newSchedule(), logger: logger,
		newest: make(chan *snapshot.Snapshot, 1), results: make(chan result),
	}, nil
}

// Offer hands over a snapshot, in place of any that Run has not taken yet. It never blocks, and is for one goroutine.
func (w *Writer) Offer(snap *snapshot.Snapshot) {
	select {
	case <-w.newest:
	default:
	}
	w.newest <- snap
}

// Failed counts the attempts that the API server refused or did not answer.
func (w *Writer) Failed() uint64 { return w.failed.Load() }

// Run writes until ctx ends.
func (w *Writer) Run(ctx context.Context) {
	for {
		select {
		case snap := <-w.newest:
			w.schedule.update(snap)
		case ended := <-w.results:
			w.record(ended)
		case <-ctx.Done():
			return
		}
		w.startWrites(ctx)
	}
}

// startWrites gives each write a goroutine, so that a namespace whose webhook hangs holds up no other.
func (w *Writer) startWrites(ctx context.Context) {
	for _, next := range w.schedule.take() {
		go func() {
			stored, failure := w.store.put(ctx, next.event, next.unlessWrittenSince)
			if ctx.Err() != nil {
				return
			}
			select {
			case w.results <- result{next, stored, failure}:
			case <-ctx.Done():
			}
		}()
	}
}

// record counts a failure, and logs the first of a run of them.
func (w *Writer) record(ended result) {
	if ended.failure != nil {
		w.failed.Add(1)
		if len(w.schedule.failing) == 0 {
			w.logger.Warn("Cannot write an Event", "namespace", ended.event.Namespace, "err", ended.failure.Message, "remedy", ended.failure.Remedy)
		}
	}
	w.schedule.record(ended)
}
