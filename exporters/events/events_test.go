package events

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

// scene is a stand-in API server, and a clock that only snapshots tell.
type scene struct {
	t         *testing.T
	node      *simnode.Node
	writer    *Writer
	restored  []snapshot.Finding
	now       time.Time
	pods      []snapshot.Pod
	conflicts []snapshot.Conflict
}

func pod(namespace, name string) snapshot.PodRef {
	return snapshot.PodRef{Namespace: namespace, Name: name, UID: name + "-uid"}
}

func newScene(t *testing.T) *scene {
	t.Helper()
	t.Parallel()
	s := &scene{t: t, node: harness.StartNode(t), now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	for _, ref := range []snapshot.PodRef{pod("ml", "trainer"), pod("shop", "cart"), pod("shop", "web")} {
		s.pods = append(s.pods, snapshot.Pod{PodRef: ref, NodeUID: ref.UID})
	}
	s.restart()
	return s
}

func (s *scene) restart(restored ...snapshot.Finding) {
	s.restored = restored
	var err error
	s.writer, err = New(s.node.Kubeconfig(), slog.New(slog.DiscardHandler))
	harness.Must(s.t, err)
	s.writer.store.timeout = harness.Patience
}

func drift(on snapshot.PodRef, container string) snapshot.Finding {
	return snapshot.Finding{
		ID: "drift " + on.String() + container, Kind: snapshot.KindDrift, Severity: snapshot.Warning, Pod: &on, Container: container,
		Title: "has drifted", Confirmed: true, Explanation: snapshot.Explanation{Summary: "It says\x1b[2J.", NextStep: "Recreate it."},
	}
}

func webDrift() snapshot.Finding { return drift(pod("shop", "web"), "app") }

func resize(state, nextStep string) snapshot.Finding {
	return snapshot.Finding{
		ID: "resize", Kind: snapshot.KindResize, Severity: snapshot.Info, Pod: new(pod("shop", "web")), About: []string{state},
		Title: "resize is " + state, Confirmed: true, Explanation: snapshot.Explanation{Summary: "It waits.", NextStep: nextStep},
	}
}

func (s *scene) snapshot(findings ...snapshot.Finding) *snapshot.Snapshot {
	return &snapshot.Snapshot{Node: "n1", TakenAt: s.now, Restored: s.restored, State: &snapshot.State{Pods: s.pods, Conflicts: s.conflicts, Findings: findings}}
}

// show takes a snapshot a second after the last, and returns once its writes have ended.
func (s *scene) show(findings ...snapshot.Finding) {
	s.now = s.now.Add(time.Second)
	s.node.ExpireEvents(s.now.Add(-time.Hour))
	s.writer.schedule.update(s.snapshot(findings...))
	for s.writer.startWrites(s.t.Context()); len(s.writer.schedule.writing) > 0; s.writer.startWrites(s.t.Context()) {
		s.writer.record(<-s.writer.results)
	}
}

// hold shows the same findings every five seconds.
func (s *scene) hold(length time.Duration, findings ...snapshot.Finding) {
	for end := s.now.Add(length); s.now.Before(end); {
		s.now = s.now.Add(4 * time.Second)
		s.show(findings...)
	}
}

// on returns an object's Events in the order of kubectl describe.
func (s *scene) on(name string) []corev1.Event {
	events := slices.DeleteFunc(s.node.Events(), func(event corev1.Event) bool { return event.InvolvedObject.Name != name })
	slices.SortFunc(events, func(a, b corev1.Event) int { return a.LastTimestamp.Compare(b.LastTimestamp.Time) })
	return events
}

func (s *scene) expectReasons(when, name, want string) {
	s.t.Helper()
	var reasons []string
	for _, event := range s.on(name) {
		reasons = append(reasons, event.Reason)
	}
	if got := strings.Join(reasons, " "); got != want {
		s.t.Fatalf("%s: %s has the Events %q, want %q", when, name, got, want)
	}
}

func (s *scene) expectNewest(name, want string) {
	s.t.Helper()
	if events := s.on(name); len(events) == 0 || events[len(events)-1].Message != want {
		s.t.Fatalf("%s has the Events %v, want the newest to say %q", name, events, want)
	}
}

func TestAFindingHasOneEventAndSoHasItsEnd(t *testing.T) {
	s := newScene(t)
	unconfirmed, stale := webDrift(), webDrift()
	unconfirmed.Confirmed, stale.Stale = false, true
	s.show(unconfirmed)
	s.expectReasons("unconfirmed", "web", "")
	s.show(webDrift())
	s.expectNewest("web", "Container app: has drifted. It says [2J. Next: Recreate it.")
	s.restart()
	s.show(unconfirmed)
	s.show(webDrift())
	s.expectReasons("after a restart", "web", "DriftFinding")
	s.hold(renewAfter+time.Minute, stale)
	s.expectNewest("web", staleWarning+"Container app: has drifted. It says [2J. Next: Recreate it.")
	s.show()
	s.expectReasons("cleared", "web", "DriftFinding DriftCleared")
	s.expectNewest("web", "This no longer holds: container app: has drifted.")
	s.restart()
	s.show(webDrift())
	s.expectReasons("back again", "web", "DriftCleared DriftFinding")
	if event := s.on("web")[1]; event.Count != 4 || event.FirstTimestamp.Second() != 2 || event.InvolvedObject.UID != "web-uid" || event.Namespace != "shop" {
		t.Errorf("got %+v", event)
	}
}

func TestARestoredFindingsEventIsNotSentTwice(t *testing.T) {
	s := newScene(t)
	finding := webDrift()
	finding.FirstSeen = s.now
	stale := finding
	stale.Stale = true
	s.hold(10*time.Minute, finding)
	s.restart(finding)
	s.show(stale)
	s.hold(9*time.Minute, finding)
	if writes := s.node.EventWrites(); writes != 1 {
		t.Errorf("there were %d writes, want 1", writes)
	}
	s.hold(2*time.Minute, finding)
	if writes := s.node.EventWrites(); writes != 2 {
		t.Errorf("there were %d writes by the first one's renewal, want 2", writes)
	}
}

func TestWhatHappenedWhileNoExporterRanGetsItsEvent(t *testing.T) {
	s := newScene(t)
	deferred := resize("deferred", "Wait.")
	s.show(deferred)
	s.restart(deferred)
	s.show(resize("infeasible", "Revert."))
	s.expectNewest("web", "Resize is infeasible. It waits. Next: Revert.")
	s.restart(resize("infeasible", "Revert."))
	s.show()
	s.expectReasons("mended meanwhile", "web", "ResizeFinding ResizeCleared")

	// It was back and saved, and the exporter was killed before it had written that.
	deferred.FirstSeen = s.now
	s.restart(deferred)
	s.show(deferred)
	s.expectReasons("never written", "web", "ResizeCleared ResizeFinding")
}

func TestAPodThatHasGoneGetsNoEventAndIsForgotten(t *testing.T) {
	s := newScene(t)
	s.show(webDrift(), drift(pod("shop", "cart"), "api"))
	s.pods = s.pods[:2]
	s.hold(2 * noticePeriod)
	s.expectReasons("gone", "web", "DriftFinding")
	s.expectReasons("still there", "cart", "DriftFinding DriftCleared")
	if s.hold(noticePeriod); len(s.writer.schedule.entries) != 0 {
		t.Errorf("%d findings are remembered", len(s.writer.schedule.entries))
	}
}

func TestABriefOutageIsNoEvent(t *testing.T) {
	s := newScene(t)
	down := snapshot.Finding{ID: "down", Kind: snapshot.KindSourceDown, Severity: snapshot.Warning, Subject: "cgroups", Confirmed: true, FirstSeen: s.now}
	s.hold(50*time.Second, down)
	s.show()
	s.expectReasons("brief", "n1", "")
	s.hold(10*time.Second, down)
	s.expectReasons("once it has lasted", "n1", "SourceDownFinding")
}

func TestASecondLostDeviceClearsNothing(t *testing.T) {
	s := newScene(t)
	lost := func(confirmed bool, ids ...string) snapshot.Finding {
		return snapshot.Finding{
			ID: "lost", Kind: snapshot.KindDeviceLost, Severity: snapshot.Warning, Subject: "example.com/gpu", Title: "is lost",
			About: ids, Confirmed: confirmed, Explanation: snapshot.Explanation{Summary: strings.Join(ids, " and ") + " went."},
		}
	}
	s.show(lost(true, "x"))
	s.show(lost(true, "x"), lost(false, "y"))
	s.expectNewest("n1", "example.com/gpu: is lost. x went.")
	s.show(lost(true, "x", "y"))
	s.expectNewest("n1", "example.com/gpu: is lost. x and y went.")
	s.show(lost(false, "z"))
	s.expectReasons("while any is lost", "n1", "DeviceLostFinding")
}

func TestTheEventFollowsTheStateAndTheAdvice(t *testing.T) {
	s := newScene(t)
	s.show(resize("deferred", "Wait."))
	s.show(resize("deferred", "Ask for less."))
	s.expectNewest("web", "Resize is deferred. It waits. Next: Ask for less.")
	s.show(resize("infeasible", "Revert."))
	s.expectNewest("web", "Resize is infeasible. It waits. Next: Revert.")
	s.show(resize("infeasible", "Revert."), resize("error", "Look."))
	s.expectNewest("web", "Resize is infeasible. It waits. Next: Revert. Resize is error. It waits. Next: Look.")

	s.restart()
	s.show(resize("deferred", "Free memory."))
	s.expectNewest("web", "Resize is deferred. It waits. Next: Free memory.")
	s.expectReasons("in the end", "web", "ResizeFinding")
}

func TestWhatKeepsChangingIsWrittenSeldomAndEndsUpTrue(t *testing.T) {
	const length = 10 * time.Minute
	for name, test := range map[string]struct {
		at        func(step int) []snapshot.Finding
		maxWrites int
	}{
		"summary": {func(step int) []snapshot.Finding {
			finding := resize("deferred", "Wait.")
			finding.Summary = strconv.Itoa(step)
			return []snapshot.Finding{finding}
		}, 3},
		"advice":   {func(step int) []snapshot.Finding { return []snapshot.Finding{resize("deferred", strconv.Itoa(step))} }, 14},
		"presence": {func(step int) []snapshot.Finding { return []snapshot.Finding{resize("deferred", "Wait.")}[:step%2] }, 16},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			for step := range int(length / time.Second) {
				s.show(test.at(step)...)
			}
			if writes := s.node.EventWrites(); writes < 2 || writes > test.maxWrites {
				t.Errorf("there were %d writes, want 2 to %d", writes, test.maxWrites)
			}
			if name == "presence" {
				s.hold(noticePeriod, resize("infeasible", "Revert."))
			}
			s.show(resize("infeasible", "Revert."))
			s.expectNewest("web", "Resize is infeasible. It waits. Next: Revert.")
		})
	}
}

