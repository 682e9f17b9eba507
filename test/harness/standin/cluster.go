// Package standin is an API server with nodes, exporter pods and a pod proxy, for the kubectl plugin's tests.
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

	"k8s.io/apimachinery/pkg/labels"

	"github.com/podresources/podresources-exporter/test/harness"
)

// Node is one node of the cluster.
type Node struct {
	Name   string
	Labels map[string]string
	// Exporter answers through the proxy. It is nil for a node with no such pod.
	Exporter http.Handler
	// Pods are the others on it, each as "namespace/name".
	Pods []string
}

// Cluster is a running API server.
type Cluster struct {
	Kubeconfig string
	nodes      []Node
	forbidden  atomic.Pointer[string]
}

// Start serves the nodes until the test ends. Their exporters have the chart's label, in the namespace monitoring.
func Start(t testing.TB, nodes ...Node) *Cluster {
	t.Helper()
	c := &Cluster{Kubeconfig: filepath.Join(t.TempDir(), "kubeconfig"), nodes: nodes}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /api/v1/nodes", c.list(func(node *Node) (object, map[string]string) {
		return object{"metadata": object{"name": node.Name, "labels": node.Labels}}, node.Labels
	}))
	routes.HandleFunc("GET /api/v1/pods", c.list(exporterPod))
	routes.HandleFunc("GET /api/v1/namespaces/{namespace}/pods/{name}", c.getPod)
	routes.HandleFunc("GET /api/v1/namespaces/monitoring/pods/{target}/proxy/{path...}", c.proxy)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if forbidden := c.forbidden.Load(); forbidden != nil && strings.Contains(r.URL.Path, *forbidden) {
			answer(w, http.StatusForbidden, object{"kind": "Status", "message": "forbidden"})
			return
		}
		routes.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	harness.Must(t, os.WriteFile(c.Kubeconfig, fmt.Appendf(nil,
		"{current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: %q}}]}", server.URL), 0o600))
	return c
}

// Forbid answers 403 to each request whose path has some text in it.
func (c *Cluster) Forbid(text string) { c.forbidden.Store(&text) }

type object = map[string]any

func answer(w http.ResponseWriter, code int, body object) {
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body)
}

func exporterPod(node *Node) (object, map[string]string) {
	if node.Exporter == nil {
		return nil, nil
	}
	return object{
		"metadata": object{"namespace": "monitoring", "name": "exporter-" + node.Name},
		"spec":     object{"nodeName": node.Name, "containers": []object{{"ports": []object{{"name": "metrics", "containerPort": 9000}}}}},
		"status":   object{"phase": "Running"},
	}, map[string]string{"app.kubernetes.io/name": "podresources-exporter"}
}

// list serves pages of one object for each node.
func (c *Cluster) list(of func(*Node) (object, map[string]string)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		selector, _ := labels.Parse(query.Get("labelSelector"))
		_, onlyNode, _ := strings.Cut(query.Get("fieldSelector"), "=")
		next, _ := strconv.Atoi(query.Get("continue"))
		limit, _ := strconv.Atoi(query.Get("limit"))
		items, metadata := []object{}, object{}
		for ; next < len(c.nodes) && len(items) < limit; next++ {
			if item, labelled := of(&c.nodes[next]); item != nil && selector.Matches(labels.Set(labelled)) && (onlyNode == "" || onlyNode == c.nodes[next].Name) {
				items = append(items, item)
			}
		}
		if next < len(c.nodes) {
			metadata["continue"] = strconv.Itoa(next)
		}
		answer(w, http.StatusOK, object{"metadata": metadata, "items": items})
	}
}

func (c *Cluster) getPod(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("namespace") + "/" + r.PathValue("name")
	if i := slices.IndexFunc(c.nodes, func(node Node) bool { return slices.Contains(node.Pods, name) }); i >= 0 {
		answer(w, http.StatusOK, object{"spec": object{"nodeName": c.nodes[i].Name}})
	} else {
		answer(w, http.StatusNotFound, object{"kind": "Status", "message": "pods " + r.PathValue("name") + " not found"})
	}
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
