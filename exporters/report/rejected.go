package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/admission"
	"github.com/podresources/podresources-exporter/internal/text"
	"github.com/podresources/podresources-exporter/internal/words"
)

const maxRejectedRows = 20

func rejectionOf(pod *snapshot.Pod) snapshot.Rejection {
	if pod.Status == nil || pod.Status.Rejection == nil {
		return snapshot.Rejection{}
	}
	return *pod.Status.Rejection
}

func rejectedAge(snap *snapshot.Snapshot, pod *snapshot.Pod) string {
	return words.Age(pod.Status.RejectedAt(), snap.TakenAt)
}

func RejectedTable(snap *snapshot.Snapshot) *text.Table {
	t := text.NewTable("Pod", "Age", "Reason")
	for i := range min(len(snap.Rejected), maxRejectedRows) {
		pod := &snap.Rejected[i]
		t.Add(text.Plain(pod.String()), text.Plain(rejectedAge(snap, pod)), text.Warn(words.Clip(rejectionOf(pod).Reason, words.MaxNameRunes)))
	}
	if rest := len(snap.Rejected) - maxRejectedRows; rest > 0 {
		t.Add(text.Faint(fmt.Sprintf("and %d older", rest)))
	}
	return t
}

func rejectedPod(w io.Writer, snap *snapshot.Snapshot, pod *snapshot.Pod, options Options) error {
	rejection, findings := rejectionOf(pod), findingsOfPod(snap, pod)
	if options.JSON {
		document := newPodDocument(snap, pod, findings)
		document.Explanations = []snapshot.Explanation{words.ExplainRejection(rejection)}
		document.NUMA, document.FreeCores = snap.NUMA, snap.FreeCores
		if isAboutRoom(rejection) {
			document.Fit = new(admission.Fit(snap, pod))
		}
		return text.WriteJSON(w, document)
	}

	s := text.NewScreen(w, options.Color)
	when := ""
	if phrase := rejectedAge(snap, pod); phrase != words.Unknown {
		when = " " + phrase + " ago"
	}
	s.Line(text.Strong("Pod "+pod.String()), text.Plain(" on "+snap.Node+": rejected"+when+", "), text.Bad(rejection.Reason))
	s.Explain(text.Indent, words.ExplainRejection(rejection))

	if isAboutRoom(rejection) {
		s.Heading("Asked for, beside what is free now")
		writeAsks(s, snap, pod)
		writeRejectionVerdict(s, snap, pod)
	}
	writeFindings(s, "Findings", findings, snap.TakenAt)
	return s.Close()
}

// isAboutRoom is false for a rejection that has nothing to do with resources, as under disk pressure.
func isAboutRoom(rejection snapshot.Rejection) bool {
	return strings.HasPrefix(rejection.Reason, "OutOf") ||
		slices.Contains([]string{"TopologyAffinityError", "SMTAlignmentError", "UnexpectedAdmissionError", "EmptyPodSharedPoolError"}, rejection.Reason)
}

func writeRejectionVerdict(s *text.Screen, snap *snapshot.Snapshot, pod *snapshot.Pod) {
	verdict, subject := admission.Fit(snap, pod), words.WholePod
	if len(pod.Containers) == 1 {
		subject = pod.Containers[0].Name
	}
	s.Blank()
	switch {
	case len(snap.NUMA) == 0 && verdict.Result != admission.DoesNotFit:
		s.Say(NoAccountsText(snap))
	case verdict.Result == admission.Fits:
		s.Say(subject + ": enough of everything is free now on " + numaNames(verdict.FitsOn) + ".")
	case verdict.Result == admission.DoesNotFit && !slices.ContainsFunc(verdict.NUMANodes, func(node admission.NUMAVerdict) bool { return node.HasRoom() }):
		s.Say(subject + ": no single NUMA node has enough of everything free now.")
	}
	if verdict.Never {
		s.Say("It can never fit on one NUMA node of this node, even with every other pod gone.")
	}
	writeObstacles(s, verdict)
}
