package polldata

import (
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Pods is what the pod source gives, finished pods too.
type Pods struct {
	ByNodeUID map[string]*Pod
	// HasStatus is false where the pods have a name and a UID, and nothing else.
	HasStatus bool
}

// Admitted returns the unfinished pods that the kubelet has started, in no order. The pods may be nil.
func (p *Pods) Admitted() []*Pod {
	if p == nil {
		return nil
	}
	admitted := make([]*Pod, 0, len(p.ByNodeUID))
	for _, pod := range p.ByNodeUID {
		if !pod.Status.Finished() && !pod.Status.StartedAt.IsZero() {
			admitted = append(admitted, pod)
		}
	}
	return admitted
}

// SourcePod returns a pod as its source gives it, fresh or stale, or nil.
func (r *Readings) SourcePod(nodeUID string) *Pod {
	if r.Pods.Value == nil {
		return nil
	}
	return r.Pods.Value.ByNodeUID[nodeUID]
}

// Pod is what is kept of a pod's spec and status. A field that snapshot.Pod also has is described there.
type Pod struct {
	snapshot.PodRef
	NodeUID  string
	Status   *snapshot.PodStatus
	Requests *snapshot.Requests
	Sizes    snapshot.Sizes
	// Containers are the unfinished ones. Of a finished pod, they are those that were killed for memory.
	Containers []Container
	Volumes    []snapshot.Volume

	// Controller is zero unless its template gives the pod's replacement its memory limits.
	Controller Controller
	// HasResizedMemoryLimit is set where the pod says that a resize, not the Vertical Pod Autoscaler's, set such a limit.
	HasResizedMemoryLimit bool
	Eviction              *MemoryEviction
}

// Container is what is kept of a container's spec and status. A field that snapshot.Container also has is described there.
type Container struct {
	Name             string
	Init, Sidecar    bool
	Running          bool
	RuntimeID        string
	StartedAt        time.Time
	LastOOMKill      time.Time
	Sizes            snapshot.Sizes
	RestartsOn       []string
	OtherRequests    []snapshot.Quantity
	Claims           int
	Unhealthy        []snapshot.UnhealthyDevice
	ChosenGPUs       []snapshot.ChosenGPU
	PlacedByPlatform bool

	RestartCount int32
	// Ends are the last one or two, oldest first.
	Ends []ContainerEnd
	// IsBoosted is set while an annotation says that it has more CPU for its start.
	IsBoosted bool
	// RestartsOnSignal is set where a signal to process 1 restarts this container, and nothing else.
	RestartsOnSignal bool

	LimitVariables []snapshot.LimitVariable
}

// Publish starts the pod of a snapshot. The stages may set its fields, and those of its containers and volumes.
// Whatever else it points to is still the source's.
func (p *Pod) Publish() snapshot.Pod {
	pod := snapshot.Pod{
		PodRef:   p.PodRef,
		NodeUID:  p.NodeUID,
		Status:   p.Status,
		Requests: p.Requests,
		Sizes:    p.Sizes,
		Volumes:  slices.Clone(p.Volumes),
	}
	if p.Containers != nil {
		pod.Containers = make([]snapshot.Container, len(p.Containers))
	}
	for i := range p.Containers {
		pod.Containers[i] = p.Containers[i].publish()
	}
	return pod
}

func (c *Container) publish() snapshot.Container {
	return snapshot.Container{
		Name:             c.Name,
		Init:             c.Init,
		Sidecar:          c.Sidecar,
		Running:          c.Running,
		RuntimeID:        c.RuntimeID,
		StartedAt:        c.StartedAt,
		LastOOMKill:      c.LastOOMKill,
		Sizes:            c.Sizes,
		RestartsOn:       c.RestartsOn,
		LimitVariables:   slices.Clone(c.LimitVariables),
		OtherRequests:    c.OtherRequests,
		Claims:           c.Claims,
		Unhealthy:        c.Unhealthy,
		ChosenGPUs:       c.ChosenGPUs,
		PlacedByPlatform: c.PlacedByPlatform,
	}
}

// ReportedByStatus reads the resize status of Kubernetes 1.27 to 1.32, which has neither a message nor a time.
func ReportedByStatus(status string) []snapshot.ResizeState {
	switch status {
	case "Proposed":
		return []snapshot.ResizeState{{Name: snapshot.Proposed}}
	case "Deferred":
		return []snapshot.ResizeState{{Name: snapshot.Deferred, Cause: snapshot.CauseUnknown}}
	case "Infeasible":
		return []snapshot.ResizeState{{Name: snapshot.Infeasible, Cause: snapshot.CauseUnknown}}
	case "InProgress":
		return []snapshot.ResizeState{{Name: snapshot.InProgress}}
	default:
		return nil
	}
}
