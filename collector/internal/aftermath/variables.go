package aftermath

import (
	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/kubelet/resize"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// staleVariables returns a harm for each variable that would have another value if its container started now.
// It also tells the state's variables what they were set from.
func (p *podHistory) staleVariables(view *podView) (harms []polldata.Harm) {
	for i := range view.source.Containers {
		container := &view.source.Containers[i]
		published := view.container(container.Name)
		if container.LimitVariables == nil || !container.Running || published == nil {
			continue
		}
		part := p.part(container.Name)
		if part.RuntimeID != container.RuntimeID || len(part.Variables) != len(container.LimitVariables) {
			part.RuntimeID = container.RuntimeID
			part.Variables = p.variablesAtStart(view, container)
		}
		for j, variable := range container.LimitVariables {
			known := &part.Variables[j]
			if view.pod.Resize == nil {
				p.updateVariable(known, view.sizeBehind(variable), variable.Limit())
			}
			published.LimitVariables[j].AtStart = known.AtStart[variable.Limit()]
			if !known.SetBy.End.IsZero() && resize.VariableDiffers(known.AtStart[variable.Limit()], known.Limit, variable.Divisor) {
				harms = append(harms, staleVariable(view, container, variable, known))
			}
		}
	}
	return harms
}

// updateVariable takes the size of a pod that has no resize open.
func (p *podHistory) updateVariable(known *records.Variable, size snapshot.SizeChange, limit snapshot.Field) {
	if known.AwaitsResize {
		known.AwaitsResize = false
		known.AtStart = size.New
	}
	if size.New[limit] == known.Limit {
		return
	}
	known.Limit = size.New[limit]
	known.SetBy = records.Cause{}
	if p.last != nil {
		known.SetBy = causeOf(p.last)
	}
}

func staleVariable(view *podView, container *polldata.Container, variable snapshot.LimitVariable, known *records.Variable) polldata.Harm {
	owner := view.sizeBehind(variable).Container
	harm := harmBy(&known.SetBy, snapshot.KindStaleLimit, view.pod, owner)
	harm.Container = container.Name
	harm.Field = variable.Limit()
	harm.Variable = variable.Name
	harm.Change.Old[variable.Limit()] = known.AtStart[variable.Limit()]
	harm.Change.New[variable.Limit()] = known.Limit
	if harm.Change.Lowers(variable.Limit()) && !known.WasBoosted {
		harm.Baselines = []snapshot.SizeChange{{Container: owner, Old: known.AtStart, New: harm.Change.New}}
	}
	return harm
}

// variablesAtStart works out what a running container has read into its variables.
func (p *podHistory) variablesAtStart(view *podView, container *polldata.Container) []records.Variable {
	variables := make([]records.Variable, len(container.LimitVariables))
	for i, variable := range container.LimitVariables {
		known, size := &variables[i], view.sizeBehind(variable)
		switch {
		case view.pod.Resize == nil && view.status().ResizeAskedAt.After(container.StartedAt):
			// A resize that was not seen may have changed the limit.
		case view.pod.Resize == nil || view.isHeldBack() || container.StartedAt.Before(view.askedAt()):
			known.AtStart = size.Old
		default:
			known.AwaitsResize = true
		}
		known.Limit = known.AtStart[variable.Limit()]
		known.WasBoosted = variable.Limit() == snapshot.CPULimit && p.part(size.Container).IsBoosted
	}
	return variables
}

// sizeBehind returns the request and the limit that a variable stands for: in New from the spec, and in Old as they were
// before the open resize. A container with no limit has its pod's.
func (v *podView) sizeBehind(variable snapshot.LimitVariable) snapshot.SizeChange {
	container := v.container(variable.Container)
	if container == nil {
		return snapshot.SizeChange{Container: variable.Container}
	}
	own, ofPod := v.sizeOf(container.Name, container.Sizes.Desired), v.sizeOf("", v.pod.Sizes.Desired)
	size := own
	if !own.New[variable.Limit()].IsSet() && ofPod.New[variable.Limit()].IsSet() {
		size = ofPod
	}
	if !own.Old[variable.Limit()].IsSet() {
		size.Old[variable.Limit()] = ofPod.Old[variable.Limit()].Or(snapshot.Unset)
	}
	resource := memory()
	if variable.Limit() == snapshot.CPULimit {
		resource = cpu()
	}
	return snapshot.SizeChange{Container: size.Container, Old: resource.of(size.Old), New: resource.of(size.New)}
}

// sizeOf returns what the open resize does to a container or, with no name, to the pod. That may be nothing.
func (v *podView) sizeOf(name string, desired snapshot.Size) snapshot.SizeChange {
	size := snapshot.SizeChange{Container: name, Old: desired, New: desired}
	if v.pod.Resize == nil {
		return size
	}
	for _, change := range v.pod.Resize.Changes {
		if change.Volume == "" && change.Container == name {
			size.Old = change.Old
		}
	}
	return size
}
