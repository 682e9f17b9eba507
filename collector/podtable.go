package collector

import (
	"cmp"
	"reflect"

	"github.com/podresources/podresources-exporter/collector/internal/lifecycle"
	"github.com/podresources/podresources-exporter/collector/internal/source/cgroup"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// podTable is the pods that the pod source last gave, finished ones too.
type podTable struct {
	byNodeUID map[string]*snapshot.Pod
	// departed has the names of deleted pods that the kubelet may still list.
	departed map[lifecycle.Name]bool
	// targets is nil once the table has changed.
	targets []cgroup.Target
}

func newPodTable() *podTable {
	return &podTable{byNodeUID: map[string]*snapshot.Pod{}, departed: map[lifecycle.Name]bool{}}
}

// put reports whether the pod differs in anything that is kept.
func (t *podTable) put(pod *snapshot.Pod) bool {
	if reflect.DeepEqual(t.byNodeUID[pod.NodeUID], pod) {
		return false
	}
	t.byNodeUID[pod.NodeUID] = pod
	t.targets = nil
	return true
}

func (t *podTable) remove(nodeUID string) {
	pod := t.byNodeUID[nodeUID]
	if pod == nil {
		return
	}
	// A static pod runs on when only its mirror is deleted.
	if pod.Status != nil && (pod.UID == pod.NodeUID || pod.Status.Finished()) {
		t.departed[lifecycle.NameOf(pod)] = true
	}
	delete(t.byNodeUID, nodeUID)
	t.targets = nil
}

func (t *podTable) replace(pods []*snapshot.Pod) {
	present := make(map[string]bool, len(pods))
	for _, pod := range pods {
		present[pod.NodeUID] = true
		t.put(pod)
	}
	for nodeUID := range t.byNodeUID {
		if !present[nodeUID] {
			t.remove(nodeUID)
		}
	}
}

// byName gives each name to the pod that is most alive, since the kubelet can know an old pod beside its successor.
func (t *podTable) byName() map[lifecycle.Name]*snapshot.Pod {
	named := make(map[lifecycle.Name]*snapshot.Pod, len(t.byNodeUID))
	for _, pod := range t.byNodeUID {
		if other := named[lifecycle.NameOf(pod)]; other == nil || cmp.Or(cmp.Compare(aliveness(pod), aliveness(other)), pod.Compare(other.PodRef)) > 0 {
			named[lifecycle.NameOf(pod)] = pod
		}
	}
	return named
}

func aliveness(pod *snapshot.Pod) int {
	switch status := pod.Status; {
	case status.Finished():
		return 0
	case status == nil || status.StartedAt.IsZero():
		return 1
	case status.Deleting:
		return 2
	default:
		return 3
	}
}

// identify returns the listed pods that are not known to have ended, each with the identity of its namesake.
func (t *podTable) identify(listed []snapshot.Pod, fresh bool, named map[lifecycle.Name]*snapshot.Pod) []snapshot.Pod {
	live := make([]snapshot.Pod, 0, len(listed))
	stillDeparted := map[lifecycle.Name]bool{}
	for _, pod := range listed {
		name := lifecycle.NameOf(&pod)
		known := named[name]
		// Until the kubelet has taken on a successor, what it lists under the name is the old pod's.
		if t.departed[name] && (!fresh || known == nil || aliveness(known) < 2) {
			stillDeparted[name] = true
			continue
		}
		if known != nil {
			pod.PodRef, pod.NodeUID, pod.Status = known.PodRef, known.NodeUID, known.Status
		}
		if !pod.Status.Finished() {
			live = append(live, pod)
		}
	}
	t.departed = stillDeparted
	return live
}

// cgroupTargets returns the pods that have cgroups. The result is never changed afterwards.
func (t *podTable) cgroupTargets() []cgroup.Target {
	if t.targets != nil {
		return t.targets
	}
	for _, pod := range t.byNodeUID {
		if pod.Status.Finished() || pod.Status.StartedAt.IsZero() {
			continue
		}
		target := cgroup.Target{NodeUID: pod.NodeUID}
		for i := range pod.Containers {
			if id := pod.Containers[i].RuntimeID; id != "" {
				target.RuntimeIDs = append(target.RuntimeIDs, id)
			}
		}
		t.targets = append(t.targets, target)
	}
	return t.targets
}
