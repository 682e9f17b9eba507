package resize

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podresources/podresources-exporter/collector/kubelet/release"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// Question is a resize that has not been asked for yet.
type Question struct {
	// Asked is what the spec would be. Its pod is one of the node's, and has a status.
	Asked sizes.Spec
	// IsAccepted is set where the API server has taken the size in a dry run, so that its rules need no guess.
	IsAccepted bool
	// Usage is what the pod and its containers use. Without it, a lower limit cannot be judged.
	Usage []snapshot.Usage
	// Placement has the pod's node selector, affinity and tolerations. It is nil where those are not known.
	Placement *corev1.PodSpec
	// MayBeFree is, by resource, the room that the node counts for other resizes which may not get it.
	MayBeFree map[string]int64
}

// Judge says what the API server and the kubelet would do with a resize, and what it would risk.
func Judge(node *snapshot.State, question Question) Judgement {
	j := newJudge(node, question)
	result := firstToStop(j.validate, j.checkKubelet, j.checkFeasible, j.checkAdmissible, j.checkMemoryInUse)
	if result == nil {
		result = &outcome{verdict: Applies}
	}
	judgement := Judgement{Verdict: result.verdict, Cause: result.cause, Reason: result.reason, Restarts: []string{}, Risks: []Risk{}}
	if result.verdict == Refused || result.verdict == Infeasible {
		return judgement
	}
	judgement.Restarts = append(judgement.Restarts, j.restarts...)
	risks, unmeasured := j.risks()
	judgement.Risks = append(judgement.Risks, risks...)
	if unmeasured != "" && result.verdict == Applies {
		judgement.Doubt("the kubelet would apply it, but " + unmeasured + " cannot be read, and so neither can the risk")
	}
	judgement.Assumptions = j.assumptions
	return judgement
}

// IsRuledOut reports whether Judge would call some sizes Refused or Infeasible. It does not look at the other pods.
func IsRuledOut(node *snapshot.State, asked sizes.Spec) bool {
	j := newJudge(node, Question{Asked: asked})
	result := firstToStop(j.validate, j.checkKubelet, j.checkFeasible)
	return result != nil && result.verdict.IsAgainst()
}

// firstToStop takes steps in the order in which a resize meets them. It returns nil if each lets it pass.
func firstToStop(steps ...func() *outcome) *outcome {
	for _, step := range steps {
		if stopped := step(); stopped != nil {
			return stopped
		}
	}
	return nil
}

// judge holds one question while it is judged.
type judge struct {
	Question
	node    *snapshot.State
	pod     *snapshot.Pod
	kubelet release.Release
	// The kubelet admits a resize by comparing it with allocated, and applies it by comparing it with inForce.
	allocated, inForce sizes.Spec
	restarts           []string
	assumptions        []string
}

func newJudge(node *snapshot.State, question Question) *judge {
	pod := question.Asked.Pod
	j := &judge{Question: question, node: node, pod: pod, kubelet: release.Parse(node.KubeletVersion)}
	j.inForce = sizes.InForce(pod)
	j.inForce.Whole = j.inForce.Whole.Or(pod.Sizes.Desired)
	j.allocated = sizes.Spec{Pod: pod, Whole: pod.Sizes.Allocated.Or(j.inForce.Whole)}
	for i := range pod.Containers {
		stages := &pod.Containers[i].Sizes
		j.inForce.Containers[i] = j.inForce.Containers[i].Or(stages.Desired)
		j.allocated.Containers = append(j.allocated.Containers, stages.Allocated.Or(j.inForce.Containers[i]))
	}
	j.restarts = Restarts(j.inForce, j.Asked)
	return j
}

// outcome is the verdict of the step at which a resize stops.
type outcome struct {
	verdict Verdict
	cause   snapshot.Cause
	reason  string
}

func unknown(reason string) *outcome { return &outcome{verdict: Unknown, reason: reason} }

func (j *judge) assume(sentence string) {
	if !slices.Contains(j.assumptions, sentence) {
		j.assumptions = append(j.assumptions, sentence)
	}
}

