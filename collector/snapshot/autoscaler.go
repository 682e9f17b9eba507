package snapshot

import "strings"

// IsVPA reports whether a field manager is the Vertical Pod Autoscaler, which has the name of its binary.
func IsVPA(manager string) bool { return manager == "updater" || strings.Contains(manager, "vpa") }

// IsResizedByVPA reports whether the Vertical Pod Autoscaler asked for a pod's last resize. The status may be nil.
func (s *PodStatus) IsResizedByVPA() bool { return s != nil && IsVPA(s.ResizeAskedBy) }
