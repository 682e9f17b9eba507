package prometheus

import (
	"slices"
	"strings"

	dto "github.com/prometheus/client_model/go"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// maxKeptSamples keeps one large family from setting what stays in memory.
const maxKeptSamples = 256

// series gathers the series of one family after another. It uses its samples again, as each is a dozen allocations.
type series struct {
	family *family
	// names are those of the family's labels, of which the first is node.
	names []string
	// subject has the label values that the series to come begin with.
	subject []string
	metrics []*dto.Metric
	samples []*sample
}

// sample is a metric, with all that it points to.
type sample struct {
	metric  dto.Metric
	gauge   dto.Gauge
	counter dto.Counter
	value   float64
	// values are those of labels, in the family's order.
	values []string
	labels []dto.LabelPair
}

// build returns a family's series in a snapshot, or nil if it has none. They are good until the next call.
func (s *series) build(f *family, snap *snapshot.Snapshot) *dto.MetricFamily {
	if len(s.samples) > maxKeptSamples {
		*s = series{}
	}
	s.family = f
	s.names = append(s.names[:0], "node")
	s.names = append(s.names, f.labels...)
	s.subject = append(s.subject[:0], snap.Node)
	s.metrics = s.metrics[:0]
	if f.ofPods != nil {
		f.ofPods(snap, s)
	} else {
		f.collect(snap, s)
	}
	if len(s.metrics) == 0 {
		return nil
	}
	kind := dto.MetricType_GAUGE
	if f.counter {
		kind = dto.MetricType_COUNTER
	} else if s.metrics[0].Histogram != nil {
		kind = dto.MetricType_HISTOGRAM
	}
	return &dto.MetricFamily{Name: new(prefix + f.name), Help: &f.help, Type: &kind, Metric: s.metrics}
}

// about sets the values of the labels that follow node, for the series to come.
func (s *series) about(values ...string) { s.subject = append(s.subject[:1], values...) }

// add appends a series, given the values of its remaining labels.
func (s *series) add(value float64, labels ...string) {
	sample := s.next(labels...)
	sample.value = value
	if s.family.counter {
		sample.counter.Value = &sample.value
		sample.metric.Counter = &sample.counter
	} else {
		sample.gauge.Value = &sample.value
		sample.metric.Gauge = &sample.gauge
	}
}

// next appends a series that has no value yet. Values beyond the family's labels are left out.
func (s *series) next(values ...string) *sample {
	if len(s.metrics) == len(s.samples) {
		s.samples = append(s.samples, &sample{})
	}
	sample := s.samples[len(s.metrics)]
	s.metrics = append(s.metrics, &sample.metric)

	sample.values = append(sample.values[:0], s.subject...)
	sample.values = append(sample.values, values...)
	count := min(len(sample.values), len(s.names))
	if len(sample.labels) < count {
		sample.labels = make([]dto.LabelPair, count)
	}
	labels := sample.metric.Label[:0]
	for i := range count {
		sample.labels[i].Name = &s.names[i]
		sample.labels[i].Value = &sample.values[i]
		labels = append(labels, &sample.labels[i])
	}
	slices.SortFunc(labels, func(a, b *dto.LabelPair) int { return strings.Compare(a.GetName(), b.GetName()) })
	sample.metric = dto.Metric{Label: labels}
	return sample
}
