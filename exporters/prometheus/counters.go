package prometheus

import (
	"maps"
	"math"
	"slices"

	dto "github.com/prometheus/client_model/go"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// counterFamilies returns the families that can change while the node does not, but seldom do.
func counterFamilies(tracing Tracing) []family {
	haveSameHealth := func(a, b *snapshot.Snapshot) bool {
		return slices.EqualFunc(a.Sources, b.Sources, func(a, b snapshot.Source) bool {
			return a.Name == b.Name && a.Up == b.Up && maps.Equal(a.Errors, b.Errors)
		})
	}
	haveSameOutcomes := func(a, b *snapshot.Snapshot) bool {
		return slices.EqualFunc(a.Outcomes, b.Outcomes, func(a, b snapshot.OutcomeTotal) bool { return a.Count == b.Count })
	}
	return []family{{
		name: "source_up", labels: []string{"source"},
		help:    "1 if a source's last read succeeded, else 0.",
		isSame:  haveSameHealth,
		collect: perSource(func(source *snapshot.Source, s *series) { s.add(oneIf(source.Up)) }),
	}, {
		name: "source_errors_total", labels: []string{"source", "reason"}, counter: true,
		help:   "Failed reads of a source.",
		isSame: haveSameHealth,
		collect: perSource(func(source *snapshot.Source, s *series) {
			for _, reason := range snapshot.Reasons() {
				s.add(float64(source.Errors[reason]), string(reason))
			}
		}),
	}, {
		name: "resizes_total", labels: []string{"outcome"}, counter: true,
		help:   "Resizes that have ended.",
		isSame: haveSameOutcomes,
		collect: func(snap *snapshot.Snapshot, s *series) {
			for _, total := range snap.Outcomes {
				s.add(float64(total.Count), string(total.Outcome))
			}
		},
	}, {
		name: "resize_duration_seconds", labels: []string{"outcome"},
		help:   "How long resizes took, from being asked for to their end.",
		isSame: haveSameOutcomes,
		collect: func(snap *snapshot.Snapshot, s *series) {
			for _, total := range snap.Outcomes {
				s.next(string(total.Outcome)).metric.Histogram = histogram(total, tracing)
			}
		},
	}}
}

// liveFamilies returns the families that change with every poll, or apart from polls.
func liveFamilies(tracing Tracing, failedEvents func() uint64) []family {
	return slices.Concat([]family{{
		name: "spans_dropped_total", counter: true,
		help: "Spans that never reached the trace collector.",
		collect: func(_ *snapshot.Snapshot, s *series) {
			if tracing == nil {
				s.add(0)
			} else {
				s.add(float64(tracing.Dropped()))
			}
		},
	}}, rootFamilies(), interferenceFamilies(), []family{{
		name: "events_failed_total", counter: true,
		help: "Attempts to write a Kubernetes Event that the API server refused or did not answer.",
		collect: func(_ *snapshot.Snapshot, s *series) {
			if failedEvents != nil {
				s.add(float64(failedEvents()))
			}
		},
	}, {
		name: "source_read_duration_seconds", labels: []string{"source"},
		help: "How long the last read of a polled source took.",
		collect: perSource(func(source *snapshot.Source, s *series) {
			if source.ReadSeconds != nil {
				s.add(*source.ReadSeconds)
			}
		}),
	}, {
		name: "source_last_success_timestamp_seconds", labels: []string{"source"},
		help: "When a source was last read without error.",
		collect: perSource(func(source *snapshot.Source, s *series) {
			if !source.LastSuccess.IsZero() {
				s.add(seconds(source.LastSuccess))
			}
		}),
	}})
}

func histogram(total snapshot.OutcomeTotal, tracing Tracing) *dto.Histogram {
	histogram := &dto.Histogram{SampleCount: &total.Count, SampleSum: &total.Seconds}
	var cumulative uint64
	for _, counted := range total.Buckets {
		cumulative += counted.Count
		bucket := &dto.Bucket{UpperBound: new(counted.UpTo), CumulativeCount: new(cumulative)}
		// An exemplar of a trace that was never sent would be a dead link.
		if counted.Count > 0 && tracing != nil && tracing.Sampled(counted.NewestTrace) {
			bucket.Exemplar = &dto.Exemplar{
				Label:     []*dto.LabelPair{{Name: new("trace_id"), Value: new(counted.NewestTrace.TraceID)}},
				Value:     new(counted.NewestSeconds),
				Timestamp: timestamppb.New(counted.NewestEnd),
			}
		}
		if !math.IsInf(counted.UpTo, 1) || bucket.Exemplar != nil { // the last bucket is otherwise implied
			histogram.Bucket = append(histogram.Bucket, bucket)
		}
	}
	return histogram
}
