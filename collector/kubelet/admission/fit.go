// Package admission says whether a node would take a pod, as pure functions of a snapshot.
//
// It follows the kubelet's topology, device, CPU and memory managers, its check of a node's requests, and the
// scheduler's checks of that one node. Where the outcome depends on something that no source tells, it tries each
// possibility, and answers only if they agree. test/differential holds it to the kubelet's own code.
package admission

import (
	"fmt"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/kubelet/release"
	"github.com/podresources/podresources-exporter/collector/kubelet/room"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// maxReplicas bounds the count on one node, far above the pods that any allows.
const maxReplicas = 1 << 16

// Fit judges a pod under each configuration that the node could have. It goes only by sources that are up.
func Fit(snap *snapshot.Snapshot, pod *Pod, given Settings) Verdict {
	return FitWithMemo(snap, pod, given, nil)
}

// FitWithMemo is Fit for one of many nodes. The verdict is the same, whatever the memo has seen before.
func FitWithMemo(snap *snapshot.Snapshot, pod *Pod, given Settings, memo Memo) Verdict {
	m := newMachine(snap, pod)
	if memo != nil {
		m.memo = memo
		m.layoutText = fmt.Sprint(*m.layout)
	}
	verdict := Verdict{Result: Unknown, FitsOn: []int{}, NUMANodes: []NUMAVerdict{}}
	if pod.Replicas > 1 {
		verdict.Replicas = &Replicas{Wanted: pod.Replicas, AtMost: pod.Replicas}
	}
	if slices.Contains(m.down, snapshot.SourcePodResources) {
		verdict.Obstacles = []string{m.needsSource("What is free is unknown", snapshot.SourcePodResources)}
		return verdict
	}
	if m.Allocatable == nil || slices.Contains(m.down, snapshot.SourceAllocatable) {
		verdict.Obstacles = []string{m.needsSource("What is free is unknown", snapshot.SourceAllocatable)}
		return verdict
	}

	configurations := m.configurations(given)
	j := m.judge(configurations, max(pod.Replicas, 1), new(budget(verdictSteps)))
	numaNodes, withRoom := m.judgeNUMANodes(j.lacks)
	verdict.NUMANodes = numaNodes
	if j.result() != Fits {
		alone := m.emptied().judge(configurations, 1, new(budget(verdictSteps)))
		// A busy node can take several containers that an empty one would place badly, so for those that proves nothing.
		isProof := j.result() == DoesNotFit || alone.obstacles != nil || len(pod.containers) == 1
		if alone.isLasting() && isProof {
			verdict.Never = true
			j = alone
		}
	}
	verdict.Result = j.result()
	verdict.Assumptions = append(alreadyRunning(m.Pods, pod.Object), j.assumptions...)
	if given != (Settings{}) {
		verdict.Assumptions = append(verdict.Assumptions, "The kubelet runs as these flags say: "+given.String()+".")
	}
	switch verdict.Result {
	case Fits:
		verdict.FitsOn, verdict.PlacedOn = j.placement(withRoom)
	case DoesNotFit:
		verdict.Obstacles = j.refusals()
		if !verdict.Never {
			verdict.MustLeave = j.whoMustLeave(numaNodes)
		}
	case Unknown:
		verdict.Obstacles, verdict.Configurations = j.unknowns()
	}
	if verdict.Replicas != nil {
		verdict.Replicas.Admitted, verdict.Replicas.AtMost = j.replicas()
	}
	return verdict
}

// judgement is all that is found of one pod on one machine.
type judgement struct {
	*machine
	// obstacles and doubts hold under any configuration.
	obstacles, doubts, assumptions []string
	// excluded is set where the pod's own rules, or the hardware, keep it off this node.
	excluded bool
	lacks    []shortage
	// roomFor is how many replicas the node's requests leave room for, up to those that are wanted.
	// sureRoomFor is lower where that depends on how soon each one runs.
	roomFor, sureRoomFor int
	// outcomes has the managers' under each configuration.
	configurations []configuration
	outcomes       []Outcome
}

// judge gives each configuration an equal share of the steps that those before it have left.
func (m *machine) judge(configurations []configuration, replicas int, steps *budget) *judgement {
	j := &judgement{machine: m, configurations: configurations, roomFor: min(replicas, maxReplicas), sureRoomFor: maxReplicas}
	j.checkNode()
	j.checkRequests()
	j.checkPinning()
	j.noteSharedDevices()
	forReplicas := budget(replicaSteps)
	for i, c := range configurations {
		shares := len(configurations) - i
		outcome := m.runManagers(c, max(j.roomFor, 1), steps.share(shares), forReplicas.share(shares))
		steps.spend(outcome.verdictSteps)
		forReplicas.spend(outcome.replicaSteps)
		j.outcomes = append(j.outcomes, outcome)
	}
	return j
}

func (j *judgement) addDoubt(sentence string) { j.doubts = append(j.doubts, sentence) }

// checkPinning finds what the managers may do that the model does not see.
func (j *judgement) checkPinning() {
	const gate = "PodLevelResourceManagers"
	mayPinPods := !j.release.Lacks(release.CanPinPodLevelSizes)
	if j.Config != nil {
		mayPinPods = j.Config.FeatureGates[gate]
	}
	isPinnable := j.pod.podLevel.HasAmount() && (j.pod.guaranteed || sizes.IsGuaranteed(j.pod.podLevel))
	if mayPinPods && isPinnable && (j.manages(snapshot.ResourceCPU) || j.manages(snapshot.ResourceMemory)) {
		j.addDoubt("With the feature gate " + gate + " the kubelet pins pod-level resources, which fit does not model.")
	}
	if slices.ContainsFunc(j.staying(), j.mayPinFirst) {
		j.addDoubt("The kubelet has yet to admit another pod, which may be pinned first. Ask again in a moment.")
	}
}

func (j *judgement) mayPinFirst(other *snapshot.Pod) bool {
	return !room.IsAdmitted(other) && slices.ContainsFunc(j.needs, func(need snapshot.Quantity) bool {
		return other.Counted(need.Resource) > 0 && (snapshot.IsDevice(need.Resource) || other.Status.QOSClass == sizes.Guaranteed)
	})
}

// noteSharedDevices says where the pod may get a device that the kubelet takes for free, and that is not.
func (j *judgement) noteSharedDevices() {
	for _, need := range j.needs {
		var count int64
		for _, account := range j.accounts(need.Resource) {
			count += account.HeldElsewhere
		}
		if count > 0 && need.Amount > 0 && !j.empty {
			j.assumptions = append(j.assumptions, fmt.Sprintf(
				"The pod may share a device: the kubelet of %s also hands out %d of %s that are held under another name.",
				j.name, count, words.Resource(need.Resource)))
		}
	}
}

// managers returns the result on which all configurations agree, or Unknown.
func (j *judgement) managers() Result {
	if slices.ContainsFunc(j.outcomes, func(o Outcome) bool { return o.result != j.outcomes[0].result }) {
		return Unknown
	}
	return j.outcomes[0].result
}

func (j *judgement) result() Result {
	switch managers := j.managers(); {
	case j.obstacles != nil || managers == DoesNotFit:
		return DoesNotFit
	case j.doubts != nil:
		return Unknown
	default:
		return managers
	}
}

// isLasting reports whether the pod is refused for more than a cordon or a taint, which come and go.
func (j *judgement) isLasting() bool {
	return j.excluded || j.lacks != nil || j.managers() == DoesNotFit
}

// placement returns a Verdict's FitsOn and PlacedOn, given the NUMA nodes with room for the whole pod.
func (j *judgement) placement(withRoom []int) (fitsOn, placedOn []int) {
	var mayUse mask
	for _, o := range j.outcomes {
		mayUse |= o.mayUse
	}
	if mayUse != 0 && !slices.ContainsFunc(j.outcomes, func(o Outcome) bool { return !o.isPlaced || o.mayUse != mayUse }) {
		placedOn = j.ids(mayUse)
	}
	if withRoom == nil {
		return j.ids(mayUse), placedOn
	}
	return withRoom, placedOn
}

// refusals words a lack on the whole node once, though both the requests and a manager show it.
func (j *judgement) refusals() []string {
	first := j.outcomes[0]
	if j.managers() != DoesNotFit || slices.ContainsFunc(j.lacks, func(lack shortage) bool { return lack.Resource == first.exhausted }) {
		return j.obstacles
	}
	if slices.ContainsFunc(j.outcomes, func(o Outcome) bool { return o.sentence != first.sentence }) {
		first.sentence += " Each other configuration that the node could have refuses it too."
	}
	return append(j.obstacles, first.sentence)
}

// unknowns says what cannot be told and, where configurations disagree, what each one gives.
func (j *judgement) unknowns() (sentences []string, each []ConfigurationVerdict) {
	if first := j.outcomes[0]; !slices.ContainsFunc(j.outcomes, func(o Outcome) bool { return o.result != first.result }) {
		if first.result == Unknown {
			return append(j.doubts, first.sentence), nil
		}
		return j.doubts, nil
	}
	for i, o := range j.outcomes {
		each = append(each, ConfigurationVerdict{j.configurations[i].settings(), o.result, o.sentence})
	}
	var flags []string
	for i, flag := range slices.Backward(new(Settings).Flags()) {
		if merged, agree := withoutSetting(each, i); agree {
			each = merged
		} else {
			flags = slices.Insert(flags, 0, "--"+flag.Name)
		}
	}
	return append(j.doubts, "It depends on the kubelet's configuration, which is not known. Settle it with "+strings.Join(flags, " and ")+
		", or let the exporter read it with --kubelet.url."), each
}

// withoutSetting merges the verdicts that differ only in one setting, and reports whether their results agree.
func withoutSetting(each []ConfigurationVerdict, setting int) (merged []ConfigurationVerdict, agree bool) {
	for _, verdict := range each {
		*verdict.Flags()[setting].Value = ""
		i := slices.IndexFunc(merged, func(other ConfigurationVerdict) bool { return other.Settings == verdict.Settings })
		if i < 0 {
			merged = append(merged, verdict)
		} else if merged[i].Result != verdict.Result {
			return nil, false
		}
	}
	return merged, true
}

func (j *judgement) replicas() (admitted, atMost int) {
	if j.result() == DoesNotFit {
		return 0, 0
	}
	admitted = min(j.roomFor, j.sureRoomFor)
	for _, o := range j.outcomes {
		admitted = min(admitted, o.least)
		atMost = max(atMost, o.most)
	}
	if j.doubts != nil {
		admitted = 0
	}
	return admitted, atMost
}
