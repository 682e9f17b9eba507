package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

// subject is the real binary and its relay, with the sources that the chart gives them by default. They have a node
// of their own, so that every call that the node counts is theirs.
type subject struct {
	*target
	relay *harness.Process
	node  *simnode.Node
	port  *simnode.Port
	dir   string
	pods  int
	// podListBytes is what the API server sent before the exporter was ready.
	podListBytes int
}

func (b bench) startSubject(ctx context.Context, pods int, flags ...string) (*subject, error) {
	dir, err := simnode.TempDir()
	if err != nil {
		return nil, err
	}
	s := &subject{dir: dir, pods: pods}
	if err := s.start(ctx, b, flags); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *subject) start(ctx context.Context, b bench, flags []string) (err error) {
	if s.node, err = simnode.Start(s.dir, simnode.WithMachine(machine())); err != nil {
		return err
	}
	if err := s.node.PutPod(workload(s.pods)...); err != nil {
		return err
	}
	if err := s.node.RunFor(time.Hour); err != nil {
		return err
	}
	s.node.SetSlices("v1")
	if s.port, err = s.node.ServeConfig(kubeletConfig()); err != nil {
		return err
	}
	relayDir := filepath.Join(s.dir, "relay")
	if err := s.startRelay(ctx, b.relay, relayDir); err != nil {
		return err
	}
	if err := s.makeStateDir(b.history); err != nil {
		return err
	}
	flags = slices.Concat(harness.NodeFlags(s.node), []string{
		"--web.listen-address=127.0.0.1:0", "--relay.dir=" + relayDir, "--kubelet.url=" + s.port.URL, "--state.dir=" + s.stateDir(),
	}, flags)
	if s.target, err = startTarget(exec.CommandContext(context.WithoutCancel(ctx), b.binary, flags...)); err != nil {
		return err
	}
	err = harness.Await(ctx, func() error {
		_, err := harness.Fetch(ctx, s.url+"/readyz")
		return err
	})
	s.podListBytes = s.node.Calls().APIBytes
	return err
}

func (s *subject) stateDir() string { return filepath.Join(s.dir, "state") }

func (s *subject) makeStateDir(history string) error {
	if history == "" {
		return os.Mkdir(s.stateDir(), 0o700)
	}
	return os.CopyFS(s.stateDir(), os.DirFS(history))
}

func (s *subject) startRelay(ctx context.Context, binary, dir string) (err error) {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	command := exec.CommandContext(context.WithoutCancel(ctx), binary, "-dir="+dir, "-kubelet-config", "-kubelet.root-dir="+s.node.Path(simnode.KubeletRoot))
	command.Env = []string{"GODEBUG=disablethp=1", "GOMAXPROCS=1"} // as in the chart
	if s.relay, err = harness.StartProcess(command); err != nil {
		return err
	}
	return harness.Await(ctx, func() error {
		if !strings.Contains(s.relay.Log(), "Relaying") {
			return errors.New("the relay has not started: " + s.relay.Log())
		}
		return nil
	})
}

// measureWithRelay also takes the relay's CPU time, as its mean over all the polls.
func (s *subject) measureWithRelay(ctx context.Context, cycles int, cycle cycleFunc) (cost, error) {
	before, err := cpuTime(s.relay)
	if err != nil {
		return cost{}, err
	}
	polls := s.node.Calls().List
	measured, err := s.measure(ctx, cycles, cycle)
	if err != nil {
		return cost{}, err
	}
	after, err := cpuTime(s.relay)
	measured.relayCPU = (after - before) / time.Duration(s.node.Calls().List-polls)
	return measured, err
}

// verify refuses an exporter that is cheap because it failed to read the node.
func (s *subject) verify(ctx context.Context) error {
	text, err := harness.Fetch(ctx, s.url+"/metrics")
	if err != nil {
		return err
	}
	metrics, err := harness.ParseMetrics(text)
	if err != nil {
		return err
	}
	if up := metrics.Select("podresources_source_up"); len(up) == 0 || int(up.Sum()) != len(up) {
		return fmt.Errorf("not every source is up:\n%s%s", up, s.Log())
	}
	if err := metrics.Expect(1, "podresources_source_up", "source=config"); err != nil {
		return err
	}
	wanted := map[string]int{"podresources_container_device_info": s.pods, "podresources_container_actuated_limits": 4 * s.pods}
	if len(metrics.Select("podresources_source_up", "source=cgroups")) > 0 {
		wanted["podresources_container_foreign_cpu_seconds_total"], wanted["podresources_container_remote_memory_bytes"] = 2*pinnedPods, pinnedPods
	}
	for metric, want := range wanted {
		if got := len(metrics.Select(metric)); got != want {
			return fmt.Errorf("%s has %d series for %d pods, want %d", metric, got, s.pods, want)
		}
	}
	return s.hasCounts(ctx, s.pods, fullHistory)
}

func (s *subject) close() (err error) {
	if s.target != nil {
		err = s.Stop()
	}
	if s.relay != nil {
		err = errors.Join(err, s.relay.Stop())
	}
	if s.port != nil {
		err = errors.Join(err, s.port.Close())
	}
	if s.node != nil {
		err = errors.Join(err, s.node.Close())
	}
	return errors.Join(err, os.RemoveAll(s.dir))
}
