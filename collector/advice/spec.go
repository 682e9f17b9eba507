package advice

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// resource is CPU or memory, as an index.
type resource int

const (
	cpu resource = iota
	memory
)

// amounts has millicores and bytes.
type amounts [2]int64

func resources() [2]resource { return [2]resource{cpu, memory} }

func (r resource) name() string { return r.request().Resource() }

func (r resource) request() snapshot.Field {
	return [...]snapshot.Field{snapshot.CPURequest, snapshot.MemoryRequest}[r]
}

func (r resource) limit() snapshot.Field {
	return [...]snapshot.Field{snapshot.CPULimit, snapshot.MemoryLimit}[r]
}

// isRelease is false for a version that is unknown.
func isRelease(kubeletVersion string, minor uint) bool {
	release, err := version.ParseGeneric(kubeletVersion)
	return err == nil && release.Minor() == minor
}

// spec is a pod's sizes, while a line for it is worked out.
type spec struct {
	pod            *snapshot.Pod
	kubeletVersion string
	// parts is the pod-level sizes, and then the containers. whole and containers point into it.
	parts, containers []part
	whole             *part
	// waivesRatios is set for a line that raises a limit alone, and so its ratio to the request.
	waivesRatios bool
}

// part is a container, or with none the pod as a whole.
type part struct {
	container *snapshot.Container
	// desired is in the pod's spec now, and advised would be after the line.
	desired, advised snapshot.Size
	inForce          snapshot.Size
	// earlier is a size that the API server and the kubelet took before, and so one to go back to.
	earlier snapshot.Size
}

func desiredSize(p *part) *snapshot.Size { return &p.desired }
func advisedSize(p *part) *snapshot.Size { return &p.advised }
func earlierSize(p *part) *snapshot.Size { return &p.earlier }

func newSpec(pod *snapshot.Pod, kubeletVersion string) *spec {
	s := &spec{pod: pod, kubeletVersion: kubeletVersion, parts: make([]part, 1+len(pod.Containers))}
	s.whole, s.containers = &s.parts[0], s.parts[1:]
	var before map[string]snapshot.Size
	if pod.Resize != nil {
		before = oldSizes(pod.Resize.Changes)
	}
	guaranteed := pod.Status.QOSClass == "Guaranteed"
	*s.whole = newPart(pod.WholePart(), before[""], guaranteed)
	for i := range pod.Containers {
		container := &pod.Containers[i]
		s.containers[i] = newPart(pod.ContainerPart(container), before[container.Name], guaranteed && !s.hasPodLevelSizes())
		s.containers[i].container = container
	}
	return s
}

func oldSizes(changes []snapshot.SizeChange) map[string]snapshot.Size {
	old := make(map[string]snapshot.Size, len(changes))
	for _, change := range changes {
		if change.Volume == "" {
			old[change.Container] = change.Old
		}
	}
	return old
}

// newPart takes the size from before the open resize, where that is known.
func newPart(from snapshot.Part, before snapshot.Size, guaranteed bool) part {
	sizes := &from.Sizes
	p := part{desired: sizes.Desired, advised: sizes.Desired}
	for _, field := range snapshot.Fields() {
		p.inForce[field] = inForce(&from, field)
	}
	for _, r := range resources() {
		request, limit := &p.inForce[r.request()], &p.inForce[r.limit()]
		// Before 1.35 the status gives the allocated memory request beside the limit in force.
		if r == memory && sizes.Actuated[r.request()] == snapshot.Unknown && limit.IsSet() && *limit > p.desired[r.limit()] && before[r.limit()] == *limit {
			*request = before[r.request()].Or(*request)
		}
		if guaranteed && limit.IsSet() && !r.limit().RunsAs(*request, *limit) {
			*request = *limit
		} else if guaranteed {
			*limit = *request
		}
		p.earlier[r.request()], p.earlier[r.limit()] = *request, *limit
		if allocated := sizes.Allocated[r.limit()]; allocated != snapshot.Unknown && !p.lowers(r.limit(), allocated) {
			p.earlier[r.request()], p.earlier[r.limit()] = sizes.Allocated[r.request()], allocated
		}
	}
	return p
}

// inForce returns what a part has, as a spec would say it: without the runtime's rounding, or what it inherits.
func inForce(p *snapshot.Part, field snapshot.Field) snapshot.Amount {
	got, at := p.Sizes.Actual[field], snapshot.StageActual
	if actuated := p.Sizes.Actuated[field]; p.Running && actuated != snapshot.Unknown {
		got, at = actuated, snapshot.StageActuated
	}
	if got == snapshot.Unknown {
		return p.Sizes.Allocated[field]
	}
	asked := p.Sizes.Allocated[field].Or(p.Sizes.Desired[field])
	if differs, _ := p.Differs(field, at, asked, got); differs {
		return got
	}
	return asked
}

