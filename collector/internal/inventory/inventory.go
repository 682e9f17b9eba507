// Package inventory is the second stage of a poll. It remembers which pods and devices exist and who holds what,
// through restarts of the kubelet and outages of a source. It does no I/O and reads no clock.
package inventory

import (
	"cmp"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Keeper keeps the inventory from one poll to the next.
type Keeper struct {
	identities identities
	ledger     ledger
	offers     offers
	// forgetValue is the last value of the annotation that asks to forget lost devices, and nil before the Node is read.
	forgetValue *string
	// emptySince is when the kubelet began to list no pod at all.
	emptySince time.Time
	// notOfferedSince has the held or missing device resources of which the kubelet offers nothing.
	notOfferedSince map[string]time.Time
	orphanedSince   map[stateEntry]time.Time
	deadline        time.Time
}

// NewKeeper returns a Keeper that hands assignments and releases to emit.
func NewKeeper(now time.Time, ids *polldata.IDs, emit func(snapshot.Event)) *Keeper {
	return &Keeper{
		identities: identities{byName: map[podName]*polldata.Pod{}, deleted: map[podName]bool{}},
		offers:     offers{last: &snapshot.Holding{}, most: map[string]int{}, reslicedAt: map[string]time.Time{}},
		ledger:     ledger{started: now, ids: ids, emit: emit, accounts: map[podName]*account{}},
	}
}

// Deadline returns when Update must next be called even if nothing changes, or zero.
func (k *Keeper) Deadline() time.Time { return k.deadline }

// Update takes one poll's inputs. Of the last poll's pods, those with an open resize outlast the expiry of the pods.
func (k *Keeper) Update(in *polldata.Inputs, lastPods []snapshot.Pod) *polldata.Inventory {
	k.identities.update(in)
	listed := &reply{now: in.Now, pods: k.identities.identify(in.Listing), fresh: in.Listing.Fresh, hasEnded: k.identities.hasEnded}
	if in.Topology.Value != nil {
		listed.cpus = in.Topology.Value.CPUs
	}
	k.deadline = k.ledger.update(listed)

	inventory := &polldata.Inventory{Pods: k.livePods(in, lastPods)}
	inventory.ListIsWhole = k.listIsWhole(in, inventory.Pods)
	inventory.NodeUIDs = make(map[string]bool, len(inventory.Pods))
	for _, pod := range inventory.Pods {
		inventory.NodeUIDs[pod.NodeUID] = true
	}
	inventory.KnowsEveryUID = in.Pods.Fresh && (in.HasStatus() || inventory.ListIsWhole) && !inventory.NodeUIDs[""]
	k.offers.update(in.Now, in.Allocatable.IfFresh())
	if !k.offers.hasHeld && in.Allocatable.Fresh && in.Listing.Fresh && inventory.ListIsWhole {
		k.offers.addHeld(in.Now, inventory.Pods)
	}
	k.forgetOnRequest(in)
	inventory.Missing = k.offers.missing
	inventory.Resliced = map[string]bool{}
	for resource, at := range k.offers.reslicedAt {
		inventory.Resliced[resource] = true
		k.deadline = polldata.Earliest(k.deadline, at.Add(resliceTime))
	}
	inventory.Withdrawn = k.withdrawn(in, inventory.Missing)
	inventory.Orphans = k.countOrphans(in, inventory)
	return inventory
}

// livePods returns the pods to export, in order. Without status, a pod is live if the kubelet lists it.
func (k *Keeper) livePods(in *polldata.Inputs, lastPods []snapshot.Pod) []polldata.LivePod {
	live := make([]polldata.LivePod, 0, len(k.ledger.accounts))
	placed := make(map[*account]bool, len(k.ledger.accounts))
	if in.HasStatus() {
		for _, pod := range in.Pods.Value.ByNodeUID {
			if pod.Status.Finished() {
				continue
			}
			name := nameOf(&pod.PodRef)
			held := k.ledger.accounts[name]
			if held != nil && held.nodeUID != pod.NodeUID && (held.nodeUID != "" || k.identities.byName[name] != pod) {
				held = nil // a namesake's
			}
			live = append(live, livePod(pod, held, in))
			placed[held] = true
		}
	}
	for _, held := range k.ledger.accounts {
		if !placed[held] && (in.Listing.Value != nil || (held.nodeUID != "" && !in.HasStatus())) {
			live = append(live, livePod(held.pod(), held, in))
		}
	}
	for i := range lastPods {
		if pod := &lastPods[i]; in.Pods.Value == nil && pod.Resize != nil {
			live = append(live, polldata.LivePod{Pod: &polldata.Pod{PodRef: pod.PodRef, NodeUID: pod.NodeUID}})
		}
	}
	slices.SortStableFunc(live, func(a, b polldata.LivePod) int { return a.Compare(b.PodRef) })
	return slices.CompactFunc(live, func(a, b polldata.LivePod) bool { return a.PodRef == b.PodRef })
}

// livePod gives a pod what is in its account, which may be nil, unless the kubelet's list has expired.
func livePod(pod *polldata.Pod, held *account, in *polldata.Inputs) polldata.LivePod {
	live := polldata.LivePod{Pod: pod}
	switch {
	case held == nil || in.Listing.Value == nil:
	case held.agreesWith != nil:
		live.Holders = held.agreesWith.Holders
	default:
		live.Holders = make([]polldata.Holder, len(held.holders))
		for i := range held.holders {
			live.Holders[i] = held.holders[i].Holder
		}
	}
	return live
}

// pod returns all that is known of a pod that has no status.
func (a *account) pod() *polldata.Pod {
	pod := &polldata.Pod{PodRef: a.PodRef, NodeUID: a.nodeUID}
	for _, holder := range a.holders[1:] {
		pod.Containers = append(pod.Containers, polldata.Container{Name: holder.Name})
	}
	return pod
}

// listIsWhole doubts a list that lacks a running pod or, where nothing says which pods run, one that has none.
func (k *Keeper) listIsWhole(in *polldata.Inputs, live []polldata.LivePod) bool {
	k.emptySince = polldata.SinceWhen(in.Listing.Fresh && len(in.Listing.Value.Pods) == 0, k.emptySince, in.Now)
	switch {
	case in.Listing.Value == nil:
		return false
	case in.HasFreshStatus():
		return !slices.ContainsFunc(live, func(pod polldata.LivePod) bool {
			return pod.Holders == nil && pod.Status.Phase == "Running" && !pod.Status.Deleting
		})
	case len(in.Listing.Value.Pods) > 0 || len(k.ledger.accounts) > 0 || hasLasted(k.emptySince, in.Now):
		return true
	default:
		k.deadline = polldata.Earliest(k.deadline, polldata.After(k.emptySince, polldata.RestartGrace))
		return false
	}
}

// withdrawn waits because a kubelet that restarts has no device of a resource until its plugin registers again.
func (k *Keeper) withdrawn(in *polldata.Inputs, missing snapshot.Holding) map[string]bool {
	before, withdrawn := k.notOfferedSince, map[string]bool{}
	k.notOfferedSince = map[string]time.Time{}
	note := func(devices snapshot.Holding) {
		for _, group := range devices.Devices {
			if in.Allocatable.Fresh && in.Allocatable.Value.DevicesOf(group.Resource) == nil {
				k.notOfferedSince[group.Resource] = cmp.Or(before[group.Resource], in.Now)
			}
		}
	}
	note(missing)
	for _, held := range k.ledger.accounts {
		for i := range held.holders {
			note(held.holders[i].Holding)
		}
	}
	for resource, since := range k.notOfferedSince {
		withdrawn[resource] = hasLasted(since, in.Now)
		if !withdrawn[resource] {
			k.deadline = polldata.Earliest(k.deadline, since.Add(polldata.RestartGrace))
		}
	}
	return withdrawn
}
