package source

import (
	"context"
	"errors"
	"time"

	"k8s.io/utils/clock"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// request is what a reader may need to know of what to read. Its readings are a copy, as a read can outlast its poll.
type request struct {
	*polldata.Readings
	focus polldata.Focus
}

// readFunc may give a value together with a failure, when only a part failed.
type readFunc[T any] func(context.Context, request) (*T, *snapshot.Failure)

// whole adapts a reader that always reads the same.
func whole[T any](read func(context.Context) (*T, *snapshot.Failure)) readFunc[T] {
	return func(ctx context.Context, _ request) (*T, *snapshot.Failure) { return read(ctx) }
}

// polled is a source that is read on each poll, on a goroutine of its own so that it can hang alone.
type polled[T any] struct {
	*health
	cache[T]
	clock clock.PassiveClock
	read  readFunc[T]
	// pending gives the result of this poll's read. running is full while any read runs.
	pending chan readResult[T]
	running chan struct{}
	// relay is set for a source that is read through one.
	relay input.Relay
	// verify may refuse a value that was read without error. It may be nil.
	verify func(*T) *snapshot.Failure
}

func newPolled[T any](health *health, into *polldata.Reading[T], clock clock.PassiveClock, read readFunc[T]) *polled[T] {
	return &polled[T]{health: health, cache: cache[T]{reading: into}, clock: clock, read: read, running: make(chan struct{}, 1)}
}

type readResult[T any] struct {
	value   *T
	failure *snapshot.Failure
	end     time.Time
}

// begin starts a read once the last one, which may be stuck in the kernel, has ended. The result of that one is
// dropped: it may be older than what this poll has of the other sources.
func (p *polled[T]) begin(ctx context.Context, wanted request) {
	p.readStart = p.clock.Now()
	pending := make(chan readResult[T], 1)
	p.pending = pending
	go func() {
		select {
		case p.running <- struct{}{}:
		case <-ctx.Done():
			return
		}
		value, failure := p.read(ctx, wanted)
		<-p.running
		pending <- readResult[T]{value, failure, p.clock.Now()}
	}()
}

// finish waits for the read until giveUp ends.
func (p *polled[T]) finish(giveUp context.Context) {
	var result readResult[T]
	select {
	case result = <-p.pending:
	case <-giveUp.Done():
		result = readResult[T]{failure: input.Timeout(p.Target), end: p.clock.Now()}
		if len(p.pending) > 0 { // it was done in time, and an earlier source took all the waiting
			result = <-p.pending
		}
	}
	if errors.Is(giveUp.Err(), context.Canceled) {
		return // shutting down is no failure of a source
	}
	p.readEnd = result.end
	p.ReadSeconds = new(result.end.Sub(p.readStart).Seconds())
	if p.verify != nil && result.failure == nil {
		result.failure = p.verify(result.value)
		if result.failure != nil {
			result.value = nil
		}
	}
	p.relay.AddHint(result.failure)
	p.record(result.end, result.failure)
	p.store(result.end, result.value)
}

// wait waits for a read that was given up on, and lets no other begin. It is for reads that their context ends.
func (p *polled[T]) wait() { p.running <- struct{}{} }
