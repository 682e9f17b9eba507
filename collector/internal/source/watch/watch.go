// Package watch keeps a list of objects current through a watch, and says when it is not.
//
// client-go's reflector retries an error inside a stream without telling its caller, never notices a stream that
// falls silent, and holds a whole list in memory. Each of those would leave the exporter blind or too large.
package watch

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/clock"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// maxTimeoutGrowth lets the deadline grow, so that a loaded server is not asked for ever with one that it cannot meet.
const maxTimeoutGrowth = 8

// Watch follows a list of objects through one server.
type Watch[T any] struct {
	// Target is the address or path of the server.
	Target string
	// Timeout is how long the server may owe an answer.
	Timeout              time.Duration
	FirstRetry, MaxRetry time.Duration
	// RefusedRetry is the pause after a refusal, for a source that this turns off. With 0 it is like any failure.
	RefusedRetry time.Duration
	Clock        clock.WithDelayedExecution
	// Relay is set where the server is reached through one.
	Relay input.Relay
	// Follow lists and then watches until that breaks. It returns nil where a new list is all that is needed.
	Follow func(*Attempt[T]) *snapshot.Failure
}

// Run sends updates in order until ctx ends. It reconnects by itself, with a backoff and jitter.
func (w *Watch[T]) Run(ctx context.Context, send func(polldata.Update[T])) {
	retry, timeout, hasWorked := w.FirstRetry, w.Timeout, false
	for {
		attempt := &Attempt[T]{Clock: w.Clock, Timeout: timeout, send: send}
		failure := w.run(ctx, attempt)
		if ctx.Err() != nil {
			return
		}
		hasWorked = hasWorked || !attempt.syncedAt.IsZero()
		if !attempt.syncedAt.IsZero() && w.Clock.Since(attempt.syncedAt) > w.MaxRetry {
			retry = w.FirstRetry
			timeout = w.Timeout
		}
		pause := w.FirstRetry // the source counts as up meanwhile
		if failure != nil {
			w.Relay.AddHint(failure)
			send(polldata.Update[T]{Kind: polldata.Failed, Failure: new(*failure)})
			pause = retry
			retry = min(2*retry, w.MaxRetry)
			// A server that is starting refuses what it will soon allow, so a watch that has worked is tried sooner.
			if w.RefusedRetry > 0 && failure.IsRefusal() && (!hasWorked || pause == w.MaxRetry) {
				pause = w.RefusedRetry
			}
			if failure.Reason == snapshot.ReasonTimeout {
				timeout = min(2*timeout, maxTimeoutGrowth*w.Timeout)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-w.Clock.After(wait.Jitter(pause/2, 1)):
		}
	}
}

func (w *Watch[T]) run(ctx context.Context, attempt *Attempt[T]) *snapshot.Failure {
	var cancel context.CancelCauseFunc
	attempt.Context, cancel = context.WithCancelCause(ctx)
	defer cancel(nil)
	attempt.deadline = w.Clock.AfterFunc(attempt.Timeout, func() { cancel(context.DeadlineExceeded) })
	defer attempt.deadline.Stop()
	failure := w.Follow(attempt)
	if errors.Is(context.Cause(attempt), context.DeadlineExceeded) {
		return input.Timeout(w.Target)
	}
	return failure
}

// Attempt is one list and the watch that follows it. Its context ends if the server owes an answer for too long.
type Attempt[T any] struct {
	context.Context
	Clock   clock.Clock
	Timeout time.Duration

	send     func(polldata.Update[T])
	deadline clock.Timer
	syncedAt time.Time
}

// ExpectAnswer gives the server the whole timeout again.
func (a *Attempt[T]) ExpectAnswer() { a.deadline.Reset(a.Timeout) }

// Answered says that the server owes nothing.
func (a *Attempt[T]) Answered() { a.deadline.Stop() }

// Synced sends the whole list.
func (a *Attempt[T]) Synced(items []*T) {
	a.Answered()
	a.syncedAt = a.Clock.Now()
	a.send(polldata.Update[T]{Kind: polldata.Synced, Items: items})
}

// Send sends an item that has changed or was deleted.
func (a *Attempt[T]) Send(kind polldata.UpdateKind, item *T) {
	a.send(polldata.Update[T]{Kind: kind, Items: []*T{item}})
}
