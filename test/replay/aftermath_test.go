package replay

import (
	"errors"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/recording"
)

// shrinks is the recording in which five limits fall: steady, shrunk, hurt and later.
type shrinks [4]editedNode

func loadShrinks(t *testing.T) (s shrinks) {
	t.Helper()
	steps, err := recording.Steps("1.34.3-aftermath")
	harness.Must(t, err)
	for i := range s {
		s[i] = editedNode{steps[i], t}
	}
	// The second step was recorded half a minute after its resizes, and is played as their first moment.
	for path, text := range s[0].Files {
		if strings.HasSuffix(path, "/cpu.stat") && s[1].Files[path] != nil {
			s[1].Files[path] = text
		}
	}
	return s
}

func (s shrinks) play(t *testing.T, config collector.Config) *exporter {
	t.Helper()
	e := startWith(t, s[0].StartNode(t), s[0].Step, config)
	for _, step := range s[1:] {
		e.play(t, step.Step)
		e.pass(t, 6*time.Second)
		e.pass(t, 30*time.Second)
	}
	e.pass(t, longestWait)
	return e
}

func (s shrinks) editFrom(first int, edit func(editedNode)) {
	for _, step := range s[first:] {
		edit(step)
	}
}

func (n editedNode) status(pod string) *corev1.ContainerStatus {
	return &podIn(n.Step, pod).Status.ContainerStatuses[0]
}

// onCgroupV1 moves the files that are read to where cgroup v1 has them. A pod's cgroup counts no container's kills there.
func (n editedNode) onCgroupV1() {
	const root = "/sys/fs/cgroup/"
	for path, content := range maps.Clone(n.Files) {
		below, isCgroup := strings.CutPrefix(path, root)
		if !isCgroup {
			continue
		}
		delete(n.Files, path)
		dir, file := filepath.Split(below)
		text := strings.TrimSpace(string(content))
		set := func(controller, file, text string) { n.Files[root+controller+"/"+dir+file] = []byte(text + "\n") }
		switch file {
		case "cpu.max":
			set("cpu,cpuacct", "cpu.cfs_quota_us", strings.Replace(strings.Fields(text)[0], "max", "-1", 1))
			set("cpu,cpuacct", "cpu.cfs_period_us", "100000")
		case "cpu.stat":
			usage, periods, _ := strings.Cut(text, "\n")
			set("cpu,cpuacct", "cpu.stat", periods)
			set("cpu,cpuacct", "cpuacct.usage", strings.Fields(usage)[1]+"000")
		case "memory.max":
			set("memory", "memory.limit_in_bytes", strings.Replace(text, "max", "9223372036854771712", 1))
		case "memory.events":
			if strings.HasSuffix(dir, ".scope/") {
				set("memory", "memory.oom_control", "oom_kill_disable 0\nunder_oom 0\n"+text)
			}
		case "cpuset.cpus.effective":
			set("cpuset", "cpuset.effective_cpus", text)
		}
	}
}

const (
	killed, throttled, stale = "oom_after_resize bursty memory", "throttled_after_resize busy cpu", "stale_limit tuned GOMEMLIMIT"
	allHarm                  = killed + ", " + stale + ", " + throttled
)

func (e *exporter) harm(t *testing.T) string {
	t.Helper()
	return e.findings(t, snapshot.KindOOMAfterResize, snapshot.KindThrottledAfterResize, snapshot.KindStaleLimit, snapshot.KindDrift)
}

