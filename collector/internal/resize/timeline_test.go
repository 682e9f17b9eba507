package resize

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const stuckAfter = 2 * time.Minute

func epoch() time.Time { return time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC) }

// timeline drives a Tracker as the poll loop does: with each event at once, and with every pod again at each deadline.
type timeline struct {
	*Tracker
	start, now time.Time
	live       map[string]*snapshot.Pod
	suspended  bool
	events     []snapshot.Event
}

func newTimeline(start time.Time) *timeline {
	l := &timeline{start: start, now: start, live: map[string]*snapshot.Pod{}}
	l.Tracker = NewTracker(stuckAfter, polldata.NewIDs([32]byte{}), func(event snapshot.Event) { l.events = append(l.events, event) })
	return l
}

func (l *timeline) wait(length time.Duration) {
	until := l.now.Add(length)
	for next := l.Deadline(); !next.IsZero() && !next.After(until); next = l.Deadline() {
		if !next.After(l.now) {
			panic(fmt.Sprintf("the deadline %s is not after %s, so the loop would spin", next, l.now))
		}
		l.now = next
		l.seeAll()
	}
	l.now = until
}

func (l *timeline) see(pod *snapshot.Pod) {
	l.live[pod.NodeUID] = pod
	var reported []snapshot.ResizeState
	if pod.Status != nil {
		reported = pod.Status.Reported
	}
	if !l.suspended {
		l.observe(l.now, pod, reported)
	}
}

func (l *timeline) seeAll() {
	for _, uid := range slices.Sorted(maps.Keys(l.live)) {
		l.see(l.live[uid])
	}
}

func (l *timeline) remove(uid string) {
	delete(l.live, uid)
	if !l.suspended {
		l.forget(l.now, uid, snapshot.PodDeleted)
	}
}

func (l *timeline) loseWatch() {
	l.suspended = true
	l.suspend(l.now)
}

// restart replaces the Tracker by one that has its records, and has seen no pod yet.
func (l *timeline) restart() {
	encoded, err := json.Marshal(records.Resizes{Pods: l.Records()})
	if err != nil {
		panic(err)
	}
	var saved records.Resizes
	if err := json.Unmarshal(encoded, &saved); err != nil {
		panic(err)
	}
	next := NewTracker(stuckAfter, l.ids, l.emit)
	next.totals = l.totals // so that a test can count over all of them
	next.Restore(saved, l.now, l.now)
	l.Tracker = next
	l.suspended = true
}

func (l *timeline) regainWatch() {
	l.suspended = false
	l.forgetAllBut(l.now, func(uid string) bool { return l.live[uid] != nil })
	l.seeAll()
}

func (l *timeline) second(at time.Time) int { return int(at.Sub(l.start).Round(time.Second).Seconds()) }

func stateWords(state snapshot.ResizeState) string {
	return strings.TrimSuffix(string(state.Name)+":"+string(state.Cause), ":")
}

// story tells a pod's events, and then what is still open, with times in seconds from the start.
func (l *timeline) story(name string) string {
	var parts []string
	tell := func(pod snapshot.PodRef, format string, args ...any) {
		if pod.Name == name {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	for _, event := range l.events {
		switch event := event.(type) {
		case snapshot.ResizeStateEnded:
			tell(event.Pod, "%s %d-%d", stateWords(event.State), l.second(event.State.Since), l.second(event.End))
		case snapshot.ResizeStuck:
			tell(event.Pod, "stuck %d", l.second(event.At))
		case snapshot.ResizeClosed:
			tell(event.Pod, "%s %d-%d", strings.ToUpper(string(event.Outcome)), l.second(event.Start), l.second(event.End))
		}
	}
	for uid, pod := range l.live {
		if open := l.openResize(uid); open != nil {
			for _, state := range open.States {
				tell(pod.PodRef, "%s %d-", stateWords(state), l.second(state.Since))
			}
			tell(pod.PodRef, "OPEN %d-", l.second(open.Start))
		}
	}
	return strings.Join(parts, ", ")
}

// webAt returns a running pod whose one container has these CPU requests. A stage of 0 is unknown.
func webAt(desired, allocated, actuated, actual snapshot.Amount, reported ...snapshot.ResizeState) *snapshot.Pod {
	cpu := func(millicores snapshot.Amount) snapshot.Size { return snapshot.Size{snapshot.CPURequest: millicores} }
	return &snapshot.Pod{
		PodRef: snapshot.PodRef{Namespace: "shop", Name: "web", UID: "web-1"}, NodeUID: "web-1",
		Status: &snapshot.PodStatus{Phase: "Running", Reported: reported},
		Containers: []snapshot.Container{{Name: "app", Running: true, Sizes: snapshot.Sizes{
			Desired: cpu(desired), Allocated: cpu(allocated), Actuated: cpu(actuated), Actual: cpu(actual),
		}}},
	}
}

func settledAt(millicores snapshot.Amount) *snapshot.Pod {
	return webAt(millicores, millicores, millicores, millicores)
}

func condition(name snapshot.StateName, cause snapshot.Cause, since time.Time) snapshot.ResizeState {
	return snapshot.ResizeState{Name: name, Cause: cause, Since: since}
}
