package report

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/words"
)

// Pod writes one pod's resize, its sizes at every stage and what it holds; or, for a rejected pod, what it asked for
// beside what is free. It writes nothing for a pod that is not on the node.
func Pod(w io.Writer, snap *snapshot.Snapshot, namespace, name string, options Options) error {
	isWanted := func(pod snapshot.Pod) bool { return pod.Namespace == namespace && pod.Name == name }
	if i := slices.IndexFunc(snap.Pods, isWanted); i >= 0 {
		return livePod(w, snap, &snap.Pods[i], options)
	}
	if i := slices.IndexFunc(snap.Rejected, isWanted); i >= 0 {
		return rejectedPod(w, snap, &snap.Rejected[i], options)
	}
	return errors.New(visible(notFoundText(snap, words.Clip(namespace+"/"+name, maxCellRunes))))
}

func notFoundText(snap *snapshot.Snapshot, pod string) string {
	switch {
	case !knowsPods(snap):
		return fmt.Sprintf("cannot look for pod %s: no source of pods can be read; `check` says what to change", pod)
	case !knowsPodStatus(snap):
		return fmt.Sprintf("pod %s is not running on node %s, and without pod status a rejected pod does not show; "+
			"`kubectl get pod -o wide` gives its node and phase", pod, snap.Node)
	default:
		return fmt.Sprintf("pod %s is not on node %s, or has finished; `kubectl get pod -o wide` gives its node and phase", pod, snap.Node)
	}
}

func livePod(w io.Writer, snap *snapshot.Snapshot, pod *snapshot.Pod, options Options) error {
	findings, differences := findingsOfPod(snap, pod), differencesOf(pod)
	if options.JSON {
		document := newPodDocument(snap, pod, findings)
		document.Differences = differences
		if pod.Resize != nil {
			document.Explanations = words.ExplainResize(pod.Resize)
		}
		return writeJSON(w, document)
	}

	s := newScreen(w, options)
	s.line(cell{"Pod " + pod.String(), toneStrong}, plain(" on "+snap.Node+": "+phaseText(snap, pod)), findingsSummary(findings))
	if resize := pod.Resize; resize != nil {
		s.blank()
		s.line(cell{"Resize", toneStrong}, plain(", open for "), openFor(resize, snap))
		for _, change := range changeLines(resize.Changes) {
			s.say(change)
		}
		states := stateCells(resize)
		for i, e := range words.ExplainResize(resize) {
			var since cell
			if i < len(resize.States) && !resize.States[i].Since.IsZero() {
				since = faint(" (for " + ageWithin(resize, resize.States[i].Since, snap.TakenAt) + ")")
			}
			s.blank()
			s.line(plain(indent), states[i], since)
			s.explain(indent+indent, e)
		}
		s.advice(pod)
	}

	s.heading("Sizes")
	stages := stagesTable(pod)
	s.tableOr(stages, "Unknown: no source lists the pod's containers.")
	s.note(stagesLegend(stages, len(differences) > 0))

	if holders := holdersOf([]snapshot.Pod{*pod}); len(holders) > 0 || !knowsHolders(snap) {
		s.heading("Holds")
		held := newTable("Container", "Resource", "NUMA", "Holds")
		for _, h := range holders {
			held.addGroup([]cell{plain(cmp.Or(h.Container, words.WholePod))}, h.rows(snap.CPUs, maxIDsOfOnePod))
		}
		s.tableOr(held, noHoldersText(snap))
		s.note(misalignedText(holders))
	}
	s.findings("Findings", besidesResizes(findings), snap.TakenAt)
	return s.close()
}

func phaseText(snap *snapshot.Snapshot, pod *snapshot.Pod) (text string) {
	if pod.Status == nil {
		return "status unknown, "
	}
	if pod.Status.Phase != "" {
		text = pod.Status.Phase + ", "
	}
	if pod.Status.Deleting {
		text += "being deleted, "
	}
	if !pod.Status.StartedAt.IsZero() {
		text += "started " + words.Age(pod.Status.StartedAt, snap.TakenAt) + " ago, "
	}
	return text
}

func stagesLegend(stages *table, parted bool) string {
	var legend []string
	if parted {
		legend = append(legend, `"*" differs from the stage before it`)
	}
	if slices.ContainsFunc(stages.Rows, func(row []cell) bool { return slices.Contains(row, faint(words.Unknown)) }) {
		legend = append(legend, `"?" is not given by any source`)
	}
	return words.Sentence(strings.Join(legend, "; "))
}
