package lifecycle

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Name is a pod's namespace and name, which is all that the pod-resources API gives.
type Name struct{ Namespace, Name string }

// NameOf returns a pod's Name.
func NameOf(pod *snapshot.Pod) Name { return Name{pod.Namespace, pod.Name} }

// Account is what one pod holds.
type Account struct {
	snapshot.PodRef
	NodeUID string
	// Holders are its containers, after the pod itself, which has no name.
	Holders []Holder

	absentSince time.Time
}

// Holder is a container, or a pod as a whole.
type Holder struct {
	Name    string
	Holding snapshot.Holding

	grants     []grant
	shortSince time.Time
}

// grant is a part of a holding that was gained at one time.
type grant struct {
	holding snapshot.Holding
	since   time.Time
	span    snapshot.SpanRef
}

// Holding returns what the named container holds, or with no name the pod as a whole. The account may be nil.
func (a *Account) Holding(container string) snapshot.Holding {
	if a != nil {
		if i := a.holderIndex(container); i >= 0 {
			return a.Holders[i].Holding
		}
	}
	return snapshot.Holding{}
}

func (a *Account) holderIndex(name string) int {
	return slices.IndexFunc(a.Holders, func(holder Holder) bool { return holder.Name == name })
}

// Reply is one look at what the kubelet has handed out.
type Reply struct {
	// Pods are the listed pods that are not known to have ended, with their identity where a pod source gives it.
	Pods []snapshot.Pod
	// Fresh is false while the kubelet does not answer. Its silence then counts for nothing.
	Fresh bool
	// HasEnded reports whether a pod that is not in Pods is known to have finished or gone.
	HasEnded func(*Account) bool
	// NUMA returns the nodes that a holding touches.
	NUMA func(snapshot.Holding) snapshot.IDSet
}

// Ledger knows who holds what. A restarting kubelet lists too little, so it believes a loss only once the pod has
// ended or the loss has lasted.
type Ledger struct {
	started  time.Time
	ids      *IDs
	emit     func(snapshot.Event)
	accounts map[Name]*Account
	primed   bool
}

// NewLedger returns a Ledger that hands its events to emit.
func NewLedger(now time.Time, ids *IDs, emit func(snapshot.Event)) *Ledger {
	return &Ledger{started: now, ids: ids, emit: emit, accounts: map[Name]*Account{}}
}

// Account returns a pod's account, or nil.
func (l *Ledger) Account(name Name) *Account { return l.accounts[name] }

// Accounts yields every account, in no order.
func (l *Ledger) Accounts() iter.Seq[*Account] { return maps.Values(l.accounts) }

// Update takes a reply, and returns when it must next be called even if nothing changes, or zero.
func (l *Ledger) Update(now time.Time, reply Reply) (deadline time.Time) {
	listed := make(map[Name]*snapshot.Pod, len(reply.Pods))
	for i := range reply.Pods {
		listed[NameOf(&reply.Pods[i])] = &reply.Pods[i]
	}
	// Releases go first, so that a device that changed hands is never told as held twice.
	for name, account := range l.accounts {
		pod := listed[name]
		remade := pod != nil && pod.NodeUID != "" && account.NodeUID != "" && pod.NodeUID != account.NodeUID
		account.absentSince = timer(account.absentSince, now, pod == nil && reply.Fresh)
		if remade || (pod == nil && reply.HasEnded(account)) || hasLasted(account.absentSince, now) {
			for i := range account.Holders {
				l.release(now, reply, account, &account.Holders[i], snapshot.Holding{})
			}
			delete(l.accounts, name)
		} else {
			deadline = Earliest(deadline, after(account.absentSince, bridgeTime))
		}
	}
	for i := range reply.Pods {
		deadline = Earliest(deadline, l.updatePod(now, reply, &reply.Pods[i]))
	}
	l.primed = l.primed || reply.Fresh
	return deadline
}

// timer starts, keeps or clears the time since which a condition has held.
func timer(since, now time.Time, holds bool) time.Time {
	if !holds {
		return time.Time{}
	}
	return cmp.Or(since, now)
}

