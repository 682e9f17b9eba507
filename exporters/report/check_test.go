package report_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/internal/simnode"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/report"
)

func TestCheckExitCodes(t *testing.T) {
	const web = "shop/web"
	ask := func(n *watchedNode) error {
		return n.AskResize(web, "app", simnode.Size{CPURequest: 800, MemoryRequest: 64 * mi, MemoryLimit: 256 * mi})
	}
	drift := func(n *watchedNode) { n.must(n.SetCgroup(web, "app", "memory.max", "536870912")) }
	corrupt := func(n *watchedNode) {
		n.must(n.WriteFile(simnode.AllocatedCheckpoint, []byte(`{"data":"{}","checksum":1}`)))
	}
	stopBoth := func(n *watchedNode) { n.must(n.StopKubelet(), n.StopAPIServer()) }

	for name, c := range map[string]struct {
		change func(*watchedNode)
		wait   time.Duration
		code   int
		phrase string
	}{
		"healthy":            {func(*watchedNode) {}, longestWait, 0, "node-1: no findings"},
		"a resize under way": {func(n *watchedNode) { n.must(ask(n), n.AdmitResize(web)) }, 0, 0, "node-1: no findings"},
		"unconfirmed":        {drift, 0, 0, "[warning] shop/web app: memory limit has drifted (unconfirmed)"},
		"confirmed":          {drift, longestWait, 1, "(for 61s) The kernel has a memory limit of 512Mi, where the kubelet set 256Mi."},
		"stuck":              {func(n *watchedNode) { n.must(ask(n)) }, time.Hour, 1, "[warning] shop/web: resize is stuck"},
		"deferred":           {func(n *watchedNode) { n.must(ask(n), n.DeferResize(web, "no room")) }, 0, 1, "[info] shop/web: resize is deferred"},
		"infeasible":         {func(n *watchedNode) { n.must(ask(n), n.RefuseResize(web, "no")) }, 0, 1, "resize is infeasible"},
		"error":              {func(n *watchedNode) { n.must(ask(n), n.AdmitResize(web), n.FailResize(web, "no")) }, 0, 1, "resize is failing"},
		"corrupt":            {corrupt, 0, 1, "[critical] allocated_pods_state: checkpoint is corrupt"},
		"one source down":    {func(n *watchedNode) { n.must(n.StopKubelet()) }, 0, 1, "podresources down: absent"},
		"only a damaged file": {func(n *watchedNode) {
			stopBoth(n)
			n.must(n.SetFiles(nil))
			corrupt(n)
		}, 0, 1, "checkpoint is corrupt"},
		"nothing": {func(n *watchedNode) {
			stopBoth(n)
			n.must(n.SetFiles(nil))
		}, 0, 2, "could not look"},
	} {
		t.Run(name, func(t *testing.T) {
			n := startNode(t, webPod())
			c.change(n)
			says(t, check(t, n.after(c.wait), c.code), c.phrase)
		})
	}
}

// check returns the text of a check that must give an exit code, and agree with its JSON.
func check(t *testing.T, snap *snapshot.Snapshot, want int) string {
	t.Helper()
	var text, asJSON bytes.Buffer
	code, err := report.Check(&text, snap, report.Options{})
	jsonCode, jsonErr := report.Check(&asJSON, snap, report.Options{JSON: true})
	var document struct {
		Result   string
		Findings []struct{ Kind string }
	}
	if err := errors.Join(err, jsonErr, json.Unmarshal(asJSON.Bytes(), &document)); err != nil {
		t.Fatal(err)
	}
	if code != want || jsonCode != want || document.Findings == nil || len(document.Findings) != len(snap.Findings) ||
		document.Result != []string{"ok", "findings", "could_not_look"}[want] {
		t.Errorf("got the codes %d and %d, want %d:\n%s", code, jsonCode, want, &asJSON)
	}
	return text.String()
}

func TestAFindingThatCannotBeCheckedIsStaleAndStillCounts(t *testing.T) {
	pod := webPod()
	pod.Containers[0].Devices = []simnode.Device{{Resource: gpu, ID: "GPU-0"}}
	n := startNode(t, pod)
	n.AddDevices(simnode.Device{Resource: gpu, ID: "GPU-1"})
	n.must(n.SetDeviceHealth(gpu, "GPU-0", false))
	neverSays(t, check(t, n.after(longestWait), 1), "tale")

	n.must(n.StopKubelet())
	snap := n.after(time.Second)
	for _, text := range []string{check(t, snap, 1), nodeText(t, snap), podText(t, snap), pageText(t, snap)} {
		says(t, text, "unavailable device", "for 62s, stale", "Stale: this was so when it was last checked")
	}
}

func TestAFailedWriteIsAnError(t *testing.T) {
	reader, closed := io.Pipe()
	_ = reader.Close()
	for _, options := range []report.Options{{}, {JSON: true}} {
		for name, write := range everyReport(nodeWith(podOf(snapshot.Container{})), options) {
			if err := write(closed); !errors.Is(err, io.ErrClosedPipe) {
				t.Errorf("%s with %+v gave the error %v", name, options, err)
			}
		}
	}
}
