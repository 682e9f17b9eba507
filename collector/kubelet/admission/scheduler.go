package admission

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/utils/ptr"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

func (p *Pod) isCritical() bool {
	const systemCritical = 2_000_000_000
	return p.priority >= systemCritical || (p.spec != nil && strings.HasPrefix(p.spec.PriorityClassName, "system-"))
}

func (p *Pod) tolerates(taint corev1.Taint) bool {
	return schedulinghelpers.TolerationsTolerateTaint(logr.Discard(), p.spec.Tolerations, &taint, true)
}

// checkNode applies the rules on which node a pod may go to. It follows the plugins nodeaffinity and nodeunschedulable
// in pkg/scheduler/framework/plugins, and pkg/kubelet/lifecycle/predicate.go.
func (j *judgement) checkNode() {
	spec := j.pod.spec
	switch {
	case spec == nil:
		return
	case spec.NodeName != "" && spec.NodeName != j.name:
		j.exclude("Its nodeName is " + words.Name(spec.NodeName) + ".")
	case spec.OS != nil && spec.OS.Name != corev1.Linux:
		j.exclude("It is not for Linux.")
	}
	j.checkUnknowns()
	if j.NodeSpec == nil {
		return // checkRequests says that the Node is unknown
	}
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: j.name, Labels: j.NodeSpec.Labels}}
	if matches, _ := nodeaffinity.NewRequiredNodeAffinity(spec.NodeSelector, nil).Match(node); !matches {
		j.exclude("The node's labels do not match its nodeSelector.")
	}
	if matches, _ := nodeaffinity.NewRequiredNodeAffinity(nil, spec.Affinity).Match(node); !matches {
		j.exclude("The node does not match its required node affinity.")
	}
	if j.NodeSpec.Cordoned && !j.pod.isBound() && !j.pod.tolerates(corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}) {
		j.obstacles = append(j.obstacles, "The node is cordoned.")
	}
	for _, taint := range j.NodeSpec.Taints {
		j.checkTaint(corev1.Taint{Key: taint.Key, Value: taint.Value, Effect: corev1.TaintEffect(taint.Effect)})
	}
}

// exclude adds an obstacle that no change in the node's load would lift.
func (j *judgement) exclude(sentence string) {
	j.obstacles = append(j.obstacles, sentence)
	j.excluded = true
}

// checkTaint follows the scheduler's plugin tainttoleration, and Admit in pkg/kubelet/eviction/eviction_manager.go.
func (j *judgement) checkTaint(taint corev1.Taint) {
	name := words.Clip(taint.ToString(), 2*words.MaxNameRunes)
	isBestEffort := j.pod.requests.Of(snapshot.ResourceCPU) == 0 && j.pod.requests.Of(snapshot.ResourceMemory) == 0
	refusedByKubelet := taint.Key == corev1.TaintNodeDiskPressure || taint.Key == corev1.TaintNodePIDPressure ||
		(taint.Key == corev1.TaintNodeMemoryPressure && isBestEffort && !j.pod.tolerates(taint))
	switch {
	case refusedByKubelet && !j.pod.isCritical():
		j.obstacles = append(j.obstacles, "The kubelet admits no such pod while the node is under pressure: "+name+".")
	case taint.Effect == corev1.TaintEffectPreferNoSchedule, j.pod.isBound() && taint.Effect != corev1.TaintEffectNoExecute, j.pod.tolerates(taint):
	case taint.Key == corev1.TaintNodeUnschedulable && j.NodeSpec.Cordoned: // the cordon is named already
	case j.pod.IgnoresTaints:
		j.assumptions = append(j.assumptions, "The pod tolerates the taint "+name+".")
	case taint.Effect == corev1.TaintEffectNoSchedule && snapshot.IsDevice(taint.Key) && j.pod.requests.Of(taint.Key) > 0:
		j.addDoubt("It does not tolerate the taint " + name + ", unless the API server's ExtendedResourceToleration plugin is on. Add the toleration to settle it.")
	default:
		j.obstacles = append(j.obstacles, "It does not tolerate the taint "+name+".")
	}
}

// checkUnknowns finds what depends on objects that an exporter does not read.
func (j *judgement) checkUnknowns() {
	spec := j.pod.spec
	affinity := ptr.Deref(spec.Affinity, corev1.Affinity{})
	var unchecked []string
	for _, rule := range []struct {
		name                    string
		applies, isForScheduler bool
	}{
		{"resourceClaims", len(spec.ResourceClaims) > 0, false},
		{"host ports", hasHostPort(spec), false},
		{"persistent volumes", slices.ContainsFunc(spec.Volumes, func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil || v.Ephemeral != nil }), true},
		{"required podAffinity", affinity.PodAffinity != nil && len(affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0, true},
		{"required podAntiAffinity", affinity.PodAntiAffinity != nil && len(affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0, true},
		{"topologySpreadConstraints", slices.ContainsFunc(spec.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint) bool {
			return c.WhenUnsatisfiable != corev1.ScheduleAnyway
		}), true},
	} {
		if rule.applies && (!rule.isForScheduler || !j.pod.isBound()) {
			unchecked = append(unchecked, rule.name)
		}
	}
	if unchecked != nil {
		j.addDoubt(fmt.Sprintf("Its %s could not be checked. Take that out of the file to ask about the rest.", strings.Join(unchecked, " and ")))
	}
	if spec.RuntimeClassName != nil && *spec.RuntimeClassName != "" && spec.Overhead == nil {
		j.addDoubt("Its RuntimeClass may add overhead. Give that as the spec's overhead, or {} for none.")
	}
}

func hasHostPort(spec *corev1.PodSpec) bool {
	return slices.ContainsFunc(slices.Concat(spec.InitContainers, spec.Containers), func(c corev1.Container) bool {
		return slices.ContainsFunc(c.Ports, func(port corev1.ContainerPort) bool { return port.HostPort > 0 || spec.HostNetwork })
	})
}
