package main

import (
	"context"
	"fmt"
	"time"

	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

// warmUpCycles fill caches and size the heap, and are not counted.
const warmUpCycles = 6

// cost is what one kind of cycle took.
type cost struct {
	cycles, redone int
	cpu            time.Duration
	// relayCPU is for one cycle, and zero for the usual exporter.
	relayCPU time.Duration
	// rssAnon is the most seen at the end of any cycle.
	rssAnon int64
	scrape  gzipped
}

// perCycle is a mean, since a median would leave out the garbage collector.
func (c cost) perCycle() time.Duration { return c.cpu / time.Duration(c.cycles) }

// cycleFunc runs one cycle. It is unsound if it was not one poll and one scrape, as happens when the machine stalls.
type cycleFunc func(context.Context) (scrape gzipped, sound bool, err error)

func (t *target) measure(ctx context.Context, cycles int, cycle cycleFunc) (cost, error) {
	for range warmUpCycles {
		if _, _, err := cycle(ctx); err != nil {
			return cost{}, err
		}
	}
	var total cost
	before, err := cpuTime(t.Process)
	for err == nil && total.cycles < cycles {
		var sound bool
		if total.scrape, sound, err = cycle(ctx); err != nil {
			break
		}
		var after time.Duration
		if after, err = cpuTime(t.Process); err != nil {
			break
		}
		if sound {
			total.cycles, total.cpu = total.cycles+1, total.cpu+after-before
		} else if total.redone++; total.redone > cycles {
			return total, fmt.Errorf("%d cycles were not one poll and one fresh scrape: is the machine busy?", total.redone)
		}
		var rssAnon int64
		rssAnon, err = t.Memory("RssAnon")
		before, total.rssAnon = after, max(total.rssAnon, rssAnon)
	}
	return total, err
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// pollWaiter returns a function that waits for the next poll and then for half an interval, to where the exporter is
// idle. It reports whether that was the only poll since it last returned.
func (s *subject) pollWaiter() func(context.Context) (bool, error) {
	polled := make(chan struct{}, 1)
	s.node.SetFault(func(context.Context) error {
		select {
		case polled <- struct{}{}:
		default:
		}
		return nil
	}, simnode.List)
	polls := s.node.Calls().List
	return func(ctx context.Context) (bool, error) {
		select {
		case <-polled:
		case <-time.After(harness.Patience):
			return false, fmt.Errorf("the exporter has stopped polling:\n%s", s.Log())
		case <-ctx.Done():
			return false, ctx.Err()
		}
		err := pause(ctx, cycleInterval/2)
		before := polls
		polls = s.node.Calls().List
		if polls != before+1 {
			// Start the next cycle in step again.
			select {
			case <-polled:
			default:
			}
		}
		return polls == before+1, err
	}
}

// unchangedCycle scrapes, and lets the next poll go by.
func (s *subject) unchangedCycle() cycleFunc {
	awaitPoll := s.pollWaiter()
	return func(ctx context.Context) (gzipped, bool, error) {
		scrape, err := s.scrape(ctx)
		if err != nil {
			return nil, false, err
		}
		onePoll, err := awaitPoll(ctx)
		return scrape, onePoll, err
	}
}

// changedCycle resizes another pod between each two polls: three pod events, its cgroups and both checkpoints. Each
// scrape must show the resize before it.
func (s *subject) changedCycle() cycleFunc {
	awaitPoll := s.pollWaiter()
	turn, pod := 0, resizablePod(0)
	size := pod.Containers[0].Size
	return func(ctx context.Context) (gzipped, bool, error) {
		scrape, err := s.scrape(ctx)
		if err != nil {
			return nil, false, err
		}
		resized, expected := pod, size.MemoryLimit
		turn++
		pod, size = resizablePod(turn), simnode.Guaranteed(size.CPULimit, size.MemoryLimit+simnode.MiB)
		if err := s.node.Resize(pod.Key(), "app", size); err != nil {
			return nil, false, err
		}
		text, err := scrape.text()
		if err != nil {
			return nil, false, err
		}
		onePoll, err := awaitPoll(ctx)
		return scrape, onePoll && showsMemoryLimit(text, "actuated", resized, expected), err
	}
}

func showsMemoryLimit(text, stage string, pod simnode.Pod, limit int64) bool {
	return hasSample(text, "podresources_container_"+stage+"_limits", limit, `pod="`+pod.Name+`"`, `container="app"`, `resource="memory"`)
}

// usualCycle is a scrape alone, at the same pace. The usual exporter is not charged for a poll.
func (t *target) usualCycle() cycleFunc {
	return func(ctx context.Context) (gzipped, bool, error) {
		next := time.Now().Add(cycleInterval)
		scrape, err := t.scrape(ctx)
		if err != nil {
			return nil, false, err
		}
		return scrape, true, pause(ctx, time.Until(next))
	}
}
