package simnode

import (
	"context"
	"errors"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	podsv1alpha1 "k8s.io/kubelet/pkg/apis/pods/v1alpha1"
)

func (k *kubelet) ListPods(context.Context, *podsv1alpha1.ListPodsRequest) (*podsv1alpha1.ListPodsResponse, error) {
	pods, _ := k.pods.list()
	reply := &podsv1alpha1.ListPodsResponse{}
	for _, pod := range shuffled(pods) {
		encoded, err := pod.Marshal()
		if err != nil {
			return nil, err
		}
		reply.Pods = append(reply.Pods, encoded)
	}
	return reply, nil
}

func (k *kubelet) WatchPods(_ *podsv1alpha1.WatchPodsRequest, stream podsv1alpha1.Pods_WatchPodsServer) error {
	send := func(event podEvent) error {
		pod := event.pod
		if event.kind == watch.Deleted {
			pod = &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID}}
		}
		encoded, err := pod.Marshal()
		if err != nil {
			return err
		}
		kind := podsv1alpha1.EventType(podsv1alpha1.EventType_value[string(event.kind)])
		return stream.Send(&podsv1alpha1.WatchPodsEvent{Type: kind, Pod: encoded})
	}
	pods, version := k.pods.list()
	for _, pod := range shuffled(pods) {
		if err := send(podEvent{watch.Added, pod}); err != nil {
			return err
		}
	}
	if err := stream.Send(&podsv1alpha1.WatchPodsEvent{Type: podsv1alpha1.EventType_INITIAL_SYNC_COMPLETE}); err != nil {
		return err
	}
	err := k.pods.follow(stream.Context(), version, func(event podEvent) error { return send(asStatusEvent(event)) })
	if errors.Is(err, errExpired) {
		return status.Error(codes.ResourceExhausted, "the watcher fell behind")
	}
	return err
}

// asStatusEvent has the quirks of a real kubelet's events: a finished pod is deleted, and the spec has the allocated
// requests in place of the desired ones.
func asStatusEvent(event podEvent) podEvent {
	pod := event.pod.DeepCopy()
	if pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
		event.kind = watch.Deleted
	}
	for _, status := range pod.Status.ContainerStatuses {
		for i := range pod.Spec.Containers {
			if pod.Spec.Containers[i].Name == status.Name {
				pod.Spec.Containers[i].Resources.Requests = status.AllocatedResources
			}
		}
	}
	return podEvent{event.kind, pod}
}
