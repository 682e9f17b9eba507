package simnode

import (
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ShortfallMessage is the kubelet's message for DeferResize, in millicores or bytes.
func ShortfallMessage(resource string, requested, used, capacity int64) string {
	return fmt.Sprintf("Node didn't have enough resource: %s, requested: %d, used: %d, capacity: %d", resource, requested, used, capacity)
}

// AskResize changes the desired size of a container, or of WholePod. The kubelet does not answer until told to.
func (n *Node) AskResize(pod, container string, size Size) error {
	return n.change(pod, container, func(p *podState) {
		p.desired[container] = size
		p.generation++
		p.resizeAsked = n.now()
	})
}

// DeferResize answers that the node has no room now.
func (n *Node) DeferResize(pod, message string) error {
	return n.holdBack(pod, corev1.PodReasonDeferred, message)
}

// RefuseResize answers that the resize is infeasible.
func (n *Node) RefuseResize(pod, message string) error {
	return n.holdBack(pod, corev1.PodReasonInfeasible, message)
}

// AdmitResize allocates the desired size. Where that is what the pod already runs at, nothing is left to apply.
func (n *Node) AdmitResize(pod string) error {
	return n.change(pod, WholePod, func(p *podState) {
		p.observedGeneration = p.generation
		p.allocated, p.pending, p.inProgress = maps.Clone(p.desired), nil, nil
		if !maps.Equal(p.allocated, p.actuated) {
			p.inProgress = n.condition(p, nil, corev1.PodResizeInProgress, "", "")
		}
	})
}

// FailResize reports that the allocated size could not be applied.
func (n *Node) FailResize(pod, message string) error {
	return n.change(pod, WholePod, func(p *podState) {
		p.inProgress = n.condition(p, p.inProgress, corev1.PodResizeInProgress, corev1.PodReasonError, message)
	})
}

// ApplyResize actuates the allocated size.
func (n *Node) ApplyResize(pod string) error {
	return n.change(pod, WholePod, func(p *podState) {
		p.actuated, p.inProgress = maps.Clone(p.allocated), nil
	})
}

// Resize asks for a size, admits it and applies it, as three pod events.
func (n *Node) Resize(pod, container string, size Size) error {
	if err := n.AskResize(pod, container, size); err != nil {
		return err
	}
	if err := n.AdmitResize(pod); err != nil {
		return err
	}
	return n.ApplyResize(pod)
}

func (n *Node) holdBack(pod, reason, message string) error {
	return n.change(pod, WholePod, func(p *podState) {
		p.observedGeneration = p.generation
		p.pending = n.condition(p, p.pending, corev1.PodResizePending, reason, message)
	})
}

// condition keeps the earlier one's transition time unless the reason has changed.
func (n *Node) condition(p *podState, earlier *corev1.PodCondition, kind corev1.PodConditionType, reason, message string) *corev1.PodCondition {
	now := metav1.NewTime(n.now())
	condition := &corev1.PodCondition{
		Type: kind, Status: corev1.ConditionTrue, Reason: reason, Message: message,
		ObservedGeneration: p.observedGeneration, LastProbeTime: now, LastTransitionTime: now,
	}
	if earlier != nil && earlier.Reason == reason {
		condition.LastTransitionTime = earlier.LastTransitionTime
	}
	return condition
}

func (p *podState) mustHave(container string) error {
	if _, found := p.desired[container]; !found {
		return fmt.Errorf("pod %s has no container %s", p.Key(), container)
	}
	return nil
}
