package findings

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// largestPage allows for the kernel's rounding of memory.high down to a page.
const largestPage = 64 << 10

// memoryHighs has each memory.high that is set, in order of ID. It is never changed.
type memoryHighs []records.MemoryHigh

// of returns the zero value for a cgroup that it does not have.
func (m memoryHighs) of(id string) records.MemoryHigh {
	at, found := slices.BinarySearchFunc(m, id, func(high records.MemoryHigh, id string) int { return cmp.Compare(high.ID, id) })
	if !found {
		return records.MemoryHigh{}
	}
	return m[at]
}

// trackMemoryHighs notes the limit that each cgroup had when its memory.high took its present value.
func (n *node) trackMemoryHighs(before memoryHighs) memoryHighs {
	if !n.HasFreshStatus() {
		return before
	}
	var next memoryHighs
	track := func(id string, kernel *snapshot.Cgroup) {
		known := before.of(id)
		switch {
		case known.Bytes > 0 && (kernel == nil || kernel.MemoryHigh == known.Bytes):
			next = append(next, known)
		case kernel != nil && kernel.MemoryHigh > 0 && kernel.Limits[snapshot.MemoryLimit].IsSet():
			next = append(next, records.MemoryHigh{ID: id, Bytes: kernel.MemoryHigh, UnderLimit: int64(kernel.Limits[snapshot.MemoryLimit])})
		}
	}
	for i := range n.State.Pods {
		pod := &n.State.Pods[i]
		track(pod.NodeUID, pod.Cgroup)
		for j := range pod.Containers {
			track(pod.Containers[j].RuntimeID, pod.Containers[j].Cgroup)
		}
	}
	slices.SortFunc(next, func(a, b records.MemoryHigh) int { return cmp.Compare(a.ID, b.ID) })
	return next
}

// memoryHighStep follows what resets a memory.high that has drifted.
const memoryHighStep = " The kubelet sets that under MemoryQoS, and does not always move it on a resize. If it comes back, find what else changes this cgroup."

// memoryHighProblem ends a sentence, and is empty where there is none. The kubelet sets memory.high between the
// request and the limit, by a factor that need not be known here.
func memoryHighProblem(kernel *snapshot.Cgroup, stages *snapshot.Sizes, known records.MemoryHigh) string {
	if kernel.MemoryHigh == 0 {
		return ""
	}
	memory := func(amount snapshot.Amount) string { return words.Amount(snapshot.MemoryLimit, amount) }
	high, earlierLimit := snapshot.Amount(kernel.MemoryHigh), snapshot.Amount(known.UnderLimit)
	request, limit := sizes.Applied(stages, snapshot.MemoryRequest), sizes.Applied(stages, snapshot.MemoryLimit)
	// Both must have risen: the kernel's limit alone is drift of its own, and the kubelet's alone is not applied.
	wasRaised := min(limit, kernel.Limits[snapshot.MemoryLimit]) > earlierLimit
	switch {
	case known.Bytes == kernel.MemoryHigh && high <= earlierLimit && wasRaised:
		return fmt.Sprintf("%s: its memory.high has not moved since a resize raised its memory limit from %s to %s.", memory(high), memory(earlierLimit), memory(limit))
	case request.IsSet() && high+largestPage <= request:
		return fmt.Sprintf("%s: its memory.high is below its memory request of %s.", memory(high), memory(request))
	default:
		return ""
	}
}
