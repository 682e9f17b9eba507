package waiting

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/clusterreport"
)

// watchHarm ends at once for harm that began since the resize was asked for. Harm from before, which the resize may be
// meant to end, counts only if it is still there at the end.
func (w *Waiter) watchHarm(ctx context.Context, applied clusterreport.Waited) clusterreport.Waited {
	askedAt := w.last.Status.ResizeAskedAt
	isNew := func(finding snapshot.Finding) bool { return finding.Counts() && !finding.Since.Before(askedAt) }
	deadline := w.Clock.Now().Add(w.WatchHarm)
	for {
		snap, err := w.Node(ctx)
		if errors.Is(err, ErrNoExporter) {
			return unwatched(err.Error())
		}
		var harm []snapshot.Finding
		if err == nil {
			harm = harmTo(w.first.PodRef, snap.Findings)
		}
		if slices.ContainsFunc(harm, isNew) {
			return withHarm(applied, harm)
		}
		if result, _ := w.refresh(ctx); result.Outcome == clusterreport.WaitGone {
			return result
		}
		if left := deadline.Sub(w.Clock.Now()); left > 0 {
			w.Clock.Sleep(min(lookEvery, left))
			continue
		}
		// A finding outlasts its harm, so the last look covers any that failed before it.
		applied.WatchedFor = w.WatchHarm.Seconds()
		result := withHarm(applied, harm)
		if why := whyKernelUnseen(snap, err); why != "" && result.Outcome != clusterreport.WaitHarmed {
			return unwatched(why)
		}
		return result
	}
}

func unwatched(because string) clusterreport.Waited {
	return clusterreport.Waited{Outcome: clusterreport.WaitUnknown, Reason: "the kubelet has applied the size, but harm could not be looked for: " + because}
}

// withHarm adds findings to a result. Notes, and those that are not confirmed, leave its outcome as it is.
func withHarm(result clusterreport.Waited, harm []snapshot.Finding) clusterreport.Waited {
	result.Findings = harm
	if slices.ContainsFunc(harm, func(finding snapshot.Finding) bool { return finding.Counts() }) {
		result.Outcome = clusterreport.WaitHarmed
	}
	return result
}

func harmTo(pod snapshot.PodRef, findings []snapshot.Finding) (harm []snapshot.Finding) {
	for _, finding := range findings {
		isHarm := strings.HasSuffix(string(finding.Kind), "_after_resize") || finding.Kind == snapshot.KindStaleLimit
		if isHarm && finding.Concerns(pod) {
			harm = append(harm, finding)
		}
	}
	return harm
}
