// Package preview joins what the API server and a node's exporter say of some pods, and has their resize judged.
package preview

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podresources/podresources-exporter/cmd/kubectl-podresources/internal/cluster"
	"github.com/podresources/podresources-exporter/cmd/kubectl-podresources/internal/newsize"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/podsonly"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Pod is a pod with the resize that is asked about.
type Pod struct {
	snapshot.Pod
	Node  string
	Patch []snapshot.AdvisedSize

	// placement is nil for a pod that came from an exporter.
	placement *corev1.PodSpec
	dryRun    cluster.DryRun
	// admitted has the amounts that the dry run changed, which a LimitRange or a webhook can add to.
	admitted []snapshot.AdvisedSize
}

// CheckRunning fails for a pod that has nothing to resize in place.
func CheckRunning(pod *snapshot.Pod) error {
	switch {
	case pod.Status == nil || (pod.Requests == nil && !pod.Status.Finished()):
		return fmt.Errorf("the status of pod %s cannot be seen; `kubectl podresources findings` says why", pod)
	case pod.Status.Deleting:
		return fmt.Errorf("pod %s is being deleted, and so is not running any more", pod)
	case pod.Status.Phase != string(corev1.PodRunning):
		return fmt.Errorf("pod %s is not running: its phase is %.20q; `kubectl podresources fit` says where a new pod would fit", pod, pod.Status.Phase)
	default:
		return nil
	}
}

// FromAPIServer keeps what a preview needs of a running pod.
func FromAPIServer(object *corev1.Pod, question *newsize.Question) (*Pod, error) {
	spec := &object.Spec
	pod := &Pod{Pod: podsonly.Pod(object), Node: spec.NodeName}
	pod.placement = &corev1.PodSpec{NodeName: spec.NodeName, NodeSelector: spec.NodeSelector, Affinity: spec.Affinity, Tolerations: spec.Tolerations}
	var names newsize.Containers
	for i := range spec.InitContainers {
		names.Init = append(names.Init, spec.InitContainers[i].Name)
	}
	for i := range spec.Containers {
		names.Regular = append(names.Regular, spec.Containers[i].Name)
	}
	var err error
	pod.Patch, err = question.For(pod.PodRef, names)
	return pod, err
}

// FromExporter is for a running pod, where no API server is asked.
func FromExporter(seen *snapshot.Pod, node string, question *newsize.Question) (*Pod, error) {
	pod := &Pod{Pod: *seen, Node: node, dryRun: cluster.DryRun{Reason: "--url asks only an exporter"}}
	var names newsize.Containers
	for _, container := range seen.Containers {
		if container.Init || container.Sidecar {
			names.Init = append(names.Init, container.Name)
		} else {
			names.Regular = append(names.Regular, container.Name)
		}
	}
	var err error
	pod.Patch, err = question.For(pod.PodRef, names)
	return pod, err
}

// SetDryRun takes the API server's answer.
func (p *Pod) SetDryRun(answer cluster.DryRun) {
	if answer.Pod != nil {
		p.admitted = p.changesIn(&answer.Pod.Spec)
	}
	answer.Pod = nil
	p.dryRun = answer
}

func (p *Pod) changesIn(stored *corev1.PodSpec) []snapshot.AdvisedSize {
	changes := []snapshot.AdvisedSize{{Size: newAmounts(p.Sizes.Desired, stored.Resources)}}
	for _, container := range slices.Concat(stored.InitContainers, stored.Containers) {
		if now := p.Container(container.Name); now != nil {
			changes = append(changes, snapshot.AdvisedSize{Container: now.Name, Size: newAmounts(now.Sizes.Desired, &container.Resources)})
		}
	}
	return changes
}

func newAmounts(now snapshot.Size, stored *corev1.ResourceRequirements) (changed snapshot.Size) {
	for field, amount := range sizes.Size(stored, snapshot.Unknown) {
		if amount != now[field] {
			changed[field] = amount
		}
	}
	return changed
}