func TestWhatCountsAsHarmAfterAResize(t *testing.T) {
	t.Parallel()
	// withoutRestart leaves shop/bursty as it was after its resize, but for the kills in its cgroups.
	withoutRestart := func(s shrinks, inContainer, inPod string) {
		s.editFrom(2, func(n editedNode) {
			*n.status("bursty") = *s[1].status("bursty")
			for path, content := range s[1].Files {
				if strings.HasPrefix(path, cgroupOf(t, s[1].Step, "bursty", false)) {
					n.Files[path] = content
				}
			}
			n.set("bursty", "memory.events", "oom_kill "+inContainer)
			setCgroup(t, n.Step, "bursty", false, "memory.events", "oom_kill "+inPod)
		})
	}
	for name, test := range map[string]struct {
		edit   func(shrinks)
		config collector.Config
		want   string
	}{
		"as recorded":                    {edit: func(shrinks) {}, want: allHarm},
		"on cgroup v1":                   {edit: func(s shrinks) { s.editFrom(0, editedNode.onCgroupV1) }, want: allHarm},
		"without cgroups":                {edit: func(shrinks) {}, config: collector.Config{DisableCgroups: true}, want: killed + ", " + stale},
		"no kill":                        {edit: func(s shrinks) { withoutRestart(s, "0", "0") }, want: stale + ", " + throttled},
		"a child is killed":              {edit: func(s shrinks) { withoutRestart(s, "1", "1") }, want: allHarm},
		"a child is killed on cgroup v1": {edit: func(s shrinks) { withoutRestart(s, "1", "0"); s.editFrom(0, editedNode.onCgroupV1) }, want: allHarm},
		"only the pod's cgroup keeps the kill": {edit: func(s shrinks) {
			s.editFrom(2, func(n editedNode) { n.status("bursty").LastTerminationState.Terminated.Reason = "Error" })
		}, want: allHarm},
		"it was being killed before": {edit: func(s shrinks) {
			ended := &corev1.ContainerStateTerminated{Reason: "OOMKilled", ExitCode: 137, FinishedAt: metav1.NewTime(s[0].RecordedAt.Add(-5 * time.Minute))}
			s[0].status("bursty").LastTerminationState.Terminated, s[1].status("bursty").LastTerminationState.Terminated = ended, ended
		}, want: stale + ", " + throttled},
		"its children were being killed before": {edit: func(s shrinks) {
			s[0].set("bursty", "memory.events", "oom_kill 2")
			s[1].set("bursty", "memory.events", "oom_kill 2")
		}, want: stale + ", " + throttled},
		"the kill ends the pod": {edit: func(s shrinks) {
			s.editFrom(2, func(n editedNode) {
				status := n.status("bursty")
				podIn(n.Step, "bursty").Status.Phase, status.State, status.LastTerminationState = corev1.PodFailed, status.LastTerminationState, corev1.ContainerState{}
			})
		}, want: allHarm},
		"it was throttled before": {edit: func(s shrinks) {
			s[0].set("busy", "cpu.stat", "usage_usec 1\nnr_periods 373\nnr_throttled 200")
			s[1].set("busy", "cpu.stat", "usage_usec 1\nnr_periods 373\nnr_throttled 200")
		}, want: killed + ", " + stale},
		"under half of its periods are throttled": {edit: func(s shrinks) {
			s.editFrom(2, func(n editedNode) { n.set("busy", "cpu.stat", "usage_usec 1\nnr_periods 1373\nnr_throttled 500") })
		}, want: killed + ", " + stale},
		"the variable's container has restarted": {edit: func(s shrinks) {
			s[3].status("tuned").ContainerID, s[3].status("tuned").State.Running.StartedAt = "containerd://new", metav1.NewTime(s[2].RecordedAt)
		}, want: killed + ", " + throttled},
		"the variable rounds to the same value": {edit: func(s shrinks) {
			s.editFrom(0, func(n editedNode) {
				podIn(n.Step, "tuned").Spec.Containers[0].Env[0].ValueFrom.ResourceFieldRef.Divisor = resource.MustParse("1Gi")
			})
		}, want: killed + ", " + throttled},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := loadShrinks(t)
			test.edit(s)
			if got := s.play(t, test.config).harm(t); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestHarmNamesItsResizeAndGoesIntoItsTrace(t *testing.T) {
	t.Parallel()
	e := loadShrinks(t).play(t, collector.Config{})
	snap, metrics := e.Snapshot(), e.scrape(t)
	for kind, want := range map[snapshot.FindingKind][2]string{
		snapshot.KindOOMAfterResize:       {"asked for by kubectl-patch, took its memory limit from 256Mi to 64Mi", `"limits":{"memory":"256Mi"}`},
		snapshot.KindThrottledAfterResize: {"took its CPU limit from 2 to 50m. Since then it has been throttled in about 90%", `"limits":{"cpu":"2"}`},
	} {
		finding := snap.Findings[slices.IndexFunc(snap.Findings, func(f snapshot.Finding) bool { return f.Kind == kind })]
		if !strings.Contains(finding.Summary, want[0]) || finding.Advice == nil || !strings.Contains(finding.Advice.Patch, want[1]) {
			t.Errorf("%s says %q, with %+v", kind, finding.Summary, finding.Advice)
		}
		if past := snap.RecentResizesOf(finding.Subject); len(past) != 1 || len(past[0].Aftermath) != 1 || past[0].Trace != finding.Trace {
			t.Errorf("%s has the resizes %+v", finding.Subject, past)
		}
	}
	harness.Must(t, metrics.Expect(1, "podresources_finding", "kind=stale_limit", "severity=warning"))
	if got := brief(metrics, "container_previous_limits", "pod", "resource"); got != "bursty memory 2.68e+08, busy cpu 2, restarter memory 1.34e+08, tuned memory 2.68e+08" {
		t.Errorf("the previous limits are %s", got)
	}
	if got := brief(metrics, "pod_resizes_total", "pod", "outcome"); got != "bursty completed 1, busy completed 1, restarter completed 1, tuned completed 1" {
		t.Errorf("the counts are %s", got)
	}
	var told []string
	for _, event := range e.TakeEvents() {
		switch event := event.(type) {
		case snapshot.ResizeAftermath:
			told = append(told, string(event.Finding.Kind))
		case snapshot.ResizeClosed:
			for _, container := range event.Restarted {
				told = append(told, "restarted "+event.Pod.Name+" "+container)
			}
		}
	}
	if slices.Sort(told); strings.Join(told, ", ") != "oom_after_resize, restarted restarter main, stale_limit, throttled_after_resize" {
		t.Errorf("the events tell of %q", told)
	}
}

func TestHarmKeepsItsAdviceWhileTheAPIServerIsAway(t *testing.T) {
	t.Parallel()
	e := loadShrinks(t).play(t, collector.Config{})
	killedFinding := func() snapshot.Finding {
		findings := e.Snapshot().Findings
		return findings[slices.IndexFunc(findings, func(f snapshot.Finding) bool { return f.Kind == snapshot.KindOOMAfterResize })]
	}
	before := killedFinding()
	e.node.RefuseAPIRequests(http.StatusServiceUnavailable)
	harness.Eventually(t, func() error {
		e.pass(t, time.Minute)
		if e.Snapshot().HasPodStatus {
			return errors.New("the pods' status has not expired")
		}
		return nil
	})
	after := killedFinding()
	if !after.Stale || after.NextStep != before.NextStep || after.Advice == nil || after.Advice.Patch != before.Advice.Patch {
		t.Errorf("got %+v, want %+v marked as stale", after, before)
	}
}

func TestPuttingTheSizesBackClearsTheHarm(t *testing.T) {
	t.Parallel()
	s := loadShrinks(t)
	e := s.play(t, collector.Config{})
	// The kill is still in the status, and counts for nothing under a limit that has risen.
	s[0].status("bursty").LastTerminationState = s[3].status("bursty").LastTerminationState
	s[0].status("restarter").State.Running.StartedAt = metav1.NewTime(e.clock.Now().Add(time.Second))
	e.play(t, s[0].Step)
	if e.pass(t, 6*time.Second); e.harm(t) != "" || len(e.Snapshot().RecentResizesOf("shop/bursty")) != 2 {
		t.Errorf("got %q, after %+v", e.harm(t), e.Snapshot().RecentResizesOf("shop/bursty"))
	}
}

func TestHarmEndsAfterAnHourAndItsResizeIsForgottenAfterAWeek(t *testing.T) {
	t.Parallel()
	e := loadShrinks(t).play(t, collector.Config{})
	lastEnd := e.Snapshot().RecentResizes[0].End
	e.pass(t, time.Hour)
	harness.Must(t, e.scrape(t).ExpectNone("podresources_container_previous_limits"))
	if got := e.harm(t); got != stale || len(e.Snapshot().RecentResizes) != 4 {
		t.Errorf("after an hour, got %q and %d resizes", got, len(e.Snapshot().RecentResizes))
	}
	e.pass(t, 7*24*time.Hour)
	if snap := e.Snapshot(); len(snap.RecentResizes) != 0 || snap.RecentSince.Before(lastEnd) {
		t.Errorf("after a week, got %d resizes since %s", len(snap.RecentResizes), snap.RecentSince)
	}
}

func TestDriftInTheCPURequest(t *testing.T) {
	t.Parallel()
	// shop/alone asks for 2 CPUs, which are 2048 shares.
	for weight, want := range map[string]string{"79": "", "174": "", "1": "drift alone cpu_request", "100": "drift alone cpu_request", "2048 shares": "", "1024 shares": "drift alone cpu_request"} {
		n := loadShrinks(t)[0]
		dir := cgroupOf(t, n.Step, "alone", true)
		n.set("alone", "cpu.weight", weight)
		if shares, isV1 := strings.CutSuffix(weight, " shares"); isV1 {
			n.onCgroupV1()
			n.Files[strings.Replace(dir, "/cgroup/", "/cgroup/cpu,cpuacct/", 1)+"cpu.shares"] = []byte(shares)
		}
		if got := verdicts(t, n.Step); got != want {
			t.Errorf("%s: got %q, want %q", weight, got, want)
		}
	}
}
