package resize

import (
	"fmt"
	"slices"

	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// risks also names in a phrase a figure that one of them needs, and that is missing.
func (j *judge) risks() (risks []Risk, unmeasured string) {
	for _, lower := range j.loweredLimits(snapshot.MemoryLimit) {
		use := j.usageOf(lower.container).Memory
		if use == nil {
			unmeasured = "the memory that " + nameOf(lower.container) + " uses"
			continue
		}
		if use.Peak == 0 {
			j.assume("This kernel keeps no peak of memory use, so only the present use was compared with the limit.")
		}
		if summary := riskOfKill(lower, use); summary != "" {
			risks = append(risks, Risk{lower.container, snapshot.KindOOMAfterResize, summary})
		}
	}
	for _, lower := range j.loweredLimits(snapshot.CPULimit) {
		used := j.usageOf(lower.container).Millicores
		if used == nil {
			unmeasured = "the CPU that " + nameOf(lower.container) + " uses"
			continue
		}
		if *used > int64(lower.limit) {
			summary := fmt.Sprintf("%s uses %s of CPU, so a limit of %s would throttle it", nameOf(lower.container), words.Millicores(*used), words.Millicores(int64(lower.limit)))
			risks = append(risks, Risk{lower.container, snapshot.KindThrottledAfterResize, words.Sentence(summary)})
		}
	}
	j.noteRaisesWhileDown()
	return append(risks, j.staleVariables()...), unmeasured
}

// noteRaisesWhileDown is for a fault that was seen on 1.34: the pod's own cgroup keeps the old limit.
func (j *judge) noteRaisesWhileDown() {
	for i := range j.pod.Containers {
		container := &j.pod.Containers[i]
		isRaised := j.inForce.Containers[i][snapshot.MemoryLimit].IsBelow(j.Asked.Containers[i][snapshot.MemoryLimit])
		if isRaised && !container.Running && !container.Init {
			j.assume(words.Sentence(nameOf(container.Name) + " is down, so its higher memory limit may not reach the pod's cgroup. `kubectl podresources wait` tells whether it has"))
		}
	}
}

// loweredLimits has the limits of containers, and the pod-level one, which they share.
func (j *judge) loweredLimits(field snapshot.Field) []lowered {
	all := j.loweredOfContainers(field)
	if len(j.pod.Containers) > 1 && isLower(j.inForce.Whole[field], j.Asked.Whole[field]) {
		all = append(all, lowered{limit: j.Asked.Whole[field]})
	}
	return all
}

// riskOfKill leaves out the page cache, which the kernel drops before it kills.
func riskOfKill(lower lowered, use *snapshot.MemoryUse) string {
	const field = snapshot.MemoryLimit
	limit := int64(lower.limit)
	own := use.Anonymous + use.Shared
	peak := use.Peak - use.Cache
	var because string
	switch {
	case limit < own:
		because = fmt.Sprintf("has %s of its own", roundedUp(field, own))
	case limit < peak:
		because = fmt.Sprintf("has had %s at its peak, not counting its present page cache", roundedUp(field, peak))
	case limit <= own+own/10:
		because = fmt.Sprintf("has %s of its own, which leaves under a tenth to spare", roundedUp(field, own))
	default:
		return ""
	}
	return words.Sentence(fmt.Sprintf("%s %s, so it could be killed at a limit of %s", nameOf(lower.container), because, figure(field, limit)))
}

// staleVariables finds the variables that would have another value if their container started anew.
func (j *judge) staleVariables() (risks []Risk) {
	for i := range j.pod.Containers {
		container := &j.pod.Containers[i]
		if !container.Running || slices.Contains(j.restarts, container.Name) {
			continue
		}
		for _, variable := range container.LimitVariables {
			now, asked := limitFor(variable, j.inForce), limitFor(variable, j.Asked)
			atStart := variable.AtStart.Or(now)
			if now == asked || !VariableDiffers(atStart, asked, variable.Divisor) {
				continue
			}
			summary := fmt.Sprintf("%s read %s from the %s when it started, and would not see the new one of %s",
				nameOf(container.Name), words.Name(variable.Name), words.Setting(variable.Limit().String()), words.Amount(variable.Limit(), asked))
			risks = append(risks, Risk{container.Name, snapshot.KindStaleLimit, words.Sentence(summary)})
		}
	}
	return risks
}

// limitFor returns the limit in a spec that a variable stands for.
func limitFor(variable snapshot.LimitVariable, spec sizes.Spec) snapshot.Amount {
	for i := range spec.Pod.Containers {
		if spec.Pod.Containers[i].Name == variable.Container {
			return withPodLimits(spec.Containers[i], spec.Whole)[variable.Limit()].Or(snapshot.Unset)
		}
	}
	return snapshot.Unknown
}

// VariableDiffers reports whether two limits give a variable different values. It rounds up as the kubelet does, so that
// GOMAXPROCS is the same for 1200m as for 1500m.
func VariableDiffers(a, b, divisor snapshot.Amount) bool {
	if !a.IsSet() || !b.IsSet() {
		return a != b && a != snapshot.Unknown && b != snapshot.Unknown
	}
	divisor = max(divisor, 1)
	return (a-1)/divisor != (b-1)/divisor
}
