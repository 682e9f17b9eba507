package events

import (
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

// scene is a stand-in API server, and a clock that only snapshots tell.
type scene struct {
	t      *testing.T
	node   *simnode.Node
	writer *Writer
	now    time.Time
	blind  bool
}

func newScene(t *testing.T) *scene {
	t.Helper()
	s := &scene{t: t, node: harness.StartNode(t), now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	s.restart()
	return s
}

func (s *scene) restart() {
	var err error
	s.writer, err = New(Config{Kubeconfig: s.node.Kubeconfig(), Logger: slog.New(slog.DiscardHandler)})
	harness.Must(s.t, err)
}

func web() snapshot.PodRef { return snapshot.PodRef{Namespace: "shop", Name: "web", UID: "u"} }

func drift(container string, confirmed bool) snapshot.Finding {
	return snapshot.Finding{
		Kind: snapshot.KindDrift, Severity: snapshot.Warning, Pod: new(web()), Container: container, Title: "has drifted", Confirmed: confirmed,
		Explanation: snapshot.Explanation{Summary: "It says\x1b[2J.", NextStep: "Recreate it."},
	}
}

// show takes a snapshot a second after the last, and returns the reasons of all Events so far.
func (s *scene) show(findings ...snapshot.Finding) (reasons []string) {
	s.now = s.now.Add(time.Second)
	s.writer.catchUp(s.t.Context(), &snapshot.Snapshot{
		Node: "n1", TakenAt: s.now, Sources: []snapshot.Source{{Name: snapshot.SourceCgroups, Up: !s.blind}},
		State: &snapshot.State{Pods: []snapshot.Pod{{PodRef: web()}}, Findings: findings},
	})
	for _, event := range s.node.Events() {
		reasons = append(reasons, event.Reason)
	}
	return reasons
}

func (s *scene) expect(when, want string, got []string) {
	s.t.Helper()
	if strings.Join(got, " ") != want {
		s.t.Fatalf("%s: got %v, want %s", when, got, want)
	}
}

func TestAFindingIsToldOnceAndSoIsItsEnd(t *testing.T) {
	s := newScene(t)
	s.expect("unconfirmed", "", s.show(drift("app", false)))
	s.expect("confirmed", "DriftFinding", s.show(drift("app", true)))
	s.restart()
	s.expect("after a restart", "DriftFinding", s.show(drift("app", false)))
	s.expect("confirmed again", "DriftFinding", s.show(drift("app", true)))
	s.blind = true
	s.expect("out of sight", "DriftFinding", s.show())
	s.blind = false
	s.expect("cleared", "DriftFinding DriftCleared", s.show())
	s.restart()
	s.expect("back again", "DriftFinding DriftCleared DriftFinding", s.show(drift("app", true)))

	event := s.node.Events()[0]
	if want := "Container app: has drifted. It says [2J. Next: Recreate it."; event.Message != want || event.InvolvedObject.UID != "u" || event.Namespace != "shop" {
		t.Errorf("got %+v", event)
	}
}

func TestABriefOutageIsNoEvent(t *testing.T) {
	s := newScene(t)
	down := snapshot.Finding{Kind: snapshot.KindSourceDown, Severity: snapshot.Warning, Subject: string(snapshot.SourceCgroups), Confirmed: true}
	s.expect("at first", "", s.show(down))
	s.now = s.now.Add(outageWait)
	s.expect("once it has lasted", "SourceDownFinding", s.show(down))
}

func TestAResizeThatChangesItsStateHasNotCleared(t *testing.T) {
	s := newScene(t)
	for _, state := range []string{"deferred", "in_progress"} {
		s.expect(state, "ResizeFinding", s.show(snapshot.Finding{Kind: snapshot.KindResize, Severity: snapshot.Info, Pod: new(web()), About: []string{state}, Confirmed: true}))
	}
}

func TestAFloodIsSpreadOutWorstFirst(t *testing.T) {
	s := newScene(t)
	var flood []snapshot.Finding
	for i := range 50 {
		flood = append(flood, drift(strconv.Itoa(i), true))
	}
	flood = append(flood, snapshot.Finding{Kind: snapshot.KindStateRefused, Severity: snapshot.Critical, Subject: "cpu_manager_state", Confirmed: true})
	atOnce := s.show(flood...)
	s.now = s.now.Add(3 * period)
	if later := s.show(flood...); len(atOnce) != burst || len(later) != burst+3 || s.node.Events()[0].InvolvedObject.Kind != "Node" {
		t.Errorf("got %v, and then %d", atOnce, len(later))
	}
}

func TestARefusalIsCountedAndAnOutageIsTriedAgain(t *testing.T) {
	for code, want := range map[int]string{http.StatusForbidden: "", http.StatusServiceUnavailable: "DriftFinding"} {
		s := newScene(t)
		s.node.RefuseEvents(code)
		s.show(drift("app", true))
		s.node.RefuseEvents(0)
		if s.expect(http.StatusText(code), want, s.show(drift("app", true))); s.writer.Failed() != 1 {
			t.Errorf("%d failures were counted", s.writer.Failed())
		}
	}
}
