package findings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// Conflicts finds the devices and exclusive CPUs that several pods hold at once.
func (n *node) Conflicts() (sorted []suspect) {
	found := conflicts{}
	for resource, held := range n.Devices {
		for holders := range held.ByDevice() {
			if len(holders) > 1 {
				pods := make([]*snapshot.Pod, len(holders))
				for i, holder := range holders {
					pods[i] = holder.Pod
				}
				found.add(resource, holders[0].ID, pods)
			}
		}
	}
	addClaimConflicts(found, n)
	addConflictsAcrossNames(found, n)
	addCPUConflicts(found, n.State)
	for _, name := range slices.Sorted(maps.Keys(found)) {
		sorted = append(sorted, *found[name])
	}
	return sorted
}

func addCPUConflicts(found conflicts, state *snapshot.State) {
	firstHolder := make(map[int]*snapshot.Pod, len(state.CPUs))
	holders := map[int][]*snapshot.Pod{}
	for i := range state.Pods {
		for _, cpu := range state.Pods[i].CPUs.List() {
			if firstHolder[cpu] == nil {
				firstHolder[cpu] = &state.Pods[i]
			} else {
				holders[cpu] = append(holders[cpu], &state.Pods[i])
			}
		}
	}
	for _, cpu := range slices.Sorted(maps.Keys(holders)) {
		found.add(snapshot.ResourceCPU, strconv.Itoa(cpu), append(holders[cpu], firstHolder[cpu]))
	}
}

// addClaimConflicts passes over the pods that share one claim, and the claims that share a device's capacity.
func addClaimConflicts(found conflicts, n *node) {
	for _, name := range slices.SortedFunc(maps.Keys(n.Claims), func(a, b polldata.DRAName) int {
		return cmp.Or(cmp.Compare(a.Pool, b.Pool), cmp.Compare(a.Device, b.Device))
	}) {
		holders := n.Claims[name]
		if published := n.State.Published(holders[0].DRADevice); published != nil && published.Shareable {
			continue
		}
		var pods []*snapshot.Pod
		claims := map[polldata.ClaimName]bool{}
		for _, holder := range holders {
			if holder.ShareID == "" && !holder.MayBeForAdmin && holder.Pod.Status != nil {
				pods = append(pods, holder.Pod)
				claims[holder.ClaimName()] = true
			}
		}
		if len(claims) > 1 {
			found.add(name.Driver, name.Pool+"/"+name.Device, pods)
		}
	}
}

// addConflictsAcrossNames finds a physical device that is held whole under two names, such as a plugin's and a claim's.
func addConflictsAcrossNames(found conflicts, n *node) {
	var keys []string
	for key, uses := range n.Uses {
		if len(uses) > 1 {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	for _, key := range keys {
		whole := slices.DeleteFunc(slices.Clone(n.Uses[key]), func(use polldata.DeviceUse) bool { return !use.IsWhole })
		if !slices.ContainsFunc(whole, func(use polldata.DeviceUse) bool { return !use.HasNameOf(whole[0]) }) {
			continue
		}
		resource := whole[0].Resource
		var pods []*snapshot.Pod
		for _, use := range whole {
			resource = min(resource, use.Resource)
			pods = append(pods, use.Pod)
		}
		if added := found.add(resource, key, pods); added != nil {
			added.describe = describeConflictAcrossNames
		}
	}
}

// conflicts groups what is held twice by resource and holders.
type conflicts map[string]*suspect

// add leaves out a pod without status: it may have finished, and an old kubelet lists those too.
func (c conflicts) add(resource, id string, holders []*snapshot.Pod) *suspect {
	var refs []snapshot.PodRef
	for _, pod := range holders {
		if pod.Status != nil && !slices.Contains(refs, pod.PodRef) {
			refs = append(refs, pod.PodRef)
		}
	}
	if len(refs) < 2 {
		return nil
	}
	slices.SortFunc(refs, snapshot.PodRef.Compare)
	parts := []string{resource}
	for _, ref := range refs {
		parts = append(parts, ref.String(), ref.UID)
	}
	name := strings.Join(parts, " ")
	if c[name] == nil {
		c[name] = &suspect{describe: describeConflict, Finding: ofNode(resource, snapshot.Finding{
			Kind: snapshot.KindConflict, Resource: resource, Pods: refs, Title: "held by more than one pod",
		})}
	}
	c[name].parts = append(c[name].parts, id)
	return c[name]
}

func describeConflict(finding *snapshot.Finding, parts []string) {
	ids := words.Names(parts)
	nextStep := "Recreate all but one of these pods, and keep the kubelet's log for a bug report."
	if finding.Resource == snapshot.ResourceCPU {
		ids = "CPU " + ids
	} else if !snapshot.IsDevice(finding.Resource) { // a DRA driver
		nextStep = "Recreate all but one of these pods, and keep their claims for a bug report. If a claim has admin access, let the exporter get resourceclaims."
	}
	finding.Explanation = words.Advise(fmt.Sprintf("The kubelet gave %s to each of %s.", ids, words.Pods(finding.Pods)), nextStep)
}

func describeConflictAcrossNames(finding *snapshot.Finding, parts []string) {
	finding.Explanation = words.Advise(
		fmt.Sprintf("Each of %s holds %s, which two device plugins or DRA drivers offer under different names.", words.Pods(finding.Pods), words.Names(parts)),
		"Let only one plugin or driver offer the device. Then recreate all but one of these pods.")
}
