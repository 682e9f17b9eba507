package inventory

import (
	"cmp"
	"reflect"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// podName is a pod's namespace and name, which is all that the pod-resources API gives.
type podName struct{ namespace, name string }

func nameOf(pod *snapshot.PodRef) podName { return podName{pod.Namespace, pod.Name} }

// identities matches the names that the kubelet lists with the pods of the pod source.
type identities struct {
	pods polldata.Reading[polldata.Pods]
	// last is the newest pods that there have been, even if they have expired.
	last   *polldata.Pods
	byName map[podName]*polldata.Pod
	// deleted has the names of deleted pods that the kubelet may still list.
	deleted map[podName]bool
	// ended has what the kubelet listed for pods that had ended, when the pods were last fresh.
	ended map[podName]*polldata.ListedPod
}

// listedPod is one entry of the kubelet's list, with its identity where a pod source gives that.
type listedPod struct {
	snapshot.PodRef
	nodeUID string
	status  *snapshot.PodStatus
	entry   *polldata.ListedPod
	// mayHaveEnded is set for an entry that was an ended pod's before the pods expired.
	mayHaveEnded bool
}

func (t *identities) update(in *polldata.Inputs) {
	changed := in.Pods.Value != t.pods.Value
	t.pods = in.Pods
	for _, update := range in.PodUpdates {
		if update.Kind == polldata.Deleted {
			t.noteDeleted(update.Items[0])
		}
	}
	if !changed {
		return
	}
	clear(t.byName)
	if in.Pods.Value == nil {
		return
	}
	if t.last != nil {
		for nodeUID, pod := range t.last.ByNodeUID {
			if in.Pods.Value.ByNodeUID[nodeUID] == nil {
				t.noteDeleted(pod)
			}
		}
	}
	t.last = in.Pods.Value
	// The kubelet can know an old pod beside its successor, so a name goes to the pod that is most alive.
	for _, pod := range t.last.ByNodeUID {
		name := nameOf(&pod.PodRef)
		if other := t.byName[name]; other == nil || cmp.Or(cmp.Compare(aliveness(pod), aliveness(other)), pod.Compare(other.PodRef)) > 0 {
			t.byName[name] = pod
		}
	}
}

func (t *identities) noteDeleted(pod *polldata.Pod) {
	// A static pod runs on when only its mirror is deleted.
	if pod.Status != nil && (pod.UID == pod.NodeUID || pod.Status.Finished()) {
		t.deleted[nameOf(&pod.PodRef)] = true
	}
}

const (
	finished = iota
	notStarted
	beingDeleted
	started
)

func aliveness(pod *polldata.Pod) int {
	switch status := pod.Status; {
	case status.Finished():
		return finished
	case status == nil || status.StartedAt.IsZero():
		return notStarted
	case status.Deleting:
		return beingDeleted
	default:
		return started
	}
}

// identify returns the listed pods that are not known to have ended.
func (t *identities) identify(listing polldata.Reading[polldata.Listing]) []listedPod {
	var entries []polldata.ListedPod
	if listing.Value != nil {
		entries = listing.Value.Pods
	}
	live := make([]listedPod, 0, len(entries))
	deleted, ended := map[podName]bool{}, map[podName]*polldata.ListedPod{}
	for i := range entries {
		entry := &entries[i]
		name := nameOf(&entries[i].PodRef)
		known := t.byName[name]
		// Until the kubelet has taken on a successor, what it lists under the name is the old pod's.
		if t.deleted[name] && (!listing.Fresh || known == nil || aliveness(known) < beingDeleted) {
			deleted[name] = true
		}
		hasEnded := deleted[name] || (known != nil && known.Status.Finished())
		if !t.pods.Fresh { // a new pod may have the name by now
			hasEnded = t.ended[name] != nil && reflect.DeepEqual(t.ended[name], entry)
			deleted[name] = deleted[name] && hasEnded
		}
		if hasEnded {
			ended[name] = entry
			if t.pods.Value != nil {
				continue
			}
		}
		pod := listedPod{PodRef: entry.PodRef, entry: entry, mayHaveEnded: hasEnded}
		if known != nil && !known.Status.Finished() {
			pod.PodRef = known.PodRef
			pod.nodeUID = known.NodeUID
			pod.status = known.Status
		}
		live = append(live, pod)
	}
	t.deleted = deleted
	t.ended = ended
	return live
}

// hasEnded reports whether a pod that the kubelet does not list is known to have finished or gone.
func (t *identities) hasEnded(account *account) bool {
	switch {
	case !t.pods.Fresh:
		return false
	case account.nodeUID == "":
		name := nameOf(&account.PodRef)
		return t.deleted[name] || (t.byName[name] != nil && t.byName[name].Status.Finished())
	default:
		pod := t.pods.Value.ByNodeUID[account.nodeUID]
		return pod == nil || pod.Status.Finished()
	}
}
