package faults

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/inprocess"
)

const pollInterval = 500 * time.Millisecond

// wallClock is a fake clock whose reading can be set back. Its timers take no notice of that, as real ones do not.
type wallClock struct {
	*clocktesting.FakeClock
	setBack atomic.Int64
}

// Now steps only the wall reading, and leaves the monotonic one, as the real clock does. The time package has no way
// to make such a value, so this changes the seconds that a time.Time keeps above the 30 bits of its nanoseconds.
func (c *wallClock) Now() time.Time {
	now := c.FakeClock.Now()
	*(*uint64)(unsafe.Pointer(&now)) -= uint64(c.setBack.Load()/int64(time.Second)) << 30
	return now
}

func (c *wallClock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }

// simulation is the collector in this process, on the scene and under a clock that the test moves.
type simulation struct {
	*inprocess.Collector
	node  *simnode.Node
	clock *wallClock
	// healthy is the first snapshot.
	healthy *snapshot.Snapshot
}

// simulate fails its test if a goroutine outlives the collector, so such a test cannot be parallel.
func simulate(t *testing.T, podSource collector.PodsSource) *simulation {
	t.Helper()
	others := goleak.IgnoreCurrent()
	t.Cleanup(func() { goleak.VerifyNone(t, others) })

	now := time.Now()
	now = now.Add(-time.Duration(now.Nanosecond())) // Truncate would drop the monotonic reading
	s := &simulation{clock: &wallClock{FakeClock: clocktesting.NewFakeClock(now)}}
	s.node = startScene(t, simnode.WithClock(s.clock))
	s.clock.Step(time.Minute)
	s.Collector = inprocess.Start(t, s.node, collector.Config{PodsSource: podSource, PollInterval: pollInterval, Clock: s.clock})

	s.healthy = s.poll(t, pollInterval)
	if trainer := podNamed(s.healthy, "trainer"); trainer == nil || len(trainer.Containers[0].Holding.Devices) != 1 {
		t.Fatalf("the collector starts out with the trainer as %+v, want it to hold a GPU", trainer)
	}
	return s
}

// poll moves the clock on, and returns the snapshot of a poll that began after the call.
func (s *simulation) poll(t *testing.T, step time.Duration) *snapshot.Snapshot {
	t.Helper()
	var last *snapshot.Snapshot
	harness.Eventually(t, func() error {
		// The collector has a timer only between polls.
		idle := s.clock.HasWaiters()
		if last != nil && s.Snapshot() != last {
			return nil
		}
		if idle {
			last = s.Snapshot()
			s.clock.Step(step)
			step = pollInterval
		}
		return errors.New("the collector does not poll")
	})
	return s.Snapshot()
}

// pass lets time go by, and fails the test on the first snapshot that check refuses.
func (s *simulation) pass(t *testing.T, length time.Duration, check func(*snapshot.Snapshot) error) {
	t.Helper()
	const step = 5 * time.Second
	for passed := time.Duration(0); passed < length; passed += step {
		if err := check(s.poll(t, step)); err != nil {
			t.Fatalf("after %s: %v", passed+step, err)
		}
	}
}

// pollUntil is for what takes real time, such as a watch that reconnects.
func (s *simulation) pollUntil(t *testing.T, check func(*snapshot.Snapshot) error) {
	t.Helper()
	harness.Eventually(t, func() error { return check(s.poll(t, pollInterval)) })
}

// nothingHappened refuses any event on the node, but for the scene's deferred resize growing old.
func (s *simulation) nothingHappened(*snapshot.Snapshot) error {
	for _, event := range s.TakeEvents() {
		stuck, isStuck := event.(snapshot.ResizeStuck)
		if _, isHealth := event.(snapshot.HealthChanged); !isHealth && (!isStuck || stuck.Pod.Name != "web") {
			return fmt.Errorf("the fault gave rise to %T%+v", event, event)
		}
	}
	return nil
}

// asBefore wants the holdings, sizes, resizes and balances of the first snapshot, and no event or confirmed finding.
func (s *simulation) asBefore(now *snapshot.Snapshot) error {
	if diff := cmp.Diff(essence(s.healthy), essence(now)); diff != "" {
		return fmt.Errorf("the node changed (-before +after):\n%s", diff)
	}
	return s.nothingHappened(now)
}

func essence(taken *snapshot.Snapshot) map[string]string {
	facts := map[string]string{}
	note := func(name string, values ...any) {
		encoded, err := json.Marshal(values)
		facts[name] = fmt.Sprint(string(encoded), err)
	}
	for _, pod := range taken.Pods {
		if pod.Resize != nil {
			note(pod.Name+" resize", pod.Resize.Start, pod.Resize.States, pod.Resize.Trace)
		}
		for _, container := range pod.Containers {
			note(pod.Name+"/"+container.Name, container.Holding, container.Sizes)
			for _, drift := range container.Drift {
				if drift.Confirmed {
					note(pod.Name+" drift", drift)
				}
			}
			for _, device := range container.Unavailable {
				if device.Confirmed {
					note(pod.Name+" unavailable", device)
				}
			}
		}
	}
	for _, account := range taken.NUMA {
		if account.Resource != gpu {
			note(account.Resource+" on "+account.NUMA.String(), account)
		}
	}
	return facts
}

func podNamed(taken *snapshot.Snapshot, name string) *snapshot.Pod {
	for i := range taken.Pods {
		if taken.Pods[i].Name == name {
			return &taken.Pods[i]
		}
	}
	return nil
}

func sourcesAre(up bool, names ...string) func(*snapshot.Snapshot) error {
	return func(taken *snapshot.Snapshot) error {
		for _, source := range taken.Sources {
			if slices.Contains(names, string(source.Name)) && source.Up != up {
				return fmt.Errorf("source %s is up: %t, with the errors %v", source.Name, source.Up, source.Errors)
			}
		}
		return nil
	}
}
