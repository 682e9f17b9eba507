package advice

import (
	"cmp"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// maxNamed is how many pods stand for a longer list.
const maxNamed = 5

// node is what the kubelet has admitted, added up once for all the resizes of a poll.
type node struct {
	state *snapshot.State
	// tenants are the admitted pods. There are none, and known is false, while some pod has no status.
	tenants []*tenant
	byPod   map[*snapshot.Pod]*tenant
	byRef   map[snapshot.PodRef]*tenant
	known   bool
	used    amounts
	// queue has the deferred resizes, in the order in which the kubelet tries them.
	queue    []*tenant
	stopping []*tenant
	// largest has one more than maxNamed, as a pod is not among its own.
	largest [2][]*tenant
}

// tenant is an admitted pod.
type tenant struct {
	pod *snapshot.Pod
	// counted is what the kubelet counts against another pod's resize.
	counted, desired amounts
	// rise is what a deferred resize would add to counted, since is when it was deferred, and place its index in the queue.
	rise  amounts
	since time.Time
	place int
}

func amountsOf(quantities snapshot.Quantities) amounts {
	return amounts{quantities.Of(snapshot.ResourceCPU), quantities.Of(snapshot.ResourceMemory)}
}

func (a amounts) plus(b amounts) amounts  { return amounts{a[cpu] + b[cpu], a[memory] + b[memory]} }
func (a amounts) minus(b amounts) amounts { return amounts{a[cpu] - b[cpu], a[memory] - b[memory]} }

func newTenant(pod *snapshot.Pod) *tenant {
	t := &tenant{pod: pod, counted: amountsOf(pod.Requests.Counted), desired: amountsOf(pod.Requests.Desired)}
	for _, r := range resources() {
		t.rise[r] = max(t.desired[r]-t.counted[r], 0)
	}
	return t
}

func newNode(state *snapshot.State) *node {
	n := &node{state: state, byPod: map[*snapshot.Pod]*tenant{}, byRef: map[snapshot.PodRef]*tenant{}}
	if _, n.known = state.Requested(snapshot.ResourceCPU); !n.known {
		return n
	}
	for _, pod := range state.AdmittedBut(nil) {
		t := newTenant(pod)
		n.tenants, n.used = append(n.tenants, t), n.used.plus(t.counted)
		n.byPod[pod], n.byRef[pod.PodRef] = t, t
		if deferred := pod.Resize.State(snapshot.Deferred); pod.Status.Deleting {
			n.stopping = append(n.stopping, t)
		} else if deferred != nil {
			t.since, n.queue = deferred.Since, append(n.queue, t)
		}
	}
	slices.SortStableFunc(n.queue, kubeletOrder)
	for place, t := range n.queue {
		t.place = place
	}
	for _, r := range resources() {
		bySize := slices.SortedStableFunc(slices.Values(n.tenants), func(a, b *tenant) int { return cmp.Compare(b.counted[r], a.counted[r]) })
		n.largest[r] = bySize[:min(len(bySize), maxNamed+1)]
	}
	if n.countsOverheadTwice() {
		for _, t := range n.tenants {
			overhead := amountsOf(t.pod.Requests.Overhead)
			t.counted, n.used = t.counted.plus(overhead), n.used.plus(overhead)
		}
	}
	return n
}

// kubeletOrder has resizes that raise no request first, then higher priorities, Guaranteed pods and the longest waits.
func kubeletOrder(a, b *tenant) int {
	first := func(a, b bool) int {
		if a == b {
			return 0
		} else if a {
			return -1
		}
		return 1
	}
	return cmp.Or(
		first(a.rise == amounts{}, b.rise == amounts{}),
		cmp.Compare(b.pod.Status.Priority, a.pod.Status.Priority),
		first(a.pod.Status.QOSClass == "Guaranteed", b.pod.Status.QOSClass == "Guaranteed"),
		a.since.Compare(b.since),
	)
}

// countsOverheadTwice is true of a 1.37 kubelet. The figure in a message settles it, where it matches either way.
func (n *node) countsOverheadTwice() bool {
	var overhead amounts
	for _, t := range n.tenants {
		overhead = overhead.plus(amountsOf(t.pod.Requests.Overhead))
	}
	for _, t := range n.queue {
		deferred, others := t.pod.Resize.State(snapshot.Deferred), overhead.minus(amountsOf(t.pod.Requests.Overhead))
		for _, r := range resources() {
			more := deferred.UsedByOthers - (n.used[r] - t.counted[r])
			if deferred.Shortfall.Resource == r.name() && others[r] > 0 && (more == 0 || more == others[r]) {
				return more > 0
			}
		}
	}
	return isRelease(n.state.KubeletVersion, 37)
}

// takers returns the other pods with the largest requests.
func (n *node) takers(r resource, but *snapshot.Pod) (takers []snapshot.PodAmount) {
	for _, t := range n.largest[r] {
		if amount := t.pod.Counted(r.name()); t.pod != but && amount > 0 && len(takers) < maxNamed {
			takers = append(takers, snapshot.PodAmount{Pod: t.pod.PodRef, Amount: amount})
		}
	}
	return takers
}
