// Package standin is an API server with nodes, pods and a pod proxy, for the kubectl plugin's tests.
package standin

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/podresources/podresources-exporter/test/harness"
)

// Node is one node of the cluster.
type Node struct {
	Name   string
	Labels map[string]string
	// Exporter answers through the proxy, as ExporterPod("monitoring", Name). It is nil for a node with no such pod.
	Exporter http.Handler
	// Pods are the others, which the proxy does not reach.
	Pods []corev1.Pod
}

// Cluster is a running API server.
type Cluster struct {
	Kubeconfig string
	nodes      []Node
	pods       []corev1.Pod
	intercept  atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
}

// Start serves the nodes until the test ends.
func Start(t testing.TB, nodes ...Node) *Cluster {
	t.Helper()
	c := &Cluster{Kubeconfig: filepath.Join(t.TempDir(), "kubeconfig"), nodes: nodes}
	for _, node := range nodes {
		if c.pods = append(c.pods, node.Pods...); node.Exporter != nil {
			c.pods = append(c.pods, ExporterPod("monitoring", node.Name))
		}
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /api/v1/nodes", c.listNodes)
	routes.HandleFunc("GET /api/v1/pods", c.listPods)
	routes.HandleFunc("GET /api/v1/namespaces/{namespace}/pods", c.listPods)
	routes.HandleFunc("GET /api/v1/namespaces/{namespace}/pods/{name}", c.getPod)
	routes.HandleFunc("GET /api/v1/namespaces/monitoring/pods/{target}/proxy/{path...}", c.proxy)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept := c.intercept.Load(); intercept == nil || !(*intercept)(w, r) {
			routes.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	harness.Must(t, os.WriteFile(c.Kubeconfig, fmt.Appendf(nil,
		"{current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: %q}}]}", server.URL), 0o600))
	return c
}

// ExporterPod returns a running pod with the chart's label and a host path.
func ExporterPod(namespace, node string) corev1.Pod {
	return corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "exporter-" + node, Labels: map[string]string{"app.kubernetes.io/name": "podresources-exporter"}},
		Spec: corev1.PodSpec{
			NodeName:   node,
			Volumes:    []corev1.Volume{{Name: "root", VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: "/var/lib/kubelet"}}}},
			Containers: []corev1.Container{{Ports: []corev1.ContainerPort{{Name: "metrics", ContainerPort: 9000}}, VolumeMounts: []corev1.VolumeMount{{Name: "root"}}}},
		},
		Status: corev1.PodStatus{Phase: corev1.PodRunning},
	}
}

// Intercept shows each request to a function first, in place of any earlier one. It reports whether it has answered.
func (c *Cluster) Intercept(answers func(http.ResponseWriter, *http.Request) bool) {
	c.intercept.Store(&answers)
}

// Forbid answers 403 to each request whose path has one of some texts in it.
func (c *Cluster) Forbid(texts ...string) {
	c.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		isForbidden := slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(r.URL.Path, text) })
		if isForbidden {
			answer(w, http.StatusForbidden, object{"kind": "Status", "message": "forbidden"})
		}
		return isForbidden
	})
}

type object = map[string]any

func answer(w http.ResponseWriter, code int, body any) {
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body)
}

func (c *Cluster) listNodes(w http.ResponseWriter, r *http.Request) {
	servePage(w, r, len(c.nodes), func(i int) (any, labels.Set, fields.Set) {
		node := &c.nodes[i]
		return object{"metadata": object{"name": node.Name, "labels": node.Labels}}, node.Labels, fields.Set{"metadata.name": node.Name}
	})
}

func (c *Cluster) listPods(w http.ResponseWriter, r *http.Request) {
	servePage(w, r, len(c.pods), func(i int) (any, labels.Set, fields.Set) {
		pod := &c.pods[i]
		if namespace := r.PathValue("namespace"); namespace != "" && namespace != pod.Namespace {
			return nil, nil, nil
		}
		return pod, pod.Labels, fields.Set{"spec.nodeName": pod.Spec.NodeName, "status.phase": string(pod.Status.Phase)}
	})
}

// servePage serves one page of the items that are not nil and match the request's selectors.
func servePage(w http.ResponseWriter, r *http.Request, count int, itemAt func(int) (any, labels.Set, fields.Set)) {
	query := r.URL.Query()
	byLabel, _ := labels.Parse(query.Get("labelSelector"))
	byField := fields.ParseSelectorOrDie(query.Get("fieldSelector"))
	next, _ := strconv.Atoi(query.Get("continue"))
	limit, _ := strconv.Atoi(query.Get("limit"))
	items, metadata := []any{}, object{}
	for ; next < count && len(items) < limit; next++ {
		if item, itsLabels, itsFields := itemAt(next); item != nil && byLabel.Matches(itsLabels) && byField.Matches(itsFields) {
			items = append(items, item)
		}
	}
	if next < count {
		metadata["continue"] = strconv.Itoa(next)
	}
	answer(w, http.StatusOK, object{"metadata": metadata, "items": items})
}

func (c *Cluster) getPod(w http.ResponseWriter, r *http.Request) {
	for i := range c.pods {
		if pod := &c.pods[i]; pod.Namespace == r.PathValue("namespace") && pod.Name == r.PathValue("name") {
			answer(w, http.StatusOK, pod)
			return
		}
	}
	answer(w, http.StatusNotFound, object{"kind": "Status", "message": "pods " + r.PathValue("name") + " not found"})
}

func (c *Cluster) proxy(w http.ResponseWriter, r *http.Request) {
	i := slices.IndexFunc(c.nodes, func(node Node) bool { return r.PathValue("target") == "exporter-"+node.Name+":9000" })
	if i < 0 {
		http.NotFound(w, r)
		return
	}
	proxied := r.Clone(r.Context())
	proxied.URL.Path = "/" + r.PathValue("path")
	c.nodes[i].Exporter.ServeHTTP(w, proxied)
}
