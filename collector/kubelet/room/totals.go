package room

import (
	"cmp"
	"maps"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Total balances the requests for one resource on the whole node.
type Total struct {
	Resource string
	// Admitted is what the kubelet counts. Pending is what deferred resizes ask for beyond that.
	Admitted, Pending int64
	// Allocatable and Free are nil while the Node is unknown. Free is what is not admitted.
	Allocatable, Free *int64
}

// FreeForScheduler returns what a new pod could have, for a total whose Free is known.
func (t *Total) FreeForScheduler() int64 { return max(*t.Free-t.Pending, 0) }

// Totals has CPU, memory and whatever else a pod requests, apart from the devices that have NUMA accounts.
// It is empty while some pod's status is unknown.
func (n *Node) Totals() (totals []Total) {
	if !n.IsKnown {
		return nil
	}
	resources := map[string]bool{snapshot.ResourceCPU: true, snapshot.ResourceMemory: true}
	for _, pod := range n.Admitted {
		for _, request := range pod.Requests.Counted {
			resources[request.Resource] = true
		}
	}
	for _, account := range n.state.NUMA {
		if snapshot.IsDevice(account.Resource) {
			delete(resources, account.Resource)
		}
	}
	for _, resource := range slices.Sorted(maps.Keys(resources)) {
		total := Total{Resource: resource, Admitted: n.Used(resource)}
		total.Pending, _ = n.Pending(resource)
		if free, isKnown := n.Free(resource); isKnown {
			total.Allocatable = new(n.state.NodeAllocatable.Of(resource))
			total.Free = &free
		}
		totals = append(totals, total)
	}
	return totals
}

// TakenBy returns the admitted pods that request some of a resource, largest first.
func (n *Node) TakenBy(resource string) (takers []snapshot.PodAmount) {
	for _, pod := range n.Admitted {
		if amount := n.ForKubelet(pod, resource); amount > 0 {
			takers = append(takers, snapshot.PodAmount{Pod: pod.PodRef, Amount: amount})
		}
	}
	slices.SortStableFunc(takers, func(a, b snapshot.PodAmount) int { return cmp.Compare(b.Amount, a.Amount) })
	return takers
}
