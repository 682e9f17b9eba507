package collector

import (
	"cmp"
	"context"
	"crypto/rand"
	"reflect"
	"slices"
	"sync"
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
	sources *source.Sources

	// mu is held while the stages run, and while the store takes their records. It is never held for I/O.
	mu        sync.Mutex
	polledAt  time.Time
	inventory *inventory.Keeper
	resizes   *resize.Tracker
	history   *aftermath.History
	counter   resize.Counter
	findings  findings.Finder

	// inputs are those from which state was made, and nil before the first poll.
	inputs *polldata.Inputs
	state  *snapshot.State
	focus  polldata.Focus
	events []snapshot.Event
	// lastNode is the newest Node that was read, even if that has expired.
	lastNode *polldata.Node
	// restored are the findings of an earlier exporter, as it left them.
	restored []snapshot.Finding
	// ranStages is false after a poll that found nothing new.
	ranStages bool
}

func newPipeline(sources *source.Sources, now time.Time, config Config) *pipeline {
	var seed [32]byte
	_, _ = rand.Read(seed[:])
	ids := polldata.NewIDs(seed)
	p := &pipeline{sources: sources, state: &snapshot.State{}}
	emit := func(event snapshot.Event) { p.events = append(p.events, event) }
	p.inventory = inventory.NewKeeper(now, ids, emit)
	p.resizes = resize.NewTracker(config.StuckAfter, ids, emit)
	p.findings.AlertAfter = config.AlertAfter
	p.history = aftermath.NewHistory(now, emit)
	return p
}

// poll reads the node. It returns no snapshot if ctx ends first.
func (p *pipeline) poll(ctx context.Context) (*snapshot.Snapshot, []snapshot.Event) {
	in := p.sources.Read(ctx, p.focus)
	if ctx.Err() != nil {
		return nil, nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.polledAt = in.Now
	p.ranStages = p.hasChanged(in) || p.isDue(in.Now)
	if p.ranStages {
		p.runStages(in)
	}
	events := p.events
	p.events = nil
	if in.HealthChange != nil {
		events = append(events, *in.HealthChange)
	}
	return &snapshot.Snapshot{TakenAt: in.Now, Sources: in.Health, Outcomes: p.resizes.Outcomes(), Interference: in.Interference, Restored: p.restored, State: p.state}, events
}

// runStages makes the next state. No stage writes into the inputs.
func (p *pipeline) runStages(in *polldata.Inputs) {
	inventory := p.inventory.Update(in, p.state.Pods)
	joined := join.Join(in, inventory)
	// Advice must not change because the Node cannot be read. What is published of an expired Node is still unknown.
	p.lastNode = cmp.Or(in.Node.Value, p.lastNode)
	join.SetNode(joined.State, p.lastNode)
	p.resizes.Update(in, joined)
	p.history.Update(in, joined, p.events)
	advice.Add(joined.State)
	p.findings.Update(in, inventory, joined)
	join.SetNode(joined.State, in.Node.Value)
	p.history.AddResizes(in.Now, joined)
	p.counter.Update(in.Now, joined.State, p.events)

	p.inputs = in
	if hasChangedPod(in) || !reflect.DeepEqual(joined.State, p.state) {
		p.state = joined.State
		p.focus = focusOf(joined.State)
	}
	p.focus.Watched = p.history.Watched()
	p.focus.Raised = p.findings.Raised()
	p.focus.NodeReadDue = p.findings.NodeReadDue()
}

// hasChangedPod spares comparing every pod, as a watch passes on only the changes that matter.
func hasChangedPod(in *polldata.Inputs) bool {
	return slices.ContainsFunc(in.PodUpdates, func(update polldata.Update[polldata.Pod]) bool { return update.Kind == polldata.Changed })
}

// hasChanged reports whether the inputs differ from those of which the state was made.
func (p *pipeline) hasChanged(in *polldata.Inputs) bool {
	if p.inputs == nil || in.Readings != p.inputs.Readings || len(in.PodUpdates) > 0 {
		return true
	}
	haveSameFailure := func(a, b snapshot.Source) bool { return reflect.DeepEqual(a.Failure, b.Failure) }
	return !slices.EqualFunc(in.Health, p.inputs.Health, haveSameFailure)
}

func (p *pipeline) isDue(now time.Time) bool {
	deadline := p.stateDeadline()
	return !deadline.IsZero() && !now.Before(deadline)
}

// stateDeadline returns when time alone next changes the state, or zero.
func (p *pipeline) stateDeadline() time.Time {
	return polldata.Earliest(p.inventory.Deadline(), p.resizes.Deadline(), p.history.Deadline(), p.counter.Deadline(), p.findings.Deadline())
}
