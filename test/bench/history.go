package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

const (
	// fullHistory is the most closed resizes that an exporter keeps.
	fullHistory = 1024
	historyPods = 256
)

// makeHistory lets an exporter watch pods be resized until its history is full, and leaves its state in a directory.
// Those pods have gone by then, so that any node can start from it.
func (b bench) makeHistory(ctx context.Context, dir string) error {
	fmt.Fprintf(os.Stderr, "Making a history of %d resizes.\n", fullHistory)
	s, err := b.startSubject(ctx, 0)
	if err != nil {
		return err
	}
	err = errors.Join(s.fillHistory(ctx), s.Stop())
	s.target = nil
	if err == nil {
		err = os.CopyFS(dir, os.DirFS(s.stateDir()))
	}
	return errors.Join(err, s.close())
}

func (s *subject) fillHistory(ctx context.Context) error {
	pods := make([]simnode.Pod, historyPods)
	for i := range pods {
		pods[i] = simnode.Pod{
			Namespace: fmt.Sprint("team-", i%20), Name: fmt.Sprintf("earlier-%04d-6c8b7d5f9-q4n7t", i),
			OwnerKind: "Deployment", OwnerName: "earlier",
			Containers: []simnode.Container{{Name: "app", Size: simnode.Guaranteed(100, 256*simnode.MiB)}},
		}
	}
	if err := s.node.PutPod(pods...); err != nil {
		return err
	}
	if err := s.awaitCounts(ctx, historyPods, 0); err != nil {
		return err
	}
	for round := int64(1); round <= fullHistory/historyPods; round++ {
		for _, pod := range pods {
			if err := s.node.Resize(pod.Key(), "app", simnode.Guaranteed(100+round, (256+round)*simnode.MiB)); err != nil {
				return err
			}
		}
		if err := s.awaitCounts(ctx, historyPods, int(round)*historyPods); err != nil {
			return err
		}
	}
	for _, pod := range pods {
		if err := s.node.RemovePod(pod.Key()); err != nil {
			return err
		}
	}
	return s.awaitCounts(ctx, 0, fullHistory)
}

func (s *subject) awaitCounts(ctx context.Context, pods, resizes int) error {
	return harness.Await(ctx, func() error {
		return errors.Join(pause(ctx, time.Second/2), s.hasCounts(ctx, pods, resizes))
	})
}

// hasCounts checks how many pods and closed resizes the exporter has.
func (s *subject) hasCounts(ctx context.Context, pods, resizes int) error {
	text, err := harness.Fetch(ctx, s.url+"/snapshot.json")
	if err != nil {
		return err
	}
	var has struct{ Pods, RecentResizes []struct{} }
	if err := json.Unmarshal([]byte(text), &has); err != nil {
		return err
	}
	if len(has.Pods) != pods || len(has.RecentResizes) != resizes {
		return fmt.Errorf("the exporter has %d pods and %d closed resizes, want %d and %d", len(has.Pods), len(has.RecentResizes), pods, resizes)
	}
	return nil
}
