package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
)

// Find returns an exporter for each Linux node, or for the one that is named. If the nodes may not be listed, it
// returns the exporters that there are, and one with no node that says so.
func (c *Cluster) Find(ctx context.Context, onlyNode string) ([]Exporter, error) {
	path, where := c.Server.JoinPath("api/v1/pods"), "in all namespaces (or name one with --exporter-namespace)"
	if c.ExporterNamespace != "" {
		path, where = c.Server.JoinPath("api/v1/namespaces", url.PathEscape(c.ExporterNamespace), "pods"), "in "+c.ExporterNamespace
	}
	ofPods, ofNodes := url.Values{"labelSelector": {c.ExporterSelector}}, url.Values{"labelSelector": {c.NodeSelector}}
	if onlyNode != "" {
		ofPods.Set("fieldSelector", fields.OneTermEqualSelector("spec.nodeName", onlyNode).String())
		ofNodes.Set("fieldSelector", fields.OneTermEqualSelector("metadata.name", onlyNode).String())
	}
	pods, err := list[pod](ctx, c, path, ofPods, "list pods "+where)
	if err != nil {
		return nil, err
	}
	byNode := bestByNode(pods)
	nodes, err := c.linuxNodes(ctx, ofNodes)
	var found []Exporter
	if problem, isDenied := errors.AsType[*Problem](err); isDenied && c.NodeSelector == "" && len(byNode) > 0 {
		nodes, err = slices.Sorted(maps.Keys(byNode)), nil
		if onlyNode == "" {
			found = append(found, Exporter{Problem: problem})
		}
	}
	for _, node := range nodes {
		found = append(found, c.exporter(node, byNode[node]))
	}
	switch {
	case err != nil || len(found) > 0:
		return found, err
	case onlyNode != "":
		return nil, fmt.Errorf("there is no Linux node %q; name a pod as NAMESPACE/POD", onlyNode)
	default:
		return nil, errors.New("no Linux node matches; check --selector and --context")
	}
}

func (c *Cluster) linuxNodes(ctx context.Context, query url.Values) (names []string, err error) {
	type node struct {
		Metadata struct {
			Name   string
			Labels struct {
				OS string `json:"kubernetes.io/os"`
			}
		}
	}
	nodes, err := list[node](ctx, c, c.Server.JoinPath("api/v1/nodes"), query, "list nodes")
	for _, node := range nodes {
		if node.Metadata.Labels.OS != "windows" {
			names = append(names, node.Metadata.Name)
		}
	}
	return names, err
}

// bestByNode chooses among a node's pods, of which there are two during a rollout: a ready one, and then the oldest.
func bestByNode(pods []pod) map[string]*pod {
	slices.SortFunc(pods, func(a, b pod) int {
		return cmp.Or(cmp.Compare(a.readiness(), b.readiness()), cmp.Compare(b.Metadata.CreationTimestamp, a.Metadata.CreationTimestamp))
	})
	byNode := map[string]*pod{}
	for i := range pods {
		if node := pods[i].Spec.NodeName; node != "" {
			byNode[node] = &pods[i]
		}
	}
	return byNode
}

// readiness is 0 for a pod that is not running, and 2 for one that is ready and staying.
func (p *pod) readiness() int {
	switch {
	case p.Status.Phase != string(corev1.PodRunning):
		return 0
	case p.Metadata.DeletionTimestamp != "" || !slices.Contains(p.Status.Conditions, struct{ Type, Status string }{"Ready", "True"}):
		return 1
	default:
		return 2
	}
}

func (c *Cluster) exporter(node string, found *pod) Exporter {
	switch {
	case found == nil:
		return Exporter{Node: node, Problem: &Problem{
			Reason: "no pod with the labels " + c.ExporterSelector + " is on it",
			Remedy: "check the DaemonSet's tolerations and node selector, or give its labels with --exporter-selector",
		}}
	case found.readiness() == 0:
		return Exporter{Node: node, Problem: &Problem{Reason: "its exporter is not running", Remedy: "read that pod's events, in the namespace " + found.Metadata.Namespace}}
	}
	scheme, port := "", int32(defaultPort)
	for _, container := range found.Spec.Containers {
		for _, named := range container.Ports {
			if named.Name == "metrics" {
				if port = named.ContainerPort; container.ReadinessProbe.HTTPGet.Scheme == string(corev1.URISchemeHTTPS) {
					scheme = "https:"
				}
			}
		}
	}
	target := fmt.Sprintf("%s%s:%d", scheme, found.Metadata.Name, port)
	return Exporter{Node: node, URL: c.Server.JoinPath("api/v1/namespaces", found.Metadata.Namespace, "pods", target, "proxy")}
}
