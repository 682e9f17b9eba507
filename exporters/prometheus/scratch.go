package prometheus

import dto "github.com/prometheus/client_model/go"

// scratch is the memory for one family's series, which the next family uses again. Allocating each part of each
// series would take longer than encoding it.
type scratch struct {
	samples slab[sample]
	pairs   slab[pair]
	labels  []*dto.LabelPair
	metrics []*dto.Metric
}

type sample struct {
	metric dto.Metric
	gauge  dto.Gauge
	value  float64
}

type pair struct {
	label dto.LabelPair
	value string
}

// reset ends the life of the last family's series.
func (s *scratch) reset() {
	s.samples.used, s.pairs.used, s.labels, s.metrics = 0, 0, s.labels[:0], s.metrics[:0]
}

const slabChunk = 32

// slab hands out values that never move. One that was handed out before a reset still has its old content.
type slab[T any] struct {
	chunks []*[slabChunk]T
	used   int
}

func (s *slab[T]) next() *T {
	if s.used == len(s.chunks)*slabChunk {
		s.chunks = append(s.chunks, new([slabChunk]T))
	}
	s.used++
	return &s.chunks[(s.used-1)/slabChunk][(s.used-1)%slabChunk]
}
