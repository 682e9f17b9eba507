package replay

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/recording"
)

// findingOfCart is empty where shop/cart has none of a kind.
func (e *exporter) findingOfCart(kind snapshot.FindingKind) snapshot.Finding {
	findings := e.Snapshot().Findings
	i := slices.IndexFunc(findings, func(finding snapshot.Finding) bool { return finding.Kind == kind && finding.Subject == "shop/cart" })
	if i < 0 {
		return snapshot.Finding{}
	}
	return findings[i]
}

func expectAdvice(t *testing.T, when string, finding snapshot.Finding, step, limit string) {
	t.Helper()
	if !strings.Contains(finding.NextStep, step) || finding.Advice == nil || !strings.Contains(finding.Advice.Patch, `"limits":{"memory":"`+limit+`"}`) {
		t.Errorf("%s: got %q with %+v, want %q and a line for %s", when, finding.NextStep, finding.Advice, step, limit)
	}
}

func TestACrashLoopIsHarmUntilThePodsCgroupHasTheLimit(t *testing.T) {
	t.Parallel()
	steps, err := recording.Steps("1.34.3-crashloop")
	harness.Must(t, err)
	e := startOn(t, steps[0], collector.PodsAPIServer)
	playAtItsTime := func(step *recording.Step) {
		e.pass(t, max(step.RecordedAt.Sub(e.clock.Now()), 0))
		e.play(t, step)
		e.pass(t, 6*time.Second)
	}
	playAtItsTime(steps[1])
	playAtItsTime(steps[2])
	expectAdvice(t, "in its back-off", e.findingOfCart(snapshot.KindOOMAfterResize), "A second resize", "256Mi")
	for _, step := range steps[3:] {
		playAtItsTime(step)
		expectAdvice(t, step.Name, e.findingOfCart(snapshot.KindOOMAfterResize), "the pod's own cgroup still has 64Mi", "257Mi")
	}
	e.pass(t, longestWait)
	if drift, kills := e.findingOfCart(snapshot.KindDrift), e.findingOfCart(snapshot.KindOOMAfterResize); !drift.Confirmed || drift.ExplainedBy != kills.ID {
		t.Errorf("the drift is %+v, want it explained by %s", drift, kills.ID)
	}

	// In the first step it runs, and both cgroups have 256Mi.
	playAtItsTime(steps[0])
	if got := e.findingOfCart(snapshot.KindOOMAfterResize); got.ID != "" {
		t.Errorf("once the kernel has the limit, got %+v", got)
	}
}

func TestAnExporterThatMissedTheShrinkStillGivesTheSecondResize(t *testing.T) {
	t.Parallel()
	e := startOn(t, recording.MustLoad(t, "1.34.3-crashloop", "5-killed-again"), collector.PodsAPIServer)
	expectAdvice(t, "at its start", e.findingOfCart(snapshot.KindDrift), "Resize it once more", "257Mi")
}
