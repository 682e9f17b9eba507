package advice

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/kubelet/resize"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// spec is a pod's sizes, while a line for it is worked out.
type spec struct {
	pod   *snapshot.Pod
	state *snapshot.State
	// parts is the pod-level sizes, and then the containers. whole and containers point into it.
	parts, containers []part
	whole             *part
	// waivesRatios is set for a line that raises a limit alone, and so its ratio to the request.
	waivesRatios bool
	// keepsMemoryLimit is set for a line that cuts a request and leaves its limit, which raises their ratio too.
	keepsMemoryLimit bool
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

func desiredSize(p *part) snapshot.Size { return p.desired }
func advisedSize(p *part) snapshot.Size { return p.advised }
func inForceSize(p *part) snapshot.Size { return p.inForce }
func earlierSize(p *part) snapshot.Size { return p.earlier }

func newSpec(pod *snapshot.Pod, state *snapshot.State) *spec {
	s := &spec{pod: pod, state: state, parts: make([]part, 1+len(pod.Containers))}
	s.whole = &s.parts[0]
	s.containers = s.parts[1:]
	var before map[string]snapshot.Size
	if pod.Resize != nil {
		before = oldSizes(pod.Resize.Changes)
	}
	guaranteed := pod.Status.QOSClass == sizes.Guaranteed
	containersSetClass := !sizes.Desired(pod).HasPodLevelSize()
	*s.whole = newPart(sizes.WholePart(pod), before[""], guaranteed)
	for i := range pod.Containers {
		container := &pod.Containers[i]
		s.containers[i] = newPart(sizes.ContainerPart(pod, container), before[container.Name], guaranteed && containersSetClass)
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
func newPart(from sizes.Part, before snapshot.Size, guaranteed bool) part {
	p := part{desired: from.Sizes.Desired, advised: from.Sizes.Desired, inForce: from.SizeInForce()}
	for _, r := range resources() {
		request, limit := p.inForce[r.request()], p.inForce[r.limit()]
		// Before 1.35 the status gives the allocated memory request beside the limit in force.
		isHeldBack := r == memory && limit.IsSet() && limit > p.desired[r.limit()] && limit == before[r.limit()]
		if isHeldBack && from.Sizes.Actuated[r.request()] == snapshot.Unknown {
			request = before[r.request()].Or(request)
		}
		if guaranteed && limit.IsSet() && !sizes.RunsAs(r.limit(), request, limit) {
			request = limit
		} else if guaranteed {
			limit = request
		}
		p.inForce[r.request()] = request
		p.inForce[r.limit()] = limit
		if allocated := from.Sizes.Allocated[r.limit()]; allocated != snapshot.Unknown && !p.lowers(r.limit(), allocated) {
			request = from.Sizes.Allocated[r.request()]
			limit = allocated
		}
		p.earlier[r.request()] = request
		p.earlier[r.limit()] = limit
	}
	return p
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

// sizes returns one size of each part.
func (s *spec) sizes(of func(*part) snapshot.Size) sizes.Spec {
	all := sizes.Spec{Pod: s.pod, Whole: of(s.whole), Containers: make([]snapshot.Size, len(s.containers))}
	for i := range s.containers {
		all.Containers[i] = of(&s.containers[i])
	}
	return all
}

// writeLine puts the advised sizes into some advice, with what must be said beside them.
func (s *spec) writeLine(advice *snapshot.ResizeAdvice) {
	advice.KubeletVersion = s.state.KubeletVersion
	advice.KeepsMemoryLimit = s.keepsMemoryLimit
	advice.SetsBack = true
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
	}
	advice.Restarts = resize.Restarts(s.sizes(inForceSize), s.sizes(advisedSize))
	advice.Patch = words.PatchCommand(s.pod.PodRef, advice.Sizes, s.state.KubeletVersion)
}
