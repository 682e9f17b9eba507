package report_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/internal/simnode"
)

// startRescued raises the memory limit of a Deployment's pod from 256Mi to 1Gi, of which it uses 600Mi.
func startRescued(t *testing.T, intercept func(http.ResponseWriter, *http.Request) bool) (*watchedNode, simnode.Pod) {
	t.Helper()
	pod := webPod()
	pod.OwnerKind = "Deployment"
	pod.OwnerName = "web"
	pod.Containers[0].Load.Anonymous = 600 * mi
	n := startNode(t, pod)
	n.SetTemplate(pod)
	n.InterceptAPIRequests(intercept)
	neverSays(t, podText(t, n.after(time.Second)), "replaces this one")

	raised := pod.Containers[0].Size
	raised.MemoryLimit = 1024 * mi
	n.must(n.Resize(pod.Key(), "app", raised), n.RunFor(time.Second))
	n.until(func(snap *snapshot.Snapshot) bool { return len(snap.RecentResizes) > 0 })
	pod.Containers = []simnode.Container{{Name: "app", Size: raised}}
	return n, pod
}

func TestARescueThatTheNextPodWillNotGetIsToldUntilTheTemplateHasIt(t *testing.T) {
	n, corrected := startRescued(t, func(http.ResponseWriter, *http.Request) bool { return false })
	n.after(time.Second)
	snap := n.after(longestWait)
	const line = `kubectl -n shop patch deployment web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"limits":{"memory":"1Gi"}}}]}}}}'`
	says(t, podText(t, snap), "raised in place to 1Gi, and the template of the deployment web still says 256Mi", line, "This starts a rollout",
		"later: app: would not fit in its replacement's memory limit",
		"Its size was changed in place. A pod that replaces this one gets its template's size, so change the deployment too.")
	says(t, pageText(t, snap), "patch deployment web")
	hasSpan := slices.ContainsFunc(n.collector.TakeEvents(), func(event snapshot.Event) bool {
		aftermath, isAftermath := event.(snapshot.ResizeAftermath)
		return isAftermath && aftermath.Finding.Kind == snapshot.KindReplacementTooSmall && aftermath.Resize.Trace == snap.RecentResizes[0].Trace
	})
	if !hasSpan {
		t.Error("no event ties the finding to the resize's trace")
	}

	n.SetTemplate(corrected)
	if findings := n.after(30 * time.Second).Findings; len(findings) > 0 {
		t.Errorf("with the template corrected, got %+v", findings)
	}
	if use := n.after(longestWait).Pods[0].Containers[0].Cgroup.Memory; use != nil {
		t.Errorf("its memory is still read: %+v", use)
	}
}

func TestWithoutPermissionItCannotTellOfTheReplacement(t *testing.T) {
	n, _ := startRescued(t, func(w http.ResponseWriter, r *http.Request) bool {
		isController := strings.HasPrefix(r.URL.Path, "/apis/apps/")
		if isController {
			w.WriteHeader(http.StatusForbidden)
		}
		return isController
	})
	snap := n.after(longestWait)
	says(t, podText(t, snap), "no findings", "cannot tell whether that pod would have enough memory", "let the exporter get replicasets")
	says(t, render(t, everyReport(snap, report.Options{})["check"]), "cannot tell whether a replacement of shop/web would have enough memory")
}
