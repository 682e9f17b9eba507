package pods

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/clock"

	"github.com/podresources/podresources-exporter/collector/apiserver"
	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/watch"
)

// Watch follows the node's pods through one server.
type Watch = watch.Watch[polldata.Pod]

// WatchAPIServer follows one node's pods.
func WatchAPIServer(server *apiserver.Server, node string, timeout time.Duration, clock clock.WithDelayedExecution) *Watch {
	client := server.Client(corev1.SchemeGroupVersion.WithKind("Pod"), &corev1.Pod{})
	pods := &watch.NodeResource[corev1.Pod, polldata.Pod]{Server: server, Client: client, Name: "pods", Node: node, Trim: Trim}
	return pods.Watch(timeout, clock)
}
