package report

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/text"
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
	return errors.New(text.Visible(notFoundText(snap, words.Clip(namespace+"/"+name, text.MaxCellRunes))))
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
		return text.WriteJSON(w, document)
	}

	s := text.NewScreen(w, options.Color)
	s.Line(text.Strong("Pod "+pod.String()), text.Plain(" on "+snap.Node+": "+phaseText(snap, pod)), FindingsSummary(findings))
	if resize := pod.Resize; resize != nil {
		s.Blank()
		s.Line(text.Strong("Resize"), text.Plain(", open for "), OpenFor(resize, snap))
		for _, change := range ChangeLines(resize.Changes) {
			s.Say(change)
		}
		states := StateCells(resize)
		for i, e := range words.ExplainResize(resize) {
			var since text.Cell
			if i < len(resize.States) && !resize.States[i].Since.IsZero() {
				since = text.Faint(" (for " + ageWithin(resize, resize.States[i].Since, snap.TakenAt) + ")")
			}
			s.Blank()
			s.Line(text.Plain(text.Indent), states[i], since)
			s.Explain(text.Indent+text.Indent, e)
		}
		WriteAdvice(s, pod)
	}

	s.Heading("Sizes")
	stages := stagesTable(pod)
	s.TableOr(stages, "Unknown: no source lists the pod's containers.")
	s.Note(stagesLegend(stages, len(differences) > 0))

	if holders := holdersOf([]snapshot.Pod{*pod}); len(holders) > 0 || !knowsHolders(snap) {
		s.Heading("Holds")
		held := text.NewTable("Container", "Resource", "NUMA", "Holds")
		for _, h := range holders {
			held.AddGroup([]text.Cell{text.Plain(cmp.Or(h.Container, words.WholePod))}, h.rows(snap.CPUs, MaxIDsOfOnePod))
		}
		s.TableOr(held, NoHoldersText(snap))
		s.Note(MisalignedText(holders))
	}
	writeFindings(s, "Findings", BesidesResizes(findings), snap.TakenAt)
	return s.Close()
}

func phaseText(snap *snapshot.Snapshot, pod *snapshot.Pod) (phrase string) {
	if pod.Status == nil {
		return "status unknown, "
	}
	if pod.Status.Phase != "" {
		phrase = pod.Status.Phase + ", "
	}
	if pod.Status.Deleting {
		phrase += "being deleted, "
	}
	if !pod.Status.StartedAt.IsZero() {
		phrase += "started " + words.Age(pod.Status.StartedAt, snap.TakenAt) + " ago, "
	}
	return phrase
}

func stagesLegend(stages *text.Table, differs bool) string {
	var legend []string
	if differs {
		legend = append(legend, `"*" differs from the stage before it`)
	}
	if slices.ContainsFunc(stages.Rows, func(row []text.Cell) bool { return slices.Contains(row, text.Faint(words.Unknown)) }) {
		legend = append(legend, `"?" is not given by any source`)
	}
	return words.Sentence(strings.Join(legend, "; "))
}
