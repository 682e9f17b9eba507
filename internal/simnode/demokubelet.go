package simnode

import (
	"errors"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// These decide as a scheduler and a kubelet would, so that the demo stays whole whatever a person resizes in it.

// requestsBeside returns what the other running pods have been allocated.
func (n *Node) requestsBeside(pod string) (millicores, bytes int64) {
	for _, p := range n.runningPods() {
		if total := p.allocated.total(); p.Key() != pod {
			millicores, bytes = millicores+total.CPURequest, bytes+total.MemoryRequest
		}
	}
	return millicores, bytes
}

// shortfall returns the kubelet's message for a size that the node has no room for, and otherwise nothing.
func (n *Node) shortfall(pod string, size Size) string {
	millicores, bytes := n.requestsBeside(pod)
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
	n.mu.Lock()
	shortfall := n.shortfall(pod.Key(), pod.Containers[0].Size)
	n.mu.Unlock()
	if shortfall != "" {
		return nil
	}
	return n.PutPod(pod)
}

// answerResize refuses, defers or admits a pod's desired size.
func (n *Node) answerResize(pod string) error {
	return n.decide(pod, func(p *podState) func() error {
		if p.qosClass == corev1.PodQOSGuaranteed && !maps.Equal(p.desired, p.allocated) {
			return func() error { return n.RefuseResize(pod, StaticCPUPolicyMessage) }
		}
		if shortfall := n.shortfall(pod, p.desired.total()); shortfall != "" {
			return func() error { return n.DeferResize(pod, shortfall) }
		}
		return func() error { return n.AdmitResize(pod) }
	})
}

// actuateResize applies a pod's allocated size, unless it lowers a memory limit to below what is in use.
func (n *Node) actuateResize(pod string) error {
	return n.decide(pod, func(p *podState) func() error {
		for _, c := range p.Containers {
			limit, inUse := p.allocated[c.Name].MemoryLimit, c.Load.Anonymous+c.Load.Cache
			if limit > 0 && limit < inUse && limit != p.actuated[c.Name].MemoryLimit {
				return func() error { return n.FailResize(pod, MemoryInUseMessage(c.Name, limit, inUse)) }
			}
		}
		return func() error { return n.ApplyResize(pod) }
	})
}

// decide chooses a step under the node's lock, and takes it outside.
func (n *Node) decide(pod string, choose func(*podState) func() error) error {
	n.mu.Lock()
	p, err := n.find(pod)
	if err != nil {
		n.mu.Unlock()
		return err
	}
	step := choose(p)
	n.mu.Unlock()
	return step()
}

// retryPatched takes the next step of each resize that a person has asked for and that is not done.
func (d *Demo) retryPatched() (problems error) {
	for _, pod := range slices.Sorted(maps.Keys(d.patched)) {
		err := d.decide(pod, func(p *podState) func() error {
			switch {
			case p.pending == nil && p.observedGeneration == p.generation && p.inProgress == nil:
				delete(d.patched, pod)
				return func() error { return nil }
			case p.pending == nil && p.observedGeneration == p.generation:
				return func() error { return d.actuateResize(pod) }
			default:
				return func() error { return d.answerResize(pod) }
			}
		})
		if errors.Is(err, errNoPod) {
			delete(d.patched, pod)
		} else {
			problems = errors.Join(problems, err)
		}
	}
	return problems
}