func TestAnEventOutlivesTheHourAndReturnsIfItIsDeleted(t *testing.T) {
	s := newScene(t)
	for range 18 {
		s.hold(10*time.Minute, webDrift())
		s.expectReasons(s.now.String(), "web", "DriftFinding")
	}
	if writes := s.node.EventWrites(); writes != 9 {
		t.Errorf("three hours took %d writes, want 9", writes)
	}
	s.node.ExpireEvents(s.now.Add(time.Hour))
	s.hold(renewAfter, webDrift())
	s.expectReasons("after it was deleted", "web", "DriftFinding")
}

func TestAStaticPodsEventHasTheMirrorAnnotationsUID(t *testing.T) {
	s := newScene(t)
	s.pods[2].NodeUID = "mirror"
	s.show(webDrift())
	s.show()
	if events := s.on("web"); len(events) != 2 || events[0].InvolvedObject.UID != "mirror" || events[1].InvolvedObject.UID != "mirror" {
		t.Errorf("got %v", events)
	}
}

func TestAnEventNamesNoPodOfAnotherNamespace(t *testing.T) {
	s := newScene(t)
	holders := []snapshot.PodRef{pod("ml", "trainer"), pod("shop", "cart"), pod("shop", "web")}
	s.conflicts = []snapshot.Conflict{{Resource: "example.com/gpu", IDs: []string{"ml/trainer-gpu"}, Pods: holders, Suspicion: snapshot.Suspicion{Confirmed: true}}}
	s.show(snapshot.Finding{
		ID: "conflict", Kind: snapshot.KindConflict, Severity: snapshot.Critical, Title: "held twice", Confirmed: true, Resource: "example.com/gpu", Pods: holders,
		Explanation: snapshot.Explanation{Summary: "It gave it to ml/trainer, shop/cart, shop/web.", NextStep: "Recreate them."},
	})
	s.expectNewest("web", "Held twice. The holders of ml/trainer-gpu (example.com/gpu) are shop/cart, shop/web and a pod of another namespace. Next: Recreate them.")
	s.expectNewest("trainer", "Held twice. The holders of ml/trainer-gpu (example.com/gpu) are ml/trainer and 2 pods of other namespaces. Next: Recreate them.")
}

