package snapshot

import "strings"

// Workload is what controls a pod. It is zero for a pod that nothing does.
type Workload struct {
	// Type is the controller's kind in lower case, such as "deployment", or WorkloadStaticPod.
	Type string `json:"type"`
	Name string `json:"name"`
}

// The types of workload whose pods belong to their node.
const (
	WorkloadDaemonSet = "daemonset"
	WorkloadStaticPod = "staticpod"
)

// WorkloadOrZero returns what controls the pod, or zero. The status may be nil.
func (s *PodStatus) WorkloadOrZero() Workload {
	if s == nil {
		return Workload{}
	}
	return s.Workload
}

// IsVPA reports whether a field manager is the Vertical Pod Autoscaler, which has the name of its binary.
func IsVPA(manager string) bool { return manager == "updater" || strings.Contains(manager, "vpa") }

// IsResizedByVPA reports whether the Vertical Pod Autoscaler asked for a pod's last resize. The status may be nil.
func (s *PodStatus) IsResizedByVPA() bool { return s != nil && IsVPA(s.ResizeAskedBy) }
