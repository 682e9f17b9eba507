// Package relay runs the real exporter behind the real relay.
package relay

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/recording"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

const sourceUp = "podresources_source_up"

// relayed is a node with a relay. An exporter behind it is given a root that does not exist.
type relayed struct {
	*harness.Process
	node        *simnode.Node
	binary, dir string
	flags       []string
}

func startRelay(t *testing.T, node *simnode.Node, flags ...string) *relayed {
	t.Helper()
	dir, err := simnode.TempDir()
	harness.Must(t, err)
	t.Cleanup(func() { harness.Must(t, os.RemoveAll(dir)) })
	r := &relayed{node: node, dir: dir, flags: flags}
	r.binary, err = harness.BuildProgram(t.Context(), t.TempDir(), "podresources-relay")
	harness.Must(t, err)
	r.start(t)
	return r
}

func (r *relayed) start(t *testing.T) {
	t.Helper()
	process, err := harness.StartProcess(exec.CommandContext(t.Context(), r.binary, append(r.flags, "-dir="+r.dir, "-kubelet.root-dir="+r.node.Path(simnode.KubeletRoot))...))
	harness.Must(t, err)
	r.Process = process
	harness.Eventually(t, func() error {
		if !strings.Contains(process.Log(), "Relaying") {
			return errors.New("the relay has not started: " + process.Log())
		}
		return nil
	})
}

func (r *relayed) exporterFlags(more ...string) []string {
	return append(more, "--relay.dir="+r.dir, "--kubelet.root-dir=/not/mounted", "--path.pod-logs=/not/mounted")
}

func steadyNode(t *testing.T) *simnode.Node {
	t.Helper()
	return recording.MustLoad(t, "1.38.0-rc.0", "1-steady").StartNode(t)
}

func aboutTheNode(t *testing.T, exporter *harness.Exporter) []string {
	t.Helper()
	return slices.DeleteFunc(strings.Split(exporter.Get(t, "/metrics"), "\n"), func(line string) bool {
		isTiming := strings.Contains(line, "last_success") || strings.Contains(line, "read_duration") || strings.Contains(line, "poll_timestamp")
		return isTiming || !strings.HasPrefix(line, "podresources_")
	})
}

func TestNoMetricIsLostWithAnyPodSource(t *testing.T) {
	t.Parallel()
	node := steadyNode(t)
	r := startRelay(t, node, "-pods-api", "-pod-logs="+node.Path(simnode.PodLogs))
	for _, source := range []string{"--pods.source=apiserver", "--pods.source=kubelet", "--pods.source=logs"} {
		direct, behind := harness.Start(t, node, source), harness.Start(t, node, r.exporterFlags(source)...)
		if diff := cmp.Diff(aboutTheNode(t, direct), aboutTheNode(t, behind)); diff != "" {
			t.Errorf("%s (-direct +relayed):\n%s", source, diff)
		}
	}
	if result := harness.Run(t, node, r.exporterFlags("checkpoint", "/not/mounted/cpu_manager_state")...); !strings.Contains(result.Stdout, "Policy: static") {
		t.Errorf("the runbooks' command gave %+v", result)
	}
	if used, err := r.Memory("RssAnon"); err != nil || used > 4*simnode.MiB {
		t.Errorf("the relay uses %d bytes (%v)", used, err)
	}
}

func TestTheOldAllocationFileComesThrough(t *testing.T) {
	t.Parallel()
	r := startRelay(t, recording.MustLoad(t, "1.31.4", "1-steady").StartNode(t))
	harness.Start(t, r.node, r.exporterFlags()...).WaitFor(t, 1, "podresources_checkpoint_state", "file=pod_status_manager_state", "state=ok")
}

func TestOnlyTheAllowListIsOffered(t *testing.T) {
	t.Parallel()
	for flag, want := range map[string]string{
		"-checkpoints=false": "pod-resources.sock",
		"-kubelet-config":    "config.yaml kubelet.crt pod-resources.sock state-files",
		"-checkpoints":       "pod-resources.sock state-files",
	} {
		r := startRelay(t, steadyNode(t), flag)
		names, err := fs.Glob(os.DirFS(r.dir), "*")
		if got := strings.Join(names, " "); err != nil || got != want {
			t.Errorf("%s offers %s (%v)", flag, got, err)
		}
	}
}