func TestALongMessageNeverHasHalfANextStep(t *testing.T) {
	s := newScene(t)
	for step, want := range map[string]string{strings.Repeat("é", 700): strings.Repeat("é", 700), strings.Repeat("x", 900): seeReport} {
		finding := webDrift()
		finding.Summary, finding.NextStep = strings.Repeat("ü", 2000), step
		s.show(finding)
		if message := s.on("web")[0].Message; !strings.HasSuffix(message, "… Next: "+want) || utf8.RuneCountInString(message) > maxMessageRunes {
			t.Errorf("got %s", message)
		}
	}
}

func flood(on snapshot.PodRef) (findings []snapshot.Finding) {
	for i := range 50 {
		findings = append(findings, drift(on, strconv.Itoa(i)))
	}
	return findings
}

func TestAFloodIsSpreadOutWorstFirst(t *testing.T) {
	s := newScene(t)
	findings := flood(pod("shop", "web"))
	findings[49].Severity = snapshot.Critical
	s.show(findings...)
	if events := s.node.Events(); len(events) != nodeBurst || !strings.HasPrefix(events[0].Message, "Container 49:") {
		t.Errorf("there are %d Events at once, and the first is %v", len(events), events[:1])
	}
	if s.hold(3*nodePeriod+time.Second, findings...); len(s.node.Events()) != nodeBurst+3 {
		t.Errorf("there are %d Events after three periods", len(s.node.Events()))
	}
}

