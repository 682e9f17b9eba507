package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/podresources/podresources-exporter/collector/words"
)

// DefaultSelector matches the chart's pods.
const DefaultSelector = "app.kubernetes.io/name=podresources-exporter"

// ErrNoNode is for a name that no node has.
var ErrNoNode = errors.New("there is no Linux node")

// Exporter is where one node's snapshot can be had.
type Exporter struct {
	// Node and Pod are empty for an exporter that was given by its URL. Pod is "namespace/name".
	Node, Pod string
	URL       *url.URL
	// Problem is set for a node with no exporter that could answer.
	Problem *Problem
}

// Name is the node's, or else the URL's host. It is empty for the nodes that could not be listed.
func (e Exporter) Name() string {
	if e.Node == "" && e.URL != nil {
		return e.URL.Host
	}
	return e.Node
}

// Err gives the problem, if there is one, with the node and the pod that was tried.
func (e Exporter) Err() error {
	switch {
	case e.Problem == nil:
		return nil
	case e.Pod == "":
		return fmt.Errorf("%s was not seen: %w", e.Name(), e.Problem)
	default:
		return fmt.Errorf("%s was not seen through the pod %s: %w", e.Name(), e.Pod, e.Problem)
	}
}

// Find returns the exporters that were given, or else one for each Linux node or for the one that is named. If the nodes
// may not be listed, it returns the exporters that there are, and one with no node that says so.
func (c *Cluster) Find(ctx context.Context, onlyNode string) ([]Exporter, error) {
	if c.Given != nil {
		return c.Given, nil
	}
	byNode, err := c.candidates(ctx, onlyNode)
	if err != nil {
		return nil, err
	}
	nodes, err := c.linuxNodes(ctx, onlyNode)
	var found []Exporter
	if problem, isDenied := errors.AsType[*Problem](err); isDenied && c.NodeSelector == "" && len(byNode) > 0 {
		nodes, err = slices.Sorted(maps.Keys(byNode)), nil
		if onlyNode == "" {
			found = append(found, Exporter{Problem: problem})
		}
	}
	for _, node := range nodes {
		if best := byNode[node]; best != nil {
			found = append(found, best.Exporter)
		} else {
			found = append(found, Exporter{Node: node, Problem: absent("no pod with the labels " + c.ExporterSelector + " is on it")})
		}
	}
	switch {
	case err != nil || len(found) > 0:
		return found, err
	case onlyNode != "":
		return nil, fmt.Errorf("%w %q", ErrNoNode, onlyNode)
	default:
		return nil, errors.New("no Linux node matches; check --selector and --context")
	}
}

// CheckInstalled fails if none of the nodes that Find returned has an exporter, working or not.
func (c *Cluster) CheckInstalled(found []Exporter) error {
	if slices.ContainsFunc(found, func(e Exporter) bool { return e.Problem == nil || (e.Node != "" && !e.Problem.Absent) }) {
		return nil
	}
	return &Problem{
		Reason: "no node has a pod with the labels " + c.ExporterSelector + " and a host path", Absent: true,
		Remedy: "install the chart, or give its labels with --exporter-selector",
	}
}

// candidates returns the best labelled pod of each node. It will not choose among exporters in several namespaces.
func (c *Cluster) candidates(ctx context.Context, onlyNode string) (map[string]*candidate, error) {
	pods := listing{c.podsAddress(c.ExporterNamespace), url.Values{"labelSelector": {c.ExporterSelector}}, "list pods in " + c.ExporterNamespace, maxNodes}
	if c.ExporterNamespace == "" {
		pods.action += "all namespaces (or name the exporters' with --exporter-namespace)"
	}
	byNode, namespaces := map[string]*candidate{}, map[string]bool{}
	take := func(pod *labelledPod) error { //nolint:unparam // list takes a function that can fail
		node := pod.node()
		if !words.IsPodName(pod.ref()) || !isNodeName(node) || (onlyNode != "" && node != onlyNode) {
			return nil
		}
		found := c.candidate(pod)
		if found.readiness != notAnExporter {
			namespaces[pod.Metadata.Namespace] = true
		}
		if found.isBetterThan(byNode[node]) {
			byNode[node] = found
		}
		return nil
	}
	listOn := func(node string) error {
		pods.query = url.Values{"labelSelector": {c.ExporterSelector}, "fieldSelector": {fields.OneTermEqualSelector("spec.nodeName", node).String()}}
		return list(ctx, c, pods, take)
	}
	var err error
	if onlyNode == "" {
		err = list(ctx, c, pods, take)
	} else if err = listOn(onlyNode); err == nil && len(namespaces) == 0 {
		err = listOn("") // its exporter may be waiting for the scheduler
	}
	if err == nil && len(namespaces) > 1 {
		names := slices.Sorted(maps.Keys(namespaces))
		err = fmt.Errorf("pods with the labels %s and a host path are in several namespaces: %s; name the exporters' with --exporter-namespace",
			c.ExporterSelector, words.Names(names))
	}
	return byNode, err
}

func isNodeName(name string) bool { return validation.IsDNS1123Subdomain(name) == nil }

func (c *Cluster) linuxNodes(ctx context.Context, onlyNode string) (names []string, err error) {
	type node struct {
		Metadata struct {
			Name   string
			Labels struct {
				OS string `json:"kubernetes.io/os"`
			}
		}
	}
	query := url.Values{"labelSelector": {c.NodeSelector}}
	if onlyNode != "" {
		query.Set("fieldSelector", fields.OneTermEqualSelector(metav1.ObjectNameField, onlyNode).String())
	}
	err = list(ctx, c, listing{c.Server.JoinPath("api/v1/nodes"), query, "list nodes", maxNodes}, func(node *node) error {
		if node.Metadata.Labels.OS != "windows" && isNodeName(node.Metadata.Name) {
			names = append(names, node.Metadata.Name)
		}
		return nil
	})
	return names, err
}

func absent(reason string) *Problem {
	return &Problem{Reason: reason, Remedy: "check the DaemonSet's tolerations and node selector, or give its labels with --exporter-selector", Absent: true}
}
