package pods

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"testing"
	"time"

	clocktesting "k8s.io/utils/clock/testing"

	"github.com/podresources/podresources-exporter/collector/apiserver"
	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

// follower runs a watch of a stand-in node under a clock that the test moves.
type follower struct {
	node    *simnode.Node
	clock   *clocktesting.FakeClock
	updates chan polldata.Update[polldata.Pod]
}

// follow returns once the first list has come.
func follow(t *testing.T, viaKubelet bool) *follower {
	t.Helper()
	f := &follower{node: harness.StartNode(t), clock: clocktesting.NewFakeClock(time.Now()), updates: make(chan polldata.Update[polldata.Pod], 1024)}
	server, err := apiserver.New(f.node.Kubeconfig())
	harness.Must(t, err)
	const timeout = 24 * time.Hour // so that no step of the clock overtakes an answer
	pods := WatchAPIServer(server, f.node.Name(), timeout, f.clock)
	if viaKubelet {
		pods = WatchKubelet(&input.Socket{Path: f.node.Path(simnode.PodsSocket), MaxReplySize: 1 << 20}, timeout, f.clock)
	}
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { pods.Run(ctx, func(update polldata.Update[polldata.Pod]) { f.updates <- update }) })
	t.Cleanup(func() { stop(); running.Wait() })
	f.expect(t, 0, polldata.Synced)
	return f
}

// expect moves the clock in steps until the next update comes, and wants it to be of one kind.
func (f *follower) expect(t *testing.T, step time.Duration, kind polldata.UpdateKind) (update polldata.Update[polldata.Pod]) {
	t.Helper()
	harness.Eventually(t, func() error {
		select {
		case update = <-f.updates:
			return nil
		default:
			f.clock.Step(step)
			return errors.New("no update")
		}
	})
	if update.Kind != kind {
		t.Fatalf("got an update of kind %d with the failure %v, want kind %d", update.Kind, update.Failure, kind)
	}
	return update
}

func TestAWatchThatBreaksAtOnceIsAFailureWithABackoff(t *testing.T) {
	for _, code := range []int{http.StatusOK, http.StatusGone, http.StatusGatewayTimeout} {
		t.Run(http.StatusText(code), func(t *testing.T) {
			t.Parallel()
			f := follow(t, false)
			f.node.BreakWatches(code)
			began := f.clock.Now()
			for range 4 {
				f.expect(t, 100*time.Millisecond, polldata.Failed)
			}
			if took, calls := f.clock.Since(began), f.node.Calls(); took < 3*time.Second || calls.APILists > 6 {
				t.Errorf("four failures took %s and %d lists", took, calls.APILists)
			}
			f.node.BreakWatches(0)
			f.expect(t, time.Second, polldata.Synced)
		})
	}
}

func TestASilentWatchIsMadeAnewWithNoOutage(t *testing.T) {
	t.Parallel()
	f := follow(t, false)
	began := f.clock.Now()
	f.node.SilenceWatches()
	harness.Must(t, f.node.PutPod(simnode.Pod{Namespace: "shop", Name: "web"}))
	if missed := f.expect(t, 10*time.Second, polldata.Synced).Items; len(missed) != 1 {
		t.Errorf("the new list has %d pods", len(missed))
	}
	if took, calls := f.clock.Since(began), f.node.Calls(); took < polldata.MaxSilence || calls.APILists+calls.APIWatches != 4 {
		t.Errorf("it took %s and the calls %+v", took, calls)
	}
}

func TestASilentWatchOfTheKubeletIsMadeAnew(t *testing.T) {
	t.Parallel()
	f := follow(t, true)
	if f.expect(t, 10*time.Second, polldata.Synced); f.node.Calls().WatchPods != 2 {
		t.Errorf("the calls are %+v", f.node.Calls())
	}
}

func TestAWatchThatRanItsCourseIsResumedWithNoList(t *testing.T) {
	t.Parallel()
	f := follow(t, false)
	f.clock.Step(time.Minute)
	f.node.RefuseAPIRequests(0)
	harness.Must(t, f.node.PutPod(simnode.Pod{Namespace: "shop", Name: "web"}))
	if f.expect(t, 0, polldata.Changed); f.node.Calls().APILists != 1 {
		t.Errorf("the calls are %+v", f.node.Calls())
	}
}
