package plugin

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness/standin"
)

func TestAPodThatWasEvictedAfterAResizeIsExplained(t *testing.T) {
	t.Parallel()
	steady := recorded(t, "1.38.0-rc.0", "1-steady")
	evicted := func(namespace, name string) func(*snapshot.Snapshot) {
		pod := snapshot.PodRef{Namespace: namespace, Name: name, UID: "evicted"}
		return func(snap *snapshot.Snapshot) {
			snap.Findings = append(snap.Findings, snapshot.Finding{
				Kind: snapshot.KindEvictedAfterResize, Subject: pod.String(), Pod: &pod, Title: "evicted for memory", Severity: snapshot.Warning, Confirmed: true,
			})
			snap.RecentSince = snap.TakenAt.Add(-time.Hour)
			snap.RecentResizes = []snapshot.ClosedResize{{
				Pod: pod, Start: snap.RecentSince, End: snap.RecentSince, Outcome: snapshot.Completed,
				Changes: []snapshot.SizeChange{{Container: "app", Old: snapshot.Size{snapshot.MemoryRequest: 2 << 30}, New: snapshot.Size{snapshot.MemoryRequest: 1 << 30}}},
			}}
		}
	}
	withFailed := serving(t, "a", edited(t, steady, evicted("batch", "failed")))
	withFailed.Pods = append(withFailed.Pods, corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "batch", Name: "failed"}, Spec: corev1.PodSpec{NodeName: "a"}})
	in := standin.Start(t, withFailed, serving(t, "b", edited(t, steady, evicted("batch", "deleted"))))
	const change = "app: memory request 2Gi → 1Gi"
	expect(t, in, "inspect batch/failed", 0, "Pod batch/failed on a: evicted, 1 finding", "evicted for memory", change)
	expect(t, in, "inspect batch/deleted", 0, "Pod batch/deleted on b: evicted, 1 finding", "evicted for memory", change)
	expect(t, in, "inspect batch/deleted -o json", 0, `"kind": "evicted_after_resize"`, `"recentResizes"`)
	expect(t, in, "inspect batch/never", 2, "Not Found")

	successor := steady.Pods[0]
	replaced := standin.Start(t, serving(t, "a", edited(t, steady, evicted(successor.Namespace, successor.Name))))
	expect(t, replaced, "inspect "+successor.String(), 0, "Running", "evicted for memory", "on an earlier pod of this name")
}
