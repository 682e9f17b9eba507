package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/podresources/podresources-exporter/internal/simnode"
)

const (
	writeSamples = 5
	// A write comes 8s after a resize, and the poll that closes the resize 5s after it. Only the write lies between these.
	writeNotBefore, writeNotAfter = 6500 * time.Millisecond, 10 * time.Second
)

// writeCost returns the mean CPU time of one write of the state file.
//
// At the default interval, each cycle with a resize has a write. Sixteen of the short cycles share one, so it is measured
// apart and added to them.
func (s *subject) writeCost(ctx context.Context) (time.Duration, error) {
	var total time.Duration
	samples := 0
	for turn := 0; samples < writeSamples; turn++ {
		if turn > 3*writeSamples {
			return 0, errors.New("too few resizes were followed by one write and no poll: is the machine busy?")
		}
		used, sound, err := s.resizeAndAwaitWrite(ctx, turn)
		if err != nil {
			return 0, err
		}
		if sound && turn > 0 { // the first write fills the encoder's caches
			total += used
			samples++
		}
	}
	return total / writeSamples, nil
}

// resizeAndAwaitWrite is unsound unless the time that it measured had a write and no poll.
func (s *subject) resizeAndAwaitWrite(ctx context.Context, turn int) (used time.Duration, sound bool, err error) {
	pod := resizablePod(turn)
	size := pod.Containers[0].Size
	if err := s.node.Resize(pod.Key(), "app", simnode.Guaranteed(size.CPULimit, size.MemoryLimit+simnode.MiB)); err != nil {
		return 0, false, err
	}
	if err := pause(ctx, writeNotBefore); err != nil {
		return 0, false, err
	}
	before, err := s.observe()
	if err != nil {
		return 0, false, err
	}
	if err := pause(ctx, writeNotAfter-writeNotBefore); err != nil {
		return 0, false, err
	}
	after, err := s.observe()
	return after.cpu - before.cpu, after.polls == before.polls && after.writtenAt.After(before.writtenAt), err
}

// progress is what an exporter has done so far.
type progress struct {
	cpu       time.Duration
	polls     int
	writtenAt time.Time
}

func (s *subject) observe() (progress, error) {
	file, err := os.Stat(filepath.Join(s.stateDir(), "state.json"))
	if err != nil {
		return progress{}, fmt.Errorf("looking at the state file: %w", err)
	}
	cpu, err := cpuTime(s.Process)
	return progress{cpu: cpu, polls: s.node.Calls().List, writtenAt: file.ModTime()}, err
}
