package faults

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

const checkpointState = "podresources_checkpoint_state"

func stateFiles() []string {
	return []string{simnode.AllocatedCheckpoint, simnode.ActuatedCheckpoint, simnode.CPUManagerState, simnode.MemoryManagerState}
}

func readFile(t *testing.T, node *simnode.Node, file string) []byte {
	t.Helper()
	content, err := os.ReadFile(node.Path(file))
	harness.Must(t, err)
	return content
}

// resealed returns a size checkpoint with one text replaced, under a checksum that is right.
func resealed(t *testing.T, checkpoint []byte, old, replacement string) []byte {
	t.Helper()
	var sealed struct{ Data string }
	harness.Must(t, json.Unmarshal(checkpoint, &sealed))
	if !strings.Contains(sealed.Data, old) {
		t.Fatalf("%s is not in %s", old, sealed.Data)
	}
	return simnode.SealCheckpoint(strings.Replace(sealed.Data, old, replacement, 1))
}

// damage spoils a file that held intact.
type damage func(node *simnode.Node, file string, intact []byte) error

func rewritten(edit func(intact []byte) []byte) damage {
	return func(node *simnode.Node, file string, intact []byte) error { return node.WriteFile(file, edit(intact)) }
}

func replacedBy(create func(path string) error) damage {
	return func(node *simnode.Node, file string, _ []byte) error {
		return errors.Join(os.Remove(node.Path(file)), create(node.Path(file)))
	}
}

func TestADamagedCheckpointGivesNoWrongFigure(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		damage        damage
		state, reason string
	}{
		"empty":       {rewritten(func([]byte) []byte { return nil }), "corrupt", "invalid"},
		"cut short":   {rewritten(func(b []byte) []byte { return b[:len(b)/2] }), "corrupt", "invalid"},
		"zero-filled": {rewritten(func(b []byte) []byte { return make([]byte, len(b)) }), "corrupt", "invalid"},
		"altered": {rewritten(func(b []byte) []byte {
			return []byte(strings.NewReplacer("250m", "750m", "0-1,4-31", "0-1,8-31", "1073741824", "2073741824").Replace(string(b)))
		}), "corrupt", "invalid"},
		"unknown layout": {rewritten(func([]byte) []byte { return []byte(`{"pods":[]}`) }), "unsupported", "invalid"},
		"newer version": {rewritten(func(b []byte) []byte {
			return bytes.Replace(b, []byte("{"), []byte(`{"version":"v9",`), 1)
		}), "unsupported", "invalid"},
		"a directory": {replacedBy(func(path string) error { return os.Mkdir(path, 0o700) }), "unreadable", "invalid"},
		"a pipe":      {replacedBy(func(path string) error { return syscall.Mkfifo(path, 0o600) }), "unreadable", "invalid"},
		// The file is sparse, so it takes no room.
		"a terabyte": {func(node *simnode.Node, file string, _ []byte) error { return os.Truncate(node.Path(file), 1<<40) }, "unsupported", "too_large"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := observeScene(t)
			intact := map[string][]byte{}
			for _, file := range stateFiles() {
				intact[file] = readFile(t, o.node, file)
				harness.Must(t, test.damage(o.node, file, intact[file]))
			}
			for _, file := range stateFiles() {
				harness.Must(t, o.expectNothingNew(o.WaitFor(t, 1, checkpointState, "file="+path.Base(file), "state="+test.state)))
			}
			metrics := o.awaitFailure(t, "checkpoints", test.reason, 1)
			harness.Must(t, metrics.Expect(1, "podresources_container_devices", "pod=trainer"))
			if len(o.logLinesWith(o.node.Path(simnode.KubeletRoot), "name=checkpoints", "reason="+test.reason)) == 0 {
				t.Error("no log line names the file")
			}

			for _, file := range stateFiles() {
				harness.Must(t, errors.Join(os.Remove(o.node.Path(file)), o.node.WriteFile(file, intact[file])))
			}
			o.expectRecovery(t)
		})
	}
}

