package resize

import (
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// Verdict is what would become of a resize.
type Verdict string

// The verdicts. Deferred, Infeasible and Error are the states that the kubelet would report.
const (
	Applies    Verdict = "applies"
	Deferred   Verdict = "deferred"
	Infeasible Verdict = "infeasible"
	Error      Verdict = "error"
	// Refused is the API server's.
	Refused Verdict = "refused"
	Unknown Verdict = "unknown"
)

// IsAgainst reports whether the resize is known not to go through now.
func (v Verdict) IsAgainst() bool { return v != Applies && v != Unknown }

// Judgement says what a resize would do.
type Judgement struct {
	Verdict Verdict        `json:"verdict"`
	Cause   snapshot.Cause `json:"cause,omitempty"`
	// Reason is a phrase that says why. It is empty for Applies.
	Reason string `json:"reason,omitempty"`
	// Restarts and Risks hold once the size is applied, so a resize that never would be has none.
	Restarts []string `json:"restarts"`
	Risks    []Risk   `json:"risks"`
	// Assumptions has a sentence for each thing that could not be seen, and was taken to be as it usually is.
	Assumptions []string `json:"assumptions,omitempty"`
}

// Risk is harm that may follow a resize.
type Risk struct {
	// Container is empty for a limit of the whole pod.
	Container string `json:"container"`
	// Kind is that of the finding that may follow.
	Kind    snapshot.FindingKind `json:"kind"`
	Summary string               `json:"summary"`
}

// IsSafe reports whether the resize would apply, with no risk.
func (j *Judgement) IsSafe() bool { return j.Verdict == Applies && len(j.Risks) == 0 }

// Summary is the answer in a sentence.
func (j *Judgement) Summary() string {
	switch j.Verdict {
	case Applies:
		return j.summaryOfApplies()
	case Deferred:
		return "This would be deferred: " + j.Reason + "."
	case Infeasible:
		return "This would be infeasible: " + j.Reason + "."
	case Error:
		return "This would be held back with an error: " + j.Reason + "."
	case Refused:
		return "This would be refused by the API server: " + j.Reason + "."
	default:
		return "What this would do is unknown: " + j.Reason + "."
	}
}

func (j *Judgement) summaryOfApplies() string {
	sentence := "This would apply with no restart"
	if len(j.Restarts) > 0 {
		sentence = "This would apply, and restart " + words.Names(j.Restarts)
	}
	if len(j.Risks) > 0 {
		sentence += ", but it has " + words.Counted(len(j.Risks), "risk")
	}
	return sentence + "."
}

// Refusing returns the judgement on a resize that the API server refuses.
func Refusing(cause snapshot.Cause, reason string) Judgement {
	return Judgement{Verdict: Refused, Cause: cause, Reason: reason, Restarts: []string{}, Risks: []Risk{}}
}

// Doubt makes the verdict Unknown, unless it is against the resize already.
func (j *Judgement) Doubt(reason string) {
	if !j.Verdict.IsAgainst() {
		j.Verdict = Unknown
		j.Reason = reason
	}
}
