package report_test

import (
	"html"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/internal/simnode"
)

func hasRecent(count int) func(*snapshot.Snapshot) bool {
	return func(snap *snapshot.Snapshot) bool { return len(snap.RecentResizes) == count }
}

func TestAKillIsShownWithItsResizeAndTheLineThatUndoesIt(t *testing.T) {
	n := startNode(t, webPod())
	says(t, podText(t, n.after(time.Minute)), "The exporter has seen none end. It has been looking since 2020-03-01 10:00:00 UTC, 60s ago.")

	n.must(n.AskResize("shop/web", "app", simnode.Size{CPURequest: 400, MemoryRequest: 64 * mi, MemoryLimit: 64 * mi}))
	n.until(func(snap *snapshot.Snapshot) bool { return snap.Pods[0].Resize != nil })
	n.must(n.AdmitResize("shop/web"), n.ApplyResize("shop/web"))
	saysInOrder(t, podText(t, n.until(hasRecent(1))),
		"Recent resizes", "ago: completed after ", "app: memory limit 256Mi → 64Mi", "No harm was seen to follow.", "has been looking since")

	n.after(30 * time.Second)
	killed := n.PodObject("shop/web")
	status := &killed.Status.ContainerStatuses[0]
	status.RestartCount++
	status.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{Reason: "OOMKilled", ExitCode: 137, FinishedAt: metav1.NewTime(n.clock.Now())}
	n.SendPod(killed)
	snap := n.until(hasConfirmed(snapshot.KindOOMAfterResize))

	const line = `kubectl -n shop patch pod web --subresource=resize -p '{"spec":{"containers":[{"name":"app","resources":{"limits":{"memory":"256Mi"}}}]}}'`
	for _, text := range []string{podText(t, snap), nodeText(t, snap), check(t, snap, 1), html.UnescapeString(pageText(t, snap))} {
		if !strings.Contains(text, line) {
			t.Errorf("the line is not whole in:\n%s", text)
		}
		says(t, text, "This sets the size back.")
	}
	says(t, podText(t, snap), "s later: app: "+snap.Findings[0].Title)
	neverSays(t, podText(t, snap), "No harm", "The pod says")
	says(t, render(t, everyReport(snap, report.Options{JSON: true})["pod"]), `"recentResizes": [`, `"recentSince": "2020-03-01T10:00:00Z"`)
}

func TestAKillAfterAResizeThatWasNotSeenIsToldFromThePod(t *testing.T) {
	for after, want := range map[time.Duration]bool{-time.Minute: false, 36 * time.Second: true, 2 * time.Hour: false} {
		pod := podOf(snapshot.Container{LastOOMKill: ago(3*time.Hour - after)})
		pod.Status.ResizeAskedAt, pod.Status.ResizeAskedBy = ago(3*time.Hour), "kubectl-patch"
		text := podText(t, nodeWith(pod))
		says(t, text, "its last resize was asked for 3h ago, by kubectl-patch")
		if strings.Contains(text, "OOM") != want || strings.Contains(text, "app was OOM-killed 36s later") != want {
			t.Errorf("with a kill %v after the resize:\n%s", after, text)
		}
	}
}

func TestANoteChangesNoExitCode(t *testing.T) {
	pod := webPod()
	pod.Containers[0].Env = []corev1.EnvVar{{
		Name: "GOMEMLIMIT", ValueFrom: &corev1.EnvVarSource{ResourceFieldRef: &corev1.ResourceFieldSelector{Resource: "limits.memory"}},
	}}
	n := startNode(t, pod)
	n.after(time.Minute)
	n.must(n.AskResize("shop/web", "app", simnode.Size{CPURequest: 400, MemoryRequest: 64 * mi, MemoryLimit: 512 * mi}))
	n.until(func(snap *snapshot.Snapshot) bool { return snap.Pods[0].Resize != nil })
	n.must(n.AdmitResize("shop/web"), n.ApplyResize("shop/web"))
	snap := n.until(hasConfirmed(snapshot.KindStaleLimit))
	for _, text := range []string{check(t, snap, 0), nodeText(t, snap), podText(t, snap)} {
		says(t, text, "no findings, 1 note", "Notes [note] shop/web app:", "GOMEMLIMIT")
	}
	says(t, pageText(t, snap), `<section id="notes">`, "no findings, 1 note")
}

func TestADriftedCPURequestShowsTheKernelsWeight(t *testing.T) {
	n := startNode(t, webPod())
	n.must(n.SetCgroup("shop/web", "app", "cpu.weight", "1"))
	says(t, podText(t, n.after(0)), "cpu request 400m 400m 400m 400m weight 1 *")
}

func TestNoHarmIsClaimedOnlyWhereItWouldHaveShown(t *testing.T) {
	suspected := snapshot.Finding{Kind: snapshot.KindThrottledAfterResize, Severity: snapshot.Warning, Trace: snapshot.SpanRef{TraceID: "1"}}
	for name, test := range map[string]struct {
		spots       []snapshot.BlindSpot
		isSuspected bool
		want        string
	}{
		"all was seen":        {want: "No harm was seen to follow."},
		"harm is unconfirmed": {isSuspected: true, want: "this resize may have a part"},
		"no exporter ran":     {spots: []snapshot.BlindSpot{snapshot.BlindPressure, snapshot.BlindOutage}, want: "no exporter had the pod's status"},
		"no cgroups":          {spots: []snapshot.BlindSpot{snapshot.BlindCgroups}, want: "without the pod's cgroups"},
		"killed before too":   {spots: []snapshot.BlindSpot{snapshot.BlindKilledBefore}, want: "and also before it"},
		"no pressure":         {spots: []snapshot.BlindSpot{snapshot.BlindPressure}, want: "No harm was seen to follow. Waiting for CPU or memory could not be seen"},
	} {
		snap := nodeWith(podOf(snapshot.Container{}))
		pod := snap.Pods[0].PodRef
		snap.RecentSince = ago(time.Hour)
		snap.RecentResizes = []snapshot.ClosedResize{{Pod: pod, Start: ago(time.Minute), End: ago(time.Minute), Outcome: snapshot.Completed, BlindSpots: test.spots}}
		if test.isSuspected {
			suspected.Pod = &pod
			snap.Findings = []snapshot.Finding{suspected}
		}
		text := podText(t, snap)
		says(t, text, test.want)
		if strings.Contains(text, "No harm") != strings.Contains(test.want, "No harm") {
			t.Errorf("%s:\n%s", name, text)
		}
	}
}
