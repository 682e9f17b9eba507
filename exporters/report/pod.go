package report

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/text"
)

// Pod writes one pod's resize, its sizes at every stage and what it holds; or, for a rejected pod, what it asked for
// beside what is free. It writes nothing for a pod that is not on the node, unless a finding tells of its eviction.
func Pod(w io.Writer, snap *snapshot.Snapshot, namespace, name string, options Options) error {
	isWanted := func(pod snapshot.Pod) bool { return pod.Namespace == namespace && pod.Name == name }
	if i := slices.IndexFunc(snap.Pods, isWanted); i >= 0 {
		return livePod(w, snap, &snap.Pods[i], options)
	}
	if i := slices.IndexFunc(snap.Rejected, isWanted); i >= 0 {
		return rejectedPod(w, snap, &snap.Rejected[i], options)
	}
	evicted := snap.EvictedPods()
	if i := slices.IndexFunc(evicted, isWanted); i >= 0 {
		return evictedPod(w, snap, &evicted[i], options)
	}
	return errors.New(text.Visible(notFoundText(snap, words.Clip(strings.TrimPrefix(namespace+"/"+name, "/"), text.MaxCellRunes))))
}

func notFoundText(snap *snapshot.Snapshot, pod string) string {
	switch {
	case !snap.KnowsPods():
		return fmt.Sprintf("cannot look for pod %s: no source of pods can be read; `inspect` on the node says what to change", pod)
	case !snap.KnowsPodStatus():
		return fmt.Sprintf("pod %s is not running on node %s, and without pod status a rejected pod does not show; "+
			"`kubectl get pod -o wide` gives its node and phase", pod, snap.Node)
	default:
		return fmt.Sprintf("pod %s is not on node %s, or has finished; `kubectl get pod -o wide` gives its node and phase", pod, snap.Node)
	}
}

func livePod(w io.Writer, snap *snapshot.Snapshot, pod *snapshot.Pod, options Options) error {
	if options.JSON {
		document := newPodDocument(snap, pod, options)
		document.Differences = sizes.Differences(pod)
		document.RecentResizes = snap.RecentResizesOf(pod.String())
		document.RecentSince = snap.RecentSince
		document.Interference = slices.DeleteFunc(slices.Clone(snap.Interference), func(other snapshot.Interference) bool { return other.Pod != pod.PodRef })
		if pod.Resize != nil {
			document.Explanations = words.ExplainResize(pod.Resize)
		}
		return text.WriteJSON(w, document)
	}

	s := text.NewScreen(w, options.Color)
	findings := findingsOfPod(snap, pod)
	headline := []text.Cell{text.Strong("Pod " + pod.String()), text.Plain(" on " + snap.Node + ": " + phaseText(snap, pod))}
	if len(findings) > 0 || !options.PodAlone {
		headline = append(headline, text.Plain(", "), FindingsSummary(findings))
	}
	s.Line(headline...)
	faults, notes := splitNotes(besidesResizes(findings))
	faults.write(s, snap.TakenAt)
	if pod.Resize != nil {
		writeOpenResize(s, snap, pod)
	}
	notes.write(s, snap.TakenAt)
	s.Section(sizesSection(pod))
	writeReplacement(s, snap, pod)
	writeRecentResizes(s, snap, pod)
	if !options.PodAlone {
		s.Section(heldSection(snap, pod))
		writeIsolation(s, snap, pod)
	}
	return s.Close()
}

func evictedPod(w io.Writer, snap *snapshot.Snapshot, pod *snapshot.Pod, options Options) error {
	if options.JSON {
		document := newPodDocument(snap, pod, options)
		document.RecentResizes = snap.RecentResizesOf(pod.String())
		document.RecentSince = snap.RecentSince
		return text.WriteJSON(w, document)
	}
	s := text.NewScreen(w, options.Color)
	findings := findingsOfPod(snap, pod)
	s.Line(text.Strong("Pod "+pod.String()), text.Plain(" on "+snap.Node+": evicted, "), FindingsSummary(findings))
	FindingList{"Findings", findings}.write(s, snap.TakenAt)
	writeRecentResizes(s, snap, pod)
	return s.Close()
}

func phaseText(snap *snapshot.Snapshot, pod *snapshot.Pod) string {
	if pod.Status == nil {
		return "status unknown"
	}
	phrase := cmp.Or(pod.Status.Phase, "phase unknown")
	if pod.Status.Deleting {
		phrase += ", being deleted"
	}
	if !pod.Status.StartedAt.IsZero() {
		phrase += ", started " + words.Age(pod.Status.StartedAt, snap.TakenAt) + " ago"
	}
	return phrase
}

// writeReplacement says that a size changed by hand will not outlast its pod. An open resize says that itself.
func writeReplacement(s *text.Screen, snap *snapshot.Snapshot, pod *snapshot.Pod) {
	replacement := words.DescribeReplacement(pod.Status.WorkloadOrZero())
	if replacement == "" || pod.Resize != nil || !snap.WasResizedByHand(pod) {
		return
	}
	s.Blank()
	s.Say("Its size was changed in place. " + replacement)
	s.Say(surround("The exporter cannot tell whether that pod would have enough memory. ", pod.ReplacementUnchecked, ""))
}
