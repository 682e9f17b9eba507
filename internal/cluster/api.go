// Package cluster finds a cluster's exporters, and asks them for snapshots through the API server's pod proxy.
package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

const (
	// DefaultSelector matches the chart's pods.
	DefaultSelector = "app.kubernetes.io/name=podresources-exporter"
	defaultPort     = 10078
	pageSize        = 250
)

// Cluster is an API server, and how to find the exporters behind it.
type Cluster struct {
	// Server has the API server's URL, and Client its credentials.
	Server *url.URL
	Client *http.Client
	// ExporterSelector and NodeSelector are label selectors. ExporterNamespace is empty for all.
	ExporterSelector, ExporterNamespace, NodeSelector string
}

// Exporter is where one node's snapshot can be had.
type Exporter struct {
	// Node is empty for an exporter that was given by its URL.
	Node string
	URL  *url.URL
	// Problem is set for a node with no exporter that could answer.
	Problem *Problem
}

// Problem says why something could not be seen, and what to do.
type Problem struct {
	Reason, Remedy string
	// Denied means that the API server refused this user.
	Denied bool
}

func (p *Problem) Error() string { return p.Reason + "; " + p.Remedy }

func denied(permission string) *Problem {
	return &Problem{
		Reason: "the API server does not let you " + permission, Denied: true,
		Remedy: "ask for that permission, which the chart's viewer role has (chart value rbac.viewers)",
	}
}

// pod is what is read of one.
type pod struct {
	Metadata struct {
		Namespace, Name   string
		DeletionTimestamp string
		CreationTimestamp string
	}
	Spec struct {
		NodeName   string
		Containers []struct {
			Ports          []corev1.ContainerPort
			ReadinessProbe struct{ HTTPGet struct{ Scheme string } }
		}
	}
	Status struct {
		Phase      string
		Conditions []struct{ Type, Status string }
	}
}

// get decodes one reply of the API server. The permission is what a refusal names.
func (c *Cluster) get(ctx context.Context, path *url.URL, permission string, into any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, path.String(), nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept", "application/json")
	if strings.HasSuffix(path.Path, "/nodes") { // a Node's list of images is large
		request.Header.Set("Accept", "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json")
	}
	response, err := c.Client.Do(request)
	if err != nil {
		return fmt.Errorf("cannot reach the API server: %w; check --context and --kubeconfig", err)
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		if err := json.NewDecoder(response.Body).Decode(into); err != nil {
			return fmt.Errorf("reading the API server's reply: %w", err)
		}
		return nil
	case http.StatusForbidden:
		return denied(permission)
	case http.StatusUnauthorized:
		return errors.New("the API server does not accept your credentials; log in again, or check --context")
	default:
		return fmt.Errorf("the API server answered %s: %q", response.Status, statusMessage(response.Body))
	}
}

// statusMessage is empty for a reply that is not the API server's own.
func statusMessage(body io.Reader) string {
	var status struct{ Message string }
	_ = json.NewDecoder(io.LimitReader(body, 8<<10)).Decode(&status)
	return status.Message
}

// list gets one page after another.
func list[T any](ctx context.Context, c *Cluster, path *url.URL, query url.Values, permission string) (items []T, err error) {
	query.Set("limit", strconv.Itoa(pageSize))
	for {
		var page struct {
			Metadata struct{ Continue string }
			Items    []T
		}
		path.RawQuery = query.Encode()
		if err := c.get(ctx, path, permission, &page); err != nil {
			return nil, err
		}
		if items = append(items, page.Items...); page.Metadata.Continue == "" {
			return items, nil
		}
		query.Set("continue", page.Metadata.Continue)
	}
}

// NodeOf returns the node that a pod is on.
func (c *Cluster) NodeOf(ctx context.Context, namespace, name string) (string, error) {
	if validation.IsDNS1123Label(namespace) != nil || validation.IsDNS1123Subdomain(name) != nil {
		return "", fmt.Errorf("%q names no pod; give it as NAMESPACE/POD", namespace+"/"+name)
	}
	var found pod
	if err := c.get(ctx, c.Server.JoinPath("api/v1/namespaces", namespace, "pods", name), "get pods in "+namespace, &found); err != nil {
		return "", err
	}
	if found.Spec.NodeName == "" {
		return "", fmt.Errorf("pod %s/%s is on no node yet; `kubectl describe pod` says why, and `kubectl podresources fit` where it would fit", namespace, name)
	}
	return found.Spec.NodeName, nil
}
