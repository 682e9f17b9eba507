package advice

import (
	"cmp"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/kubelet/room"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// maxNamed is how many pods stand for a longer list.
const maxNamed = 5

// Node is what the kubelet has admitted, added up once for any number of lines.
type Node struct {
	state *snapshot.State
	// tenants are the admitted pods. There are none, and knowsRequests is false, while some pod has no status.
	tenants       []*tenant
	byRef         map[snapshot.PodRef]*tenant
	knowsRequests bool
	used          amounts
	// queue has the deferred resizes, in the order in which the kubelet tries them.
	queue    []*tenant
	stopping []*tenant
	// hurt are the pods that need room to go back to a size.
	hurt    []*tenant
	takenBy [2][]snapshot.PodAmount
}

// tenant is an admitted pod.
type tenant struct {
	pod *snapshot.Pod
	// counted is what the kubelet counts against another pod's resize.
	counted, desired amounts
	// rise is what a deferred resize would add to counted, since is when it was deferred, and place its index in the queue.
	rise     amounts
	since    time.Time
	place    int
	toGoBack amounts
}

func newTenant(pod *snapshot.Pod) *tenant {
	t := &tenant{pod: pod, counted: amountsOf(pod.Requests.Counted), desired: amountsOf(pod.Requests.Desired)}
	for _, r := range snapshot.Resizables() {
		t.rise[r] = max(t.desired[r]-t.counted[r], 0)
	}
	return t
}

// NewNode takes time for each pod of a state, whose sizes must then stay as they are.
func NewNode(state *snapshot.State) *Node {
	requests := room.Of(state)
	n := &Node{state: state, byRef: map[snapshot.PodRef]*tenant{}, knowsRequests: requests.IsKnown}
	for _, pod := range requests.Admitted {
		t := newTenant(pod)
		for _, r := range snapshot.Resizables() {
			t.counted[r] = requests.ForKubelet(pod, r.Name())
		}
		n.tenants = append(n.tenants, t)
		n.byRef[pod.PodRef] = t
		if pod.Status.Deleting {
			n.stopping = append(n.stopping, t)
			continue
		}
		t.toGoBack = roomToGoBack(pod)
		if t.toGoBack != (amounts{}) {
			n.hurt = append(n.hurt, t)
		}
		if deferred := pod.Resize.State(snapshot.Deferred); deferred != nil {
			t.since = deferred.Since
			n.queue = append(n.queue, t)
		}
	}
	slices.SortStableFunc(n.queue, kubeletOrder)
	for place, t := range n.queue {
		t.place = place
	}
	for _, r := range snapshot.Resizables() {
		n.used[r] = requests.Used(r.Name())
		n.takenBy[r] = requests.TakenBy(r.Name())
	}
	return n
}

// kubeletOrder has resizes that raise no request first, then higher priorities, Guaranteed pods and the longest waits.
// It follows pkg/kubelet/allocation/allocation_manager.go.
func kubeletOrder(a, b *tenant) int {
	return cmp.Or(
		trueFirst(a.rise == amounts{}, b.rise == amounts{}),
		cmp.Compare(b.pod.Status.Priority, a.pod.Status.Priority),
		trueFirst(a.pod.Status.QOSClass == sizes.Guaranteed, b.pod.Status.QOSClass == sizes.Guaranteed),
		a.since.Compare(b.since),
	)
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}

// takers returns the other pods with the largest requests.
func (n *Node) takers(r snapshot.Resizable, but *snapshot.Pod) (takers []snapshot.PodAmount) {
	for _, taker := range n.takenBy[r] {
		if len(takers) == maxNamed {
			break
		}
		if taker.Pod != but.PodRef {
			takers = append(takers, taker)
		}
	}
	return takers
}
