package prometheus

import (
	"maps"
	"slices"
	"time"

	dto "github.com/prometheus/client_model/go"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const prefix = "podresources_"

// family is one metric: its public names, and how to find its series.
type family struct {
	name, help string
	// labels come besides node, which every series has.
	labels  []string
	counter bool
	// A family has one of these two. The series of ofPods depend on nothing but each pod and the CPUs' topology, so
	// they are made again only for the pods that change.
	collect, ofPods func(*snapshot.Snapshot, *series)
	// isSame may tell that collect gives the same series of two states, which spares encoding many of them again.
	isSame func(a, b *snapshot.State) bool
}

// series gathers the series of one family.
type series struct {
	*scratch
	counter bool
	names   []string
	// position says where each label goes among the sorted ones.
	position []int
	// last is the last series' labels. The next shares those that are the same, which most are.
	last    []*dto.LabelPair
	subject []string
}

// builder makes a family's series, for one goroutine at a time.
type builder struct {
	family
	series series
}

func newBuilder(f family) *builder {
	s := series{counter: f.counter, names: append([]string{"node"}, f.labels...)}
	sorted := slices.Sorted(slices.Values(s.names))
	for _, name := range s.names {
		s.position = append(s.position, slices.Index(sorted, name))
	}
	s.last = make([]*dto.LabelPair, len(s.names))
	return &builder{f, s}
}

// build returns the family's series in a snapshot, or nil if it has none. They are good until memory is used again.
func (f *builder) build(snap *snapshot.Snapshot, memory *scratch) *dto.MetricFamily {
	memory.reset()
	s := &f.series
	s.scratch, s.subject = memory, append(s.subject[:0], snap.Node)
	defer clear(s.last)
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
	next := s.samples.next()
	next.value, next.gauge.Value = value, &next.value
	next.metric = dto.Metric{Gauge: &next.gauge}
	if s.counter {
		next.metric = dto.Metric{Counter: &dto.Counter{Value: &next.value}}
	}
	s.addMetric(&next.metric, labels...)
}

func (s *series) addMetric(metric *dto.Metric, labels ...string) {
	for i := range s.names {
		var value string
		if i < len(s.subject) {
			value = s.subject[i]
		} else {
			value = labels[i-len(s.subject)]
		}
		if last := s.last[s.position[i]]; last == nil || last.GetValue() != value {
			next := s.pairs.next()
			next.value, next.label = value, dto.LabelPair{Name: &s.names[i], Value: &next.value}
			s.last[s.position[i]] = &next.label
		}
	}
	s.labels = append(s.labels, s.last...)
	metric.Label = s.labels[len(s.labels)-len(s.last):]
	s.metrics = append(s.metrics, metric)
}

func podLabels(more ...string) []string { return append([]string{"namespace", "pod", "uid"}, more...) }

func containerLabels(more ...string) []string { return append(podLabels("container"), more...) }

func perSource(collect func(*snapshot.Source, *series)) func(*snapshot.Snapshot, *series) {
	return func(snap *snapshot.Snapshot, s *series) {
		for i := range snap.Sources {
			s.about(string(snap.Sources[i].Name))
			collect(&snap.Sources[i], s)
		}
	}
}

func perPod(collect func(*snapshot.Pod, *series)) func(*snapshot.Snapshot, *series) {
	return func(snap *snapshot.Snapshot, s *series) {
		for i := range snap.Pods {
			pod := &snap.Pods[i]
			s.about(pod.Namespace, pod.Name, pod.UID)
			collect(pod, s)
		}
	}
}

func perContainer(collect func(*snapshot.Container, *series)) func(*snapshot.Snapshot, *series) {
	return perPod(func(pod *snapshot.Pod, s *series) {
		for i := range pod.Containers {
			s.about(pod.Namespace, pod.Name, pod.UID, pod.Containers[i].Name)
			collect(&pod.Containers[i], s)
		}
	})
}

// unitOf names a resource's unit as kube-state-metrics does.
func unitOf(resource string) string {
	switch {
	case resource == snapshot.ResourceCPU:
		return "core"
	case resource == snapshot.ResourceMemory, snapshot.IsHugePages(resource):
		return "byte"
	default:
		return "integer"
	}
}

// addAmount appends millicores as cores, and bytes as they are, with the labels resource and unit.
func (s *series) addAmount(resource string, amount int64) {
	value := float64(amount)
	if resource == snapshot.ResourceCPU {
		value /= 1000
	}
	s.add(value, resource, unitOf(resource))
}

func seconds(at time.Time) float64 { return float64(at.UnixMilli()) / 1000 }

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// addCounts appends a series for each key of one or two label values, in order.
func addCounts(s *series, counts map[[2]string]int) {
	for _, key := range slices.SortedFunc(maps.Keys(counts), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		s.add(float64(counts[key]), key[:]...)
	}
}
