package pods

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/internal/stage"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	firstRetry = 250 * time.Millisecond
	// A loaded server must not be asked for ever with a deadline that it cannot meet.
	maxTimeoutGrowth = 8
)

// Watch follows the node's pods through one server.
type Watch struct {
	// Target is the address or path of the server.
	Target string

	timeout, maxRetry time.Duration
	// follow lists and then watches until that breaks. It returns nil where the server asked for a new list.
	follow func(*attempt) *snapshot.Failure
}

// attempt is one list and the watch that follows it.
type attempt struct {
	context.Context
	send func(stage.PodUpdate)
	// deadline ends the attempt unless it is stopped. It runs while the server owes an answer.
	deadline *time.Timer
	timeout  time.Duration
}

// Run sends updates in order until ctx ends. It reconnects by itself.
func (w *Watch) Run(ctx context.Context, send func(stage.PodUpdate)) {
	retry, timeout := firstRetry, w.timeout
	for {
		started := time.Now()
		failure := w.attempt(ctx, timeout, send)
		if ctx.Err() != nil {
			return
		}
		if failure != nil {
			send(stage.PodUpdate{Kind: stage.Failed, Failure: failure})
		}
		if failure != nil && failure.Reason == snapshot.ReasonTimeout {
			timeout = min(2*timeout, maxTimeoutGrowth*w.timeout)
		} else if time.Since(started) > w.maxRetry {
			retry, timeout = firstRetry, w.timeout
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait.Jitter(retry/2, 1)):
			retry = min(2*retry, w.maxRetry)
		}
	}
}

func (w *Watch) attempt(ctx context.Context, timeout time.Duration, send func(stage.PodUpdate)) *snapshot.Failure {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	deadline := time.AfterFunc(timeout, func() { cancel(context.DeadlineExceeded) })
	defer deadline.Stop()
	failure := w.follow(&attempt{Context: ctx, send: send, deadline: deadline, timeout: timeout})
	if errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
		return input.Timeout(w.Target)
	}
	return failure
}

func (a *attempt) synced(pods []*snapshot.Pod) {
	a.deadline.Stop()
	a.send(stage.PodUpdate{Kind: stage.Synced, Pods: pods})
}
