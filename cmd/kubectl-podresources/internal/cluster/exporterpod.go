package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

const (
	defaultPort    = 10078
	maxReasonRunes = 400
)

// labelledPod is what is read of a pod with the exporters' labels. Anyone can make such a pod, and as large as they like.
type labelledPod struct {
	Metadata struct {
		Namespace, Name                      string
		CreationTimestamp, DeletionTimestamp time.Time
	}
	Spec struct {
		NodeName string
		Affinity struct{ NodeAffinity corev1.NodeAffinity }
		Volumes  []struct {
			Name     string
			HostPath *struct{}
		}
		Containers []struct {
			VolumeMounts   []struct{ Name string }
			Ports          []corev1.ContainerPort
			ReadinessProbe struct {
				HTTPGet struct{ Scheme corev1.URIScheme }
			}
		}
	}
	Status struct {
		Phase      corev1.PodPhase
		Conditions []corev1.PodCondition
	}
}

// readiness orders a node's labelled pods, of which there are two during a rollout.
type readiness int

const (
	// notAnExporter is a pod that mounts no host path. Any tenant can take the labels, but few may do that.
	notAnExporter readiness = iota
	notRunning
	runningUnready
	ready
)

// candidate is what is kept of a labelled pod.
type candidate struct {
	Exporter
	readiness readiness
	createdAt time.Time
}

// isBetterThan prefers the readier pod, and then the older.
func (c *candidate) isBetterThan(other *candidate) bool {
	return other == nil || cmp.Or(cmp.Compare(c.readiness, other.readiness), other.createdAt.Compare(c.createdAt)) > 0
}

func (c *Cluster) candidate(pod *labelledPod) *candidate {
	found := &candidate{readiness: pod.readiness(), createdAt: pod.Metadata.CreationTimestamp}
	found.Exporter = Exporter{Node: pod.node(), Pod: pod.ref().String()}
	scheduled := pod.condition(corev1.PodScheduled)
	whyUnscheduled := words.Clip(cmp.Or(scheduled.Message, scheduled.Reason), maxReasonRunes)
	switch {
	case found.readiness == notAnExporter:
		found.Problem = absent("the pod with the labels " + c.ExporterSelector + " mounts no host path, and so is no exporter")
	case found.readiness == notRunning && scheduled.Status == corev1.ConditionFalse && whyUnscheduled != "":
		found.Problem = &Problem{
			Reason: "its exporter is Pending, and the scheduler says: " + strings.TrimSuffix(whyUnscheduled, "."),
			Remedy: "make room on the node, or take the requests out of the chart's resources",
		}
	case found.readiness == notRunning:
		found.Problem = &Problem{Reason: "its exporter is not running", Remedy: "read that pod's events"}
	default:
		found.URL = c.podsAddress(pod.Metadata.Namespace).JoinPath(pod.target(), "proxy")
	}
	return found
}

func (p *labelledPod) ref() snapshot.PodRef {
	return snapshot.PodRef{Namespace: p.Metadata.Namespace, Name: p.Metadata.Name}
}

// node is where the pod is or, for a DaemonSet's pod that is not yet scheduled, where it is meant to be.
func (p *labelledPod) node() string {
	if required := p.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution; p.Spec.NodeName == "" && required != nil {
		for _, term := range required.NodeSelectorTerms {
			for _, field := range term.MatchFields {
				if field.Key == metav1.ObjectNameField && field.Operator == corev1.NodeSelectorOpIn && len(field.Values) == 1 {
					return field.Values[0]
				}
			}
		}
	}
	return p.Spec.NodeName
}

func (p *labelledPod) readiness() readiness {
	switch {
	case !p.mountsHostPath():
		return notAnExporter
	case p.Status.Phase != corev1.PodRunning:
		return notRunning
	case !p.Metadata.DeletionTimestamp.IsZero() || p.condition(corev1.PodReady).Status != corev1.ConditionTrue:
		return runningUnready
	default:
		return ready
	}
}

func (p *labelledPod) mountsHostPath() bool {
	isHostPath := map[string]bool{}
	for _, volume := range p.Spec.Volumes {
		isHostPath[volume.Name] = volume.HostPath != nil
	}
	for _, container := range p.Spec.Containers {
		if slices.ContainsFunc(container.VolumeMounts, func(mount struct{ Name string }) bool { return isHostPath[mount.Name] }) {
			return true
		}
	}
	return false
}

func (p *labelledPod) condition(wanted corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range p.Status.Conditions {
		if condition.Type == wanted {
			return condition
		}
	}
	return corev1.PodCondition{}
}

// target names the pod, its scheme and its port to the proxy.
func (p *labelledPod) target() string {
	for _, container := range p.Spec.Containers {
		for _, port := range container.Ports {
			switch {
			case port.Name != "metrics":
			case container.ReadinessProbe.HTTPGet.Scheme == corev1.URISchemeHTTPS:
				return fmt.Sprintf("https:%s:%d", p.Metadata.Name, port.ContainerPort)
			default:
				return fmt.Sprintf("%s:%d", p.Metadata.Name, port.ContainerPort)
			}
		}
	}
	return fmt.Sprintf("%s:%d", p.Metadata.Name, defaultPort)
}
