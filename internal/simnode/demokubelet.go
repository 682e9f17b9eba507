package simnode

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// These decide as a scheduler and a kubelet would, so that the demo stays whole whatever a person resizes in it.

// The kubelet's messages.
const (
	staticCPUPolicyMessage = `Resize is infeasible for Guaranteed Pods alongside CPU Manager policy "static"`
	memoryInUseMessage     = "cannot decrease memory limits: attempting to set container %q memory limit (%d) below current usage (%d)"
)

// shortfall returns the kubelet's message for a size that the node has no room for, and otherwise nothing.
func (n *Node) shortfall(pod string, size Size) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	var millicores, bytes int64
	for _, other := range n.runningPods() {
		if total := other.allocated.total(); other.Key() != pod {
			millicores += total.CPURequest
			bytes += total.MemoryRequest
		}
	}
	if capacity := int64(n.machine.CPUs-n.machine.ReservedCPUs) * 1000; size.CPURequest+millicores > capacity {
		return ShortfallMessage("cpu", size.CPURequest, millicores, capacity)
	}
	if capacity := int64(n.machine.NUMANodes) * n.machine.MemoryPerNode; size.MemoryRequest+bytes > capacity {
		return ShortfallMessage(Memory, size.MemoryRequest, bytes, capacity)
	}
	return ""
}

// schedule starts a pod of one container, if there is room for it.
func (n *Node) schedule(pod Pod) error {
	if n.shortfall(pod.Key(), pod.Containers[0].Size) != "" {
		return nil
	}
	return n.PutPod(pod)
}

// answerResize refuses, defers or admits a pod's desired size.
func (n *Node) answerResize(pod string) error {
	p, err := n.state(pod)
	if err != nil {
		return err
	}
	if p.qosClass == corev1.PodQOSGuaranteed && !maps.Equal(p.desired, p.allocated) {
		return n.RefuseResize(pod, staticCPUPolicyMessage)
	}
	if shortfall := n.shortfall(pod, p.desired.total()); shortfall != "" {
		return n.DeferResize(pod, shortfall)
	}
	return n.AdmitResize(pod)
}

// actuateResize applies a pod's allocated size, unless it lowers a memory limit to what is in use, or below.
func (n *Node) actuateResize(pod string) error {
	p, err := n.state(pod)
	if err != nil {
		return err
	}
	for _, c := range p.Containers {
		limit, inUse := p.allocated[c.Name].MemoryLimit, c.Load.Anonymous+c.Load.Cache
		if limit > 0 && limit <= inUse && limit != p.actuated[c.Name].MemoryLimit {
			return n.FailResize(pod, fmt.Sprintf(memoryInUseMessage, c.Name, limit, inUse))
		}
	}
	return n.ApplyResize(pod)
}

// state is for the demo, which alone changes its pods, and takes one step at a time.
func (n *Node) state(pod string) (*podState, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.find(pod)
}

// retryPatched takes the next step of each resize that a person has asked for and that is not done.
func (d *Demo) retryPatched() (problems error) {
	for _, pod := range slices.Sorted(maps.Keys(d.patched)) {
		switch p, err := d.state(pod); {
		case err != nil: // it has gone
			delete(d.patched, pod)
		case p.pending != nil || p.observedGeneration != p.generation:
			problems = errors.Join(problems, d.answerResize(pod))
		case p.inProgress != nil:
			problems = errors.Join(problems, d.actuateResize(pod))
		default:
			delete(d.patched, pod)
		}
	}
	return problems
}
