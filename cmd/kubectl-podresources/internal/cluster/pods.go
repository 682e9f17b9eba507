package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// Pod gets a pod that is on a node.
func (c *Cluster) Pod(ctx context.Context, namespace, name string) (*corev1.Pod, error) {
	if !words.IsPodName(snapshot.PodRef{Namespace: namespace, Name: name}) {
		return nil, fmt.Errorf("%q names no pod; give it as NAMESPACE/POD", namespace+"/"+name)
	}
	var pod corev1.Pod
	err := c.get(ctx, c.podsAddress(namespace).JoinPath(name), "get pods in "+namespace, func(body *io.LimitedReader) error {
		raw, err := io.ReadAll(body)
		if err != nil {
			return err
		}
		return decode(raw, &pod)
	})
	if err == nil && pod.Spec.NodeName == "" {
		err = fmt.Errorf("pod %s/%s is on no node yet; `kubectl describe pod` says why, and `kubectl podresources fit` where it would fit", namespace, name)
	}
	return &pod, err
}

// EachPod gives take the unfinished pods of a namespace, or of all, that are on the selected nodes. An error of take's
// ends the list, and is returned.
func (c *Cluster) EachPod(ctx context.Context, namespace string, take func(*corev1.Pod) error) error {
	var selected []string
	if c.NodeSelector != "" {
		var err error
		if selected, err = c.linuxNodes(ctx, ""); err != nil {
			return err
		}
		slices.Sort(selected)
	}
	pods := listing{c.podsAddress(namespace), url.Values{"fieldSelector": {"status.phase!=Succeeded,status.phase!=Failed"}}, "list pods in " + namespace, maxPods}
	if namespace == "" {
		pods.action += "all namespaces (or name yours with --namespace)"
	}
	return list(ctx, c, pods, func(pod *corev1.Pod) error {
		if _, isSelected := slices.BinarySearch(selected, pod.Spec.NodeName); pod.Spec.NodeName == "" || (c.NodeSelector != "" && !isSelected) {
			return nil
		}
		return take(pod)
	})
}

// HasPod reports whether EachPod would give any. That is unknown with --url, and where the list fails.
func (c *Cluster) HasPod(ctx context.Context, namespace string) (hasPod, isKnown bool) {
	if c.Server == nil {
		return false, false
	}
	found := errors.New("a pod was found")
	err := c.EachPod(ctx, namespace, func(*corev1.Pod) error { return found })
	hasPod = errors.Is(err, found)
	return hasPod, hasPod || err == nil
}
