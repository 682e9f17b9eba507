package simnode

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// SendPod adds or changes a pod object in the API server and the Pods API, and touches no file or pod-resources reply.
// The pod needs the node's name in its spec, and must not change afterwards.
func (n *Node) SendPod(pod *corev1.Pod) {
	n.api.pods.put(pod)
	n.kubelet.pods.put(asKubeletSees(pod))
}

// DeletePodObject undoes SendPod.
func (n *Node) DeletePodObject(pod string) {
	n.api.pods.remove(pod)
	n.kubelet.pods.remove(pod)
}

// SetPodObjects makes these the only pod objects, through watch events. With a nil inKubelet, the Pods API serves its
// view of inAPIServer.
func (n *Node) SetPodObjects(inAPIServer, inKubelet []*corev1.Pod) {
	if inKubelet == nil {
		for _, pod := range inAPIServer {
			inKubelet = append(inKubelet, asKubeletSees(pod))
		}
	}
	n.api.pods.replace(inAPIServer)
	n.kubelet.pods.replace(inKubelet)
}

// PodObject returns a copy of a pod as the API server has it, or nil.
func (n *Node) PodObject(pod string) *corev1.Pod {
	n.api.pods.mu.Lock()
	defer n.api.pods.mu.Unlock()
	return n.api.pods.pods[pod].DeepCopy()
}

// ExpireWatches ends every watch as having fallen too far behind, so that its client must list again.
func (n *Node) ExpireWatches() {
	n.api.pods.expire()
	n.kubelet.pods.expire()
}

// asKubeletSees drops managedFields, and gives a static pod in place of its mirror.
func asKubeletSees(pod *corev1.Pod) *corev1.Pod {
	local := *pod
	local.ManagedFields = nil
	if uid, isMirror := pod.Annotations[corev1.MirrorPodAnnotationKey]; isMirror {
		local.UID = types.UID(uid)
		local.Annotations = map[string]string{"kubernetes.io/config.hash": uid, "kubernetes.io/config.source": "file"}
	}
	return &local
}
