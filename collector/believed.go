package collector

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/lifecycle"
	"github.com/podresources/podresources-exporter/collector/internal/source/checkpoint"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// believedFiles is the data of each state file, which fails and ages apart from the others. No data is nil.
type believedFiles struct {
	// shown includes the last good data of a failing file.
	shown checkpoint.Files
	// trusted is fresh data only. A resize or drift judged on anything older would be invented.
	trusted checkpoint.Files
	// sizesFailing means that the allocated or the actuated sizes exist, or may, and cannot be read.
	sizesFailing bool

	kept [len(checkpoint.Files{})]lastGood[snapshot.CheckpointContents]
}

func (b *believedFiles) update(now time.Time, read lastGood[checkpoint.Files], maxAge time.Duration) {
	b.sizesFailing = false
	for role := range b.kept {
		kept := &b.kept[role]
		switch {
		case read.fresh && checkpoint.Usable(read.value[role]):
			kept.set(now, read.value[role], maxAge)
		case read.fresh && read.value[role].State == snapshot.CheckpointAbsent:
			*kept = lastGood[snapshot.CheckpointContents]{}
		default:
			kept.set(now, nil, maxAge)
			b.sizesFailing = b.sizesFailing || checkpoint.Role(role) <= checkpoint.Actuated
		}
		b.shown[role], b.trusted[role] = kept.value, nil
		if kept.fresh {
			b.trusted[role] = kept.value
		}
	}
}

func (b *believedFiles) expiry(maxAge time.Duration) (next time.Time) {
	for role := range b.kept {
		next = lifecycle.Earliest(next, b.kept[role].expiry(maxAge))
	}
	return next
}
