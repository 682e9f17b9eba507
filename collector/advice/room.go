package advice

import (
	"cmp"
	"slices"

	"github.com/podresources/podresources-exporter/collector/kubelet/resize"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// podRoom is a node as one pod's resize finds it.
type podRoom struct {
	*Node
	self     *tenant
	deferred snapshot.ResizeState
	// ahead are the resizes that the kubelet tries first.
	ahead []*tenant
	// free is what no pod has, by the pods' requests. It is unbounded where it is not known.
	free    amounts
	isKnown [2]bool
	// unexplained is how much more the kubelet counted at its last try. Either a pod has left since, or it counts
	// something that the pods do not show.
	unexplained amounts
	// reserved is the room that reservedBy, which are hurt, need to go back to their sizes.
	reserved          amounts
	reservedBy        []*tenant
	schedulerPreempts bool
}

func (n *Node) roomFor(pod *snapshot.Pod) *podRoom {
	m := &podRoom{Node: n, self: n.byRef[pod.PodRef], ahead: n.queue, reservedBy: n.hurt, schedulerPreempts: resize.SchedulerPreempts(n.state, pod)}
	if m.self == nil {
		m.self = newTenant(pod)
	}
	// Hurt pods give way to those before them, so that two lines never count on the same room.
	if i := slices.Index(n.hurt, m.self); i >= 0 {
		m.reservedBy = n.hurt[:i]
	}
	for _, t := range m.reservedBy {
		m.reserved = m.reserved.plus(t.toGoBack)
	}
	if deferred := pod.Resize.State(snapshot.Deferred); deferred != nil {
		m.deferred = *deferred
		m.ahead = n.queue[:m.self.place]
	}
	for _, r := range snapshot.Resizables() {
		capacity, used := n.state.NodeAllocatable.Of(r.Name()), n.used[r]
		inMessage := m.deferred.Shortfall.Resource == r.Name()
		if inMessage {
			byKubelet := m.deferred.UsedByOthers + m.self.counted[r]
			if pod.Status.HasClaims { // a claim can add to the pod's own request
				byKubelet += max(m.deferred.Shortfall.Amount+m.deferred.Capacity-m.deferred.UsedByOthers-m.self.desired[r], 0)
			}
			capacity = cmp.Or(capacity, m.deferred.Capacity)
			if !n.knowsRequests {
				used = byKubelet
			}
			m.unexplained[r] = max(byKubelet-used, 0)
		}
		m.free[r] = capacity - used
		m.isKnown[r] = capacity > 0 && (n.knowsRequests || inMessage)
		if !m.isKnown[r] {
			m.free[r] = unbounded
		}
	}
	return m
}

// fitsIn reports whether the kubelet would admit a tenant's resize, given what no pod has.
func (t *tenant) fitsIn(free amounts) bool { return !t.lacks(cpu, free) && !t.lacks(memory, free) }

func (t *tenant) lacks(r snapshot.Resizable, free amounts) bool {
	return t.desired[r] > 0 && t.desired[r] > free[r]+t.counted[r]
}

// afterQueue returns what is left once each resize ahead that fits has had its turn. One that does not holds up no
// other. takes is asked about each that fits, and says whether it is still on the node.
func (m *podRoom) afterQueue(free amounts, takes func(*tenant) bool) amounts {
	for _, t := range m.ahead {
		if t.fitsIn(free) && (takes == nil || takes(t)) {
			free = free.minus(t.rise)
		}
	}
	return free
}

// left returns what would be free at this resize's turn if some more were freed, whether we or the kubelet are right.
func (m *podRoom) left(freed amounts, takes func(*tenant) bool) amounts {
	ours := m.afterQueue(m.free.plus(freed), takes)
	if m.unexplained == (amounts{}) {
		return ours
	}
	kubelets := m.afterQueue(m.free.plus(freed).minus(m.unexplained), takes)
	return amounts{min(ours[cpu], kubelets[cpu]), min(ours[memory], kubelets[memory])}
}

// forLine returns the largest total requests that are sure to be admitted, and leave hurt pods their room. Where the
// room is not known, that is what the pod has.
func (m *podRoom) forLine() amounts {
	var most amounts
	left := m.left(amounts{}, nil)
	for _, r := range snapshot.Resizables() {
		most[r] = m.self.counted[r] + left[r] - min(m.reserved[r], max(left[r], 0))
		if !m.isKnown[r] {
			most[r] = m.self.pod.Counted(r.Name())
		}
	}
	if !m.isKnown[cpu] && m.deferred.Cause == snapshot.CauseMemory { // the kubelet names CPU first, if that is short too
		most[cpu] = m.self.desired[cpu]
	}
	return most
}

// forReturn is forLine for a return to earlier sizes, which is worth asking for even where the room is not known: at
// worst the kubelet defers it.
func (m *podRoom) forReturn() amounts {
	most := m.forLine()
	for _, r := range snapshot.Resizables() {
		if !m.isKnown[r] && (r == memory || m.deferred.Name == "") {
			most[r] = unbounded
		}
	}
	return most
}

// describe says what a deferred resize could have, and what would give it the rest.
func (m *podRoom) describe(advice *snapshot.ResizeAdvice) {
	left, most := m.afterQueue(m.free, nil), m.forLine()
	isSure := func(r snapshot.Resizable) bool { return m.isKnown[r] || m.self.desired[r] <= most[r] }
	if m.self.fitsIn(left) && isSure(cpu) && isSure(memory) && (m.isKnown[cpu] || m.isKnown[memory]) {
		advice.Outlook = snapshot.RoomNow
	} else {
		left = m.left(amounts{}, nil)
	}
	for _, r := range snapshot.Resizables() {
		if m.isKnown[r] && (m.self.lacks(r, left) || m.deferred.Shortfall.Resource == r.Name()) {
			advice.Headroom = append(advice.Headroom, snapshot.Headroom{
				Quantity:    snapshot.Quantity{Resource: r.Name(), Amount: max(left[r]+m.self.counted[r], 0)},
				Unexplained: m.unexplained[r], TakenBy: m.takers(r, m.self.pod),
			})
		}
	}
	if advice.Outlook == snapshot.RoomNow || m.self.fitsIn(left) {
		return
	}
	short := [...]bool{m.self.lacks(cpu, left), m.self.lacks(memory, left)}
	concerns := func(a amounts) bool { return (short[cpu] && a[cpu] > 0) || (short[memory] && a[memory] > 0) }
	var coming amounts
	for _, t := range m.stopping {
		coming = coming.plus(t.counted)
		if concerns(t.counted) {
			addTo(&advice.Stopping, t)
		}
	}
	for _, t := range m.ahead {
		if concerns(t.rise) {
			addTo(&advice.Ahead, t)
		}
	}
	for _, t := range m.reservedBy {
		if concerns(t.toGoBack) {
			addTo(&advice.SpokenFor, t)
		}
	}
	preempted := m.roomByPreemption()
	advice.SchedulerPreempts = concerns(preempted)
	switch {
	case advice.Stopping.Count > 0 && m.self.fitsIn(m.left(coming, nil)):
		advice.Outlook = snapshot.RoomComing
	case advice.SchedulerPreempts && m.self.fitsIn(m.left(coming.plus(preempted), nil)):
		advice.Outlook = snapshot.RoomByPreemption
	case m.knowsRequests && len(m.ahead) < maxQueueWithEvictions:
		if advice.SpokenFor.Count > 0 {
			coming = coming.minus(m.reserved)
		}
		advice.MustLeave = m.podsToEvict(coming.plus(preempted))
		advice.NoneWouldDo = advice.MustLeave == nil
	}
}

func addTo(sample *snapshot.PodSample, t *tenant) {
	sample.Count++
	if len(sample.Pods) < maxNamed {
		sample.Pods = append(sample.Pods, t.pod.PodRef)
	}
}
