package prometheus

import (
	"bytes"
	"cmp"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/prometheus/common/expfmt"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// podsInGroup weighs the work after one pod changes against the size of a scrape, as each group is compressed alone.
const podsInGroup = 12

// stored is the response in one format, less its live families. It is kept in pieces, so that the work follows the change.
type stored struct {
	format     expfmt.Format
	compressor *compressor
	lastAsked  time.Time

	state  *snapshot.State
	groups []podGroup
	// headers has the comment lines of each family of pods, which go before its first group's series.
	headers map[int]piece
	// ofNode has the series of each other family.
	ofNode map[int]piece
	stable storedPrefix

	counted      counterKey
	withCounters *storedPrefix
}

// podGroup is some neighbouring pods with their series, by the index of the family.
type podGroup struct {
	pods   []snapshot.Pod
	series []piece
}

// update returns the stable families and the counters of a snapshot.
func (s *stored) update(snap *snapshot.Snapshot, stable, counters []family, counted counterKey) (storedPrefix, error) {
	if snap.State == s.state && counted == s.counted && s.withCounters != nil {
		return *s.withCounters, nil
	}
	e := &familyEncoder{format: s.format}
	if snap.State != s.state {
		s.updateStable(e, snap, stable)
	}
	s.counted, s.withCounters = counted, new(s.compressor.join(s.stable, s.compressor.piece(e.encode(snap, counters...))))
	if e.err != nil {
		*s = stored{format: s.format, compressor: s.compressor}
		return storedPrefix{}, e.err
	}
	return *s.withCounters, nil
}

func (s *stored) updateStable(e *familyEncoder, snap *snapshot.Snapshot, families []family) {
	if s.state == nil || !reflect.DeepEqual(s.state.CPUs, snap.CPUs) {
		s.groups, s.headers, s.ofNode = nil, map[int]piece{}, map[int]piece{}
	}
	before := s.state
	s.state, s.groups = snap.State, s.regroup(snap.Pods)
	for i := range s.groups {
		if group := &s.groups[i]; group.series == nil {
			s.encodeGroup(e, snap, families, group)
		}
	}
	pieces := make([]piece, 0, len(families)*len(s.groups))
	for i := range families {
		if families[i].ofPods == nil {
			if _, found := s.ofNode[i]; !found || families[i].isSame == nil || !families[i].isSame(before, snap.State) {
				s.ofNode[i] = s.compressor.piece(e.encode(snap, families[i]))
			}
			pieces = append(pieces, s.ofNode[i])
			continue
		}
		header := s.headers[i]
		for _, group := range s.groups {
			if group.series[i].size > 0 {
				pieces, header = append(pieces, header, group.series[i]), piece{}
			}
		}
	}
	s.stable = s.compressor.join(storedPrefix{}, pieces...)
}

// regroup keeps each group's bounds, and its series if its pods are the same.
func (s *stored) regroup(pods []snapshot.Pod) (groups []podGroup) {
	size := podsInGroup
	if s.isProtobuf() {
		size = math.MaxInt // there a family is one message
	}
	add := func(count int) {
		for count > 0 {
			length := min(count, size)
			if resizing := slices.IndexFunc(pods[:length], isResizing); resizing >= 0 && !s.isProtobuf() {
				length = max(resizing, 1)
			}
			groups, pods, count = append(groups, podGroup{pods: pods[:length]}), pods[length:], count-length
		}
	}
	for i := 0; !s.isProtobuf() && i < len(s.groups); i++ {
		old := s.groups[i]
		count, found := slices.BinarySearchFunc(pods, old.pods[len(old.pods)-1].PodRef, func(pod snapshot.Pod, last snapshot.PodRef) int { return pod.Compare(last) })
		count += int(oneIf(found))
		if samePods(old.pods, pods[:count]) {
			groups, pods = append(groups, podGroup{pods: pods[:count], series: old.series}), pods[count:]
		} else if count > size/2 || slices.ContainsFunc(pods[:count], isResizing) { // fewer join the next group, or churn would leave only small ones
			add(count)
		}
	}
	add(len(pods))
	return groups
}

// isResizing tells a pod that is about to change again, and so gets a group of its own.
func isResizing(pod snapshot.Pod) bool { return pod.Resize != nil }

// samePods goes pod by pod, since DeepEqual's record of what it has seen would otherwise grow with the group.
func samePods(a, b []snapshot.Pod) bool {
	for i := range min(len(a), len(b)) {
		if !reflect.DeepEqual(&a[i], &b[i]) {
			return false
		}
	}
	return len(a) == len(b)
}

func (s *stored) isProtobuf() bool { return s.format.FormatType() == expfmt.TypeProtoDelim }

func (s *stored) encodeGroup(e *familyEncoder, snap *snapshot.Snapshot, families []family, group *podGroup) {
	part := &snapshot.Snapshot{Node: snap.Node, State: &snapshot.State{Pods: group.pods, CPUs: snap.CPUs}}
	group.series = make([]piece, len(families))
	for i := range families {
		if families[i].ofPods == nil {
			continue
		}
		whole := e.encode(part, families[i])
		samples := whole
		for !s.isProtobuf() && bytes.HasPrefix(samples, []byte("#")) {
			_, samples, _ = bytes.Cut(samples, []byte("\n"))
		}
		if s.headers[i].size == 0 {
			s.headers[i] = s.compressor.piece(whole[:len(whole)-len(samples)])
		}
		group.series[i] = s.compressor.piece(samples)
	}
}

// familyEncoder builds and encodes one family at a time in the same memory. It keeps its first error.
type familyEncoder struct {
	format expfmt.Format
	memory scratch
	buffer bytes.Buffer
	err    error
}

// encode returns bytes that are good until its next call.
func (e *familyEncoder) encode(snap *snapshot.Snapshot, families ...family) []byte {
	e.buffer.Reset()
	for i := range families {
		if built := families[i].build(snap, &e.memory); built != nil {
			e.err = cmp.Or(e.err, expfmt.NewEncoder(&e.buffer, e.format).Encode(built))
		}
	}
	return e.buffer.Bytes()
}
