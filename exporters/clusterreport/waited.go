package clusterreport

import (
	"io"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/exporters/text"
)

// WaitOutcome is how a wait ended.
type WaitOutcome string

// The outcomes.
const (
	WaitApplied    WaitOutcome = "applied"
	WaitInfeasible WaitOutcome = "infeasible"
	WaitGone       WaitOutcome = "gone"
	WaitTimedOut   WaitOutcome = "timeout"
	WaitHarmed     WaitOutcome = "harmed"
	WaitUnknown    WaitOutcome = "unknown"
)

// Waited is the report on a wait for one pod's resize.
type Waited struct {
	Pod     snapshot.PodRef `json:"pod"`
	Outcome WaitOutcome     `json:"outcome"`
	Cause   snapshot.Cause  `json:"cause,omitempty"`
	// Reason is a phrase on what became of the pod, what was still missing, or what could not be seen.
	Reason string `json:"reason,omitempty"`
	// KernelUnseen is a phrase that says why the kernel was not waited for.
	KernelUnseen string `json:"kernelUnseen,omitempty"`
	// WatchedFor is how long harm was looked for, in seconds, if that ran its course.
	WatchedFor float64            `json:"watchedSeconds,omitempty"`
	Resize     *snapshot.Resize   `json:"resize,omitempty"`
	Findings   []snapshot.Finding `json:"findings,omitempty"`
}

// Write returns the exit code 0 for a resize that was applied, 2 if that is unknown, and otherwise 1.
func (r *Waited) Write(w io.Writer, options Options) (int, error) {
	exitCode := report.ExitFindings
	switch r.Outcome {
	case WaitApplied:
		exitCode = report.ExitClean
	case WaitUnknown:
		exitCode = report.ExitCouldNotLook
	default:
	}
	return writeCluster(w, options, r, &coverage{}, exitCode, r.write)
}

func (r *Waited) summary() string {
	pod := "pod " + r.Pod.String()
	switch r.Outcome {
	case WaitApplied:
		return "The kubelet has applied the spec of " + pod + r.afterApplying() + "."
	case WaitHarmed:
		return "The kubelet has applied the spec of " + pod + ", and harm has followed."
	case WaitInfeasible:
		return "The resize of " + pod + " is infeasible (" + words.Setting(string(r.Cause)) + ")."
	case WaitGone:
		return "The " + pod + " " + r.Reason + "."
	case WaitTimedOut:
		return "The time is up for " + pod + ": " + r.Reason + "."
	default:
		return "How the resize of " + pod + " ended is unknown: " + r.Reason + "."
	}
}

func (r *Waited) afterApplying() (phrase string) {
	if r.KernelUnseen == "" {
		phrase = ", and the kernel has its limits"
	}
	if r.WatchedFor > 0 {
		phrase += ". No harm was confirmed in " + time.Duration(r.WatchedFor*float64(time.Second)).String()
	}
	return phrase
}

func (r *Waited) write(s *text.Screen) {
	s.Paragraph("", text.Strong(r.summary()))
	if r.KernelUnseen != "" {
		s.Note(words.Sentence("the kernel was not waited for: " + r.KernelUnseen))
	}
	if r.Resize != nil {
		s.Say(report.ChangeLines(r.Resize.Changes)...)
		for _, state := range r.Resize.States {
			s.Explain(text.Indent, words.ExplainState(r.Resize, state))
		}
		report.WriteRemedy(s, r.Resize.Advice, nil)
	}
	for _, finding := range r.Findings {
		title := report.Finding{Finding: finding}.Where() + ": " + finding.Title + " (" + string(finding.Kind) + ")"
		if !finding.Confirmed {
			title += ", not yet confirmed"
		}
		s.Heading(title)
		s.Explain(text.Indent, finding.Explanation)
		report.WriteRemedy(s, finding.Advice, nil)
	}
}
