// Package eviction chooses the pods that would have to leave a node to make room.
package eviction

import (
	"cmp"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// maxSearchSteps bounds the search for a smaller set than the greedy one.
const maxSearchSteps = 20_000

// MayLeave is false for a pod that would come straight back to this node.
func MayLeave(pod *snapshot.Pod) bool {
	return pod.Status != nil && pod.Status.Workload.Type != snapshot.WorkloadDaemonSet && pod.Status.Workload.Type != snapshot.WorkloadStaticPod
}

// leaver is a pod with the part of each need that its leaving would meet.
type leaver struct {
	pod   *snapshot.Pod
	frees []int64
	// share adds up those parts, each as a fraction of its need.
	share float64
}

// Choose returns the fewest pods that together free what is needed, or false if all of them would not. Of sets
// that are as small, it prefers pods of lower priority, and then smaller ones.
func Choose(pods []*snapshot.Pod, needs []int64, frees func(pod *snapshot.Pod, need int) int64) ([]snapshot.PodRef, bool) {
	var leavers []*leaver
	for _, pod := range pods {
		candidate := &leaver{pod: pod, frees: make([]int64, len(needs))}
		for i, need := range needs {
			if need > 0 {
				candidate.frees[i] = frees(pod, i)
				candidate.share += float64(candidate.frees[i]) / float64(need)
			}
		}
		if candidate.share > 0 && MayLeave(pod) {
			leavers = append(leavers, candidate)
		}
	}
	if !meets(needs, leavers) {
		return nil, false
	}
	slices.SortStableFunc(leavers, func(a, b *leaver) int { return cmp.Compare(b.share, a.share) })
	chosen := smallestSet(leavers, needs)

	slices.SortStableFunc(leavers, func(a, b *leaver) int {
		return cmp.Or(cmp.Compare(a.pod.Status.Priority, b.pod.Status.Priority), cmp.Compare(a.share, b.share))
	})
	// The highest priority is replaced first, before the others' spare room is given up.
	slices.SortStableFunc(chosen, func(a, b *leaver) int { return cmp.Compare(b.pod.Status.Priority, a.pod.Status.Priority) })
	refs := make([]snapshot.PodRef, len(chosen))
	for i, first := range chosen {
		chosen[i] = nil
		for _, better := range leavers {
			if !slices.Contains(chosen, better) {
				if chosen[i] = better; better == first || meets(needs, chosen) {
					break
				}
			}
		}
		refs[i] = chosen[i].pod.PodRef
	}
	slices.SortFunc(refs, snapshot.PodRef.Compare)
	return refs, true
}

func meets(needs []int64, leavers []*leaver) bool { return firstUnmet(needs, leavers) < 0 }

func firstUnmet(needs []int64, leavers []*leaver) int {
	for i, need := range needs {
		for _, leaver := range leavers {
			need -= leaver.frees[i]
		}
		if need > 0 {
			return i
		}
	}
	return -1
}

// smallestSet takes leavers that meet the needs together, largest first. For one need its first answer is the best.
func smallestSet(leavers []*leaver, needs []int64) []*leaver {
	best, steps := leavers, 0
	var extend func(chosen []*leaver)
	extend = func(chosen []*leaver) {
		unmet := firstUnmet(needs, chosen)
		if unmet < 0 {
			best = slices.Clone(chosen)
			return
		}
		for _, next := range leavers {
			if len(chosen)+1 >= len(best) || steps > maxSearchSteps {
				return
			}
			if steps++; next.frees[unmet] > 0 && !slices.Contains(chosen, next) {
				if extend(append(chosen, next)); len(needs) == 1 {
					return
				}
			}
		}
	}
	extend(nil)
	return slices.Clone(best)
}
