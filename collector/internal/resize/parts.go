package resize

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// shape is a pod's sizes as the tracker compares them.
type shape []sizes.Part

// shapeOf takes a pod's sizes. Without pod status, the allocated size is all that is known of the desired one.
// A part of which nothing later is known keeps what was known before, so that silence never reads as agreement.
func shapeOf(pod *snapshot.Pod, before shape) shape {
	var few [4]sizes.Part // most pods are small and have not changed, and then nothing is allocated
	if pod.Status != nil && len(pod.Containers) < len(few) && slices.Equal(appendParts(few[:0], pod), before) {
		return before
	}
	s := appendParts(make(shape, 0, len(pod.Containers)+len(pod.Volumes)+1), pod)
	findBefore := before.finder()
	for i := range s {
		next := &s[i]
		if old := findBefore(next.Container, next.Volume); old != nil && !hasLaterStage(next) {
			desired := next.Sizes.Desired
			next.Sizes = old.Sizes
			next.Sizes.Desired = desired
			next.Running = old.Running
		}
		if pod.Status == nil {
			next.Sizes.Desired = next.Sizes.Allocated
			next.PodSizes.Desired = next.PodSizes.Allocated
		}
	}
	return s
}

func appendParts(s shape, pod *snapshot.Pod) shape {
	if pod.Sizes != (snapshot.Sizes{}) {
		s = append(s, sizes.WholePart(pod))
	}
	for i := range pod.Containers {
		s = append(s, sizes.ContainerPart(pod, &pod.Containers[i]))
	}
	return append(s, sizes.VolumeParts(pod)...)
}

// finder returns a function that finds a part, or nil. No container or volume has a slash in its name.
func (s shape) finder() func(container, volume string) *sizes.Part {
	key := func(container, volume string) string {
		if volume != "" {
			return "/" + volume
		}
		return container
	}
	index := polldata.IndexByName(s, func(part *sizes.Part) string { return key(part.Container, part.Volume) })
	return func(container, volume string) *sizes.Part {
		if i := index.Of(key(container, volume)); i >= 0 {
			return &s[i]
		}
		return nil
	}
}

func hasLaterStage(p *sizes.Part) bool { return p.Sizes != snapshot.Sizes{Desired: p.Sizes.Desired} }

// showsDesired reports whether the status gives a running part its desired size.
func showsDesired(p *sizes.Part) bool {
	for _, field := range snapshot.Fields() {
		desired, actual := p.Sizes.Desired[field], p.Sizes.Actual[field]
		if desired.IsSet() && !sizes.RunsAs(field, desired, actual) {
			return false
		}
	}
	return p.Running
}

// gaps says where a pod's stages disagree.
type gaps struct {
	// allocation: the allocated size is not the desired one.
	allocation bool
	// actuation: the size in force is not the allocated one.
	actuation bool
	// unplaced: the size in force is not the desired one, and the allocated one is unknown.
	unplaced bool
	// beyondStatus: one of those rests on more than the resources in the status.
	beyondStatus bool
}

func (g gaps) any() bool { return g.allocation || g.actuation || g.unplaced }

func (s shape) gaps() (found gaps) {
	for i := range s {
		p := &s[i]
		for _, field := range snapshot.Fields() {
			desired, allocated := p.Sizes.Desired[field], p.Sizes.Allocated[field]
			if desired == snapshot.Unknown {
				continue
			}
			if differs, _ := p.Differs(field, sizes.StageAllocated, desired, allocated); differs {
				found.allocation = true
				found.beyondStatus = true
			}
			if p.InForce(field).Or(desired) != p.Asked(field) {
				found.actuation = found.actuation || allocated != snapshot.Unknown
				found.unplaced = found.unplaced || allocated == snapshot.Unknown
				found.beyondStatus = found.beyondStatus || p.StageInForce(field) != sizes.StageActual
			}
		}
	}
	return found
}

// inForce returns the shape with what is in force as its desired sizes: the baseline of a resize found under way.
func (s shape) inForce() shape {
	baseline := slices.Clone(s)
	for i := range s {
		for _, field := range snapshot.Fields() {
			if s[i].Sizes.Desired[field] != snapshot.Unknown {
				baseline[i].Sizes.Desired[field] = s[i].InForce(field).Or(s[i].Sizes.Desired[field])
			}
		}
	}
	return baseline
}

// changesFrom lists the parts whose desired size is not the baseline's.
func (s shape) changesFrom(baseline shape) []snapshot.SizeChange {
	var changes []snapshot.SizeChange
	findOld := baseline.finder()
	for i := range s {
		p := &s[i]
		if old := findOld(p.Container, p.Volume); old != nil && p.Sizes.Desired != old.Sizes.Desired && p.Sizes.Desired != (snapshot.Size{}) {
			changes = append(changes, snapshot.SizeChange{Container: p.Container, Volume: p.Volume, Old: old.Sizes.Desired, New: p.Sizes.Desired})
		}
	}
	return changes
}

// departsFrom reports whether a part that the kubelet has taken on has a new desired size. Any other part is
// created at its new size, and not resized. Only the checkpoints tell of a volume, so that goes by its pod.
func (s shape) departsFrom(baseline shape) bool {
	if slices.Equal(s, baseline) {
		return false
	}
	find := s.finder()
	return slices.ContainsFunc(s.changesFrom(baseline), func(change snapshot.SizeChange) bool {
		return hasLaterStage(find(change.Container, change.Volume)) || (change.Volume != "" && s.isTakenOn())
	})
}

// isTakenOn reports whether the kubelet has taken on any part of the pod.
func (s shape) isTakenOn() bool {
	return slices.ContainsFunc(s, func(part sizes.Part) bool { return hasLaterStage(&part) })
}