func isWriteTo(namespace string, r *http.Request) bool {
	return r.Method != http.MethodGet && strings.HasPrefix(r.URL.Path, "/api/v1/namespaces/"+namespace+"/")
}

func (s *scene) failWrites(namespace string, code int) {
	s.node.InterceptAPIRequests(func(w http.ResponseWriter, r *http.Request) bool {
		if !isWriteTo(namespace, r) {
			return false
		}
		w.Header().Set("Retry-After", "5")
		w.WriteHeader(code)
		return true
	})
}

func TestAFailedWriteIsCountedAndTriedAgain(t *testing.T) {
	for code, pause := range map[int]time.Duration{
		http.StatusUnauthorized: 5 * time.Second, http.StatusTooManyRequests: 5 * time.Second, http.StatusInternalServerError: 5 * time.Second,
		http.StatusServiceUnavailable: 5 * time.Second, http.StatusForbidden: firstRefusedRetry,
	} {
		t.Run(http.StatusText(code), func(t *testing.T) {
			s := newScene(t)
			for _, step := range []struct {
				findings      []snapshot.Finding
				before, after string
			}{{[]snapshot.Finding{webDrift()}, "", "DriftFinding"}, {nil, "DriftFinding", "DriftFinding DriftCleared"}} {
				s.failWrites("shop", code)
				s.show(step.findings...)
				s.node.InterceptAPIRequests(nil)
				s.show(step.findings...)
				s.expectReasons("at once", "web", step.before)
				s.hold(pause, step.findings...)
				s.expectReasons("after the pause", "web", step.after)
			}
			if s.writer.Failed() != 2 {
				t.Errorf("%d failures were counted, want 2", s.writer.Failed())
			}
		})
	}
}

func TestAFindingThatWasNeverStoredIsNotCleared(t *testing.T) {
	s := newScene(t)
	s.failWrites("shop", http.StatusServiceUnavailable)
	s.show(webDrift())
	s.node.InterceptAPIRequests(nil)
	s.hold(maxRetry)
	s.expectReasons("after the outage", "web", "")
}

func TestANamespaceThatFailsHoldsUpNoOther(t *testing.T) {
	s := newScene(t)
	s.failWrites("ml", http.StatusInternalServerError)
	findings := flood(pod("ml", "trainer"))
	s.hold(10*time.Minute, findings...)
	s.show(append(findings, webDrift())...)
	s.expectReasons("at once", "web", "DriftFinding")
	if failed := s.writer.Failed(); failed > nodeBurst+60 {
		t.Errorf("ten minutes had %d attempts", failed)
	}
}

func TestANamespaceThatHangsHoldsUpNoOther(t *testing.T) {
	s := newScene(t)
	hanging := make(chan struct{})
	hang := sync.OnceFunc(func() { close(hanging) })
	s.node.InterceptAPIRequests(func(_ http.ResponseWriter, r *http.Request) bool {
		if !isWriteTo("ml", r) {
			return false
		}
		_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice a client that has gone
		hang()
		<-r.Context().Done()
		return true
	})
	s.writer.store.timeout = time.Hour
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { s.writer.Run(ctx) })
	defer running.Wait()
	defer stop()

	s.writer.Offer(s.snapshot(drift(pod("ml", "trainer"), "train")))
	<-hanging
	s.writer.Offer(s.snapshot(drift(pod("ml", "trainer"), "train"), webDrift()))
	harness.Eventually(t, func() error {
		if len(s.on("web")) != 1 {
			return fmt.Errorf("the Events are %v", s.node.Events())
		}
		return nil
	})
}
