package findings

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// Drift compares cgroups with what the kubelet last applied. Where it cannot be sure, it finds nothing.
func (n *node) Drift() (found []suspect) {
	quotasInUse := slices.ContainsFunc(n.State.Pods, hasQuota) // none has one where the kubelet has cpuCFSQuota off
	for i := range n.State.Pods {
		pod := &n.State.Pods[i]
		if !n.looksAtCgroupsOf(pod) || pod.Resize.IsBeingApplied() {
			continue
		}
		if pod.Cgroup != nil {
			found = append(found, n.podDrift(pod)...)
		}
		for j := range pod.Containers {
			if container := &pod.Containers[j]; container.Cgroup != nil && container.Unchecked != snapshot.UncheckedSandboxed {
				found = append(found, n.containerDrift(pod, container, quotasInUse)...)
			}
		}
	}
	return found
}

// hasQuota counts the pod's own, which is left when a reload of systemd takes every container's.
func hasQuota(pod snapshot.Pod) bool {
	isLimited := func(cgroup *snapshot.Cgroup) bool { return cgroup != nil && cgroup.Limits[snapshot.CPULimit].IsSet() }
	return isLimited(pod.Cgroup) || slices.ContainsFunc(pod.Containers, func(container snapshot.Container) bool { return isLimited(container.Cgroup) })
}

func (n *node) containerDrift(pod *snapshot.Pod, container *snapshot.Container, quotasInUse bool) (found []suspect) {
	kernel := container.Cgroup
	add := func(setting, has, wanted string, expected snapshot.Cgroup) *suspect {
		found = append(found, driftSuspect(pod, container.Name, setting, expected, words.Advise(
			fmt.Sprintf("The kernel has a %s of %s, where the kubelet set %s.", settingName(setting), has, wanted),
			"Find what else changes this cgroup, such as a person, an NRI plugin or a tuning agent. Restarting the container resets it.")))
		added := &found[len(found)-1]
		added.parts = []string{container.RuntimeID}
		return added
	}
	expectedCPUs, pinned := n.expectedCPUs(pod, container)
	part := sizes.ContainerPart(pod, container)
	part.MayLackQuota = pinned || !quotasInUse
	for _, field := range snapshot.Limits() {
		expected := sizes.Applied(&container.Sizes, field)
		// The platform adds a quota for the CPUs that it shares out, or moves the limit into an annotation.
		isPlatforms := field == snapshot.CPULimit && container.PlacedByPlatform && (pinned || !expected.IsSet())
		if differs, _ := part.Differs(field, sizes.StageKernel, expected, kernel.Limits[field]); differs && !isPlatforms {
			add(field.String(), words.Amount(field, kernel.Limits[field]), words.Amount(field, expected), withLimit(field, expected))
		}
	}
	if request := sizes.Applied(&container.Sizes, snapshot.CPURequest); hasOtherWeight(pod, container, request) {
		weight := "a weight of " + strconv.FormatInt(kernel.CPUWeight, 10)
		if kernel.CPUShares > 0 {
			weight = words.Counted(int(kernel.CPUShares), "share")
		}
		drift := add(snapshot.CPURequest.String(), "", "", withLimit(snapshot.CPURequest, request))
		drift.Summary = "The kernel gives it " + weight + ", which is not what its CPU request of " + words.Amount(snapshot.CPURequest, request) + " comes to."
	}
	if n.runsOnOtherCPUs(container, expectedCPUs, pinned) {
		drift := add(snapshot.SettingCPUSet, words.CPUs(kernel.CPUs), words.CPUs(expectedCPUs), snapshot.Cgroup{CPUs: expectedCPUs})
		drift.parts[0] += kernel.CPUs.String() // a kernel that trails a changing shared pool is then never confirmed
		if expectedCPUs.IsEmpty() {
			drift.Explanation = words.Advise("The kernel has a cpuset of "+words.CPUs(kernel.CPUs)+", which takes in pinned CPUs, because the shared pool has none left.",
				"Evict a pod with exclusive CPUs, so that the shared pool has a CPU.")
		}
	}
	expected := snapshot.Holding{Memory: container.Holding.Memory}.NUMANodes(nil)
	if !expected.IsEmpty() && !kernel.MemoryNodes.IsEmpty() && !kernel.MemoryNodes.Same(expected) {
		add(snapshot.SettingMemoryNodes, words.CPUs(kernel.MemoryNodes), words.CPUs(expected), snapshot.Cgroup{MemoryNodes: expected})
	}
	if problem := memoryHighProblem(kernel, &container.Sizes, n.memoryHighs.of(container.RuntimeID)); problem != "" {
		drift := add(snapshot.SettingMemoryHigh, "", "", snapshot.Cgroup{})
		drift.Explanation = words.Advise("The kernel slows it down above "+problem, "Restart the container, which resets memory.high."+memoryHighStep)
	}
	return found
}

