package advice

import (
	"cmp"
	"slices"

	"github.com/podresources/podresources-exporter/collector/kubelet/eviction"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// maxQueueWithEvictions is how many deferred resizes, from the first in the kubelet's order, are told whom to evict.
const maxQueueWithEvictions = 16

// mayBePreempted reports whether the scheduler would delete a pod for this resize by itself.
func (m *podRoom) mayBePreempted(t *tenant) bool {
	status := t.pod.Status
	canLeave := !status.Deleting && status.Workload.Type != snapshot.WorkloadStaticPod
	return m.schedulerPreempts && canLeave && status.Priority < m.self.pod.Status.Priority
}

// roomByPreemption returns the most that the scheduler would free for this resize.
func (m *podRoom) roomByPreemption() (freed amounts) {
	for _, t := range m.tenants {
		if m.mayBePreempted(t) {
			freed = freed.plus(t.counted)
		}
	}
	return freed
}

// podsToEvict returns pods whose eviction would let the resize through, beside some room that is coming anyway, or nil.
// The resizes ahead take what fits them first, so it asks for their rises too.
func (m *podRoom) podsToEvict(coming amounts) []snapshot.Leaver {
	var candidates []*snapshot.Pod
	for _, t := range m.tenants {
		status := t.pod.Status
		if t != m.self && !status.Deleting && status.Priority <= m.self.pod.Status.Priority && !m.mayBePreempted(t) {
			candidates = append(candidates, t.pod)
		}
	}
	served := map[*tenant]bool{}
	for range len(m.ahead) + 1 {
		needs := m.needs(coming, served)
		refs, isEnough := eviction.Choose(candidates, needs[:], func(pod *snapshot.Pod, r int) int64 {
			t := m.byRef[pod.PodRef]
			if served[t] {
				return t.counted[r] + t.rise[r]
			}
			return t.counted[r]
		})
		if !isEnough {
			return nil
		}
		gone := map[*tenant]bool{}
		freed := coming
		for _, ref := range refs {
			gone[m.byRef[ref]] = true
			freed = freed.plus(m.byRef[ref].counted)
		}
		// Whole pods free more than was asked, which can be enough for one more of those ahead.
		left := m.left(freed, func(t *tenant) bool {
			served[t] = served[t] || !gone[t]
			return !gone[t]
		})
		if m.self.fitsIn(left) {
			return m.withoutNeedless(gone, freed)
		}
	}
	return nil
}

// needs returns what must be freed for this resize and the served ones. It adds to those each resize ahead that would
// fit in the room that is made for the ones behind it.
func (m *podRoom) needs(coming amounts, served map[*tenant]bool) (needs amounts) {
	free := m.free.plus(coming).minus(m.unexplained)
	wanted := m.self.desired.minus(m.self.counted)
	for _, t := range slices.Backward(m.ahead) {
		if served[t] || t.fitsIn(amounts{max(free[cpu], wanted[cpu]), max(free[memory], wanted[memory])}) {
			served[t] = true
			wanted = wanted.plus(t.rise)
		}
	}
	for _, r := range snapshot.Resizables() {
		if m.self.desired[r] > 0 {
			needs[r] = wanted[r] - free[r]
		}
	}
	return needs
}

// withoutNeedless spares each pod, highest priority first, without which the resize would still go through.
func (m *podRoom) withoutNeedless(gone map[*tenant]bool, freed amounts) (evicted []snapshot.Leaver) {
	chosen := slices.DeleteFunc(slices.Clone(m.tenants), func(t *tenant) bool { return !gone[t] })
	slices.SortStableFunc(chosen, func(a, b *tenant) int { return cmp.Compare(b.pod.Status.Priority, a.pod.Status.Priority) })
	for hasSpared := true; hasSpared; {
		hasSpared = false
		for _, t := range chosen {
			stays := func(other *tenant) bool { return other == t || !gone[other] }
			if gone[t] && m.self.fitsIn(m.left(freed.minus(t.counted), stays)) {
				gone[t] = false
				freed = freed.minus(t.counted)
				hasSpared = true
			}
		}
	}
	for _, t := range chosen {
		if gone[t] {
			evicted = append(evicted, snapshot.Leaver{PodRef: t.pod.PodRef, Priority: t.pod.Status.Priority, Loss: eviction.LossOf(t.pod)})
		}
	}
	slices.SortFunc(evicted, func(a, b snapshot.Leaver) int { return a.Compare(b.PodRef) })
	return evicted
}
