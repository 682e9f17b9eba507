package findings

import (
	"cmp"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// Resizes finds each state in which a resize is blocked, and each resize that is stuck without one.
func (n *node) Resizes() (found []suspect) {
	// Without status there is no advice, so the confirmer keeps them as they were last seen.
	if n.WatchesPods && !n.HasStatus() {
		return nil
	}
	for i := range n.State.Pods {
		pod := &n.State.Pods[i]
		if pod.Resize == nil {
			continue
		}
		before := len(found)
		var names []string
		for _, state := range pod.Resize.States {
			names = append(names, string(state.Name))
			if !state.Name.IsBlocked() {
				continue
			}
			title := "resize is " + string(state.Name)
			if state.Name == snapshot.Error {
				title = "resize is failing"
			}
			found = append(found, resizeFinding(pod, title, words.ExplainState(pod.Resize, state), state.Since, string(state.Name)))
		}
		if len(found) == before && pod.Resize.Stuck {
			found = append(found, resizeFinding(pod, "resize is stuck", words.ExplainResize(pod.Resize)[0], pod.Resize.Start, names...))
		}
	}
	return found
}

func resizeFinding(pod *snapshot.Pod, title string, explanation snapshot.Explanation, since time.Time, states ...string) suspect {
	finding := snapshot.Finding{Kind: snapshot.KindResize, About: states, Title: title, Explanation: explanation, Advice: pod.Resize.Advice}
	since = cmp.Or(since, pod.Resize.Start)
	if !pod.Resize.IsFirstSight(since) {
		finding.Since = since
	}
	return suspect{Finding: ofPod(pod, "", finding), isRaised: pod.Resize.Stuck || len(pod.Resize.Killed) > 0}
}
