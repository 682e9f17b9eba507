package resize

import (
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// checkpointGapTime is how long the two checkpoints may differ before that alone counts as a resize.
const checkpointGapTime = 30 * time.Second

func (t *Tracker) open(start time.Time, tracked *trackedPod, baseline shape) {
	progress := records.Progress{Start: start, Changes: tracked.seen.shape.changesFrom(baseline)}
	tracked.open = &resize{Progress: progress, baseline: baseline}
	tracked.gapSince = time.Time{}
	askedAt := tracked.askedAt()
	if askedAt.IsZero() {
		tracked.open.Trace = t.ids.Random()
		return
	}
	tracked.open.Trace = resizeTrace(tracked.seen.ref.UID, askedAt)
	tracked.lastResizeRequest = askedAt
}

// resizeTrace is the same for a request whenever it is seen, so that an exporter with no state continues the trace too.
func resizeTrace(uid string, askedAt time.Time) snapshot.SpanRef {
	return polldata.SpanRef(sha256.Sum256(fmt.Appendf(nil, "%s/%d", uid, askedAt.Unix())))
}

// openFound opens a resize that began while nobody was watching, though not before notBefore.
func (t *Tracker) openFound(now time.Time, tracked *trackedPod, baseline shape, notBefore time.Time) {
	firstSign := tracked.askedAt()
	for _, state := range tracked.seen.reported {
		firstSign = polldata.Earliest(firstSign, state.Since)
	}
	var age time.Duration
	if !firstSign.IsZero() {
		age = max(now.Sub(firstSign), 0)
	}
	if !notBefore.IsZero() {
		age = min(age, now.Sub(notBefore))
	}
	t.open(now.Add(-age), tracked, baseline) // counted back from now, to keep its monotonic reading
	open := tracked.open
	open.FoundAtStart = notBefore.IsZero()
	open.Undated = firstSign.IsZero()
	open.backdateUntil = now.Add(polldata.RestartGrace)
	open.update(now, &tracked.seen)
	open.backdate(now, &tracked.seen)
}

// openFromCheckpoints opens a resize that a checkpoint reports, and times a gap between the checkpoints.
func (t *Tracker) openFromCheckpoints(now time.Time, tracked *trackedPod, before shape, isKnown bool) {
	seen := &tracked.seen
	tracked.gapSince = polldata.SinceWhen(seen.shape.gaps().actuation, tracked.gapSince, now)
	if len(seen.reported) == 0 {
		return
	}
	if !isKnown {
		before = seen.shape
	}
	t.open(now, tracked, before)
	tracked.open.Undated = !isKnown
}

// openAfterGap opens a resize once the checkpoints have differed for long enough.
func (t *Tracker) openAfterGap(now time.Time, tracked *trackedPod) {
	since := tracked.gapSince
	if since.IsZero() || now.Sub(since) < checkpointGapTime {
		return
	}
	t.open(since, tracked, tracked.seen.shape.inForce())
	tracked.open.update(since, &tracked.seen)
}
