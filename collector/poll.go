package collector

import (
	"context"
	"crypto/rand"
	"reflect"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/advice"
	"github.com/podresources/podresources-exporter/collector/internal/aftermath"
	"github.com/podresources/podresources-exporter/collector/internal/findings"
	"github.com/podresources/podresources-exporter/collector/internal/inventory"
	"github.com/podresources/podresources-exporter/collector/internal/join"
	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/resize"
	"github.com/podresources/podresources-exporter/collector/internal/source"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// pipeline is the stages of a poll, with what the last one left.
type pipeline struct {
	sources   *source.Sources
	inventory *inventory.Keeper
	resizes   *resize.Tracker
	history   *aftermath.History
	findings  findings.Finder

	// inputs are those from which state was made, and nil before the first poll.
	inputs *polldata.Inputs
	state  *snapshot.State
	focus  polldata.Focus
	events []snapshot.Event
}

func newPipeline(sources *source.Sources, now time.Time, stuckAfter time.Duration) *pipeline {
	var seed [32]byte
	_, _ = rand.Read(seed[:])
	p, ids := &pipeline{sources: sources, state: &snapshot.State{}}, polldata.NewIDs(seed)
	emit := func(event snapshot.Event) { p.events = append(p.events, event) }
	p.inventory, p.resizes = inventory.NewKeeper(now, ids, emit), resize.NewTracker(stuckAfter, ids, emit)
	p.history = aftermath.NewHistory(now, emit)
	return p
}

// poll reads the node. It returns no snapshot if ctx ends first.
func (p *pipeline) poll(ctx context.Context) (*snapshot.Snapshot, []snapshot.Event) {
	in := p.sources.Read(ctx, p.focus)
	if ctx.Err() != nil {
		return nil, nil
	}
	if p.isNews(in) {
		inventory := p.inventory.Update(in, p.state.Pods)
		joined := join.Join(in, inventory)
		p.resizes.Update(in, joined)
		p.history.Update(in, joined, p.events)
		advice.Add(joined.State)
		p.findings.Update(in, inventory, joined)
		p.history.AddResizes(in.Now, joined)
		if p.inputs = in; slices.ContainsFunc(in.PodUpdates, isChange) || !reflect.DeepEqual(joined.State, p.state) {
			p.state, p.focus = joined.State, focusOf(joined.State)
		}
		p.focus.Shrunk, p.focus.NodeReadDue = p.history.Shrunk(), p.findings.NodeReadDue()
	}
	events := p.events
	if p.events = nil; in.HealthChange != nil {
		events = append(events, *in.HealthChange)
	}
	return &snapshot.Snapshot{TakenAt: in.Now, Sources: in.Health, Outcomes: p.resizes.Outcomes(), Interference: in.Interference, State: p.state}, events
}

// isChange spares comparing every pod, as a watch passes on only the changes that matter.
func isChange(update polldata.PodUpdate) bool { return update.Kind == polldata.Changed }

// isNews reports whether the stages could make another state of these inputs than of the last.
func (p *pipeline) isNews(in *polldata.Inputs) bool {
	deadline := p.stateDeadline()
	return p.inputs == nil || in.Readings != p.inputs.Readings || len(in.PodUpdates) > 0 || (!deadline.IsZero() && !in.Now.Before(deadline)) ||
		!slices.EqualFunc(in.Health, p.inputs.Health, func(a, b snapshot.Source) bool { return reflect.DeepEqual(a.Failure, b.Failure) })
}

// stateDeadline returns when time alone next changes the state, or zero.
func (p *pipeline) stateDeadline() time.Time {
	return polldata.Earliest(p.inventory.Deadline(), p.resizes.Deadline(), p.history.Deadline(), p.findings.Deadline())
}
