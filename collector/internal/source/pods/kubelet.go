package pods

import (
	"context"
	"hash/maphash"
	"path/filepath"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	api "k8s.io/kubelet/pkg/apis/pods/v1alpha1"
	"k8s.io/utils/clock"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/internal/source/watch"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	// minListGap spares the rate limit that all clients of the Pods API share.
	minListGap = 250 * time.Millisecond
	// maxListGap finds what the kubelet sends no event for: it drops some, and a change of spec alone has none.
	maxListGap = time.Minute
)

// SocketPath returns where a kubelet with this root directory serves the Pods API.
func SocketPath(kubeletRoot string) string {
	return filepath.Join(kubeletRoot, "pods-api", "pods-api.sock")
}

// WatchKubelet follows pods through the Pods API of Kubernetes 1.37, which needs no credentials.
//
// That API's events can carry the allocated spec in place of the desired one, and call a finished pod deleted. So
// they only say when to list.
func WatchKubelet(socket *input.Socket, timeout time.Duration, clock clock.WithDelayedExecution) *Watch {
	return &Watch{
		Target: socket.Path, Timeout: timeout, FirstRetry: minListGap, MaxRetry: 2 * time.Second, Clock: clock,
		Follow: func(attempt *attempt) *snapshot.Failure { return followKubelet(attempt, socket) }, Relay: socket.Relay,
	}
}

type attempt = watch.Attempt[polldata.Pod]

func followKubelet(attempt *attempt, socket *input.Socket) *snapshot.Failure {
	var receiving sync.WaitGroup
	defer receiving.Wait()
	defer socket.Close() // which ends the stream
	conn, failure := socket.Connect(attempt)
	if failure != nil {
		if failure.Reason == snapshot.ReasonAbsent {
			failure.Remedy = "use another --pods.source before Kubernetes 1.37; otherwise " + failure.Remedy
		}
		return failure
	}
	lister := &kubeletLister{attempt: attempt, socket: socket, client: api.NewPodsClient(conn), seed: maphash.MakeSeed()}
	stream, err := lister.client.WatchPods(attempt, &api.WatchPodsRequest{})
	if err != nil {
		return socket.Fail("WatchPods", err)
	}
	changes := make(chan struct{}, 1)
	ended := make(chan error, 1)
	receiving.Go(func() { ended <- signalChanges(stream, changes) })
	silence := attempt.Clock.NewTimer(polldata.MaxSilence)
	defer silence.Stop()
	for {
		select {
		case err := <-ended:
			return socket.Fail("WatchPods", err)
		case <-silence.C():
			return nil // this API has no bookmarks, so only a new watch shows that it works
		case <-changes:
			silence.Reset(polldata.MaxSilence)
		case <-attempt.Clock.After(maxListGap):
		}
		if failure := lister.list(); failure != nil {
			return failure
		}
		select {
		case <-attempt.Clock.After(minListGap):
		case <-attempt.Done():
		}
	}
}

// signalChanges signals once the initial events are over, and after each later one, until the stream ends.
func signalChanges(stream api.Pods_WatchPodsClient, changes chan<- struct{}) error {
	for synced := false; ; {
		event, err := stream.Recv()
		if err != nil {
			return err
		}
		synced = synced || event.GetType() == api.EventType_INITIAL_SYNC_COMPLETE
		if !synced {
			continue
		}
		select {
		case changes <- struct{}{}:
		default:
		}
	}
}

// kubeletLister turns one list after another into updates, and decodes only the pods whose bytes changed.
type kubeletLister struct {
	attempt *attempt
	socket  *input.Socket
	client  api.PodsClient
	seed    maphash.Seed
	// known is by the hash of each pod's bytes, and nil before the first list.
	known map[uint64]*polldata.Pod
}

func (l *kubeletLister) list() *snapshot.Failure {
	ctx, cancel := context.WithTimeout(l.attempt, l.attempt.Timeout)
	defer cancel()
	reply, err := l.client.ListPods(ctx, &api.ListPodsRequest{})
	if err != nil {
		return l.socket.Fail("ListPods", err)
	}
	before, present := l.known, map[string]bool{}
	l.known = make(map[uint64]*polldata.Pod, len(reply.GetPods()))
	var changed []*polldata.Pod
	for _, encoded := range reply.GetPods() {
		hash := maphash.Bytes(l.seed, encoded)
		pod := before[hash]
		if pod == nil {
			var whole corev1.Pod
			if whole.Unmarshal(encoded) != nil {
				return &snapshot.Failure{Reason: snapshot.ReasonInvalid, Message: l.socket.Path + ": ListPods gave a pod that cannot be decoded", Remedy: "upgrade the exporter, or use --pods.source=apiserver"}
			}
			pod = Trim(&whole)
			changed = append(changed, pod)
		}
		l.known[hash] = pod
		present[pod.NodeUID] = true
	}
	if before == nil {
		l.attempt.Synced(changed)
		return nil
	}
	for _, pod := range before {
		if !present[pod.NodeUID] {
			l.attempt.Send(polldata.Deleted, pod)
		}
	}
	for _, pod := range changed {
		l.attempt.Send(polldata.Changed, pod)
	}
	return nil
}
