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
	// desired is in the pod's spec now, and advised would be after the line.
	desired, advised sizes.Spec
	inForce          sizes.Spec
	// earlier is a size that the API server and the kubelet took before, and so one to go back to.
	earlier sizes.Spec
	// parts is whole, and then the containers.
	parts, containers []part
	whole             part
	// waivesRatios is set for a line that raises a limit alone, and so its ratio to the request.
	waivesRatios bool
	// keepsMemoryLimit is set for a line that cuts a request and leaves its limit, which raises their ratio too.
	keepsMemoryLimit bool
}

// part is a container, or with none the pod as a whole. Its sizes point into those of its spec.
type part struct {
	container                          *snapshot.Container
	desired, advised, inForce, earlier *snapshot.Size
}

func newSpec(pod *snapshot.Pod, state *snapshot.State) *spec {
	s := &spec{pod: pod, state: state, desired: sizes.Desired(pod), advised: sizes.Desired(pod), inForce: sizes.InForce(pod), earlier: sizes.Desired(pod)}
	var before map[string]snapshot.Size
	if pod.Resize != nil {
		before = oldSizes(pod.Resize.Changes)
	}
	guaranteed := pod.Status.QOSClass == sizes.Guaranteed
	s.whole = part{nil, &s.desired.Whole, &s.advised.Whole, &s.inForce.Whole, &s.earlier.Whole}
	s.whole.findEarlier(&pod.Sizes, before[""], guaranteed)
	s.parts = append(make([]part, 0, 1+len(pod.Containers)), s.whole)
	for i := range pod.Containers {
		p := part{&pod.Containers[i], &s.desired.Containers[i], &s.advised.Containers[i], &s.inForce.Containers[i], &s.earlier.Containers[i]}
		p.findEarlier(&p.container.Sizes, before[p.name()], guaranteed && !s.desired.HasPodLevelSize())
		s.parts = append(s.parts, p)
	}
	s.containers = s.parts[1:]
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

// findEarlier sets the earlier size, and corrects the one in force. It takes the size from before the open resize, where
// that is known.
func (p part) findEarlier(stages *snapshot.Sizes, before snapshot.Size, guaranteed bool) {
	for _, r := range snapshot.Resizables() {
		request, limit := p.inForce[r.Request()], p.inForce[r.Limit()]
		// Before 1.35 the status gives the allocated memory request beside the limit in force.
		isHeldBack := r == memory && limit.IsSet() && limit > p.desired[r.Limit()] && limit == before[r.Limit()]
		if isHeldBack && stages.Actuated[r.Request()] == snapshot.Unknown {
			request = before[r.Request()].Or(request)
		}
		if guaranteed && limit.IsSet() && !sizes.RunsAs(r.Limit(), request, limit) {
			request = limit
		} else if guaranteed {
			limit = request
		}
		p.inForce[r.Request()] = request
		p.inForce[r.Limit()] = limit
		if allocated := stages.Allocated[r.Limit()]; allocated != snapshot.Unknown && !p.lowers(r.Limit(), allocated) {
			request = stages.Allocated[r.Request()]
			limit = allocated
		}
		p.earlier[r.Request()] = request
		p.earlier[r.Limit()] = limit
	}
}

func (p part) name() string {
	if p.container == nil {
		return ""
	}
	return p.container.Name
}

// lowers reports whether a limit is below the one in force. Any limit is lower than none, and may be than an unknown one.
func (p part) lowers(field snapshot.Field, limit snapshot.Amount) bool {
	return limit.IsSet() && (limit < p.inForce[field] || !p.inForce[field].IsSet())
}

// setBack advises the earlier size of a resource. A resize cannot remove what the spec has, so it may fail.
func (p part) setBack(r snapshot.Resizable) bool {
	fields := [...]snapshot.Field{r.Request(), r.Limit()}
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

func (p part) changes(r snapshot.Resizable) bool { return differIn(r, p.advised, p.desired) }

func (p part) isBack(r snapshot.Resizable) bool { return !differIn(r, p.advised, p.earlier) }

// differIn compares a resource's request and limit.
func differIn(r snapshot.Resizable, a, b *snapshot.Size) bool {
	return resize.Differ(a[r.Request()], b[r.Request()]) || resize.Differ(a[r.Limit()], b[r.Limit()])
}

// writeLine puts the advised sizes into some advice, with what must be said beside them.
func (s *spec) writeLine(advice *snapshot.ResizeAdvice) {
	advice.KubeletVersion = s.state.KubeletVersion
	advice.KeepsMemoryLimit = s.keepsMemoryLimit
	advice.SetsBack = true
	for _, p := range s.parts {
		lowers := false
		for _, r := range snapshot.Resizables() {
			advice.SetsBack = advice.SetsBack && (!p.changes(r) || p.isBack(r))
			lowers = lowers || (p.inForce[r.Limit()] != snapshot.Unknown && p.lowers(r.Limit(), p.advised[r.Limit()]))
		}
		if changed := resize.ChangedAmounts(*p.desired, *p.advised); changed != (snapshot.Size{}) {
			amongInit := p.container != nil && (p.container.Sidecar || p.container.Init)
			advice.Sizes = append(advice.Sizes, snapshot.AdvisedSize{Container: p.name(), Sidecar: amongInit, Size: changed})
		}
		if lowers {
			advice.StillLowers = append(advice.StillLowers, p.name())
		}
	}
	advice.Restarts = resize.Restarts(s.inForce, s.advised)
	advice.Patch = words.PatchCommand(s.pod.PodRef, advice.Sizes, s.state.KubeletVersion)
}
