package resize

import (
	"math"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func noOutcomes() []snapshot.OutcomeTotal {
	var totals []snapshot.OutcomeTotal
	for _, outcome := range []snapshot.Outcome{snapshot.Abandoned, snapshot.Completed, snapshot.Reverted} {
		total := snapshot.OutcomeTotal{Outcome: outcome}
		for _, upTo := range []float64{1, 2.5, 5, 10, 30, 60, 120, 300, 900, 3600, 14400, math.Inf(1)} {
			total.Buckets = append(total.Buckets, snapshot.DurationBucket{UpTo: upTo})
		}
		totals = append(totals, total)
	}
	return totals
}

// withOutcome returns new totals, because published snapshots share the old ones.
func withOutcome(totals []snapshot.OutcomeTotal, closed *snapshot.ResizeClosed) []snapshot.OutcomeTotal {
	totals = slices.Clone(totals)
	total := &totals[slices.IndexFunc(totals, func(total snapshot.OutcomeTotal) bool { return total.Outcome == closed.Outcome })]
	seconds := closed.End.Sub(closed.Start).Seconds()
	total.Count++
	total.Seconds += seconds
	total.Buckets = slices.Clone(total.Buckets)
	bucket := &total.Buckets[slices.IndexFunc(total.Buckets, func(bucket snapshot.DurationBucket) bool { return seconds <= bucket.UpTo })]
	bucket.Count++
	bucket.NewestTrace = closed.Trace
	bucket.NewestSeconds = seconds
	bucket.NewestEnd = closed.End
	return totals
}
