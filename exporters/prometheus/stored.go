package prometheus

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/prometheus/common/expfmt"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// maxStoredContainers keeps the series of an outlandish pod from staying in memory. They are encoded at each change.
const maxStoredContainers = 100

// stored is the response in one format, less its live families. It keeps each pod's encoded series, so that a change
// costs the encoding of the pods that changed, and the compression of the pieces that they are in.
type stored struct {
	families []storedFamily
	pieces   pieces
	series   *series

	isProtobuf bool
	encoder    expfmt.Encoder
	encoded    bytes.Buffer
	// err is the first in encoding.
	err error

	// last is the snapshot that was last asked for, and pods has the series of each of its pods.
	last     *snapshot.Snapshot
	pods     []podSeries
	response storedPrefix
}

type storedFamily struct {
	family
	// header has the name, help and type.
	header []byte
	// series is for a family that is not of pods.
	series []byte
}

// podSeries has one pod's series of every family, one family after another. It is empty for a pod that is not stored.
type podSeries struct {
	encoded []byte
	// Those of family i are from bounds[i] to bounds[i+1].
	bounds []uint32
}

func newStored(format expfmt.Format, families []family, compressor *compressor, series *series) *stored {
	s := &stored{pieces: pieces{compressor: compressor}, series: series, isProtobuf: format.FormatType() == expfmt.TypeProtoDelim}
	s.encoder = newEncoder(&s.encoded, format)
	for _, family := range families {
		s.families = append(s.families, storedFamily{family: family})
	}
	return s
}

// update returns the stored families of a snapshot. After an error, s is of no more use.
func (s *stored) update(snap *snapshot.Snapshot) (storedPrefix, error) {
	hasChanged := s.last == nil || snap.State != s.last.State
	if hasChanged {
		s.updatePods(snap)
	}
	for i := range s.families {
		if family := &s.families[i]; family.ofPods == nil && !s.isCurrent(family, snap) {
			family.series = cloneUnlessEqual(s.encode(family, snap), family.series)
			hasChanged = true
		}
	}
	s.last = snap
	if hasChanged {
		s.response = s.compress(snap)
	}
	if s.encoded.Cap() > 64<<10 { // one large family must not set what stays in memory
		s.encoded = bytes.Buffer{}
	}
	return s.response, s.err
}

// cloneUnlessEqual never writes into kept, to which pieces refer.
func cloneUnlessEqual(text, kept []byte) []byte {
	if bytes.Equal(text, kept) {
		return kept
	}
	return bytes.Clone(text)
}

func (s *stored) compress(snap *snapshot.Snapshot) storedPrefix {
	isStored := !slices.ContainsFunc(s.pods, func(pod podSeries) bool { return pod.bounds == nil })
	s.pieces.begin(len(s.response.deflated), isStored)
	parts := make([][]byte, 0, len(s.pods)+1)
	for i := range s.families {
		if family := &s.families[i]; family.ofPods != nil {
			parts = s.appendPodSeries(parts[:0], snap, i)
		} else {
			parts = append(parts[:0], family.series)
		}
		s.addFamily(s.families[i].header, parts)
	}
	return s.pieces.finish()
}

func (s *stored) isCurrent(family *storedFamily, snap *snapshot.Snapshot) bool {
	switch {
	case s.last == nil:
		return false
	case family.isSame != nil:
		return family.isSame(s.last, snap)
	default:
		return snap.State == s.last.State
	}
}

// updatePods walks the old and the new pods together, as both are sorted.
func (s *stored) updatePods(snap *snapshot.Snapshot) {
	var before []snapshot.Pod
	if s.last != nil && areDeepEqual(s.last.CPUs, snap.CPUs) {
		before = s.last.Pods
	}
	pods := make([]podSeries, len(snap.Pods))
	old := 0
	for i := range snap.Pods {
		pod := &snap.Pods[i]
		for old < len(before) && before[old].Compare(pod.PodRef) < 0 {
			old++
		}
		if old < len(before) && haveSameSeries(&before[old], pod) {
			pods[i] = s.pods[old]
		} else if len(pod.Containers) <= maxStoredContainers {
			pods[i] = s.encodePod(onlyPod(snap, i))
		}
	}
	s.pods = pods
}

// onlyPod returns all that a family of pods may read for one pod.
func onlyPod(snap *snapshot.Snapshot, index int) *snapshot.Snapshot {
	return &snapshot.Snapshot{Node: snap.Node, State: &snapshot.State{Pods: snap.Pods[index : index+1], CPUs: snap.CPUs}}
}

func (s *stored) encodePod(only *snapshot.Snapshot) podSeries {
	encoded := make([]byte, 0, 16<<10)
	bounds := make([]uint32, len(s.families)+1)
	for i := range s.families {
		if s.families[i].ofPods != nil {
			encoded = append(encoded, s.encode(&s.families[i], only)...)
		}
		bounds[i+1] = uint32(len(encoded))
	}
	return podSeries{bytes.Clone(encoded), bounds}
}

func (s *stored) appendPodSeries(parts [][]byte, snap *snapshot.Snapshot, family int) [][]byte {
	for i, pod := range s.pods {
		if pod.bounds == nil {
			parts = append(parts, bytes.Clone(s.encode(&s.families[family], onlyPod(snap, i))))
		} else if start, end := pod.bounds[family], pod.bounds[family+1]; end > start {
			parts = append(parts, pod.encoded[start:end])
		}
	}
	return parts
}

// encode returns a family's series, which are good until the next call. It notes the header that goes before them.
func (s *stored) encode(family *storedFamily, snap *snapshot.Snapshot) []byte {
	built := s.series.build(&family.family, snap)
	if built == nil {
		return nil
	}
	s.encoded.Reset()
	s.err = cmp.Or(s.err, s.encoder.Encode(built))
	split := splitText
	if s.isProtobuf {
		split = splitProtobuf
	}
	header, series := split(s.encoded.Bytes())
	family.header = cloneUnlessEqual(header, family.header)
	return series
}

func splitText(family []byte) (header, series []byte) {
	for series = family; bytes.HasPrefix(series, []byte("#")); {
		_, series, _ = bytes.Cut(series, []byte("\n"))
	}
	return family[:len(family)-len(series)], series
}

// splitProtobuf drops the message's length. The series are a repeated field, so those of several messages can be joined.
func splitProtobuf(family []byte) (header, series []byte) {
	const seriesField = 4
	_, lengthBytes := binary.Uvarint(family)
	family = family[lengthBytes:]
	for series = family; ; {
		number, _, length := protowire.ConsumeField(series)
		if number == seriesField || length < 0 {
			return family[:len(family)-len(series)], series
		}
		series = series[length:]
	}
}

// addFamily leaves out one that has no series.
func (s *stored) addFamily(header []byte, series [][]byte) {
	length := 0
	for _, part := range series {
		length += len(part)
	}
	if length == 0 {
		return
	}
	if s.isProtobuf {
		header = append(binary.AppendUvarint(nil, uint64(len(header)+length)), header...)
	}
	s.pieces.addFamily(header, series, length)
}
