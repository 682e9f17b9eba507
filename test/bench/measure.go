package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/podresources/podresources-exporter/test/harness"
)

// cycleInterval is the shortest that the exporter's limit on polls allows.
const cycleInterval = 500 * time.Millisecond

type bench struct {
	binary, relay string
	cycles        int
	// history is the state directory that each exporter starts with a copy of. It is empty for none.
	history string
}

// results are the measurements for one size of node.
type results struct {
	pods                                        int
	cgroupsOff, cgroupsOn, changed, busy, usual cost
	latency                                     time.Duration
	// write is the CPU time of one write of the state file.
	write        time.Duration
	podListBytes int
}

// measure runs the kinds of cycle side by side, so that they meet the same machine. Each is charged its own CPU time.
func (b bench) measure(ctx context.Context, pods int) (r results, err error) {
	fmt.Fprintf(os.Stderr, "Measuring %d cycles at %d pods.\n", b.cycles, pods)
	r.pods = pods
	var scrape string
	if err := b.withSubject(ctx, pods, nil, func(s *subject) (err error) {
		r.podListBytes = s.podListBytes
		if scrape, err = harness.Fetch(ctx, s.url+"/metrics"); err != nil {
			return err
		}
		r.latency, err = s.slowestChange(ctx)
		return err
	}); err != nil {
		return r, err
	}

	group, ctx := errgroup.WithContext(ctx)
	run := func(into *cost, cycle func(*subject) cycleFunc, flags ...string) {
		group.Go(func() error {
			return b.withSubject(ctx, pods, flags, func(s *subject) (err error) {
				*into, err = s.measureWithRelay(ctx, b.cycles, cycle(s))
				return err
			})
		})
	}
	// With this, a cycle stands for a whole interval, and has its full share of what is read by the clock.
	eachCycle := "--poll.interval=" + cycleInterval.String()
	run(&r.cgroupsOff, (*subject).unchangedCycle, eachCycle, "--no-source.cgroups")
	run(&r.cgroupsOn, (*subject).unchangedCycle, eachCycle)
	// The rest are compared at 110 pods only. At 1,100 they would keep two cores busy, and disturb the others.
	if pods == smallNode {
		run(&r.changed, (*subject).changedCycle, eachCycle)
		run(&r.busy, (*subject).changedCycle)
		group.Go(func() error {
			return b.withSubject(ctx, pods, nil, func(s *subject) (err error) {
				r.write, err = s.writeCost(ctx)
				return err
			})
		})
		group.Go(func() (err error) {
			r.usual, err = b.measureUsual(ctx, scrape)
			return err
		})
	}
	err = group.Wait()
	return r, err
}

func (b bench) withSubject(ctx context.Context, pods int, flags []string, use func(*subject) error) error {
	s, err := b.startSubject(ctx, pods, flags...)
	if err != nil {
		return err
	}
	if err = use(s); err == nil {
		err = s.verify(ctx)
	}
	return errors.Join(err, s.close())
}

func (b bench) measureUsual(ctx context.Context, scrape string) (cost, error) {
	usual, err := startUsual(ctx, scrape)
	if err != nil {
		return cost{}, err
	}
	measured, err := usual.measure(ctx, b.cycles, usual.usualCycle())
	if err = errors.Join(err, usual.Stop()); err != nil {
		return cost{}, err
	}
	text, err := measured.scrape.text()
	if got, want := countSeries(text, ownPrefix), countSeries(scrape, ownPrefix); err == nil && got != want {
		err = fmt.Errorf("the usual exporter has %d of the exporter's %d series", got, want)
	}
	return measured, err
}
