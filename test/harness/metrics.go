package harness

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// Metrics is a scrape's samples in order, with a histogram as its _bucket, _sum and _count series.
type Metrics []*model.Sample

// ParseMetrics reads the text format. A series that appears twice is an error, as it is for Prometheus.
func ParseMetrics(text string) (Metrics, error) {
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("parsing a scrape: %w", err)
	}
	var metrics Metrics
	for _, name := range slices.Sorted(maps.Keys(families)) {
		samples, err := expfmt.ExtractSamples(&expfmt.DecodeOptions{}, families[name])
		if err != nil {
			return nil, fmt.Errorf("parsing %s: %w", name, err)
		}
		metrics = append(metrics, samples...)
	}
	seen := map[model.Fingerprint]bool{}
	for _, sample := range metrics {
		series := sample.Metric.Fingerprint()
		if seen[series] {
			return nil, fmt.Errorf("a scrape has %s twice", sample.Metric)
		}
		seen[series] = true
	}
	return metrics, nil
}

// Select returns the samples with a metric's full name and these labels, each given as "name=value".
func (m Metrics) Select(name string, labels ...string) Metrics {
	return slices.DeleteFunc(slices.Clone(m), func(sample *model.Sample) bool {
		return string(sample.Metric[model.MetricNameLabel]) != name || slices.ContainsFunc(labels, func(label string) bool {
			key, value, _ := strings.Cut(label, "=")
			return string(sample.Metric[model.LabelName(key)]) != value
		})
	})
}

// Sum adds up the samples.
func (m Metrics) Sum() (sum float64) {
	for _, sample := range m {
		sum += float64(sample.Value)
	}
	return sum
}

// Expect returns an error unless Select finds exactly one sample, with the wanted value.
func (m Metrics) Expect(want float64, name string, labels ...string) error {
	if found := m.Select(name, labels...); len(found) != 1 || found.Sum() != want {
		all := m.Select(name)
		return fmt.Errorf("want one %s%v of %v; that metric has %d series:\n%s", name, labels, want, len(all), all[:min(len(all), 30)])
	}
	return nil
}

// ExpectNone returns an error if Select finds a sample.
func (m Metrics) ExpectNone(name string, labels ...string) error {
	if found := m.Select(name, labels...); len(found) > 0 {
		return fmt.Errorf("want no %s%v; got %d series:\n%s", name, labels, len(found), found[:min(len(found), 30)])
	}
	return nil
}

// String returns a line for each sample.
func (m Metrics) String() string {
	var text strings.Builder
	for _, sample := range m {
		fmt.Fprintf(&text, "%s %s\n", sample.Metric, sample.Value)
	}
	return text.String()
}
