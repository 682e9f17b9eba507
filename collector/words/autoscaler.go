package words

import "github.com/podresources/podresources-exporter/collector/snapshot"

// AutoscalerStep is the first step after harm from a size that the Vertical Pod Autoscaler lowered. It ends in a space.
func AutoscalerStep(lowered snapshot.Field) string {
	step := "First raise minAllowed for " + Resource(lowered.Resource()) + " in the Vertical Pod Autoscaler's resourcePolicy"
	if lowered.IsLimit() {
		step += ", or set controlledValues to RequestsOnly so that it leaves limits alone"
	}
	return step + ": it asked for this size, and can undo any patch. "
}

// autoscalerStepWhileBlocked is empty unless the Vertical Pod Autoscaler asked for the resize. It ends in a space.
func autoscalerStepWhileBlocked(state snapshot.ResizeState, advice *snapshot.ResizeAdvice) string {
	if advice == nil || !advice.AskedByVPA || !state.Name.IsBlocked() {
		return ""
	}
	eviction := "In the mode InPlaceOrRecreate it evicts the pod at once, if enough replicas remain. "
	if state.Name == snapshot.Deferred {
		eviction = "In the mode InPlaceOrRecreate it evicts the pod once the resize has been deferred for five minutes. "
	}
	const undoes = " in the Vertical Pod Autoscaler's resourcePolicy: it asked for this size, and can undo any patch. "
	switch {
	case advice.Outlook != "":
		return "The Vertical Pod Autoscaler asked for this size, which its maxAllowed bounds. " + eviction
	case state.Cause == snapshot.CauseMemoryInUse:
		return "First raise minAllowed for memory, or set controlledValues to RequestsOnly," + undoes + eviction
	case state.Name == snapshot.Deferred, state.Cause == snapshot.CauseNodeCapacity:
		return "First lower maxAllowed" + undoes + eviction
	default:
		return "First fix the size with equal minAllowed and maxAllowed" + undoes + eviction
	}
}