func TestCheckpointsReplacedWithoutPause(t *testing.T) {
	t.Parallel()
	o := observeScene(t, "--poll.interval=1h")
	intact := readFile(t, o.node, simnode.AllocatedCheckpoint)
	// These differ in an entry of a pod that has gone, so that each must be decoded and none changes a size.
	versions := [][]byte{intact, resealed(t, intact, `{"entries":{`, `{"entries":{"gone":{"ContainerResources":{"app":{}}},`)}

	ctx, stop := context.WithCancel(t.Context())
	var writer errgroup.Group
	defer func() { stop(); _ = writer.Wait() }()
	writes, before := 0, o.node.Calls().List
	writer.Go(func() (err error) {
		for ; err == nil && ctx.Err() == nil; writes++ {
			err = o.node.WriteFile(simnode.AllocatedCheckpoint, versions[writes%2])
		}
		return err
	})
	harness.Eventually(t, func() error {
		metrics := o.Scrape(t)
		harness.Must(t, o.expectAsBefore(metrics))
		harness.Must(t, metrics.Expect(1, checkpointState, "file=allocated_pods_state", "state=ok"))
		if o.node.Calls().List < before+4 {
			return errors.New("the changes have not led to four polls")
		}
		return nil
	})
	stop()
	harness.Must(t, writer.Wait())
	if polls := o.node.Calls().List - before; polls*10 > writes {
		t.Errorf("%d writes led to %d polls, want them coalesced", writes, polls)
	}

	// The last write is never lost, although the timer is too far off to find it.
	harness.Must(t, o.node.WriteFile(simnode.AllocatedCheckpoint, resealed(t, intact, `"128Mi"`, `"129Mi"`)))
	o.WaitFor(t, float64(129*simnode.MiB), "podresources_container_allocated_limits", "pod=cart", "resource=memory")
}

func TestAnAbsurdQuantityIsRefusedByName(t *testing.T) {
	t.Parallel()
	for _, quantity := range []string{"1e999999999", "1e-999999999"} {
		t.Run(quantity, func(t *testing.T) {
			t.Parallel()
			o := observeScene(t)
			intact := readFile(t, o.node, simnode.ActuatedCheckpoint)
			harness.Must(t, o.node.WriteFile(simnode.ActuatedCheckpoint, resealed(t, intact, `"250m"`, `"`+quantity+`"`)))
			harness.Must(t, o.expectNothingNew(o.awaitFailure(t, "checkpoints", "invalid", 1)))
			o.expectExplained(t, "checkpoints", o.node.Path(simnode.ActuatedCheckpoint), "quantity")
			harness.Must(t, o.node.WriteFile(simnode.ActuatedCheckpoint, intact))
			o.expectRecovery(t)
		})
	}
}

func TestAnAbsurdCPUSetIsRefusedByName(t *testing.T) {
	t.Parallel()
	const absurd = "0-4000000000"
	overwrite := func(file, content string) func(*simnode.Node) error {
		return func(node *simnode.Node) error { return node.WriteFile(file, []byte(content)) }
	}
	for source, test := range map[string]struct {
		file  string
		spoil func(*simnode.Node) error
	}{
		// The kubelet does not check a checksum of 0.
		"checkpoints": {"cpu_manager_state", overwrite(simnode.CPUManagerState, `{"policyName":"static","defaultCpuSet":"`+absurd+`","checksum":0}`)},
		"topology":    {"cpu/online", overwrite(simnode.SystemDevices+"/cpu/online", absurd+"\n")},
		"cgroups": {"cpuset.cpus", func(node *simnode.Node) error {
			return errors.Join(node.SetCgroup("shop/cart", "api", "cpuset.cpus", absurd), node.SetCgroup("shop/cart", "api", "cpuset.cpus.effective", absurd))
		}},
	} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			o := observeScene(t)
			harness.Must(t, test.spoil(o.node))
			harness.Must(t, o.expectNothingNew(o.awaitFailure(t, source, "invalid", 1)))
			o.expectExplained(t, source, test.file, "cpuset")
		})
	}
}
