package plugin

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/standin"
)

func TestRecentResizesComeWorstFirst(t *testing.T) {
	t.Parallel()
	steady := recorded(t, "1.38.0-rc.0", "1-steady")
	closed := func(namespace, name string, minutesAgo int, outcome snapshot.Outcome, followed ...snapshot.Consequence) snapshot.ClosedResize {
		end := steady.TakenAt.Add(-time.Duration(minutesAgo) * time.Minute)
		return snapshot.ClosedResize{
			Pod: snapshot.PodRef{Namespace: namespace, Name: name}, Start: end.Add(-3 * time.Second), End: end, Outcome: outcome, Aftermath: followed,
			Changes: []snapshot.SizeChange{{Container: "app", Old: snapshot.Size{snapshot.MemoryLimit: 2 << 30}, New: snapshot.Size{snapshot.MemoryLimit: 1 << 30}}},
		}
	}
	remembering := func(name string, looking time.Duration, recent ...snapshot.ClosedResize) standin.Node {
		return serving(t, name, edited(t, steady, func(snap *snapshot.Snapshot) {
			snap.RecentSince, snap.RecentResizes = snap.TakenAt.Add(-looking), recent
		}))
	}
	killed := closed("shop", "killed", 50, snapshot.Completed, snapshot.Consequence{Severity: snapshot.Warning, Container: "app", Title: "OOM-killed"})
	in := standin.Start(t,
		remembering("a", 20*time.Hour, closed("shop", "newer", 10, snapshot.Completed), closed("ml", "undone", 30, snapshot.Reverted), killed),
		remembering("b", time.Hour, closed("ml", "older", 20, snapshot.Completed), closed("ml", "noted", 40, snapshot.Completed, snapshot.Consequence{Severity: snapshot.Info})),
	)
	expect(t, in, "resizes --recent", 0, "5 recent resizes on 2 nodes; harm followed 1", "shop/killed a 50m ago 3s completed app: memory limit 2Gi → 1Gi app: OOM-killed",
		"ml/noted", "ml/undone", "shop/newer", "ml/older", "LOOKING SINCE", " b ", "60m a ", "20h")
	expect(t, in, "resizes --recent -n ml", 0, "3 recent resizes on 2 nodes POD")
	expect(t, in, "resizes --recent --since 25m", 0, "2 recent resizes on 2 nodes", "shop/newer", "ml/older", "LOOKING SINCE", "25m")
	expect(t, in, "resizes --recent --since 2d", 0, "5 recent resizes on 2 nodes")
	expect(t, in, "resizes --recent --since yesterday", 2, "--since is no duration above 0")
	expect(t, in, "resizes --recent --since 0s", 2, "--since is no duration above 0")
	expect(t, in, "resizes --since 1h", 2, "--since needs --recent")

	evicted, roomy := closed("shop", "evicted", 9, snapshot.Abandoned), closed("shop", "made-room", 8, snapshot.Completed)
	evicted.Ending = snapshot.Ending{EndedBy: snapshot.PodEvicted, BlockedBy: snapshot.Blockage{State: snapshot.Deferred, Cause: snapshot.CauseCPU}}
	roomy.Ending = snapshot.Ending{Preempted: []snapshot.PodRef{{Namespace: "batch", Name: "job"}}, EndUnseen: true}
	costly := standin.Start(t, remembering("a", time.Hour, closed("shop", "deleted", 1, snapshot.Abandoned), roomy, evicted))
	expect(t, costly, "resizes --recent", 0, "shop/evicted", "its pod was evicted", "it had been deferred (cpu)",
		"shop/made-room a 8m ago at most 3s completed", "while it waited, the scheduler preempted batch/job", "shop/deleted")
	expect(t, costly, "resizes --recent -o json", 0, `"endedBy": "evicted"`, `"blockedBy": { "state": "deferred", "cause": "cpu" }`, `"preempted": [ { "namespace": "batch"`)

	var busy []standin.Node
	for i := range 90 {
		busy = append(busy, remembering(fmt.Sprint("n-", i), time.Hour, append(slices.Repeat([]snapshot.ClosedResize{closed("ml", "fine", 1, snapshot.Completed)}, 255), killed)...))
	}
	var document struct {
		Total           int
		Recent, Looking []struct{ Pod snapshot.PodRef }
	}
	harness.Must(t, json.Unmarshal([]byte(expect(t, standin.Start(t, busy...), "resizes --recent -o json --node-timeout=1m", 0)), &document))
	if document.Total != 90*256 || len(document.Recent) != 10_000 || len(document.Looking) != 90 || document.Recent[89].Pod.Name != "killed" {
		t.Errorf("got %d of %d from %d nodes, or the worst are not first", len(document.Recent), document.Total, len(document.Looking))
	}
}
