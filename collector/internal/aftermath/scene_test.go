package aftermath

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	mebibyte = 1 << 20

	cpuRequest, cpuLimit       = snapshot.CPURequest, snapshot.CPULimit
	memoryRequest, memoryLimit = snapshot.MemoryRequest, snapshot.MemoryLimit

	podID = "pod"
)

// scene is a node with one pod, whose container "app" has run for a day. Things happen to it, and a History looks on.
type scene struct {
	t       testing.TB
	history *History
	now     time.Time

	pod      polldata.Pod
	app      *polldata.Container
	open     *snapshot.Resize
	limits   map[string]snapshot.Size
	counters map[string]polldata.Counters
	runs     int

	isGone, isStale, hasNoCgroups bool
	events                        []snapshot.Event
	joined                        *polldata.Joined
	emitted                       []snapshot.Event
}

func newScene(t testing.TB) *scene {
	s := &scene{t: t, now: time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC)}
	started := s.now.Add(-24 * time.Hour)
	size := snapshot.Size{cpuRequest: 1000, cpuLimit: 2000, memoryRequest: 128 * mebibyte, memoryLimit: 256 * mebibyte}
	s.pod = polldata.Pod{
		PodRef:     snapshot.PodRef{Namespace: "shop", Name: "web", UID: podID},
		NodeUID:    podID,
		Status:     &snapshot.PodStatus{Phase: "Running", StartedAt: started},
		Containers: []polldata.Container{{Name: "app", Running: true, RuntimeID: "run-0", StartedAt: started, Sizes: snapshot.Sizes{Desired: size, Actual: size}}},
	}
	s.app = &s.pod.Containers[0]
	s.limits = map[string]snapshot.Size{podID: size, "run-0": size}
	s.counters = map[string]polldata.Counters{podID: newCounters(), "run-0": newCounters()}
	s.startExporter()
	return s
}

func newCounters() polldata.Counters {
	known := polldata.Pressure{IsKnown: true}
	return polldata.Counters{HasPeriods: true, HasOOMKills: true, HasLimitHits: true, CPUPressure: known, MemoryPressure: known}
}

func (s *scene) startExporter() {
	s.history = NewHistory(s.now, func(event snapshot.Event) { s.emitted = append(s.emitted, event) })
}

// replaceExporter stops the exporter, lets things happen, and starts another on the first one's records.
func (s *scene) replaceExporter(meanwhile ...step) {
	text, err := json.Marshal(s.history.Records())
	var saved records.Aftermath
	if err == nil {
		err = json.Unmarshal(text, &saved)
	}
	if err != nil {
		s.t.Fatal(err)
	}
	savedAt := s.now
	s.history = nil
	s.do(meanwhile...)
	s.now = s.now.Add(10 * time.Second)
	s.startExporter()
	s.history.Restore(saved, savedAt)
	s.poll()
}

// poll reads the counters as the source does: those of a watched pod, and of one whose resize was just asked for.
func (s *scene) poll() {
	if s.history == nil {
		return
	}
	in := &polldata.Inputs{Now: s.now}
	in.Pods = polldata.Reading[polldata.Pods]{Fresh: !s.isStale, Value: &polldata.Pods{HasStatus: true, ByNodeUID: map[string]*polldata.Pod{}}}
	in.PodUpdates = []polldata.Update[polldata.Pod]{{Kind: polldata.Changed, Items: []*polldata.Pod{&s.pod}}}
	if !s.isGone {
		in.Pods.Value.ByNodeUID[podID] = &s.pod
	}
	pod := s.pod.Publish()
	if s.open != nil {
		pod.Resize = new(*s.open)
	}
	if !s.hasNoCgroups {
		in.Health = []snapshot.Source{{Name: snapshot.SourceCgroups, Up: true}}
		in.Cgroups = polldata.Reading[polldata.Cgroups]{Fresh: true, Value: &polldata.Cgroups{Counters: map[string]polldata.Counters{}}}
		if _, isWatched := s.history.Watched()[podID]; isWatched || s.now.Sub(s.pod.Status.ResizeAskedAt) < 10*time.Second {
			in.Cgroups.Value.Counters = maps.Clone(s.counters)
		}
		pod.Cgroup = &snapshot.Cgroup{Limits: s.limits[podID]}
		if s.app.Running {
			pod.Containers[0].Cgroup = &snapshot.Cgroup{Limits: s.limits[s.app.RuntimeID]}
		}
	}
	s.joined = &polldata.Joined{State: &snapshot.State{}}
	if !s.isGone && !s.pod.Status.Finished() {
		s.joined.State.Pods = []snapshot.Pod{pod}
	}
	s.history.Update(in, s.joined, s.events)
	s.events = nil
	for _, harm := range s.joined.Harms {
		s.joined.State.Findings = append(s.joined.State.Findings, snapshot.Finding{ID: string(harm.Kind), Kind: harm.Kind, Confirmed: true, Trace: harm.Trace})
	}
	s.history.AddResizes(s.now, s.joined)
}