func hasLasted(since, now time.Time) bool { return !since.IsZero() && now.Sub(since) >= bridgeTime }

func (l *Ledger) updatePod(now time.Time, reply Reply, pod *snapshot.Pod) (deadline time.Time) {
	account := l.accounts[NameOf(pod)]
	if account == nil {
		account = &Account{PodRef: pod.PodRef, Holders: make([]Holder, 1, 1+len(pod.Containers))}
		l.accounts[NameOf(pod)] = account
	}
	if pod.NodeUID != "" {
		account.PodRef, account.NodeUID = pod.PodRef, pod.NodeUID
	}
	for i := range pod.Containers {
		if name := pod.Containers[i].Name; account.holderIndex(name) < 0 {
			account.Holders = append(account.Holders, Holder{Name: name})
		}
	}
	for i := range account.Holders {
		holder := &account.Holders[i]
		seen := listedHolding(pod, holder.Name)
		next, fellShort := bridge(holder.Holding, seen)
		holder.shortSince = timer(holder.shortSince, now, fellShort && reply.Fresh)
		if hasLasted(holder.shortSince, now) {
			next, holder.shortSince = seen, time.Time{}
		}
		deadline = Earliest(deadline, after(holder.shortSince, bridgeTime))
		l.release(now, reply, account, holder, next)
		l.assign(now, reply, pod, holder, next)
		holder.Holding = next
	}
	account.Holders = slices.DeleteFunc(account.Holders, func(holder Holder) bool {
		return holder.Name != "" && holder.Holding.IsZero() && containerIndex(pod, holder.Name) < 0
	})
	return deadline
}

func containerIndex(pod *snapshot.Pod, name string) int {
	return slices.IndexFunc(pod.Containers, func(container snapshot.Container) bool { return container.Name == name })
}

func listedHolding(pod *snapshot.Pod, container string) snapshot.Holding {
	if container == "" {
		return snapshot.Holding{CPUs: pod.CPUs, Memory: pod.Memory}
	}
	if i := containerIndex(pod, container); i >= 0 {
		return pod.Containers[i].Holding
	}
	return snapshot.Holding{}
}

// release ends whatever the holder has that is not in next.
func (l *Ledger) release(now time.Time, reply Reply, account *Account, holder *Holder, next snapshot.Holding) {
	kept := holder.grants[:0]
	for _, granted := range holder.grants {
		if lost := without(granted.holding, next); !lost.IsZero() {
			l.emit(snapshot.Released{
				Pod: account.PodRef, Container: holder.Name, Holding: lost, NUMA: reply.NUMA(lost),
				Since: granted.since, At: granted.since.Add(now.Sub(granted.since)), Assign: granted.span,
			})
			granted.holding = without(granted.holding, lost)
		}
		if !granted.holding.IsZero() {
			kept = append(kept, granted)
		}
	}
	clear(holder.grants[len(kept):])
	holder.grants = kept
}

// assign records whatever is in next that the holder does not have.
func (l *Ledger) assign(now time.Time, reply Reply, pod *snapshot.Pod, holder *Holder, next snapshot.Holding) {
	gained := grant{holding: without(next, holder.Holding), since: now}
	if gained.holding.IsZero() {
		return
	}
	var podStart time.Time
	if pod.Status != nil {
		podStart = pod.Status.StartedAt
	}
	// The first reply may have come from a restarting kubelet, so an older pod's holdings can turn up later.
	olderPod := !podStart.IsZero() && podStart.Before(l.started.Truncate(time.Second))
	switch heldAtStart := !l.primed || (olderPod && holder.Holding.IsZero()); {
	case !heldAtStart:
		gained.span = l.ids.random()
		l.emit(snapshot.Assigned{Pod: pod.PodRef, Container: holder.Name, Holding: gained.holding, NUMA: reply.NUMA(gained.holding), At: now, Span: gained.span})
	case olderPod:
		gained.since = now.Add(-max(now.Sub(podStart), 0))
	}
	holder.grants = append(holder.grants, gained)
}
