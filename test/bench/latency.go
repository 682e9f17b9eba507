package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

const latencySamples = 8

// slowestChange changes the allocation checkpoint and nothing else, and times it to a scrape that shows it. Each
// change follows the poll for the last, which is the worst moment for the exporter's rate limit.
func (s *subject) slowestChange(ctx context.Context) (slowest time.Duration, err error) {
	pod := resizablePod(0)
	for sample := range int64(latencySamples) {
		limit := simnode.GiB + sample*simnode.MiB
		checkpoint, err := s.checkpointWithMemoryLimit(pod, limit)
		if err != nil {
			return 0, err
		}
		changed := time.Now()
		if err := s.node.WriteFile(simnode.AllocatedCheckpoint, checkpoint); err != nil {
			return 0, err
		}
		var seen time.Time
		if err := harness.Await(ctx, func() error {
			scrape, err := s.scrape(ctx)
			if seen = time.Now(); err != nil {
				return err
			}
			text, err := scrape.text()
			if err == nil && !showsMemoryLimit(text, "allocated", pod, limit) {
				err = errors.New("the checkpoint's change has not reached /metrics")
			}
			return err
		}); err != nil {
			return 0, err
		}
		slowest = max(slowest, seen.Sub(changed))
	}
	return slowest, nil
}

func (s *subject) checkpointWithMemoryLimit(pod simnode.Pod, limit int64) ([]byte, error) {
	file, err := os.ReadFile(s.node.Path(simnode.AllocatedCheckpoint))
	if err != nil {
		return nil, err
	}
	var sealed struct{ Data string }
	if err := json.Unmarshal(file, &sealed); err != nil {
		return nil, err
	}
	var checkpoint struct {
		Entries map[string]struct {
			ContainerResources map[string]corev1.ResourceRequirements
		} `json:"entries"`
	}
	if err := json.Unmarshal([]byte(sealed.Data), &checkpoint); err != nil {
		return nil, err
	}
	uid := string(s.node.PodObject(pod.Key()).UID)
	checkpoint.Entries[uid].ContainerResources["app"].Limits[corev1.ResourceMemory] = *resource.NewQuantity(limit, resource.BinarySI)
	data, err := json.Marshal(checkpoint)
	return simnode.SealCheckpoint(string(data)), err
}
