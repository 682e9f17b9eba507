package pods

import (
	"testing"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func stateOf(reason, message string) snapshot.ResizeState {
	kind := corev1.PodResizePending
	if reason == corev1.PodReasonError {
		kind = corev1.PodResizeInProgress
	}
	return reportedStates(&corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: kind, Status: corev1.ConditionTrue, Reason: reason, Message: message}}})[0]
}

const shortOfCPU = "Node didn't have enough resource: cpu, requested: 5050, used: 6221, capacity: 10000"

func TestTheCauseOfEachMessage(t *testing.T) {
	for _, test := range []struct {
		reason, message string
		cause           snapshot.Cause
		shortfall       int64
	}{
		{"Deferred", shortOfCPU, snapshot.CauseCPU, 1271},
		{"Deferred", "Node didn't have enough resource: memory, requested: 300, used: 800, capacity: 1000", snapshot.CauseMemory, 100},
		{"Deferred", "Node didn't have enough resource: cpu, in other words", snapshot.CauseCPU, 0},
		{"Deferred", "Node didn't have enough resource: pods, requested: 1, used: 110, capacity: 110", snapshot.CauseOther, 0},
		{"Infeasible", "Node didn't have enough capacity: memory, requested: 9, capacity: 8", snapshot.CauseNodeCapacity, 0},
		{"Infeasible", `Resize is infeasible for Guaranteed Pods alongside CPU Manager static policy`, snapshot.CauseStaticCPUPolicy, 0},
		{"Infeasible", `Resize is infeasible for Guaranteed Pods alongside Memory Manager policy "Static"`, snapshot.CauseStaticMemoryPolicy, 0},
		{"Infeasible", "Resize is infeasible for Guaranteed Pods when CPU allocation mode is exclusive", snapshot.CauseStaticCPUPolicy, 0},
		{"Infeasible", "Resize is infeasible for Guaranteed Pods when memory allocation mode is exclusive", snapshot.CauseStaticMemoryPolicy, 0},
		{"Infeasible", "In-place resize of containers with swap is not supported.", snapshot.CauseSwap, 0},
		{"Infeasible", "In-place resize of static-pods is not supported", snapshot.CauseUnsupported, 0},
		{"Infeasible", "InPlacePodLevelResourcesVerticalScaling is disabled", snapshot.CauseUnsupported, 0},
		{"Infeasible", "Words of a later release", snapshot.CauseOther, 0},
		{"Error", "cannot decrease memory limits: attempting to set pod memory limit (1) below current usage (2)", snapshot.CauseMemoryInUse, 0},
		{"Error", "cannot decrease memory or swap limits: below current swap usage", snapshot.CauseOther, 0},
	} {
		if got := stateOf(test.reason, test.message); got.Cause != test.cause || got.Shortfall.Amount != test.shortfall {
			t.Errorf("%q gave %s and a shortfall of %d, want %s and %d", test.message, got.Cause, got.Shortfall.Amount, test.cause, test.shortfall)
		}
	}
}

func FuzzMessage(f *testing.F) {
	f.Add(shortOfCPU)
	f.Add("enough resource: memory, requested: 9223372036854775807, used: 9223372036854775807, capacity: 1")
	f.Fuzz(func(t *testing.T, message string) {
		for _, reason := range []string{corev1.PodReasonDeferred, corev1.PodReasonInfeasible, corev1.PodReasonError} {
			// A replacement character takes three bytes.
			if got := stateOf(reason, message); got.Cause == "" || got.Shortfall.Amount < 0 || !utf8.ValidString(got.Message) || len(got.Message) > 3*maxMessageBytes {
				t.Errorf("got %+v", got)
			}
		}
	})
}