// harms spells each as its kind, its field, and the amount to go back to in millicores or MiB.
func (s *scene) harms() string {
	var all []string
	for _, harm := range s.joined.Harms {
		text := strings.TrimSuffix(string(harm.Kind), "_after_resize")
		if harm.MayBeEitherLimit {
			all = append(all, text+" either")
			continue
		}
		text += " " + harm.Field.String()
		if len(harm.Baselines) > 0 {
			text += fmt.Sprint(" ", int64(harm.Baselines[0].Old[harm.Field]/unitOf(harm.Field)))
		}
		all = append(all, text)
	}
	slices.Sort(all)
	return strings.Join(all, ", ")
}

func unitOf(field snapshot.Field) snapshot.Amount {
	if field.Resource() == snapshot.ResourceMemory {
		return mebibyte
	}
	return 1
}

// A step is something that happens. Most end with a poll.
type step func(*scene)

func (s *scene) do(steps ...step) {
	for _, next := range steps {
		next(s)
	}
}

// timeline is some steps, and the harms that hold after them.
type timeline struct {
	steps []step
	want  string
}

func after(want string, steps ...step) timeline { return timeline{steps, want} }

// runTimelines plays each as it is, and again with a new exporter at its end, which must say the same in its first poll.
func runTimelines(t *testing.T, timelines map[string]timeline) {
	for name, test := range timelines {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.poll()
			s.do(test.steps...)
			if got := s.harms(); got != test.want {
				t.Fatalf("got %q, want %q", got, test.want)
			}
			s.replaceExporter()
			if got := s.harms(); got != test.want {
				t.Errorf("the next exporter has %q, want %q", got, test.want)
			}
		})
	}
}

func wait(duration time.Duration) step {
	return func(s *scene) {
		s.now = s.now.Add(duration)
		s.poll()
	}
}

func all(steps ...step) step { return func(s *scene) { s.do(steps...) } }

func withoutExporter(steps ...step) step { return func(s *scene) { s.replaceExporter(steps...) } }

func withoutCgroups(s *scene) { s.hasNoCgroups = true }

func onCgroupV1(s *scene) {
	s.count(func(c *polldata.Counters) { *c = polldata.Counters{HasPeriods: true, HasOOMKills: true} })
}

// amounts are those of a resize, in millicores or MiB.
type amounts map[snapshot.Field]snapshot.Amount

// ask opens a resize in a state.
func ask(asked amounts, state snapshot.StateName) step {
	return func(s *scene) {
		s.now = s.now.Add(15 * time.Second)
		change := snapshot.SizeChange{Container: "app", Old: s.app.Sizes.Desired}
		for field, amount := range asked {
			s.app.Sizes.Desired[field] = amount * unitOf(field)
		}
		change.New = s.app.Sizes.Desired
		s.pod.Status.ResizeAskedAt = s.now
		s.open = &snapshot.Resize{
			Start:   s.now,
			States:  []snapshot.ResizeState{{Name: state}},
			Changes: []snapshot.SizeChange{change},
			Trace:   snapshot.SpanRef{TraceID: s.now.String()},
		}
		s.poll()
	}
}

