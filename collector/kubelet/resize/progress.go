package resize

import (
	"fmt"

	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// NotApplied says in a phrase why the kubelet has not applied the spec of a pod that has a status. It is empty if it has.
func NotApplied(pod *snapshot.Pod) string {
	status := pod.Status
	if status.ObservedGeneration > 0 && status.ObservedGeneration < status.Generation {
		return "the kubelet has not seen the pod's newest spec"
	}
	if state := snapshot.FindBlocked(status.Reported); state != nil {
		return fmt.Sprintf("the resize is %s (%s)", stateText(state.Name), words.Setting(string(state.Cause)))
	}
	if len(status.Reported) > 0 {
		return "the kubelet is applying the resize"
	}
	for _, part := range sizes.SizedParts(pod) {
		if phrase := partNotApplied(&part.Part); phrase != "" && part.Volume == "" {
			return phrase
		}
	}
	return ""
}

func stateText(name snapshot.StateName) string {
	if name == snapshot.Error {
		return "held back with an error"
	}
	return string(name)
}

func partNotApplied(part *sizes.Part) string {
	for _, field := range snapshot.Fields() {
		desired := part.Sizes.Desired[field]
		if !desired.IsSet() {
			continue
		}
		name := words.Setting(field.String())
		if part.Container != "" && part.SizeInForce() == (snapshot.Size{}) {
			return "the pod's status gives no size for " + nameOf(part.Container)
		}
		for _, has := range []snapshot.Amount{part.Sizes.Allocated[field], part.InForce(field)} {
			if has != snapshot.Unknown && has != desired {
				return fmt.Sprintf("the %s of %s is still %s, and not %s", name, nameOf(part.Container), words.Amount(field, has), words.Amount(field, desired))
			}
		}
	}
	return ""
}

// NotInKernel says in a phrase which limit of an applied spec the kernel lacks. isSeen is false if no cgroup was read.
func NotInKernel(pod *snapshot.Pod) (phrase string, isSeen bool) {
	compare := func(part sizes.Part, cgroup *snapshot.Cgroup, field snapshot.Field, wanted snapshot.Amount) {
		if cgroup == nil {
			return
		}
		isSeen = true
		has := cgroup.Limits[field]
		hasNoQuota := field == snapshot.CPULimit && has == snapshot.Unset // the kubelet can be told to enforce none
		differs, _ := part.Differs(field, sizes.StageKernel, wanted, has)
		if differs && wanted.IsSet() && !hasNoQuota && phrase == "" {
			phrase = fmt.Sprintf("the kernel's %s for %s is %s, and not %s",
				words.Setting(field.String()), nameOf(part.Container), words.Amount(field, has), words.Amount(field, wanted))
		}
	}
	for _, field := range snapshot.Limits() {
		for i := range pod.Containers {
			container := &pod.Containers[i]
			if container.Running && container.Unchecked != snapshot.UncheckedSandboxed {
				compare(sizes.ContainerPart(pod, container), container.Cgroup, field, container.Sizes.Desired[field])
			}
		}
		compare(sizes.WholePart(pod), pod.Cgroup, field, sizes.PodCgroupLimit(pod, field))
	}
	return phrase, isSeen
}
