package waiting

import (
	"context"
	"errors"
	"testing"
	"time"

	clocktesting "k8s.io/utils/clock/testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/clusterreport"
)

// world is what the API server and the exporter answer. It starts with a resize that is applied down to the kernel.
type world struct {
	pod             snapshot.Pod
	findings        []snapshot.Finding
	podErr, nodeErr error
}

func start() time.Time { return time.Unix(1_000_000, 0) }

func newWorld() *world {
	size := snapshot.Size{1000, 2000, 64 << 20, 128 << 20}
	app := snapshot.Container{Name: "app", Running: true, Sizes: snapshot.Sizes{Desired: size, Allocated: size, Actual: size}, Cgroup: &snapshot.Cgroup{Limits: size}}
	return &world{pod: snapshot.Pod{
		PodRef: snapshot.PodRef{Namespace: "shop", Name: "web", UID: "1"}, Containers: []snapshot.Container{app},
		Status: &snapshot.PodStatus{Phase: "Running", Generation: 2, ObservedGeneration: 2, ResizeAskedAt: start()},
	}}
}

// span is a change to the world that holds from one second until another.
type span struct {
	from, until int
	change      func(*world)
}

func run(t *testing.T, watchHarm time.Duration, spans []span) (clusterreport.WaitOutcome, int) {
	t.Helper()
	clock := clocktesting.NewFakeClock(start())
	seconds := func() int { return int(clock.Since(start()).Seconds()) }
	now := func() *world {
		w := newWorld()
		for _, span := range spans {
			if span.from <= seconds() && seconds() < span.until {
				span.change(w)
			}
		}
		return w
	}
	waiter := Waiter{Timeout: 5 * time.Minute, WatchHarm: watchHarm, Clock: clock}
	waiter.Pod = func(context.Context) (*snapshot.Pod, error) { return &now().pod, now().podErr }
	waiter.Node = func(context.Context) (*snapshot.Snapshot, error) {
		state := &snapshot.State{Pods: []snapshot.Pod{now().pod}, HasPodStatus: true, Findings: now().findings}
		sources := []snapshot.Source{{Name: snapshot.SourcePods, Up: true}, {Name: snapshot.SourceCgroups, Up: true}}
		return &snapshot.Snapshot{Sources: sources, State: state}, now().nodeErr
	}
	result, err := waiter.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return result.Outcome, seconds()
}

func TestHowAndWhenAWaitEnds(t *testing.T) {
	const ever, watch = 1000, 2 * time.Minute
	reports := func(name snapshot.StateName, generation int64) func(*world) {
		return func(w *world) {
			w.pod.Status.Reported = []snapshot.ResizeState{{Name: name}}
			w.pod.Status.PendingGeneration = generation
		}
	}
	finds := func(kind snapshot.FindingKind, since time.Duration, isConfirmed bool) func(*world) {
		return func(w *world) {
			w.findings = []snapshot.Finding{{Kind: kind, Pod: &w.pod.PodRef, Since: start().Add(since), Confirmed: isConfirmed, Severity: snapshot.Warning}}
		}
	}
	unseen := func(w *world) { w.pod.Status.ObservedGeneration = 1 }
	oldLimitInKernel := func(w *world) { w.pod.Cgroup = &snapshot.Cgroup{Limits: snapshot.Size{snapshot.MemoryLimit: 64 << 20}} }
	gone := func(w *world) { w.podErr = ErrGone }
	apiDown := func(w *world) { w.podErr = errors.New("down") }
	exporterDown := func(w *world) { w.nodeErr = errors.New("down") }
	noExporter := func(w *world) { w.nodeErr = ErrNoExporter }
	waits := span{0, ever, reports(snapshot.Deferred, 2)}
	const oom = snapshot.KindOOMAfterResize

	for name, test := range map[string]struct {
		watchHarm time.Duration
		spans     []span
		want      clusterreport.WaitOutcome
		after     int
	}{
		"applied already":                 {0, nil, "applied", 0},
		"not yet seen by the kubelet":     {0, []span{{0, 8, unseen}}, "applied", 8},
		"deferred, and then it has room":  {0, []span{{0, 60, reports(snapshot.Deferred, 2)}, {60, 62, reports(snapshot.InProgress, 0)}}, "applied", 62},
		"deferred for good":               {0, []span{waits}, "timeout", 300},
		"infeasible":                      {0, []span{{0, 2, unseen}, {2, ever, reports(snapshot.Infeasible, 2)}}, "infeasible", 2},
		"the spec before was infeasible":  {0, []span{{0, 70, reports(snapshot.Infeasible, 1)}}, "applied", 70},
		"its generation is never renewed": {0, []span{{0, ever, reports(snapshot.Infeasible, 1)}}, "infeasible", 90},
		"no generation is given":          {0, []span{{0, ever, reports(snapshot.Infeasible, 0)}}, "infeasible", 5},
		"nor for the spec before":         {0, []span{{0, 3, reports(snapshot.Infeasible, 0)}}, "applied", 3},
		"the kernel is late":              {0, []span{{0, 4, oldLimitInKernel}}, "applied", 4},
		"the kernel never has it":         {0, []span{{0, ever, oldLimitInKernel}}, "timeout", 300},
		"no exporter":                     {0, []span{{0, ever, noExporter}}, "applied", 0},
		"the pod goes":                    {0, []span{waits, {9, ever, gone}}, "gone", 9},
		"it is being deleted":             {0, []span{waits, {9, ever, func(w *world) { w.pod.Status.Deleting = true }}}, "gone", 9},
		"another takes its name":          {0, []span{{0, 9, unseen}, {9, ever, func(w *world) { w.pod.UID = "2" }}}, "gone", 9},
		"the API server fails a while":    {0, []span{{0, 5, unseen}, {3, 20, apiDown}}, "applied", 20},
		"it fails to the end":             {0, []span{waits, {3, ever, apiDown}}, "unknown", 300},

		"no harm":                        {watch, []span{{0, 5, unseen}}, "applied", 125},
		"a kill":                         {watch, []span{{30, ever, finds(oom, 30*time.Second, true)}}, "harmed", 30},
		"harm that is not confirmed":     {watch, []span{{30, ever, finds(snapshot.KindThrottledAfterResize, 30*time.Second, false)}}, "applied", 120},
		"a finding that is no harm":      {watch, []span{{30, ever, finds(snapshot.KindDeviceUnhealthy, 30*time.Second, true)}}, "applied", 120},
		"earlier harm that it ends":      {watch, []span{{0, 30, finds(oom, -time.Minute, true)}}, "applied", 120},
		"earlier harm that goes on":      {watch, []span{{0, ever, finds(oom, -time.Minute, true)}}, "harmed", 120},
		"the pod goes while watched":     {watch, []span{{30, ever, gone}}, "gone", 30},
		"the exporter is replaced":       {watch, []span{{30, 50, exporterDown}}, "applied", 120},
		"the exporter fails to the end":  {watch, []span{{30, ever, exporterDown}}, "unknown", 120},
		"there is none to watch through": {watch, []span{{0, ever, noExporter}}, "unknown", 0},
	} {
		if got, after := run(t, test.watchHarm, test.spans); got != test.want || after != test.after {
			t.Errorf("%s: got %s after %ds, want %s after %ds", name, got, after, test.want, test.after)
		}
	}
}
