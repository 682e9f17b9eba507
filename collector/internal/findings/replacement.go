package findings

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// raisedPod is a pod of a controller, whose memory limit another than the Vertical Pod Autoscaler has raised in place.
type raisedPod struct {
	*snapshot.Pod
	// trace is that of the newest such resize, and zero if none is remembered.
	trace snapshot.SpanRef
	// template is nil until it has been asked for.
	template *polldata.Template
	// parts is empty while the template is unknown.
	parts []memoryPart
}

// findRaisedPods goes by the history. Where that has no change of a pod's memory limits, it goes by the pod's managed
// fields, which tell of an older resize and not of its direction.
func (n *node) findRaisedPods() (raised []raisedPod) {
	candidates := map[snapshot.PodRef]*memoryResizes{}
	for i := range n.State.Pods {
		pod := &n.State.Pods[i]
		source := n.SourcePod(pod.NodeUID)
		if source != nil && source.Controller.Name != "" && pod.Status != nil && !pod.Status.Deleting && !pod.Status.IsResizedByVPA() {
			candidates[pod.PodRef] = &memoryResizes{}
		}
	}
	for i := range slices.Backward(n.State.RecentResizes) {
		resize := &n.State.RecentResizes[i]
		if past := candidates[resize.Pod]; past != nil {
			past.add(resize)
		}
	}
	for i := range n.State.Pods {
		pod := &n.State.Pods[i]
		past := candidates[pod.PodRef]
		if past == nil {
			continue
		}
		if !past.wasRaised && (!n.SourcePod(pod.NodeUID).HasResizedMemoryLimit || past.wasChanged || pod.Resize != nil) {
			continue
		}
		found := raisedPod{Pod: pod, trace: past.raisedBy}
		if n.Templates.Value != nil {
			found.template = n.Templates.Value.ByNodeUID[pod.NodeUID]
		}
		if found.template != nil && found.template.Sizes != nil {
			found.parts = memoryParts(pod, found.template)
		}
		raised = append(raised, found)
	}
	return raised
}

// memoryResizes is what the history says of one pod's memory limits.
type memoryResizes struct {
	wasChanged, wasRaised bool
	raisedBy              snapshot.SpanRef
}

// add takes the pod's resizes oldest first.
func (m *memoryResizes) add(resize *snapshot.ClosedResize) {
	for _, change := range resize.Changes {
		if resize.Outcome != snapshot.Completed || change.Volume != "" || change.Old[snapshot.MemoryLimit] == change.New[snapshot.MemoryLimit] {
			continue
		}
		m.wasChanged = true
		if change.Raises(snapshot.MemoryLimit) && !snapshot.IsVPA(resize.AskedBy) {
			m.wasRaised = true
			m.raisedBy = resize.Trace
		}
	}
}

// memoryPart is a container or, with no name, the pod as a whole.
type memoryPart struct {
	name            string
	isSidecar       bool
	has, inTemplate snapshot.Size
	// own is the memory that the kernel could not drop to stay within a limit. It is 0 unless isMeasured.
	own        int64
	isMeasured bool
}

func (p *memoryPart) isLargerThanTemplate(field snapshot.Field) bool {
	return p.has[field].IsSet() && p.inTemplate[field].IsBelow(p.has[field])
}

func (p *memoryPart) hasOutgrownTemplate() bool {
	return p.isLargerThanTemplate(snapshot.MemoryLimit) && p.own > int64(p.inTemplate[snapshot.MemoryLimit])
}

func memoryParts(pod *snapshot.Pod, template *polldata.Template) (parts []memoryPart) {
	add := func(name string, isSidecar bool, has snapshot.Size, cgroup *snapshot.Cgroup) {
		part := memoryPart{name: name, isSidecar: isSidecar, has: has, inTemplate: template.Sizes[name]}
		if cgroup != nil && cgroup.Memory != nil {
			part.own = cgroup.Memory.Anonymous + cgroup.Memory.Shared
			part.isMeasured = true
		}
		parts = append(parts, part)
	}
	inForce := sizes.InForce(pod)
	add("", false, inForce.Whole, pod.Cgroup)
	for i := range pod.Containers {
		if container := &pod.Containers[i]; !container.Init {
			add(container.Name, container.Sidecar, inForce.Containers[i], container.Cgroup)
		}
	}
	return parts
}

// OutgrownTemplates finds the containers that use more memory than their pod's replacement would be allowed.
func (n *node) OutgrownTemplates() (found []suspect) {
	for _, pod := range n.raised {
		for _, part := range pod.parts {
			if part.hasOutgrownTemplate() {
				found = append(found, suspect{Finding: pod.finding(part)})
			}
		}
	}
	return found
}

