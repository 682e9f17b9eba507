package inventory

import (
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// account is what one pod holds.
type account struct {
	snapshot.PodRef
	nodeUID  string
	workload snapshot.Workload
	// holders are its containers, after the pod itself, which has no name.
	holders     []holder
	absentSince time.Time
	// agreesWith is the entry of the kubelet's list that holders are the same as, or nil.
	agreesWith *polldata.ListedPod
	// unreported is set while what it holds may be an ended pod's, whose release was an event already.
	unreported bool
}

type holder struct {
	polldata.Holder
	grants     []grant
	shortSince time.Time
}

// grant is a part of a holding that was gained at one time.
type grant struct {
	holding snapshot.Holding
	since   time.Time
	span    snapshot.SpanRef
}

// reply is what the kubelet has handed out at one moment.
type reply struct {
	now time.Time
	// pods are the listed pods that are not known to have ended.
	pods []listedPod
	// fresh is false while the kubelet does not answer. Its silence then counts for nothing.
	fresh    bool
	hasEnded func(*account) bool
	cpus     []snapshot.CPU
}

// hasHandedOn reports whether some of what a pod no longer lists is now another pod's.
func (r *reply) hasHandedOn(lost snapshot.Holding, from *account) bool {
	return r.fresh && !lost.IsZero() && slices.ContainsFunc(r.pods, func(pod listedPod) bool {
		return nameOf(&pod.PodRef) != nameOf(&from.PodRef) && !pod.mayHaveEnded &&
			slices.ContainsFunc(pod.entry.Containers(), func(container polldata.Holder) bool { return overlaps(lost, container.Holding) })
	})
}

// ledger knows who holds what. A restarting kubelet lists too little, so it believes a loss only once the pod has
// ended, another pod has what was lost, or the loss has lasted.
type ledger struct {
	started  time.Time
	ids      *polldata.IDs
	emit     func(snapshot.Event)
	accounts map[podName]*account
	primed   bool
}

// update takes a reply, and returns when it must next be called even if nothing changes, or zero.
func (l *ledger) update(reply *reply) (deadline time.Time) {
	listed := make(map[podName]*listedPod, len(reply.pods))
	for i := range reply.pods {
		listed[nameOf(&reply.pods[i].PodRef)] = &reply.pods[i]
	}
	// Releases go first, so that a device that changed hands is never told as held twice.
	for name, account := range l.accounts {
		pod := listed[name]
		if pod == nil {
			account.agreesWith = nil // which would keep an old list in memory
		}
		account.absentSince = polldata.SinceWhen(pod == nil && reply.fresh, account.absentSince, reply.now)
		if !account.isClosed(reply, pod) {
			deadline = polldata.Earliest(deadline, polldata.After(account.absentSince, polldata.RestartGrace))
			continue
		}
		for i := range account.holders {
			l.release(reply, account, &account.holders[i], snapshot.Holding{})
		}
		delete(l.accounts, name)
	}
	for i := range reply.pods {
		deadline = polldata.Earliest(deadline, l.updatePod(reply, &reply.pods[i]))
	}
	l.primed = l.primed || reply.fresh
	return deadline
}

// isClosed reports whether the account's pod has gone, given what is listed under its name.
func (a *account) isClosed(reply *reply, pod *listedPod) bool {
	if pod != nil {
		return (pod.nodeUID != "" && a.nodeUID != "" && pod.nodeUID != a.nodeUID) || (a.unreported && !pod.mayHaveEnded)
	}
	return a.unreported || reply.hasEnded(a) || hasLasted(a.absentSince, reply.now) ||
		slices.ContainsFunc(a.holders, func(holder holder) bool { return reply.hasHandedOn(holder.Holding, a) })
}

func hasLasted(since, now time.Time) bool {
	return !since.IsZero() && now.Sub(since) >= polldata.RestartGrace
}

func (l *ledger) updatePod(reply *reply, pod *listedPod) (deadline time.Time) {
	held := l.accounts[nameOf(&pod.PodRef)]
	if held == nil {
		held = &account{PodRef: pod.PodRef, holders: make([]holder, 1, len(pod.entry.Holders)), unreported: pod.mayHaveEnded}
		l.accounts[nameOf(&pod.PodRef)] = held
	}
	if pod.nodeUID != "" {
		held.PodRef = pod.PodRef
		held.nodeUID = pod.nodeUID
		held.workload = pod.status.WorkloadOrZero()
	}
	if held.agreesWith == pod.entry {
		return time.Time{}
	}
	held.agreesWith = pod.entry
	heldIndex := polldata.IndexByName(held.holders, func(holder *holder) string { return holder.Name })
	listedIndex := polldata.IndexHolders(pod.entry.Holders)
	for _, listed := range pod.entry.Containers() {
		if heldIndex.Of(listed.Name) < 0 {
			held.holders = append(held.holders, holder{Holder: polldata.Holder{Name: listed.Name}})
		}
	}
	for i := range held.holders {
		holder := &held.holders[i]
		var seen snapshot.Holding
		if at := listedIndex.Of(holder.Name); at >= 0 {
			seen = pod.entry.Holders[at].Holding
		}
		next, fellShort := keepMissing(holder.Holding, seen)
		if fellShort {
			held.agreesWith = nil
		}
		holder.shortSince = polldata.SinceWhen(fellShort && reply.fresh, holder.shortSince, reply.now)
		if hasLasted(holder.shortSince, reply.now) || (fellShort && reply.hasHandedOn(without(next, seen), held)) {
			next = seen
			holder.shortSince = time.Time{}
		}
		deadline = polldata.Earliest(deadline, polldata.After(holder.shortSince, polldata.RestartGrace))
		if !held.unreported {
			l.release(reply, held, holder, next)
			l.assign(reply, pod, holder, next)
		}
		holder.Holding = next
	}
	held.holders = slices.DeleteFunc(held.holders, func(holder holder) bool {
		return holder.Holding.IsZero() && listedIndex.Of(holder.Name) < 0
	})
	return deadline
}

// release ends whatever the holder has that is not in next.
func (l *ledger) release(reply *reply, account *account, holder *holder, next snapshot.Holding) {
	kept := holder.grants[:0]
	for _, granted := range holder.grants {
		if lost := without(granted.holding, next); !lost.IsZero() {
			l.emit(snapshot.Released{
				Pod: account.PodRef, Workload: account.workload, Container: holder.Name, Holding: lost, NUMA: lost.NUMANodes(reply.cpus),
				Since: granted.since, At: granted.since.Add(reply.now.Sub(granted.since)), Assign: granted.span,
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
func (l *ledger) assign(reply *reply, pod *listedPod, holder *holder, next snapshot.Holding) {
	now := reply.now
	gained := grant{holding: without(next, holder.Holding), since: now}
	if gained.holding.IsZero() {
		return
	}
	var podStart time.Time
	if pod.status != nil {
		podStart = pod.status.StartedAt
	}
	// The first reply may have come from a restarting kubelet, so an older pod's holdings can turn up later.
	olderPod := !podStart.IsZero() && podStart.Before(l.started.Truncate(time.Second))
	switch heldAtStart := !l.primed || (olderPod && holder.Holding.IsZero()); {
	case !heldAtStart:
		gained.span = l.ids.Random()
		l.emit(snapshot.Assigned{
			Pod: pod.PodRef, Workload: pod.status.WorkloadOrZero(), Container: holder.Name, Holding: gained.holding, NUMA: gained.holding.NUMANodes(reply.cpus), At: now, Span: gained.span,
		})
	case olderPod:
		gained.since = now.Add(-max(now.Sub(podStart), 0))
	}
	holder.grants = append(holder.grants, gained)
}
