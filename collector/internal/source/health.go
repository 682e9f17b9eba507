package source

import (
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// health is one source's record of success and failure.
type health struct {
	snapshot.Source
	logger *slog.Logger
	// changed is set from a change of health until a poll reports it.
	changed            bool
	readStart, readEnd time.Time
	// An optional source is off, and not down, while it is refused. It is then in no snapshot.
	optional, off bool
	// neverDown turns an optional source off on any failure.
	neverDown bool
	// lastFailure is the reader's own. One that waits to try again gives the same pointer, which is no new error.
	lastFailure *snapshot.Failure
}

// record takes the result of one read, and logs it if it changes the source's health.
func (h *health) record(now time.Time, failure *snapshot.Failure) {
	wasOff, before := h.off, h.Failure
	h.off = h.optional && failure != nil && (failure.IsRefusal() || wasOff || h.neverDown)
	h.Up = failure == nil
	switch {
	case h.off:
		h.Failure = nil
		if !wasOff {
			h.logger.Info("Source is off", "name", h.Name, "err", input.Text(failure.Message), "remedy", failure.Remedy)
		}
	case h.Up:
		h.Failure = nil
		h.LastSuccess = now
		if before != nil {
			h.changed = true
			h.logger.Info("Source is up again", "name", h.Name)
		}
	case before == nil || failure != h.lastFailure:
		h.lastFailure = failure
		h.Failure = new(*failure)
		h.Failure.Message = input.Text(failure.Message)
		counts := map[snapshot.Reason]uint64{} // published snapshots share the old map
		maps.Copy(counts, h.Errors)
		counts[failure.Reason]++
		h.Errors = counts
		if before == nil || before.Reason != failure.Reason {
			h.changed = true
			h.logger.Warn("Source is down", "name", h.Name, "reason", failure.Reason, "err", h.Failure.Message, "remedy", failure.Remedy)
		}
	}
}

// reportHealth returns every source's health, and an event if any has changed since the last call.
func reportHealth(sources []*health, pollStart, now time.Time) ([]snapshot.Source, *snapshot.HealthChanged) {
	sources = slices.DeleteFunc(slices.Clone(sources), func(source *health) bool { return source.off })
	all := make([]snapshot.Source, len(sources))
	changed := false
	for i, source := range sources {
		all[i] = source.Source
		changed = changed || source.changed
	}
	if !changed {
		return all, nil
	}
	during := func(at time.Time) time.Time { return pollStart.Add(max(at.Sub(pollStart), 0)) }
	event := &snapshot.HealthChanged{Start: pollStart, End: during(now)}
	for _, source := range sources {
		event.Reads = append(event.Reads, snapshot.SourceRead{Source: source.Source, Changed: source.changed, Start: during(source.readStart), End: during(source.readEnd)})
		source.changed = false
	}
	return all, event
}