// apply is the kubelet's work. It leaves the pod's cgroup alone while the container is down.
func apply(s *scene) {
	s.app.Sizes.Actual = s.app.Sizes.Desired
	if s.app.Running {
		s.limits[podID] = s.app.Sizes.Desired
		s.limits[s.app.RuntimeID] = s.app.Sizes.Desired
	}
	s.open.States = nil
	wait(time.Second)(s)
}

func settle(s *scene) {
	closed := snapshot.ClosedResize{Pod: s.pod.PodRef, Start: s.open.Start, End: s.now, Outcome: snapshot.Completed, Changes: s.open.Changes, Trace: s.open.Trace}
	s.events = append(s.events, snapshot.ResizeClosed{ClosedResize: closed, AskedAt: s.open.Start})
	s.open = nil
	wait(5 * time.Second)(s)
}

func resizeTo(asked amounts) step { return all(ask(asked, snapshot.InProgress), apply, settle) }

// count changes the counters of the pod's cgroup and of the container's.
func (s *scene) count(change func(*polldata.Counters)) {
	for id, counters := range s.counters {
		change(&counters)
		s.counters[id] = counters
	}
}

func countKill(atLimit bool) step {
	return func(s *scene) {
		s.count(func(c *polldata.Counters) {
			c.OOMKills++
			if atLimit && c.HasLimitHits {
				c.LimitHits++
			}
		})
	}
}

// stop ends the container's run, a moment from now.
func stop(end polldata.ContainerEnd) step {
	return func(s *scene) {
		s.now = s.now.Add(2 * time.Second)
		end.StartedAt = s.app.StartedAt
		end.FinishedAt = s.now
		delete(s.counters, s.app.RuntimeID)
		s.app.Ends = []polldata.ContainerEnd{end}
		s.app.Running, s.app.RuntimeID, s.app.StartedAt = false, "", time.Time{}
		s.poll()
	}
}

func start(s *scene) {
	s.now = s.now.Add(time.Second)
	s.runs++
	s.app.RestartCount++
	s.app.Running, s.app.RuntimeID, s.app.StartedAt = true, fmt.Sprint("run-", s.runs), s.now
	s.limits[s.app.RuntimeID] = s.app.Sizes.Actual
	s.counters[s.app.RuntimeID] = newCounters()
	s.poll()
}

func stopAsOOMKilled() step { return stop(polldata.ContainerEnd{HadOOMKill: true, WasOOMKilled: true}) }

// killAndStayDown leaves the container in its back-off.
func killAndStayDown(s *scene) { s.do(countKill(true), stopAsOOMKilled()) }

func kill(s *scene) { s.do(killAndStayDown, start) }

func killByTheNode(s *scene) { s.do(countKill(false), stopAsOOMKilled(), start) }

func killChild(s *scene) { s.do(countKill(true), wait(2*time.Second)) }

func crash(s *scene) { s.do(stop(polldata.ContainerEnd{}), start) }

// work runs the container for some periods, of which some are throttled.
func work(periods, throttled int64) step {
	return func(s *scene) {
		s.count(func(c *polldata.Counters) {
			c.Periods += periods
			c.Throttled += throttled
		})
		wait(time.Duration(periods) * 100 * time.Millisecond)(s)
	}
}

// stall has the container wait for a resource, as it has for long.
func stall(resource resource, fraction float64) step {
	return func(s *scene) {
		pressure := polldata.Pressure{Last10s: fraction, Last60s: fraction, Last300s: fraction, IsKnown: true}
		s.count(func(c *polldata.Counters) {
			if resource == cpu() {
				c.CPUPressure = pressure
			} else {
				c.MemoryPressure = pressure
			}
		})
		wait(time.Second)(s)
	}
}
