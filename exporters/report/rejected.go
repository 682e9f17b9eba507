package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/admission"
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

func rejectedTable(snap *snapshot.Snapshot) *table {
	t := newTable("Pod", "Age", "Reason")
	for i := range min(len(snap.Rejected), maxRejectedRows) {
		pod := &snap.Rejected[i]
		t.add(plain(pod.String()), plain(rejectedAge(snap, pod)), cell{words.Clip(rejectionOf(pod).Reason, words.MaxNameRunes), toneWarn})
	}
	if rest := len(snap.Rejected) - maxRejectedRows; rest > 0 {
		t.add(faint(fmt.Sprintf("and %d older", rest)))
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
		return writeJSON(w, document)
	}

	s := newScreen(w, options)
	when := ""
	if text := rejectedAge(snap, pod); text != words.Unknown {
		when = " " + text + " ago"
	}
	s.line(cell{"Pod " + pod.String(), toneStrong}, plain(" on "+snap.Node+": rejected"+when+", "), cell{rejection.Reason, toneBad})
	s.explain(indent, words.ExplainRejection(rejection))

	if isAboutRoom(rejection) {
		s.heading("Asked for, beside what is free now")
		s.asks(snap, pod)
		s.rejectionVerdict(snap, pod)
	}
	s.findings("Findings", findings, snap.TakenAt)
	return s.close()
}

// isAboutRoom is false for a rejection that has nothing to do with resources, as under disk pressure.
func isAboutRoom(rejection snapshot.Rejection) bool {
	return strings.HasPrefix(rejection.Reason, "OutOf") ||
		slices.Contains([]string{"TopologyAffinityError", "SMTAlignmentError", "UnexpectedAdmissionError", "EmptyPodSharedPoolError"}, rejection.Reason)
}

func (s *screen) rejectionVerdict(snap *snapshot.Snapshot, pod *snapshot.Pod) {
	verdict, subject := admission.Fit(snap, pod), words.WholePod
	if len(pod.Containers) == 1 {
		subject = pod.Containers[0].Name
	}
	s.blank()
	switch {
	case len(snap.NUMA) == 0 && verdict.Result != admission.DoesNotFit:
		s.say(noAccountsText(snap))
	case verdict.Result == admission.Fits:
		s.say(subject + ": enough of everything is free now on " + numaNames(verdict.FitsOn) + ".")
	case verdict.Result == admission.DoesNotFit && !slices.ContainsFunc(verdict.NUMANodes, func(node admission.NUMAVerdict) bool { return node.HasRoom() }):
		s.say(subject + ": no single NUMA node has enough of everything free now.")
	}
	if verdict.Never {
		s.say("It can never fit on one NUMA node of this node, even with every other pod gone.")
	}
	s.obstacles(verdict)
}
