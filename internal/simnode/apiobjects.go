package simnode

import (
	"net/http"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SetNodeObject replaces the Node that the API server has. With nil it has none.
func (n *Node) SetNodeObject(node *corev1.Node) { n.api.node.Store(node) }

func (m Machine) nodeObject() *corev1.Node {
	nodes := int64(m.NUMANodes)
	return &corev1.Node{Status: corev1.NodeStatus{Allocatable: corev1.ResourceList{
		corev1.ResourceCPU:  *resource.NewQuantity(int64(m.CPUs-m.ReservedCPUs), resource.DecimalSI),
		Memory:              *resource.NewQuantity(nodes*m.MemoryPerNode, resource.BinarySI),
		HugePages:           *resource.NewQuantity(nodes*m.HugePagesPerNode, resource.BinarySI),
		corev1.ResourcePods: *resource.NewQuantity(110, resource.DecimalSI),
	}}}
}

func (a *apiServer) serveNode(w http.ResponseWriter, _ *http.Request) {
	stored := a.node.Load()
	if stored == nil {
		answer(w, http.StatusNotFound, nil)
		return
	}
	node := *stored
	node.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Node"}
	answer(w, http.StatusOK, node)
}

// replicaSetHash is in the name of every Deployment's ReplicaSet.
const replicaSetHash = "6d8f7c9b54"

// SetTemplate makes the API server serve the controller of a pod that has one, with the pod's containers as its template.
func (n *Node) SetTemplate(pod Pod) {
	n.mu.Lock()
	object := n.newPodState(pod).object("")
	n.mu.Unlock()
	owner := object.OwnerReferences[0]
	metadata := metav1.ObjectMeta{Namespace: pod.Namespace, Name: owner.Name}
	if pod.OwnerKind == "Deployment" {
		metadata.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: pod.OwnerKind, Name: pod.OwnerName, Controller: new(true)}}
	}
	path := "/apis/apps/v1/namespaces/" + pod.Namespace + "/" + strings.ToLower(owner.Kind) + "s/" + metadata.Name
	n.api.controllers.Store(path, map[string]any{
		"apiVersion": "apps/v1", "kind": owner.Kind, "metadata": metadata, "spec": map[string]any{"template": corev1.PodTemplateSpec{Spec: object.Spec}},
	})
}

func (a *apiServer) serveController(w http.ResponseWriter, r *http.Request) {
	if controller, found := a.controllers.Load(r.URL.Path); found {
		answer(w, http.StatusOK, controller)
	} else {
		answer(w, http.StatusNotFound, nil)
	}
}
