package report

import (
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/text"
)

// writeReplacement says that a size changed by hand will not outlast its pod. An open resize says that itself.
func writeReplacement(s *text.Screen, snap *snapshot.Snapshot, pod *snapshot.Pod) {
	replacement := words.DescribeReplacement(pod.Status.WorkloadOrZero())
	if replacement == "" || pod.Resize != nil || !snap.WasResizedByHand(pod) {
		return
	}
	s.Blank()
	s.Say("Its size was changed in place. " + replacement)
	if pod.ReplacementUnchecked != "" {
		s.Say("The exporter cannot tell whether that pod would have enough memory. " + pod.ReplacementUnchecked)
	}
}

// templateRemedy has no line unless the finding is shown under its own pod, whose namespace the line names.
func templateRemedy(finding *snapshot.Finding) Remedy {
	if finding.Pod == nil || finding.Pod.String() != finding.Subject {
		return Remedy{}
	}
	return Remedy{
		Lead:     "To give the next pods this one's memory:",
		Command:  words.TemplateCommand(finding.Pod.Namespace, finding.Template),
		Cautions: words.TemplateNotes(finding.Template),
	}
}