// finding leaves the memory in use out of its words, which would otherwise change with every poll.
func (r *raisedPod) finding(part memoryPart) snapshot.Finding {
	finding := ofPod(r.Pod, part.name, snapshot.Finding{
		Kind: snapshot.KindReplacementTooSmall, About: []string{snapshot.ResourceMemory}, Title: "would not fit in its replacement's memory limit", Trace: r.trace,
	})
	workload := r.Status.Workload
	has := words.Amount(snapshot.MemoryLimit, part.has[snapshot.MemoryLimit])
	finding.Summary = fmt.Sprintf("Its memory limit was raised in place to %s, and the template of the %s still says %s. "+
		"It now has more than that in use, without its page cache, so a pod that replaces it would be OOM-killed under the same load.",
		has, describeWorkload(workload), words.Amount(snapshot.MemoryLimit, part.inTemplate[snapshot.MemoryLimit]))
	finding.NextStep = fmt.Sprintf("Set the memory limit of %s to %s in ", cmp.Or(part.name, "the pod"), has)
	// A Deployment is the workload of its ReplicaSet's pods. Any other owner is an operator's own resource.
	if owner := r.template.Owner; owner != (snapshot.Workload{}) && owner != workload {
		finding.NextStep += "the " + describeWorkload(owner) + ", which would undo a change to the " + workload.Type + "."
		return finding
	}
	finding.NextStep += "the template of the " + describeWorkload(workload) + "."
	finding.Template = &snapshot.TemplateAdvice{Workload: workload, Sizes: sizesForTemplate(r.parts)}
	return finding
}

func describeWorkload(workload snapshot.Workload) string {
	return words.Name(workload.Type) + " " + words.Name(workload.Name)
}

// sizesForTemplate has every memory size that the pod has more of. Together they are valid, as the pod is, where one
// container's alone could pass a pod-level size or change the QoS class.
func sizesForTemplate(parts []memoryPart) (advised []snapshot.AdvisedSize) {
	for _, part := range parts {
		var size snapshot.Size
		if part.isLargerThanTemplate(snapshot.MemoryLimit) {
			size[snapshot.MemoryLimit] = part.has[snapshot.MemoryLimit]
		}
		// A request that a template leaves out would follow the limit.
		followsLimit := size[snapshot.MemoryLimit].IsSet() && part.inTemplate[snapshot.MemoryRequest] == snapshot.Unset
		if part.isLargerThanTemplate(snapshot.MemoryRequest) || (followsLimit && part.has[snapshot.MemoryRequest].IsSet()) {
			size[snapshot.MemoryRequest] = part.has[snapshot.MemoryRequest]
		}
		if size != (snapshot.Size{}) {
			advised = append(advised, snapshot.AdvisedSize{Container: part.name, Sidecar: part.isSidecar, Size: size})
		}
	}
	return advised
}

func (n *node) comparesTemplates() bool {
	return n.Templates.Value != nil && n.Reads(snapshot.SourceCgroups)
}

// raisedFocus says what the next poll must read for this check.
func (n *node) raisedFocus() map[string]polldata.RaisedPod {
	if !n.comparesTemplates() {
		return nil
	}
	focus := make(map[string]polldata.RaisedPod, len(n.raised))
	for _, pod := range n.raised {
		wanted := polldata.RaisedPod{ReadMemoryUse: pod.template == nil}
		for _, part := range pod.parts {
			wanted.ReadMemoryUse = wanted.ReadMemoryUse || part.isLargerThanTemplate(snapshot.MemoryLimit)
			wanted.HasOutgrownTemplate = wanted.HasOutgrownTemplate || part.hasOutgrownTemplate()
		}
		focus[pod.NodeUID] = wanted
	}
	return focus
}

// cannotCompareWithTemplate reports whether a finding's template or its memory has yet to be read, or failed to be.
func (n *node) cannotCompareWithTemplate(old *dated) bool {
	if old.Kind != snapshot.KindReplacementTooSmall || !n.comparesTemplates() {
		return false
	}
	at := slices.IndexFunc(n.raised, func(pod raisedPod) bool { return old.Concerns(pod.PodRef) })
	if at < 0 {
		return false
	}
	pod := &n.raised[at]
	return pod.template == nil || pod.template.Failure != nil || slices.ContainsFunc(pod.parts, func(part memoryPart) bool {
		return part.name == old.Container && part.isLargerThanTemplate(snapshot.MemoryLimit) && !part.isMeasured
	})
}

// noteUncheckedReplacements marks the pods that cannot be compared with their template, and names them among what is not seen.
func (n *node) noteUncheckedReplacements() {
	var unchecked []snapshot.PodRef
	var firstReason string
	for _, pod := range n.raised {
		switch {
		case !n.comparesTemplates():
			pod.ReplacementUnchecked = "That needs an exporter with the apiserver pod source and the cgroups source."
		case pod.template != nil && pod.template.Failure != nil:
			pod.ReplacementUnchecked = pod.template.Failure.Error() + "."
		default:
			continue
		}
		unchecked = append(unchecked, pod.PodRef)
		firstReason = cmp.Or(firstReason, pod.ReplacementUnchecked)
	}
	if unchecked != nil {
		n.State.NotSeen = append(n.State.NotSeen, "The exporter cannot tell whether a replacement of "+words.Pods(unchecked)+" would have enough memory. "+firstReason)
	}
}
