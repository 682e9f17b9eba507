package advice

import (
	"cmp"
	"slices"

	"github.com/podresources/podresources-exporter/collector/kubelet/eviction"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// maxQueueWithLeavers is how many deferred resizes, from the first in the kubelet's order, are told who should leave.
const maxQueueWithLeavers = 16

// leavers returns pods whose eviction would let the resize through, beside some room that is coming anyway, or nil.
// The resizes ahead take what fits them first, so it asks for their rises too.
func (m *room) leavers(coming amounts) []snapshot.Leaver {
	var candidates []*snapshot.Pod
	for _, t := range m.tenants {
		if status := t.pod.Status; t != m.self && !status.Deleting && status.Priority <= m.self.pod.Status.Priority {
			candidates = append(candidates, t.pod)
		}
	}
	served := map[*tenant]bool{}
	for range len(m.ahead) + 1 {
		needs := m.needs(coming, served)
		refs, enough := eviction.Choose(candidates, needs[:], func(pod *snapshot.Pod, r int) int64 {
			t := m.byPod[pod]
			if t.rise[r] > 0 && served[t] {
				return t.counted[r] + t.rise[r]
			}
			return t.counted[r]
		})
		if !enough {
			return nil
		}
		gone, freed := map[*tenant]bool{}, coming
		for _, ref := range refs {
			gone[m.byRef[ref]], freed = true, freed.plus(m.byRef[ref].counted)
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
func (m *room) needs(coming amounts, served map[*tenant]bool) (needs amounts) {
	free, wanted := m.free.plus(coming).minus(m.unexplained), m.self.desired.minus(m.self.counted)
	for _, t := range slices.Backward(m.ahead) {
		if served[t] || t.fitsIn(amounts{max(free[cpu], wanted[cpu]), max(free[memory], wanted[memory])}) {
			served[t], wanted = true, wanted.plus(t.rise)
		}
	}
	for _, r := range resources() {
		if m.self.desired[r] > 0 {
			needs[r] = wanted[r] - free[r]
		}
	}
	return needs
}

// withoutNeedless spares each pod, highest priority first, without which the resize would still go through.
func (m *room) withoutNeedless(gone map[*tenant]bool, freed amounts) (leavers []snapshot.Leaver) {
	chosen := slices.DeleteFunc(slices.Clone(m.tenants), func(t *tenant) bool { return !gone[t] })
	slices.SortStableFunc(chosen, func(a, b *tenant) int { return cmp.Compare(b.pod.Status.Priority, a.pod.Status.Priority) })
	for before := 0; before != len(chosen); {
		before = len(chosen)
		chosen = slices.DeleteFunc(chosen, func(t *tenant) bool {
			without := freed.minus(t.counted)
			if gone[t] = !m.self.fitsIn(m.left(without, func(other *tenant) bool { return other == t || !gone[other] })); !gone[t] {
				freed = without
			}
			return !gone[t]
		})
	}
	for _, t := range chosen {
		leavers = append(leavers, snapshot.Leaver{PodRef: t.pod.PodRef, Priority: t.pod.Status.Priority, Loss: eviction.LossOf(t.pod)})
	}
	slices.SortFunc(leavers, func(a, b snapshot.Leaver) int { return a.Compare(b.PodRef) })
	return leavers
}
