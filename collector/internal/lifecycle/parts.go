package lifecycle

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// partName names a container, a volume or, with neither, the pod as a whole.
type partName struct{ container, volume string }

// part is something in a pod that has a size.
type part struct {
	name    partName
	sizes   snapshot.Sizes
	running bool
}

// shape is a pod's sizes as the tracker compares them.
type shape struct {
	parts []part
	// podLimits are inherited by a container that sets none.
	podLimits snapshot.Size
	// hasClaims means that the status may show more than was asked for.
	hasClaims bool
}

// shapeOf takes a pod's sizes. Without pod status, the allocated size is all that is known of the desired one.
// A part of which nothing later is known keeps what was known before, so that silence never reads as agreement.
func shapeOf(pod *snapshot.Pod, before shape) shape {
	s := shape{parts: make([]part, 0, len(pod.Containers)+len(pod.Volumes)), hasClaims: pod.Status != nil && pod.Status.HasClaims}
	add := func(name partName, sizes snapshot.Sizes, running bool) {
		next := part{name: name, sizes: sizes, running: running}
		if old := before.find(name); old != nil && !next.hasLaterStage() {
			next.sizes.Allocated, next.sizes.Actuated, next.sizes.Actual = old.sizes.Allocated, old.sizes.Actuated, old.sizes.Actual
			next.running = old.running
		}
		if pod.Status == nil {
			next.sizes.Desired = next.sizes.Allocated
		}
		s.parts = append(s.parts, next)
	}
	if pod.Sizes != (snapshot.Sizes{}) {
		sizes := pod.Sizes
		sizes.Actual[snapshot.CPURequest] = snapshot.Unknown // read back from cpu.weight, which rounds coarsely
		add(partName{}, sizes, pod.Status == nil || pod.Status.Phase == "Running")
		s.podLimits = s.parts[0].sizes.Desired
	}
	for i := range pod.Containers {
		container := &pod.Containers[i]
		add(partName{container: container.Name}, container.Sizes, container.Running || pod.Status == nil)
	}
	for _, volume := range pod.Volumes {
		add(partName{volume: volume.Name}, volume.Sizes, true)
	}
	return s
}

func (s shape) find(name partName) *part {
	if i := slices.IndexFunc(s.parts, func(p part) bool { return p.name == name }); i >= 0 {
		return &s.parts[i]
	}
	return nil
}

func (p *part) hasLaterStage() bool {
	return p.sizes != snapshot.Sizes{Desired: p.sizes.Desired}
}

// applied returns the amount in force, and whether only the status tells it. It is Unknown where the difference from
// asked is one that needs no resize to explain it.
func (s shape) applied(p *part, field snapshot.Field, asked snapshot.Amount) (amount snapshot.Amount, fromStatus bool) {
	if asked == snapshot.Unset && p.name.container != "" && field.IsLimit() && s.podLimits[field].IsSet() {
		return snapshot.Unknown, false
	}
	// The actuated size of a container that is not running is stale until it starts again.
	if actuated := p.sizes.Actuated[field]; p.running && actuated != snapshot.Unknown {
		return actuated, false
	}
	actual := p.sizes.Actual[field]
	if field.RunsAs(asked, actual) || (s.hasClaims && actual > asked) {
		return snapshot.Unknown, true
	}
	return actual, true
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
	for i := range s.parts {
		p := &s.parts[i]
		for _, field := range snapshot.Fields() {
			desired, allocated := p.sizes.Desired[field], p.sizes.Allocated[field]
			if desired == snapshot.Unknown {
				continue
			}
			if differ(desired, allocated) {
				found.allocation, found.beyondStatus = true, true
			}
			asked := allocated.Or(desired)
			applied, fromStatus := s.applied(p, field, asked)
			if !differ(asked, applied) || (allocated != snapshot.Unknown && !p.running) {
				continue
			}
			found.actuation = found.actuation || allocated != snapshot.Unknown
			found.unplaced = found.unplaced || allocated == snapshot.Unknown
			found.beyondStatus = found.beyondStatus || !fromStatus
		}
	}
	return found
}

func differ(a, b snapshot.Amount) bool {
	return a != b && a != snapshot.Unknown && b != snapshot.Unknown
}

// inForce returns the shape with what is in force as its desired sizes: the baseline of a resize found under way.
func (s shape) inForce() shape {
	baseline := shape{parts: slices.Clone(s.parts)}
	for i := range s.parts {
		p := &s.parts[i]
		for _, field := range snapshot.Fields() {
			desired := p.sizes.Desired[field]
			if desired == snapshot.Unknown {
				continue
			}
			asked := p.sizes.Allocated[field].Or(desired)
			applied, _ := s.applied(p, field, asked)
			baseline.parts[i].sizes.Desired[field] = applied.Or(asked)
		}
	}
	return baseline
}

// changesFrom lists the parts whose desired size is not the baseline's.
func (s shape) changesFrom(baseline shape) []snapshot.SizeChange {
	var changes []snapshot.SizeChange
	for i := range s.parts {
		p := &s.parts[i]
		if old := baseline.find(p.name); old != nil && p.sizes.Desired != old.sizes.Desired && p.sizes.Desired != (snapshot.Size{}) {
			changes = append(changes, snapshot.SizeChange{Container: p.name.container, Volume: p.name.volume, Old: old.sizes.Desired, New: p.sizes.Desired})
		}
	}
	return changes
}

// departsFrom reports whether a part that the kubelet has taken on has a new desired size. Any other part is
// created at its new size, and not resized.
func (s shape) departsFrom(baseline shape) bool {
	return slices.ContainsFunc(s.changesFrom(baseline), func(change snapshot.SizeChange) bool {
		return s.find(partName{change.Container, change.Volume}).hasLaterStage()
	})
}
