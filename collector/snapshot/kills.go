package snapshot

import (
	"slices"
	"time"
)

// FollowsKillOf reports whether a container was OOM-killed while the resize has been open, or in the hour before it.
// The resize may be nil.
func (r *Resize) FollowsKillOf(container *Container) bool {
	if r == nil {
		return false
	}
	isInStatus := !container.LastOOMKill.IsZero() && container.LastOOMKill.After(r.Start.Add(-time.Hour))
	return isInStatus || slices.Contains(r.Killed, container.Name)
}
