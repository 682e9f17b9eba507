package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

// subject is the real binary with a node of its own, so that every call that the node counts is its call.
type subject struct {
	*target
	node *simnode.Node
	dir  string
	pods int
	// podListBytes is what the API server sent before the exporter was ready.
	podListBytes int
}

func (b bench) startSubject(ctx context.Context, pods int, flags ...string) (*subject, error) {
	dir, err := simnode.TempDir()
	if err != nil {
		return nil, err
	}
	s := &subject{dir: dir, pods: pods}
	if err := s.start(ctx, b.binary, flags); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *subject) start(ctx context.Context, binary string, flags []string) (err error) {
	if s.node, err = simnode.Start(s.dir, simnode.WithMachine(machine())); err != nil {
		return err
	}
	if err := s.node.PutPod(workload(s.pods)...); err != nil {
		return err
	}
	flags = append(append(harness.NodeFlags(s.node), "--web.listen-address=127.0.0.1:0"), flags...)
	if s.target, err = startTarget(exec.CommandContext(context.WithoutCancel(ctx), binary, flags...)); err != nil {
		return err
	}
	err = harness.Await(ctx, func() error {
		_, err := harness.Fetch(ctx, s.url+"/readyz")
		return err
	})
	s.podListBytes = s.node.Calls().APIBytes
	return err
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
	for metric, perPod := range map[string]int{"podresources_container_device_info": 1, "podresources_container_actuated_limits": 4} {
		if got := len(metrics.Select(metric)); got != perPod*s.pods {
			return fmt.Errorf("%s has %d series for %d pods, want %d for each", metric, got, s.pods, perPod)
		}
	}
	return nil
}

func (s *subject) close() (err error) {
	if s.target != nil {
		err = s.Stop()
	}
	if s.node != nil {
		err = errors.Join(err, s.node.Close())
	}
	return errors.Join(err, os.RemoveAll(s.dir))
}
