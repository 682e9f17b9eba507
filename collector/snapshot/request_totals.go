package snapshot

import (
	"cmp"
	"maps"
	"slices"
)

// RequestTotal balances the requests for one resource on the whole node.
type RequestTotal struct {
	Resource string
	// Admitted is what the kubelet counts. Pending is what deferred resizes ask for beyond that.
	Admitted, Pending int64
	// Allocatable and Free are nil while the Node is unknown. Free is what is not admitted.
	Allocatable, Free *int64
	// TakenBy has the admitted pods that request some, largest first.
	TakenBy []PodAmount
}

// FreeForScheduler returns what a new pod could have, for a total whose Free is known. The scheduler counts Pending as taken.
func (t *RequestTotal) FreeForScheduler() int64 { return max(*t.Free-t.Pending, 0) }

// RequestTotals has CPU, memory and whatever else a pod requests, apart from the devices that have NUMA accounts.
// It is empty while some pod's status is unknown.
func (s *Snapshot) RequestTotals() (totals []RequestTotal) {
	if _, known := s.Requested(ResourceCPU); !known || !s.KnowsPodStatus() {
		return nil
	}
	takenBy := map[string][]PodAmount{ResourceCPU: nil, ResourceMemory: nil}
	for _, pod := range s.AdmittedBut(nil) {
		for _, request := range pod.Requests.Counted {
			if request.Amount > 0 {
				takenBy[request.Resource] = append(takenBy[request.Resource], PodAmount{pod.PodRef, request.Amount})
			}
		}
	}
	for _, account := range s.NUMA {
		if IsDevice(account.Resource) {
			delete(takenBy, account.Resource)
		}
	}
	for _, resource := range slices.Sorted(maps.Keys(takenBy)) {
		total := RequestTotal{Resource: resource, TakenBy: takenBy[resource]}
		slices.SortStableFunc(total.TakenBy, func(a, b PodAmount) int { return cmp.Compare(b.Amount, a.Amount) })
		for _, taker := range total.TakenBy {
			total.Admitted += taker.Amount
		}
		total.Pending, _ = s.Pending(resource) // known, as the requests are
		if allocatable := s.NodeAllocatable.Of(resource); allocatable > 0 {
			total.Allocatable, total.Free = &allocatable, new(max(allocatable-total.Admitted, 0))
		}
		totals = append(totals, total)
	}
	return totals
}
