package resize

import (
	"fmt"
	"slices"

	"github.com/podresources/podresources-exporter/collector/kubelet/release"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// ObstacleKind is a cause of Infeasible, or one of those below.
type ObstacleKind string

// The kinds that are no cause.
const (
	ObstacleRestart    ObstacleKind = "restart"
	ObstacleStaleLimit ObstacleKind = "stale_limit"
	ObstacleBestEffort ObstacleKind = "best_effort"
)

// Obstacle stands in the way of a pod's resize, whatever the size.
type Obstacle struct {
	Kind      ObstacleKind `json:"kind"`
	Container string       `json:"container,omitempty"`
	// Resource is empty where it holds for both CPU and memory.
	Resource string `json:"resource,omitempty"`
	Summary  string `json:"summary"`
}

// RulesOut reports whether some obstacles keep a resource from being resized at all.
func RulesOut(obstacles []Obstacle, resource string) bool {
	return slices.ContainsFunc(obstacles, func(obstacle Obstacle) bool {
		isFinal := obstacle.Kind != ObstacleRestart && obstacle.Kind != ObstacleStaleLimit
		return isFinal && (obstacle.Resource == "" || obstacle.Resource == resource)
	})
}

// Resizability sums some obstacles up.
type Resizability string

// The resizabilities.
const (
	Never Resizability = "never"
	// Partly means that either CPU or memory can never be resized.
	Partly Resizability = "partly"
	// WithRestart means that some resize restarts a container, or takes full effect only with a restart.
	WithRestart         Resizability = "with_restart"
	UnknownResizability Resizability = "unknown"
	InPlace             Resizability = "in_place"
)

// Resizabilities lists every Resizability, worst first.
func Resizabilities() []Resizability {
	return []Resizability{Never, Partly, WithRestart, UnknownResizability, InPlace}
}

// ResizabilityOf takes what Obstacles returns.
func ResizabilityOf(obstacles []Obstacle, doubt string) Resizability {
	noCPU, noMemory := RulesOut(obstacles, snapshot.ResourceCPU), RulesOut(obstacles, snapshot.ResourceMemory)
	switch {
	case noCPU && noMemory:
		return Never
	case noCPU || noMemory:
		return Partly
	case len(obstacles) > 0:
		return WithRestart
	case doubt != "":
		return UnknownResizability
	default:
		return InPlace
	}
}

// Obstacles lists what stands in the way of any resize of a pod that has a status. The doubt is a phrase that says
// why there may be more, or is empty.
func Obstacles(node *snapshot.State, pod *snapshot.Pod) (obstacles []Obstacle, doubt string) {
	j := newJudge(node, Question{Asked: sizes.Desired(pod)})
	only := func(kind ObstacleKind, summary string) ([]Obstacle, string) {
		return []Obstacle{{Kind: kind, Summary: summary}}, ""
	}
	const unsupported = ObstacleKind(snapshot.CauseUnsupported)
	switch {
	case pod.Status.Workload.Type == snapshot.WorkloadStaticPod:
		return only(unsupported, "A static pod cannot be resized.")
	case j.Asked.QOSClass() == sizes.BestEffort:
		return only(ObstacleBestEffort, "It has no request or limit, and a resize may not change its QoS class from BestEffort.")
	case !isOn(node.Config, gateResize, true):
		return only(unsupported, "The kubelet has the feature gate "+gateResize+" off.")
	case j.Asked.HasPodLevelSize() && j.kubelet != release.Unknown && !j.resizesPodLevelSizes():
		return only(unsupported, "This release resizes no pod that has spec.resources.")
	}
	doubt = doubtOfKubelet(node)
	if doubt == "" {
		obstacles, doubt = j.obstaclesOfNode()
	}
	return append(obstacles, obstaclesOfSpec(pod)...), doubt
}

// obstaclesOfNode asks the kubelet's own checks about a change to each request.
func (j *judge) obstaclesOfNode() (obstacles []Obstacle, doubt string) {
	j.allocated = sizes.Desired(j.pod)
	for _, r := range snapshot.Resizables() {
		j.Asked = raised(sizes.Desired(j.pod), r)
		for _, stopped := range []*outcome{j.checkSupport(), j.checkSwap(), j.checkStaticPolicies()} {
			switch {
			case stopped == nil:
			case stopped.verdict == Unknown:
				doubt = stopped.reason
			default:
				obstacles = append(obstacles, Obstacle{Kind: ObstacleKind(stopped.cause), Resource: r.Name(), Summary: words.Sentence(stopped.reason)})
			}
		}
	}
	return obstacles, doubt
}

// raised adds the least possible amount to each request and limit of one resource that a spec has.
func raised(spec sizes.Spec, r snapshot.Resizable) sizes.Spec {
	for _, field := range []snapshot.Field{r.Request(), r.Limit()} {
		if spec.Whole[field].IsSet() {
			spec.Whole[field]++
		}
		for i := range spec.Containers {
			if spec.Containers[i][field].IsSet() {
				spec.Containers[i][field]++
			}
		}
	}
	return spec
}

func obstaclesOfSpec(pod *snapshot.Pod) (obstacles []Obstacle) {
	for i := range pod.Containers {
		container := &pod.Containers[i]
		if container.Init {
			continue
		}
		for _, resource := range container.RestartsOn {
			summary := fmt.Sprintf("%s restarts for a new %s size, as its resizePolicy asks", nameOf(container.Name), words.Resource(resource))
			obstacles = append(obstacles, Obstacle{ObstacleRestart, container.Name, resource, words.Sentence(summary)})
		}
		for _, variable := range container.LimitVariables {
			resource := variable.Limit().Resource()
			if variable.Container == container.Name && slices.Contains(container.RestartsOn, resource) {
				continue
			}
			summary := fmt.Sprintf("%s reads %s from the %s only when it starts",
				nameOf(container.Name), words.Name(variable.Name), words.Setting(variable.Limit().String()))
			obstacles = append(obstacles, Obstacle{ObstacleStaleLimit, container.Name, resource, words.Sentence(summary)})
		}
	}
	return obstacles
}
