package pods

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func TestEvictionAndPreemptionAreToldFromOtherEnds(t *testing.T) {
	at := time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC)
	evicted := &snapshot.Disruption{Kind: snapshot.PodEvicted, At: at}
	for name, test := range map[string]struct {
		condition     corev1.ConditionStatus
		reason, ofPod string
		want          *snapshot.Disruption
	}{
		"the Eviction API":            {"True", "EvictionByEvictionAPI", "", evicted},
		"a taint":                     {"True", "DeletionByTaintManager", "", evicted},
		"a device's taint":            {"True", "DeletionByDeviceTaintManager", "", evicted},
		"node pressure":               {"True", "TerminationByKubelet", "Evicted", evicted},
		"its own limit on storage":    {"", "", "Evicted", &snapshot.Disruption{Kind: snapshot.PodEvicted}},
		"the scheduler":               {"True", "PreemptionByScheduler", "", &snapshot.Disruption{Kind: snapshot.PodPreempted, ByScheduler: true, At: at}},
		"a critical pod":              {"True", "TerminationByKubelet", "Preempting", &snapshot.Disruption{Kind: snapshot.PodPreempted, At: at}},
		"a shutdown of the node":      {"True", "TerminationByKubelet", "Terminated", nil},
		"garbage collection":          {"True", "DeletionByPodGC", "", nil},
		"an eviction that never came": {"False", "EvictionByEvictionAPI", "", nil},
		"nothing":                     {"", "", "", nil},
	} {
		pod := &corev1.Pod{Status: corev1.PodStatus{Reason: test.ofPod}}
		if test.condition != "" {
			pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.DisruptionTarget, Status: test.condition, Reason: test.reason, LastTransitionTime: metav1.NewTime(at)}}
		}
		if diff := cmp.Diff(test.want, Trim(pod).Status.Disruption); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
