package aftermath

import (
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// limitsAtStart is what one run of a container read into its variables.
type limitsAtStart struct {
	runtimeID string
	// limits has one for each variable, Unknown where an unseen resize may have changed it.
	limits []snapshot.Amount
	// changes has, for each variable, its limit when that was last looked at and the resize that set it.
	changes []limitChange
}

type limitChange struct {
	to     snapshot.Amount
	resize *snapshot.ClosedResize
}

// staleVariables returns a harm for each variable that would have another value if its container started now.
func (p *podHistory) staleVariables(pod *snapshot.Pod, source *polldata.Pod) (harms []polldata.Harm) {
	if source == nil {
		return nil
	}
	containerIndex := polldata.IndexContainers(pod.Containers)
	for i := range source.Containers {
		container := &source.Containers[i]
		if container.LimitVariables == nil || !container.Running {
			continue
		}
		part := p.part(container.Name)
		if part.start == nil || part.start.runtimeID != container.RuntimeID || len(part.start.changes) != len(container.LimitVariables) {
			part.start = newLimitsAtStart(pod, container, containerIndex)
		}
		for j, variable := range container.LimitVariables {
			atStart, change := &part.start.limits[j], &part.start.changes[j]
			if limit := limitOf(pod, containerIndex, variable); pod.Resize == nil && limit != change.to {
				*change = limitChange{limit, p.last}
			}
			if *atStart == startedDuringResize && pod.Resize == nil {
				*atStart = change.to
			}
			if change.resize == nil || *atStart == startedDuringResize || !differsInUnits(*atStart, change.to, variable.Divisor) {
				continue
			}
			harm := polldata.Harm{Kind: snapshot.KindStaleLimit, Pod: pod, Container: container.Name, Resize: change.resize, Limit: variable.Limit, Variable: variable.Name}
			harm.Change.Container, harm.Change.Old[variable.Limit], harm.Change.New[variable.Limit] = variable.Container, *atStart, change.to
			harms = append(harms, harm)
		}
	}
	return harms
}

// startedDuringResize stands for the limit of a container that may have read the old one or the new. It gets the new.
const startedDuringResize snapshot.Amount = -2

func newLimitsAtStart(pod *snapshot.Pod, container *polldata.Container, containerIndex polldata.Index[snapshot.Container]) *limitsAtStart {
	count := len(container.LimitVariables)
	start := &limitsAtStart{runtimeID: container.RuntimeID, limits: make([]snapshot.Amount, count), changes: make([]limitChange, count)}
	for i, variable := range container.LimitVariables {
		switch open, askedAt := pod.Resize, pod.Status.ResizeAskedAt; {
		case open == nil && askedAt.After(container.StartedAt): // it stays Unknown
		case open == nil:
			start.limits[i] = limitOf(pod, containerIndex, variable)
		case container.StartedAt.Before(polldata.Earliest(askedAt, open.Start).Truncate(time.Second)) || isHeldBack(open):
			start.limits[i] = limitBefore(open, limitOf(pod, containerIndex, variable), variable)
		default:
			start.limits[i] = startedDuringResize
		}
		start.changes[i].to = start.limits[i]
	}
	return start
}

// isHeldBack reports whether the kubelet has not admitted a resize, so that a new container gets the old size.
func isHeldBack(open *snapshot.Resize) bool {
	return slices.ContainsFunc(open.States, func(state snapshot.ResizeState) bool {
		return state.Name == snapshot.Deferred || state.Name == snapshot.Infeasible
	})
}

// limitOf returns the limit in the spec that a variable stands for. A container with none has its pod's.
func limitOf(pod *snapshot.Pod, containerIndex polldata.Index[snapshot.Container], variable polldata.LimitVariable) snapshot.Amount {
	at := containerIndex.Of(variable.Container)
	if at < 0 {
		return snapshot.Unknown
	}
	if own := pod.Containers[at].Sizes.Desired[variable.Limit]; own.IsSet() {
		return own
	}
	return pod.Sizes.Desired[variable.Limit].Or(snapshot.Unset)
}

// limitBefore returns what a variable's limit was before an open resize, given what that asks for.
func limitBefore(open *snapshot.Resize, desired snapshot.Amount, variable polldata.LimitVariable) snapshot.Amount {
	for _, name := range [...]string{variable.Container, ""} {
		for _, change := range open.Changes {
			if change.Volume == "" && change.Container == name && change.New[variable.Limit] == desired {
				return change.Old[variable.Limit]
			}
		}
	}
	return desired
}

// differsInUnits rounds up as the kubelet does, so that GOMAXPROCS is the same for 1200m as for 1500m.
func differsInUnits(a, b, unit snapshot.Amount) bool {
	if !a.IsSet() || !b.IsSet() {
		return a != b && a != snapshot.Unknown && b != snapshot.Unknown
	}
	return (a-1)/unit != (b-1)/unit
}