func (n *node) podDrift(pod *snapshot.Pod) (found []suspect) {
	part := sizes.WholePart(pod)
	for _, field := range snapshot.Limits() {
		expected, kernel := sizes.PodCgroupLimit(pod, field), pod.Cgroup.Limits[field]
		if differs, _ := part.Differs(field, sizes.StageKernel, expected, kernel); !differs {
			continue
		}
		summary := fmt.Sprintf("The pod's own cgroup has a %s of %s, below the %s that the pod should get.",
			settingName(field.String()), words.Amount(field, kernel), words.Amount(field, expected))
		drift := driftSuspect(pod, "", field.String(), withLimit(field, expected), words.Advise(summary,
			"Find what else changes this cgroup, or a resize that was left half done. A resize of that limit resets it."))
		if container := n.mayHaveBeenResizedWhileDown(pod, field); container != "" {
			drift.Advice, drift.NextStep = n.secondResize(pod, container, field)
		}
		found = append(found, drift)
	}
	if problem := memoryHighProblem(pod.Cgroup, &pod.Sizes, n.memoryHighs.of(pod.NodeUID)); problem != "" {
		explanation := words.Advise("The pod's own cgroup slows it down above "+problem, "Recreating the pod resets memory.high."+memoryHighStep)
		found = append(found, driftSuspect(pod, "", snapshot.SettingMemoryHigh, snapshot.Cgroup{}, explanation))
	}
	return found
}

// mayHaveBeenResizedWhileDown names a container of a resized pod that has a limit and has stopped before, or none.
func (n *node) mayHaveBeenResizedWhileDown(pod *snapshot.Pod, limit snapshot.Field) string {
	source := n.SourcePod(pod.NodeUID)
	if source == nil || (pod.Status.ResizeAskedAt.IsZero() && pod.ResizeCounts == nil) {
		return ""
	}
	for i := range source.Containers {
		container := &source.Containers[i]
		if !container.Init && len(container.Ends) > 0 && container.Sizes.Desired[limit].IsSet() {
			return container.Name
		}
	}
	return ""
}

func driftSuspect(pod *snapshot.Pod, container, setting string, expected snapshot.Cgroup, explanation snapshot.Explanation) suspect {
	return suspect{expected: &expected, Finding: ofPod(pod, container, snapshot.Finding{
		Kind: snapshot.KindDrift, About: []string{setting}, Title: settingName(setting) + " has drifted", Explanation: explanation,
	})}
}

func settingName(setting string) string {
	switch setting {
	case snapshot.SettingMemoryNodes:
		return "memory node list"
	case snapshot.SettingMemoryHigh:
		return "memory.high"
	default:
		return words.Setting(setting)
	}
}

func withLimit(field snapshot.Field, limit snapshot.Amount) (cgroup snapshot.Cgroup) {
	cgroup.Limits[field] = limit
	return cgroup
}