func TestTheConfigurationAndItsTimeComeThroughOnlyWithTheFlag(t *testing.T) {
	t.Parallel()
	node := steadyNode(t)
	port, err := node.ServeConfig(simnode.DefaultConfig)
	harness.Must(t, err)
	t.Cleanup(func() { harness.Must(t, port.Close()) })
	harness.Must(t, node.WriteFile(simnode.ConfigFile, []byte("kind: KubeletConfiguration\ncpuManagerPolicy: none")))
	harness.Must(t, os.Chtimes(node.Path(simnode.PodResourcesSocket), time.Time{}, time.Now().Add(-time.Hour)))
	for _, c := range []struct {
		flag             string
		fileAge          time.Duration
		isKnown, isFound bool
	}{
		{"-kubelet-config", 10 * time.Minute, true, true},
		{"-kubelet-config", 2 * time.Hour, true, false},
		{"-kubelet-config=false", 10 * time.Minute, false, false},
	} {
		harness.Must(t, os.Chtimes(node.Path(simnode.ConfigFile), time.Time{}, time.Now().Add(-c.fileAge)))
		snap := harness.Start(t, node, startRelay(t, node, c.flag).exporterFlags("--kubelet.url="+port.URL)...).Snapshot(t)
		isFound := slices.ContainsFunc(snap.Findings, func(f snapshot.Finding) bool { return f.Kind == snapshot.KindConfigRefused && f.Confirmed })
		if (snap.Config != nil) != c.isKnown || isFound != c.isFound {
			t.Errorf("%+v: got %+v and %+v", c, snap.Config, snap.Findings)
		}
	}
}

func TestAChangeOfAFileAloneBringsAPoll(t *testing.T) {
	t.Parallel()
	r := startRelay(t, steadyNode(t))
	exporter := harness.Start(t, r.node, r.exporterFlags("--poll.interval=1h")...)
	harness.Must(t, r.node.WriteFile(simnode.CPUManagerState, []byte("{")))
	exporter.WaitFor(t, 1, "podresources_checkpoint_state", "file=cpu_manager_state", "state=corrupt")
}

func TestAnythingButASmallRegularFileIsRefusedByName(t *testing.T) {
	t.Parallel()
	r := startRelay(t, steadyNode(t))
	path := r.node.Path(simnode.CPUManagerState)
	for says, replace := range map[string]func() error{
		"is a link":   func() error { return os.Symlink(r.node.Path(simnode.MemoryManagerState), path) },
		"a directory": func() error { return os.Mkdir(path, 0o700) },
		"a pipe":      func() error { return syscall.Mkfifo(path, 0o600) },
		"larger than": func() error { return errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, 33*simnode.MiB)) },
	} {
		harness.Must(t, errors.Join(os.Remove(path), replace()))
		said := strings.Join(strings.Fields(harness.Run(t, r.node, r.exporterFlags("check")...).Stdout), " ")
		if !strings.Contains(said, says) || !strings.Contains(said, "/not/mounted/cpu_manager_state") || !strings.Contains(said, "memory_manager_state ok") {
			t.Errorf("want %q and the other files; got %s", says, said)
		}
	}

	sockets := filepath.Dir(r.node.Path(simnode.PodResourcesSocket))
	harness.Must(t, errors.Join(os.Rename(sockets, sockets+"2"), os.Symlink(sockets+"2", sockets)))
	if snap := harness.Start(t, r.node, r.exporterFlags()...).Snapshot(t); snap.Sources[0].Up || !strings.Contains(snap.Sources[0].Failure.Message, "link") {
		t.Errorf("through a linked directory, got %+v", snap.Sources[0])
	}
}

func TestSourcesGoDownWithTheRelayAndComeBack(t *testing.T) {
	t.Parallel()
	r := startRelay(t, steadyNode(t))
	exporter := harness.Start(t, r.node, r.exporterFlags("--poll.interval=500ms", "--poll.timeout=2s")...)
	awaitAll := func(up float64) {
		t.Helper()
		for _, source := range []string{"podresources", "allocatable", "checkpoints"} {
			metrics := exporter.WaitFor(t, up, sourceUp, "source="+source)
			harness.Must(t, metrics.Expect(1, "podresources_checkpoint_state", "file=cpu_manager_state", "state=ok"))
		}
		for _, source := range exporter.Snapshot(t).Sources {
			if up == 0 && !source.Up && !strings.Contains(source.Failure.Remedy, "relay") {
				t.Errorf("the remedy does not name the relay: %+v", source.Failure)
			}
		}
	}
	harness.Must(t, syscall.Kill(r.PID(), syscall.SIGSTOP))
	awaitAll(0)
	harness.Must(t, syscall.Kill(r.PID(), syscall.SIGCONT))
	awaitAll(1)
	harness.Must(t, syscall.Kill(r.PID(), syscall.SIGKILL))
	awaitAll(0)
	r.start(t)
	awaitAll(1)

	harness.Must(t, r.node.StopKubelet())
	exporter.WaitFor(t, 0, sourceUp, "source=podresources")
	harness.Must(t, r.node.StartKubelet())
	awaitAll(1)
}
