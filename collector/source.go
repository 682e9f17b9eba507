package collector

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/internal/source/pods"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// health is one source's record of success and failure.
type health struct {
	snapshot.Source
	logger *slog.Logger
	// changed is set from a change of health until a poll reports it.
	changed            bool
	readStart, readEnd time.Time
}

// record takes the result of one read, and logs it if it changes the source's health.
func (h *health) record(now time.Time, failure *snapshot.Failure) {
	before := h.Failure
	if failure == nil {
		h.Up, h.Failure, h.LastSuccess = true, nil, now
		if before != nil {
			h.changed = true
			h.logger.Info("Source is up again", "name", h.Name)
		}
		return
	}
	failure.Message = input.Text(failure.Message)
	counts := map[snapshot.Reason]uint64{} // published snapshots share the old map
	maps.Copy(counts, h.Errors)
	counts[failure.Reason]++
	h.Up, h.Failure, h.Errors = false, failure, counts
	if before == nil || before.Reason != failure.Reason {
		h.changed = true
		h.logger.Warn("Source is down", "name", h.Name, "reason", failure.Reason, "err", failure.Message, "remedy", failure.Remedy)
	}
}

// lastGood keeps a value through an outage, for a time.
type lastGood[T any] struct {
	value *T
	at    time.Time
	// fresh means that the newest read gave the value.
	fresh bool
}

// set takes the newest read's value, or nil for none.
func (g *lastGood[T]) set(now time.Time, value *T, maxAge time.Duration) {
	if g.fresh = value != nil; g.fresh {
		g.value, g.at = value, now
	} else if now.Sub(g.at) >= maxAge {
		g.value = nil
	}
}

// expiry returns when a stale value goes, or zero.
func (g *lastGood[T]) expiry(maxAge time.Duration) time.Time {
	if g.fresh || g.value == nil {
		return time.Time{}
	}
	return g.at.Add(maxAge)
}

// polled is a source that is read on each poll, on a goroutine of its own so that it can hang alone.
type polled[T any] struct {
	health
	lastGood[T]
	// read may give a value together with a failure, when only a part failed.
	read    func(context.Context) (*T, *snapshot.Failure)
	pending chan readResult[T]
}

type readResult[T any] struct {
	value   *T
	failure *snapshot.Failure
	end     time.Time
}

// begin starts a read, unless the last one is still stuck in the kernel.
func (p *polled[T]) begin(ctx context.Context, clock *steadyClock) {
	p.readStart = clock.Now()
	if p.pending != nil && len(p.pending) == 0 {
		return
	}
	pending, read := make(chan readResult[T], 1), p.read
	p.pending = pending
	go func() {
		value, failure := read(ctx)
		pending <- readResult[T]{value, failure, clock.Now()}
	}()
}

// await waits for the read until giveUp ends.
func (p *polled[T]) await(giveUp context.Context, clock *steadyClock, maxAge time.Duration) {
	var result readResult[T]
	select {
	case result = <-p.pending:
		p.pending = nil
	case <-giveUp.Done():
		result = readResult[T]{failure: input.Timeout(p.Target), end: clock.Now()}
		if len(p.pending) > 0 { // it was done in time, and an earlier source took all the waiting
			result, p.pending = <-p.pending, nil
		}
	}
	if errors.Is(giveUp.Err(), context.Canceled) {
		return // shutting down
	}
	p.readEnd = result.end
	p.record(result.end, result.failure)
	p.set(result.end, result.value, maxAge)
}

// join waits for a read that was given up on. It is for reads that their context ends.
func (p *polled[T]) join() {
	if p.pending != nil {
		<-p.pending
		p.pending = nil
	}
}

// watched is the source of pods, where that is a watch.
type watched struct {
	health
	follower *pods.Watch
	updates  chan podUpdate
}

type podUpdate struct {
	pods.Update
	arrival time.Time
}
