package report_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/report"
)

func TestCheckExitCodes(t *testing.T) {
	resizing := func(name snapshot.StateName, stuck bool) *snapshot.Snapshot {
		pod := podOf(snapshot.Container{})
		pod.Resize = &snapshot.Resize{Start: ago(time.Minute), Stuck: stuck, States: []snapshot.ResizeState{{Name: name}}}
		return nodeWith(pod)
	}
	suspecting := func(confirmed bool) *snapshot.Snapshot {
		suspicion := snapshot.Suspicion{Since: ago(time.Minute), Confirmed: confirmed}
		snap := nodeWith(podOf(snapshot.Container{
			Unavailable: []snapshot.UnavailableDevice{{Resource: gpu, ID: "GPU-0", Suspicion: suspicion}},
			Cgroup:      &snapshot.Cgroup{CPUs: ids(0, 1)},
			Drift:       []snapshot.Drift{{Setting: "cpuset", Expected: snapshot.Cgroup{CPUs: ids(1)}, Suspicion: suspicion}},
		}))
		snap.Conflicts = []snapshot.Conflict{{Resource: "cpu", IDs: []string{"3"}, Suspicion: suspicion}}
		return snap
	}
	withFile := func(snap *snapshot.Snapshot, state snapshot.CheckpointState) *snapshot.Snapshot {
		snap.Checkpoints = []snapshot.Checkpoint{{File: "cpu_manager_state", State: state, Orphans: new(3)}}
		return snap
	}
	blind := func() *snapshot.Snapshot {
		return takeDown(nodeWith(), snapshot.SourcePodResources, snapshot.SourcePods)
	}

	for name, c := range map[string]struct {
		snap           *snapshot.Snapshot
		code, findings int
		phrase         string
	}{
		"healthy":             {nodeWith(), 0, 0, "node-1: no findings"},
		"orphans":             {withFile(nodeWith(), snapshot.CheckpointOK), 0, 0, "which is normal"},
		"unverified":          {withFile(nodeWith(), snapshot.CheckpointUnverified), 0, 0, "unverified"},
		"a resize under way":  {resizing(snapshot.InProgress, false), 0, 0, "no findings"},
		"unconfirmed":         {suspecting(false), 0, 3, "cpuset has drifted (unconfirmed)"},
		"confirmed":           {suspecting(true), 1, 3, "(for 60s) The kernel has a cpuset of 0-1, where the kubelet set 1."},
		"stuck":               {resizing(snapshot.Proposed, true), 1, 1, "resize is stuck"},
		"deferred":            {resizing(snapshot.Deferred, false), 1, 1, "resize is deferred"},
		"infeasible":          {resizing(snapshot.Infeasible, true), 1, 1, "resize is infeasible"},
		"error":               {resizing(snapshot.Error, false), 1, 1, "resize is failing"},
		"corrupt":             {withFile(nodeWith(), snapshot.CheckpointCorrupt), 1, 1, "checkpoint is corrupt"},
		"unsupported":         {withFile(nodeWith(), snapshot.CheckpointUnsupported), 1, 1, "Upgrade the exporter"},
		"one source down":     {takeDown(nodeWith(), snapshot.SourcePodResources), 1, 1, "It refused. Next: Run as root."},
		"only a damaged file": {withFile(blind(), snapshot.CheckpointCorrupt), 1, 3, "3 findings"},
		"only a denied file":  {withFile(blind(), snapshot.CheckpointDenied), 2, 2, "could not look"},
		"nothing":             {withFile(blind(), snapshot.CheckpointAbsent), 2, 2, "could not look"},
	} {
		t.Run(name, func(t *testing.T) {
			var text, asJSON bytes.Buffer
			code, err := report.Check(&text, c.snap, report.Options{})
			jsonCode, jsonErr := report.Check(&asJSON, c.snap, report.Options{JSON: true})
			var document struct {
				Result   string
				Findings []struct{ Kind string }
			}
			if err := errors.Join(err, jsonErr, json.Unmarshal(asJSON.Bytes(), &document)); err != nil {
				t.Fatal(err)
			}
			if code != c.code || jsonCode != c.code || len(document.Findings) != c.findings || document.Findings == nil ||
				document.Result != []string{"ok", "findings", "could_not_look"}[c.code] {
				t.Errorf("got the codes %d and %d, want %d with %d findings:\n%s", code, jsonCode, c.code, c.findings, &asJSON)
			}
			says(t, text.String(), c.phrase)
		})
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
