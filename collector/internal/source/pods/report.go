package pods

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// reportedStates reads the resize conditions of Kubernetes 1.33 and later, else the status.resize of earlier ones.
func reportedStates(status *corev1.PodStatus) []snapshot.ResizeState {
	var states []snapshot.ResizeState
	for i := range status.Conditions {
		condition := &status.Conditions[i]
		pending := condition.Type == corev1.PodResizePending
		if condition.Status != corev1.ConditionTrue || (!pending && condition.Type != corev1.PodResizeInProgress) {
			continue
		}
		state := snapshot.ResizeState{Name: snapshot.InProgress, Since: condition.LastTransitionTime.UTC(), Message: clip(condition.Message)}
		switch {
		case pending && condition.Reason == corev1.PodReasonInfeasible:
			state.Name = snapshot.Infeasible
			state.Cause = infeasibleCause(condition.Message)
		case pending:
			state.Name = snapshot.Deferred
			readShortfall(&state, condition.Message)
		case condition.Reason == corev1.PodReasonError:
			state.Name = snapshot.Error
			state.Cause = errorCause(condition.Message)
			state.MemoryInUse = memoryInUse(condition.Message)
		}
		states = append(states, state)
	}
	if states == nil {
		return polldata.ReportedByStatus(string(status.Resize))
	}
	return states
}

// readShortfall gives a deferred state its cause, and the figures of its message.
func readShortfall(state *snapshot.ResizeState, message string) {
	_, detail, _ := strings.Cut(message, "enough resource: ")
	resource, figures, _ := strings.Cut(detail, ",")
	if resource != snapshot.ResourceCPU && resource != snapshot.ResourceMemory {
		state.Cause = snapshot.CauseOther
		return
	}
	state.Cause = snapshot.Cause(resource)
	const largest = 1 << 61 // keeps the sum from overflowing
	var requested, used, capacity int64
	_, err := fmt.Sscanf(figures, " requested: %d, used: %d, capacity: %d", &requested, &used, &capacity)
	if err != nil || min(requested, used, capacity) < 0 || max(requested, used) > largest || requested+used <= capacity {
		return
	}
	state.Capacity = capacity
	state.UsedByOthers = used
	state.Shortfall = snapshot.Quantity{Resource: resource, Amount: requested + used - capacity}
}

func infeasibleCause(message string) snapshot.Cause {
	message = strings.ToLower(message)
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
	}
	switch {
	case says("enough capacity"):
		return snapshot.CauseNodeCapacity
	case says("cpu manager", "cpu allocation mode", "exclusively allocated pool", "smt alignment"):
		return snapshot.CauseStaticCPUPolicy
	case says("memory manager", "memory allocation mode"):
		return snapshot.CauseStaticMemoryPolicy
	case says("swap"):
		return snapshot.CauseSwap
	case says("not supported", "is disabled"):
		return snapshot.CauseUnsupported
	default:
		return snapshot.CauseOther
	}
}

func errorCause(message string) snapshot.Cause {
	if strings.Contains(message, "below current usage") {
		return snapshot.CauseMemoryInUse
	}
	return snapshot.CauseOther
}

// memoryInUse returns the largest usage that a message names, or 0.
func memoryInUse(message string) (bytes int64) {
	for _, rest := range strings.Split(message, "below current usage (")[1:] {
		digits, _, _ := strings.Cut(rest, ")")
		if usage, err := strconv.ParseInt(digits, 10, 56); err == nil {
			bytes = max(bytes, usage)
		}
	}
	return bytes
}
