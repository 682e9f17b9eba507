package lifecycle

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// IDs makes trace and span IDs.
type IDs struct{ stream *rand.ChaCha8 }

// NewIDs returns IDs that are the same for the same seed.
func NewIDs(seed [32]byte) *IDs { return &IDs{rand.NewChaCha8(seed)} }

func (i *IDs) random() snapshot.SpanRef {
	var bytes [32]byte
	_, _ = i.stream.Read(bytes[:])
	return spanRef(bytes)
}

// resizeTrace depends only on what the API server keeps, so a restarted exporter carries on the same trace.
func resizeTrace(uid string, askedAt time.Time) snapshot.SpanRef {
	return spanRef(sha256.Sum256(fmt.Appendf(nil, "%s/%d", uid, askedAt.Unix())))
}

func spanRef(bytes [32]byte) snapshot.SpanRef {
	return snapshot.SpanRef{TraceID: hex.EncodeToString(bytes[:16]), SpanID: hex.EncodeToString(bytes[16:24])}
}
