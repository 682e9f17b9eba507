package polldata

import (
	"encoding/hex"
	"math/rand/v2"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// IDs makes the trace and span IDs of events.
type IDs struct{ stream *rand.ChaCha8 }

// NewIDs returns IDs that are the same for the same seed.
func NewIDs(seed [32]byte) *IDs { return &IDs{rand.NewChaCha8(seed)} }

// Random returns the root span of a new trace.
func (i *IDs) Random() snapshot.SpanRef {
	var bytes [32]byte
	_, _ = i.stream.Read(bytes[:])
	return SpanRef(bytes)
}

// SpanRef makes IDs of random bytes, or of a hash.
func SpanRef(bytes [32]byte) snapshot.SpanRef {
	return snapshot.SpanRef{TraceID: hex.EncodeToString(bytes[:16]), SpanID: hex.EncodeToString(bytes[16:24])}
}
