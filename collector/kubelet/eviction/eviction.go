// Package eviction chooses the pods that would have to leave a node to make room.
//
// Like the scheduler's pkg/scheduler/framework/preemption/preemption.go, it first keeps the highest priority low.
// The rest of the order is ours, since a person evicts these pods and not Kubernetes.
package eviction

import (
	"cmp"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// MayLeave is false for a pod that would come straight back to this node. kubectl's pkg/drain/filters.go skips the same.
func MayLeave(pod *snapshot.Pod) bool {
	return pod.Status != nil && pod.Status.Workload.Type != snapshot.WorkloadDaemonSet && pod.Status.Workload.Type != snapshot.WorkloadStaticPod
}

// LossOf says why a pod that may leave is better spared. It is empty for one that is simply replaced.
func LossOf(pod *snapshot.Pod) snapshot.Loss {
	switch pod.Status.Workload.Type {
	case "":
		return snapshot.LossNotRecreated
	case "statefulset":
		return snapshot.LossStatefulSet
	}
	for i := range pod.Containers {
		if holding := &pod.Containers[i].Holding; len(holding.Devices)+len(holding.DRA) > 0 {
			return snapshot.LossDevices
		}
	}
	return ""
}

// Choose returns pods that together free what is needed, or false if all that may leave would not. It keeps the highest
// priority among them as low as it can be, then takes the fewest with a loss, and then the fewest in all. None of them
// is needless. Of sets that are as good, it prefers pods of lower priority, and then smaller ones.
func Choose(pods []*snapshot.Pod, needs []int64, frees func(pod *snapshot.Pod, need int) int64) ([]snapshot.PodRef, bool) {
	candidates, enough := lowestPriorities(candidatesOf(pods, needs, frees), needs)
	if !enough {
		return nil, false
	}
	chosen := preferLowAndSmall(cheapestSet(candidates, needs), candidates, needs)
	refs := make([]snapshot.PodRef, len(chosen))
	for i, c := range chosen {
		refs[i] = c.pod.PodRef
	}
	slices.SortFunc(refs, snapshot.PodRef.Compare)
	return refs, true
}

// candidate is a pod that may leave, and would free some of what is needed.
type candidate struct {
	pod      *snapshot.Pod
	index    int
	isChosen bool
	priority int32
	hasLoss  bool
	// frees has, for each need, as much of it as the pod would meet. share adds up those parts as fractions.
	frees []int64
	share float64
	// size is share, with what the pod would free beyond the needs.
	size float64
}

func candidatesOf(pods []*snapshot.Pod, needs []int64, frees func(pod *snapshot.Pod, need int) int64) []*candidate {
	// One allocation serves all pods, since advice asks this for each stuck resize.
	all := make([]candidate, len(pods))
	amounts := make([]int64, len(pods)*len(needs))
	candidates := make([]*candidate, 0, len(pods))
	for i, pod := range pods {
		if !MayLeave(pod) {
			continue
		}
		c := &all[i]
		*c = candidate{pod: pod, index: i, priority: pod.Status.Priority, hasLoss: LossOf(pod) != "", frees: amounts[i*len(needs):][:len(needs)]}
		for j, need := range needs {
			if need > 0 {
				amount := max(frees(pod, j), 0)
				c.frees[j] = min(amount, need)
				c.size += float64(amount) / float64(need)
			}
		}
		c.share = lacking(needs).shareOf(c, needs)
		if c.share > 0 {
			candidates = append(candidates, c)
		}
	}
	return candidates
}

// lowestPriorities keeps the candidates up to the lowest priority at which they are enough, lowest and smallest first.
func lowestPriorities(candidates []*candidate, needs []int64) (kept []*candidate, enough bool) {
	slices.SortFunc(candidates, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(a.priority, b.priority), cmp.Compare(a.size, b.size), cmp.Compare(a.index, b.index))
	})
	lack := lackAfter(needs, nil)
	for i, c := range candidates {
		if lack.isMet() && (i == 0 || c.priority > candidates[i-1].priority) {
			return candidates[:i], true
		}
		lack.take(c)
	}
	return candidates, lack.isMet()
}

// preferLowAndSmall swaps each chosen pod, highest priority first, for the first candidate that would do as well.
func preferLowAndSmall(chosen, candidates []*candidate, needs []int64) []*candidate {
	slices.SortStableFunc(chosen, func(a, b *candidate) int { return cmp.Compare(b.priority, a.priority) })
	for _, c := range chosen {
		c.isChosen = true
	}
	lack := lackAfter(needs, chosen)
	for i, first := range chosen {
		lack.putBack(first)
		for _, other := range candidates {
			if other == first || (!other.isChosen && other.hasLoss == first.hasLoss && lack.isMetBy(other)) {
				first.isChosen = false
				chosen[i] = other
				other.isChosen = true
				break
			}
		}
		lack.take(chosen[i])
	}
	return withoutNeedless(chosen, needs)
}

// withoutNeedless drops the pods without which the needs are still met, and tries those with a loss first.
func withoutNeedless(chosen []*candidate, needs []int64) []*candidate {
	lack := lackAfter(needs, chosen)
	for _, hasLoss := range [...]bool{true, false} {
		chosen = slices.DeleteFunc(chosen, func(c *candidate) bool {
			if c.hasLoss != hasLoss {
				return false
			}
			lack.putBack(c)
			if lack.isMet() {
				return true
			}
			lack.take(c)
			return false
		})
	}
	return chosen
}

// lacking is what is left of each need. It is negative where more than enough is freed.
type lacking []int64

func lackAfter(needs []int64, chosen []*candidate) lacking {
	lack := lacking(slices.Clone(needs))
	for _, c := range chosen {
		lack.take(c)
	}
	return lack
}

func (l lacking) take(c *candidate) {
	for i := range l {
		l[i] -= c.frees[i]
	}
}

func (l lacking) putBack(c *candidate) {
	for i := range l {
		l[i] += c.frees[i]
	}
}

func (l lacking) isMet() bool {
	return !slices.ContainsFunc(l, func(left int64) bool { return left > 0 })
}

func (l lacking) isMetBy(c *candidate) bool {
	for i, left := range l {
		if left > c.frees[i] {
			return false
		}
	}
	return true
}

// shareOf adds up how much of what is left a candidate would meet, as fractions of some wholes.
func (l lacking) shareOf(c *candidate, wholes []int64) (share float64) {
	for i, left := range l {
		if left > 0 {
			share += float64(min(c.frees[i], left)) / float64(wholes[i])
		}
	}
	return share
}