func (p *part) name() string {
	if p.container == nil {
		return ""
	}
	return p.container.Name
}

// lowers reports whether a limit is below the one in force. Any limit is lower than none, and may be than an unknown one.
func (p *part) lowers(field snapshot.Field, limit snapshot.Amount) bool {
	return limit.IsSet() && (limit < p.inForce[field] || !p.inForce[field].IsSet())
}

// setBack advises the earlier size of a resource. A resize cannot remove what the spec has, so it may fail.
func (p *part) setBack(r resource) bool {
	fields := [...]snapshot.Field{r.request(), r.limit()}
	if slices.ContainsFunc(fields[:], func(f snapshot.Field) bool { return p.desired[f].IsSet() && !p.earlier[f].IsSet() }) {
		return false
	}
	for _, field := range fields {
		if p.desired[field].IsSet() {
			p.advised[field] = p.earlier[field]
		}
	}
	return true
}

func (p *part) changes(r resource) bool { return !isSame(r, p.advised, p.desired) }

func (p *part) isBack(r resource) bool { return isSame(r, p.advised, p.earlier) }

// isSame compares a resource's request and limit. All amounts that are not set are alike.
func isSame(r resource, a, b snapshot.Size) bool {
	return max(a[r.request()], 0) == max(b[r.request()], 0) && max(a[r.limit()], 0) == max(b[r.limit()], 0)
}

func (s *spec) hasPodLevelSizes() bool {
	return slices.ContainsFunc(s.whole.desired[:], snapshot.Amount.IsSet)
}

// total is the pod's request or limit, without overhead.
func (s *spec) total(field snapshot.Field, size func(*part) *snapshot.Size) snapshot.Amount {
	if amount := size(s.whole)[field]; amount.IsSet() {
		return amount
	}
	return s.ofContainers(field, size)
}

// ofContainers adds up as Kubernetes does: each init container runs beside the sidecars before it, and the rest together.
func (s *spec) ofContainers(field snapshot.Field, size func(*part) *snapshot.Size) snapshot.Amount {
	var sidecars, regular, peak snapshot.Amount
	finished, passed := s.pod.Requests.FinishedInit, 0
	for i := range s.containers {
		if len(finished) > 0 && finished[0].SidecarsBefore == passed {
			peak, finished = max(peak, sidecars+finished[0].Largest[field]), finished[1:]
		}
		switch p := &s.containers[i]; {
		case p.container.Sidecar:
			sidecars, passed = sidecars+max(size(p)[field], 0), passed+1
		case p.container.Init:
			peak = max(peak, sidecars+size(p)[field])
		default:
			regular += max(size(p)[field], 0)
		}
	}
	return max(peak, sidecars+regular)
}

// writeLine puts the advised sizes into some advice, with what must be said beside them.
func (s *spec) writeLine(advice *snapshot.ResizeAdvice) {
	advice.KubeletVersion, advice.SetsBack = s.kubeletVersion, true
	for i := range s.parts {
		p := &s.parts[i]
		var changed snapshot.Size
		lowers := false
		for _, r := range resources() {
			for _, field := range [...]snapshot.Field{r.request(), r.limit()} {
				if p.advised[field] != p.desired[field] {
					changed[field] = p.advised[field]
				}
			}
			advice.SetsBack = advice.SetsBack && (!p.changes(r) || p.isBack(r))
			lowers = lowers || (p.inForce[r.limit()] != snapshot.Unknown && p.lowers(r.limit(), p.advised[r.limit()]))
		}
		if changed != (snapshot.Size{}) {
			amongInit := p.container != nil && (p.container.Sidecar || p.container.Init)
			advice.Sizes = append(advice.Sizes, snapshot.AdvisedSize{Container: p.name(), Sidecar: amongInit, Size: changed})
		}
		if lowers {
			advice.StillLowers = append(advice.StillLowers, p.name())
		}
		if s.restarts(p) {
			advice.Restarts = append(advice.Restarts, p.name())
		}
	}
	advice.Patch = words.PatchCommand(s.pod.PodRef, advice.Sizes, s.kubeletVersion)
}

// restarts reports whether the advised sizes change something for which a container's resizePolicy restarts it. One
// with no limit of its own has its pod's.
func (s *spec) restarts(p *part) bool {
	if p.container == nil || !p.container.Running {
		return false
	}
	for _, r := range resources() {
		inherits := !p.advised[r.limit()].IsSet() && s.whole.advised[r.limit()].IsSet()
		changes := !isSame(r, p.advised, p.inForce) || (inherits && s.whole.advised[r.limit()] != s.whole.inForce[r.limit()])
		if changes && slices.Contains(p.container.RestartsOn, r.name()) {
			return true
		}
	}
	return false
}
