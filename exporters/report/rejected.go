package report

import (
	"fmt"
	"io"

	"github.com/podresources/podresources-exporter/collector/kubelet/admission"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/text"
)

const maxRejectedRows = 20

func rejectionOf(pod *snapshot.Pod) snapshot.Rejection {
	if pod.Status == nil || pod.Status.Rejection == nil {
		return snapshot.Rejection{}
	}
	return *pod.Status.Rejection
}

// rejectedSection lists the newest pods that the kubelet refused.
func rejectedSection(snap *snapshot.Snapshot) text.Section {
	t := text.NewTable("Pod", "Age", "Reason")
	for i := range min(len(snap.Rejected), maxRejectedRows) {
		pod := &snap.Rejected[i]
		age := words.Age(pod.Status.RejectedAt(), snap.TakenAt)
		t.Add(text.Plain(pod.String()), text.Plain(age), text.Warn(words.Name(rejectionOf(pod).Reason)))
	}
	if rest := len(snap.Rejected) - maxRejectedRows; rest > 0 {
		t.Add(text.Faint(fmt.Sprintf("and %d older", rest)))
	}
	return text.Section{Title: "Rejected pods", Table: t}
}

func rejectedPod(w io.Writer, snap *snapshot.Snapshot, pod *snapshot.Pod, options Options) error {
	rejection := rejectionOf(pod)
	asked := admission.RejectedPod(pod)
	var verdict *admission.Verdict
	if rejection.IsAboutRoom() && !options.PodAlone {
		verdict = new(admission.Fit(snap, &asked, admission.Settings{}))
	}
	if options.JSON {
		document := newPodDocument(snap, pod, options)
		document.Explanations = []snapshot.Explanation{words.ExplainRejection(rejection)}
		document.NUMA = snap.NUMA
		document.FreeCores = snap.FreeCores
		document.Fit = verdict
		return text.WriteJSON(w, document)
	}

	s := text.NewScreen(w, options.Color)
	when := ""
	if at := pod.Status.RejectedAt(); !at.IsZero() {
		when = " " + words.Age(at, snap.TakenAt) + " ago"
	}
	s.Line(text.Strong("Pod "+pod.String()), text.Plain(" on "+snap.Node+": rejected"+when+", "), text.Bad(rejection.Reason))
	s.Explain(text.Indent, words.ExplainRejection(rejection))

	if verdict != nil {
		writeAsks(s, snap, &asked, rejection.IsAboutWholeCores())
		writeVerdictNow(s, *verdict)
	}
	FindingList{"Findings", findingsOfPod(snap, pod)}.write(s, snap.TakenAt)
	return s.Close()
}

// writeVerdictNow says what the kubelet would make of the same pod today.
func writeVerdictNow(s *text.Screen, verdict admission.Verdict) {
	s.Blank()
	switch {
	case verdict.Result == admission.Fits:
		s.Say("For the same pod, enough of everything is free now" + placementText(verdict) + ".")
	case verdict.Never:
		s.Say("It can never fit on this node, even with every other pod gone.")
	case verdict.Result == admission.DoesNotFit:
		s.Say("The same pod would be refused again now.")
	default:
		s.Say("Whether the same pod would be admitted now cannot be told.")
	}
	writeObstacles(s, verdict)
}
