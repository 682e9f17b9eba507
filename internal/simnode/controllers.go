package simnode

import (
	"net/http"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// replicaSetHash is in the name of every Deployment's ReplicaSet.
const replicaSetHash = "6d8f7c9b54"

// SetTemplate makes the API server serve the controller of a pod that has one, with the pod's containers as its template.
func (n *Node) SetTemplate(pod Pod) {
	spec := corev1.PodSpec{Resources: sizes{WholePod: pod.Size}.podLevel()}
	for _, c := range pod.Containers {
		container := corev1.Container{Name: c.Name, Env: c.Env, Resources: c.Size.requirements()}
		if c.Sidecar {
			spec.InitContainers = append(spec.InitContainers, container)
		} else {
			spec.Containers = append(spec.Containers, container)
		}
	}
	kind := pod.OwnerKind
	metadata := metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.OwnerName}
	if kind == "Deployment" {
		metadata.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: kind, Name: pod.OwnerName, Controller: new(true)}}
		metadata.Name += "-" + replicaSetHash
		kind = "ReplicaSet"
	}
	path := "/apis/apps/v1/namespaces/" + pod.Namespace + "/" + strings.ToLower(kind) + "s/" + metadata.Name
	n.api.controllers.Store(path, map[string]any{
		"apiVersion": "apps/v1", "kind": kind, "metadata": metadata, "spec": map[string]any{"template": corev1.PodTemplateSpec{Spec: spec}},
	})
}

func (a *apiServer) serveController(w http.ResponseWriter, r *http.Request) {
	if controller, found := a.controllers.Load(r.URL.Path); found {
		a.answer(w, http.StatusOK, controller)
	} else {
		a.answer(w, http.StatusNotFound, nil)
	}
}
