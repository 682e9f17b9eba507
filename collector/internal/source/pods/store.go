package pods

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/podresources/podresources-exporter/collector/internal/stage"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// forwardingStore is a reflector's store that keeps nothing: it trims each pod and sends it on.
type forwardingStore struct {
	attempt   *attempt
	streaming bool
	// listed waits for its watch. A list that may not be followed is no sync, and would make health flap.
	listed []*snapshot.Pod
}

var _ cache.TransformingStore = (*forwardingStore)(nil)

// keyedPod is a trimmed pod with the metadata by which the reflector files it during a streamed list.
type keyedPod struct {
	metav1.ObjectMeta
	pod *snapshot.Pod
}

func (s *forwardingStore) Transformer() cache.TransformFunc {
	return func(object any) (any, error) {
		pod := trimmed(object)
		return &keyedPod{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name}, pod: pod}, nil
	}
}

func trimmed(object any) *snapshot.Pod {
	if keyed, ok := object.(*keyedPod); ok {
		return keyed.pod
	}
	return Trim(object.(*corev1.Pod))
}

func (s *forwardingStore) watchOpened(streamsList bool) {
	s.streaming = streamsList
	if streamsList {
		return
	}
	s.attempt.deadline.Stop()
	if s.listed != nil {
		s.attempt.synced(s.listed)
		s.listed = nil
	}
}

func (s *forwardingStore) Replace(objects []any, _ string) error {
	pods := make([]*snapshot.Pod, len(objects))
	for i, object := range objects {
		pods[i] = trimmed(object)
	}
	if s.streaming {
		s.attempt.synced(pods)
	} else {
		s.listed = pods
	}
	return nil
}

func (s *forwardingStore) Add(object any) error    { return s.forward(stage.Changed, object) }
func (s *forwardingStore) Update(object any) error { return s.forward(stage.Changed, object) }
func (s *forwardingStore) Delete(object any) error { return s.forward(stage.Deleted, object) }
func (s *forwardingStore) Resync() error           { return nil }

func (s *forwardingStore) forward(kind stage.UpdateKind, object any) error {
	s.attempt.send(stage.PodUpdate{Kind: kind, Pods: []*snapshot.Pod{trimmed(object)}})
	return nil
}