// validate stands in for an API server that was not asked.
func (j *judge) validate() *outcome {
	if j.IsAccepted {
		return nil
	}
	if refusal := Refusal(j.Asked, j.kubelet); refusal != "" {
		return &outcome{verdict: Refused, reason: refusal}
	}
	desired := sizes.Desired(j.pod)
	if j.Asked.HasPodLevelSize() && j.kubelet != release.Unknown && !j.resizesPodLevelSizes() && isChanged(desired, j.Asked) {
		return &outcome{verdict: Refused, reason: "this release resizes no pod that has spec.resources"}
	}
	// plugin/pkg/admission/podresize
	changesRequests := changes(desired, j.Asked, snapshot.CPURequest) || changes(desired, j.Asked, snapshot.MemoryRequest)
	if !j.kubelet.Has(release.APIServerChecksCapacity) || !changesRequests {
		return nil
	}
	for _, r := range snapshot.Resizables() {
		allocatable := j.node.NodeAllocatable.Of(r.Name())
		if allocatable > 0 && j.Asked.Footprint(r.Request()) > allocatable {
			return &outcome{Refused, snapshot.CauseNodeCapacity, j.aboveCapacity(r.Request(), allocatable)}
		}
	}
	return nil
}

// checkKubelet makes sure that the kubelet runs, and is one whose rules these are.
func (j *judge) checkKubelet() *outcome {
	if doubt := doubtOfKubelet(j.node); doubt != "" {
		return unknown(doubt)
	}
	isNotStarting := slices.ContainsFunc(j.node.Findings, func(finding snapshot.Finding) bool { return finding.Kind == snapshot.KindKubeletNotStarting })
	if isNotStarting || j.hasTaint(corev1.TaintNodeNotReady) || j.hasTaint(corev1.TaintNodeUnreachable) {
		return unknown("the node is not ready, so its kubelet may not answer")
	}
	return nil
}

// doubtOfKubelet says in a phrase why these rules may not be a node's, or is empty.
func doubtOfKubelet(node *snapshot.State) string {
	kubelet := release.Parse(node.KubeletVersion)
	switch {
	case kubelet == release.Unknown:
		return "the Node cannot be seen, and with it the kubelet's release and the room"
	case !kubelet.Has(release.ResizeRulesAreKnown):
		return fmt.Sprintf("the kubelet is of 1.%d, and only those of 1.33 to 1.38 are judged", kubelet)
	}
	if gate := unmodelledGate(node.Config); gate != "" {
		return "the kubelet sets the feature gate " + words.Name(gate) + ", which is not modelled"
	}
	return ""
}

func (j *judge) hasTaint(key string) bool {
	return j.node.NodeSpec != nil && slices.ContainsFunc(j.node.NodeSpec.Taints, func(taint snapshot.Taint) bool { return taint.Key == key })
}

// Differ reports whether two amounts differ. All that are not set are alike.
func Differ(a, b snapshot.Amount) bool { return max(a, 0) != max(b, 0) }

// ChangedAmounts returns the amounts of a size that differ from another's. The rest are Unknown.
func ChangedAmounts(from, to snapshot.Size) (changed snapshot.Size) {
	for field := range to {
		if Differ(from[field], to[field]) {
			changed[field] = to[field].Or(snapshot.Unset)
		}
	}
	return changed
}

func isSame(a, b snapshot.Size) bool { return ChangedAmounts(a, b) == snapshot.Size{} }

// containersChange reports whether some container has another amount in one spec than in the other.
func containersChange(from, to sizes.Spec, field snapshot.Field) bool {
	return !slices.EqualFunc(from.Containers, to.Containers, func(a, b snapshot.Size) bool { return !Differ(a[field], b[field]) })
}

func changes(from, to sizes.Spec, field snapshot.Field) bool {
	return Differ(from.Whole[field], to.Whole[field]) || containersChange(from, to, field)
}

func isChanged(from, to sizes.Spec) bool {
	return !isSame(from.Whole, to.Whole) || !slices.EqualFunc(from.Containers, to.Containers, isSame)
}
