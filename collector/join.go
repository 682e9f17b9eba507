package collector

import (
	"cmp"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/lifecycle"
	"github.com/podresources/podresources-exporter/collector/internal/source/checkpoint"
	"github.com/podresources/podresources-exporter/collector/internal/source/pods"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// join builds the state from the pod table and one poll's inputs, and moves every lifecycle on to now.
func (n *node) join(in *inputs) *snapshot.State {
	state := &snapshot.State{Allocatable: in.allocatable}
	if in.topology != nil {
		state.CPUs = in.topology.CPUs
	}
	if cpus := in.shown[checkpoint.CPUs]; cpus != nil {
		state.SharedPool = cpus.SharedPool
	}
	named := n.pods.byName()
	n.deadline = n.updateLedger(in, named, state.CPUs)
	live := n.livePods(in, named)
	n.trackResizes(in, live)

	n.drift.NextRound(n.now, in.cgroupsFresh && in.podsFresh && in.listingFresh)
	n.unavailable.NextRound(n.now, in.listingFresh && in.allocatableFresh)
	n.conflicts.NextRound(n.now, in.listingFresh && in.podsFresh)
	n.orphans.NextRound(n.now, in.podsFresh)

	drift := newDriftCheck(in, live, &n.drift)
	state.Pods = make([]snapshot.Pod, len(live))
	for i, source := range live {
		pod := &state.Pods[i]
		*pod = withCheckpoints(source, in.shown)
		pod.Resize = n.tracker.Resize(pod.NodeUID)
		if namesake := named[lifecycle.NameOf(pod)]; in.listing != nil && (namesake == nil || namesake.NodeUID == pod.NodeUID) {
			addHoldings(pod, n.ledger.Account(lifecycle.NameOf(pod)))
		}
		for j := range pod.Containers {
			container := &pod.Containers[j]
			container.NUMAAligned = isAligned(container.Holding, state.CPUs)
			container.Unavailable = n.unavailableDevices(container.Holding, in.allocatable)
		}
		drift.check(pod, source)
	}
	devices := heldDevices(state.Pods)
	state.Conflicts = n.findConflicts(state.Pods, devices)
	n.accountNUMA(state, in, devices)
	state.Checkpoints = n.checkpointStates(in, live)
	if in.hasStatus {
		state.Rejected = n.rejectedPods()
	}

	for _, next := range [...]time.Time{n.tracker.Deadline(), n.drift.EndRound(), n.unavailable.EndRound(), n.conflicts.EndRound(), n.orphans.EndRound()} {
		n.deadline = lifecycle.Earliest(n.deadline, next)
	}
	return state
}

func (n *node) updateLedger(in *inputs, named map[lifecycle.Name]*snapshot.Pod, cpus []snapshot.CPU) time.Time {
	var listed []snapshot.Pod
	if in.listing != nil {
		listed = in.listing.Pods
	}
	return n.ledger.Update(n.now, lifecycle.Reply{
		Pods:  n.pods.identify(listed, in.listingFresh, named),
		Fresh: in.listingFresh,
		HasEnded: func(account *lifecycle.Account) bool {
			if account.NodeUID == "" {
				namesake := named[lifecycle.Name{Namespace: account.Namespace, Name: account.Name}]
				return namesake != nil && namesake.Status.Finished()
			}
			pod := n.pods.byNodeUID[account.NodeUID]
			return pod == nil || pod.Status.Finished()
		},
		NUMA: func(holding snapshot.Holding) snapshot.IDSet { return nodesOf(holding, cpus) },
	})
}

// livePods returns the pods to export, in order. Without status, a pod is live if the kubelet lists it, or while
// its resize is open.
func (n *node) livePods(in *inputs, named map[lifecycle.Name]*snapshot.Pod) []*snapshot.Pod {
	var live []*snapshot.Pod
	for _, pod := range n.pods.byNodeUID {
		account := n.ledger.Account(lifecycle.NameOf(pod))
		switch {
		case pod.Status.Finished():
		case in.hasStatus:
			live = append(live, pod)
		case account != nil && account.NodeUID == pod.NodeUID:
			live = append(live, podOf(account))
		case pod.Status != nil && n.tracker.Resize(pod.NodeUID) != nil:
			live = append(live, &snapshot.Pod{PodRef: pod.PodRef, NodeUID: pod.NodeUID})
		}
	}
	for account := range n.ledger.Accounts() {
		if in.listing != nil && named[lifecycle.Name{Namespace: account.Namespace, Name: account.Name}] == nil {
			live = append(live, podOf(account))
		}
	}
	slices.SortFunc(live, func(a, b *snapshot.Pod) int { return a.Compare(b.PodRef) })
	return slices.CompactFunc(live, func(a, b *snapshot.Pod) bool { return a.PodRef == b.PodRef })
}

func podOf(account *lifecycle.Account) *snapshot.Pod {
	pod := &snapshot.Pod{PodRef: account.PodRef, NodeUID: account.NodeUID}
	for _, holder := range account.Holders[1:] {
		pod.Containers = append(pod.Containers, snapshot.Container{Name: holder.Name})
	}
	return pod
}

// trackResizes shows the tracker each pod against the newest checkpoints.
func (n *node) trackResizes(in *inputs, live []*snapshot.Pod) {
	switch {
	case in.hasStatus && in.podsFresh:
		for _, pod := range live {
			if pod.Status != nil {
				n.tracker.Observe(n.now, new(withCheckpoints(pod, in.trusted)), pod.Status.Reported)
			}
		}
	case in.names != nil && in.podsFresh && !in.sizesFailing:
		observed := map[string]bool{}
		for _, pod := range live {
			if entry := checkpoint.Entry(in.trusted[checkpoint.Allocated], pod.NodeUID); entry != nil {
				observed[pod.NodeUID] = true
				n.tracker.Observe(n.now, new(withCheckpoints(pod, in.trusted)), pods.ReportedByStatus(entry.ResizeStatus))
			}
		}
		n.tracker.ForgetAllBut(n.now, func(nodeUID string) bool { return observed[nodeUID] })
	default:
		n.tracker.Suspend(n.now)
	}
}

func addHoldings(pod *snapshot.Pod, account *lifecycle.Account) {
	var total snapshot.Holding
	for i := range pod.Containers {
		holding := account.Holding(pod.Containers[i].Name)
		pod.Containers[i].Holding = holding
		if !holding.CPUs.IsEmpty() {
			total.CPUs = snapshot.IDSet{CPUSet: total.CPUs.Union(holding.CPUs.CPUSet)}
		}
		total.Memory = addBlocks(total.Memory, holding.Memory)
	}
	own := account.Holding("")
	pod.CPUs, pod.Memory = own.CPUs, own.Memory
	if own.CPUs.IsEmpty() {
		pod.CPUs = total.CPUs
	}
	if own.Memory == nil {
		pod.Memory = total.Memory
	}
}

func addBlocks(total, blocks []snapshot.MemoryBlock) []snapshot.MemoryBlock {
	for _, block := range blocks {
		if i, found := slices.BinarySearchFunc(total, block, snapshot.MemoryBlock.Compare); found {
			total[i].Bytes += block.Bytes
		} else {
			total = slices.Insert(total, i, block)
		}
	}
	return total
}

func (n *node) rejectedPods() []snapshot.Pod {
	var rejected []snapshot.Pod
	for _, pod := range n.pods.byNodeUID {
		if pod.Status.Rejection != nil {
			rejected = append(rejected, *pod)
		}
	}
	slices.SortFunc(rejected, func(a, b snapshot.Pod) int {
		return cmp.Or(b.Status.StartedAt.Compare(a.Status.StartedAt), a.Compare(b.PodRef))
	})
	return rejected
}
