package collector

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	clocktesting "k8s.io/utils/clock/testing"
	"k8s.io/utils/dump"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/recording"
)

// A source hands out one value for many polls, and readers share a snapshot without locks.
func TestNoStageWritesIntoItsInputsOrAnEarlierState(t *testing.T) {
	for _, release := range []string{"1.29.4", "1.34.3-aftermath", "1.38.0-rc.0"} {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			steps, err := recording.Steps(release)
			harness.Must(t, err)
			node := harness.StartNode(t)
			clock := clocktesting.NewFakeClock(steps[0].RecordedAt)
			config := Config{NodeName: recording.NodeName, RootFS: node.Root(), Kubeconfig: node.Kubeconfig(), PollTimeout: harness.Patience, Clock: clock}
			c, err := New(config)
			harness.Must(t, err)

			dumps := map[any]string{}
			for _, step := range steps {
				harness.Must(t, step.Play(node))
				// New sources have the step's pods at their first read, where a running watch would get them at any time.
				sources, err := c.config.sources(nil)
				harness.Must(t, err)
				stop := sources.Start(t.Context())
				in := sources.Read(t.Context(), c.pipeline.focus)
				stop()
				if !in.HasFreshStatus() || len(in.Pods.Value.ByNodeUID) == 0 {
					t.Fatalf("step %s has no pods: %+v", step.Name, in.Health)
				}
				dumps[in] = dump.ForHash(in)
				// The second run closes the resizes that have settled, and confirms the findings.
				later := *in
				later.Now = in.Now.Add(2 * time.Minute)
				later.PodUpdates = nil
				c.pipeline.runStages(in)
				dumps[c.pipeline.state] = dump.ForHash(c.pipeline.state)
				c.pipeline.runStages(&later)
				clock.SetTime(later.Now)
			}
			for value, before := range dumps {
				if after := dump.ForHash(value); after != before {
					t.Errorf("a stage wrote into a %T (-before +after):\n%s", value, cmp.Diff(before, after))
				}
			}
		})
	}
}

func TestABlockedResizeKeepsItsAdviceWhileASourceIsAway(t *testing.T) {
	steps, err := recording.Steps("1.34.3")
	harness.Must(t, err)
	node := harness.StartNode(t)
	harness.Must(t, steps[2].Play(node))
	now := steps[2].RecordedAt
	p := newPipeline(nil, now, configAt(t, now))
	in := *readNode(t, node, now, polldata.Focus{})
	in.Node.Value = &polldata.Node{KubeletVersion: "v1.34.3", Allocatable: snapshot.Quantities{{Resource: snapshot.ResourceCPU, Amount: 10000}}}
	in.Node.Fresh = true

	// adviceOf has the next step and the line of each blocked resize that has one.
	adviceOf := func(in polldata.Inputs) (advice []string) {
		p.runStages(&in)
		for _, finding := range p.state.Findings {
			if finding.Kind == snapshot.KindResize && finding.Advice != nil {
				advice = append(advice, dump.ForHash([]any{finding.NextStep, finding.Advice}))
			}
		}
		return advice
	}
	want := adviceOf(in)
	if len(want) == 0 {
		t.Fatalf("there is no advice: %+v", in.Health)
	}
	in.PodUpdates = nil
	in.Node = polldata.Reading[polldata.Node]{Expired: true}
	if diff := cmp.Diff(want, adviceOf(in)); diff != "" {
		t.Errorf("without the Node (-want +got):\n%s", diff)
	}
	if state := p.state; state.NodeSpec != nil || state.NodeAllocatable != nil {
		t.Errorf("an expired Node is published, with %v", state.NodeAllocatable)
	}
	in.Pods = polldata.Reading[polldata.Pods]{Expired: true}
	if diff := cmp.Diff(want, adviceOf(in)); diff != "" {
		t.Errorf("without the pods (-want +got):\n%s", diff)
	}
}
