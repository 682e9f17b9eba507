package snapshot

import "time"

// FollowsKillOf reports whether a container was OOM-killed while the resize has been open, or in the hour before it.
// The resize may be nil.
func (r *Resize) FollowsKillOf(container *Container) bool {
	return r != nil && !container.LastOOMKill.IsZero() && container.LastOOMKill.After(r.Start.Add(-time.Hour))
}
