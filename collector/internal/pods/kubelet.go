package pods

import (
	"maps"
	"path/filepath"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	api "k8s.io/kubelet/pkg/apis/pods/v1alpha1"

	"github.com/podresources/podresources-exporter/collector/internal/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// SocketPath returns where a kubelet with this root directory serves the Pods API.
func SocketPath(kubeletRoot string) string {
	return filepath.Join(kubeletRoot, "pods-api", "pods-api.sock")
}

// WatchKubelet follows pods through the Pods API of Kubernetes 1.37, which needs no credentials.
func WatchKubelet(socket input.Socket, timeout time.Duration) *Watch {
	return &Watch{
		Target: socket.Path, timeout: timeout, maxRetry: 2 * time.Second,
		follow: func(attempt *attempt) *snapshot.Failure { return followKubelet(attempt, &socket) },
	}
}

func followKubelet(attempt *attempt, socket *input.Socket) *snapshot.Failure {
	defer socket.Close()
	conn, failure := socket.Connect(attempt)
	if failure != nil {
		if failure.Reason == snapshot.ReasonAbsent {
			failure.Remedy = "use another --pods.source before Kubernetes 1.37; otherwise " + failure.Remedy
		}
		return failure
	}
	stream, err := api.NewPodsClient(conn).WatchPods(attempt, &api.WatchPodsRequest{})
	if err != nil {
		return socket.Fail("WatchPods", err)
	}
	initial := map[string]*snapshot.Pod{} // nil once it is sent
	for {
		event, err := stream.Recv()
		if err != nil {
			return socket.Fail("WatchPods", err)
		}
		var pod corev1.Pod
		if pod.Unmarshal(event.GetPod()) != nil {
			return &snapshot.Failure{Reason: snapshot.ReasonInvalid, Message: socket.Path + ": WatchPods gave a pod that cannot be decoded", Remedy: "upgrade the exporter, or use --pods.source=apiserver"}
		}
		switch event.GetType() {
		case api.EventType_INITIAL_SYNC_COMPLETE:
			if initial != nil {
				attempt.synced(slices.Collect(maps.Values(initial)))
				initial = nil
			}
		case api.EventType_ADDED, api.EventType_MODIFIED:
			if initial != nil {
				initial[string(pod.UID)] = Trim(&pod)
			} else {
				attempt.send(Update{Kind: Changed, Pods: []*snapshot.Pod{Trim(&pod)}})
			}
		case api.EventType_DELETED:
			if initial != nil {
				delete(initial, string(pod.UID))
			} else {
				attempt.send(Update{Kind: Deleted, Pods: []*snapshot.Pod{Trim(&pod)}})
			}
		case api.EventType_UNSPECIFIED:
		}
	}
}
