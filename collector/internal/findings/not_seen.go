package findings

import (
	"fmt"
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// noteWhatIsNotSeen says what this configuration and this kubelet cannot show, so that silence means all is well.
func noteWhatIsNotSeen(n *node) {
	say := func(sentence string) { n.State.NotSeen = append(n.State.NotSeen, sentence) }
	feature := func(name snapshot.FeatureName, available bool, otherwise string) {
		n.State.Features = append(n.State.Features, snapshot.Feature{Name: name, Available: available})
		if !available && otherwise != "" {
			say(otherwise)
		}
	}
	running, unchecked := countUnchecked(n.State.Pods)
	allocated := n.Contents[polldata.AllocatedFile].Value
	statesInFile := allocated != nil && allocated.Layout == polldata.LayoutWithResizeStatus && n.Reads(snapshot.SourcePods)

	feature(snapshot.FeatureResizeStates, n.WatchesPods || statesInFile,
		"No resize is ever seen deferred, infeasible or failing, because the pod source gives no status.")
	if n.Reads(snapshot.SourceCgroups) {
		feature(snapshot.FeatureDrift, running == 0 || unchecked[snapshot.UncheckedNotFound] < running,
			"Drift finds no container's cgroup inside its pod's. Check that the kubelet and the runtime use the same cgroup driver.")
	} else {
		feature(snapshot.FeatureDrift, false, "Drift is not checked, because that needs both pod status and the cgroups source.")
	}
	feature(snapshot.FeatureNodeRequests, n.Reads(snapshot.SourceNode),
		"The node's free requests are not known, because that needs the apiserver pod source and permission to get nodes.")
	feature(snapshot.FeatureDRAInventory, n.Reads(snapshot.SourceSlices),
		"DRA devices that nobody holds are not listed, because that needs the apiserver pod source and a server that lets it watch ResourceSlices.")
	feature(snapshot.FeatureKubeletConfig, n.State.Config != nil, whyConfigIsUnknown(n.Config.Value))

	// On a node that pins nothing, there is nothing to miss.
	canMeasure := n.Disturbances != nil && n.Disturbances.CanMeasure
	whyNot := ""
	if slices.ContainsFunc(n.State.Pods, func(pod snapshot.Pod) bool { return !pod.CPUs.IsEmpty() }) {
		whyNot = "What others take of exclusive CPUs is not measured, because that needs pod status, the cgroups source and the stat file of --path.procfs."
	}
	feature(snapshot.FeatureIsolation, canMeasure, whyNot)
	if slices.ContainsFunc(n.State.DRAPools, func(pool snapshot.DRAPool) bool { return pool.Published > 0 }) {
		say("The taints of a DeviceTaintRule are not seen, because they are in no ResourceSlice.")
	}
	if pools := partlySeenPools(n.State.DRAPools); pools != nil {
		say("Whether the scheduler can use the DRA devices of " + words.Names(pools) +
			" cannot be told, because each such pool declares more ResourceSlices than this node has.")
	}
	if n.LacksPressure {
		say("Whether a resize leaves a container waiting for CPU or memory cannot be seen, because that needs cgroup v2 with pressure accounting on.")
	}
	if !n.WatchesPods {
		say("Rejected pods, conflicts and containers that should be pinned are not seen, because the pod source gives no status.")
	}
	if !n.Reads(snapshot.SourceCheckpoints) {
		say("The kubelet's state files are not checked, because the checkpoints source is off.")
	}
	if config := n.Config.Value; config != nil && config.File.Problem != "" {
		say("The kubelet's config.yaml is not checked against its state files: " + config.File.Problem + ".")
	}
	if running > 0 && n.Cgroups.Value != nil && !slices.ContainsFunc(n.State.Pods, hasSizeInForce) {
		say("Drift in limits is not checked, because this kubelet does not say what it has applied.")
	}
	sayOfUnchecked := func(reason snapshot.UncheckedReason, format string) {
		if count := unchecked[reason]; count > 0 {
			say(fmt.Sprintf(format, words.Counted(count, "container")))
		}
	}
	sayOfUnchecked(snapshot.UncheckedSandboxed, "Drift is checked only in the pod's cgroup for %s in a sandbox.")
	sayOfUnchecked(snapshot.UncheckedExempt, "Drift is not fully checked for %s whose CPUs the platform chooses.")
	sayOfUnchecked(snapshot.UncheckedNotFound, "Drift is not checked for %s whose cgroup was not found.")
}

func partlySeenPools(pools []snapshot.DRAPool) (names []string) {
	for _, pool := range pools {
		if pool.UnseenSlices > 0 && pool.Unusable == nil {
			names = append(names, pool.Driver+"/"+pool.Name)
		}
	}
	return names
}

func whyConfigIsUnknown(config *polldata.Config) string {
	if config == nil || config.PortFailure == nil {
		return "The kubelet's policies are not known, because that needs --kubelet.url."
	}
	return "The kubelet's policies are not known. " + config.PortFailure.Error() + "."
}

func countUnchecked(pods []snapshot.Pod) (running int, unchecked map[snapshot.UncheckedReason]int) {
	unchecked = map[snapshot.UncheckedReason]int{}
	for pod, container := range snapshot.EachContainer(pods) {
		if container.Running && !pod.Status.Deleting {
			running++
			unchecked[container.Unchecked]++
		}
	}
	return running, unchecked
}

func hasSizeInForce(pod snapshot.Pod) bool {
	return slices.ContainsFunc(pod.Containers, func(container snapshot.Container) bool {
		return container.Sizes != snapshot.Sizes{Desired: container.Sizes.Desired}
	})
}
