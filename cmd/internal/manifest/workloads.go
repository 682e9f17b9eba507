package manifest

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// maxReplicas is far above the pods of the largest cluster, and keeps products from overflowing.
const maxReplicas = 1_000_000

// templatePath returns where a kind of Kubernetes' own has its pod template.
func (p place) templatePath() (path []string, isBuiltIn bool) {
	if group, _, _ := strings.Cut(p.apiVersion, "/"); strings.Contains(group, ".") { // Volcano has a Job too
		return nil, false
	}
	switch p.kind {
	case "pod":
		return nil, true
	case "podtemplate":
		return []string{"template"}, true
	case "deployment", "replicaset", "replicationcontroller", "statefulset", "daemonset", "job":
		return []string{"spec", "template"}, true
	case "cronjob":
		return []string{"spec", "jobTemplate", "spec", "template"}, true
	default:
		return nil, false
	}
}

func (p place) isBuiltInTemplate() bool {
	path, isBuiltIn := p.templatePath()
	return isBuiltIn && slices.Equal(p.path, path)
}

// checkWorkload finds, on the way to a built-in kind's template, a field that has slipped out of it.
func checkWorkload(value object, at place) error {
	path, _ := at.templatePath()
	if len(at.path) >= len(path) || !slices.Equal(at.path, path[:len(at.path)]) {
		return nil
	}
	for _, key := range []string{"containers", "initContainers", "resources", "nodeName", "nodeSelector", "affinity", "tolerations", "runtimeClassName"} {
		if _, found := value[key]; found {
			return fmt.Errorf("unknown field %q; it belongs under %s.spec", strings.Join(at.at(key).path, "."), strings.Join(path, "."))
		}
	}
	if _, found := value[path[len(at.path)]].(object); !found {
		return fmt.Errorf("it has no %s, only the fields %.200q", strings.Join(path[:len(at.path)+1], "."), strings.Join(slices.Sorted(maps.Keys(value)), ", "))
	}
	return nil
}

func countAt(value object, key string, fallback int) int {
	number, _ := value[key].(json.Number)
	if count, err := number.Int64(); err == nil && count >= 0 {
		return int(min(count, maxReplicas))
	}
	return fallback
}

// copiesOf returns how many of what is under a key run at once, for each of the object that has it.
func copiesOf(value object, key string, at place) int {
	if at.key() == "leaderworkertemplate" {
		size := max(countAt(value, "size", 1), 1)
		switch {
		case key == "leaderTemplate":
			return 1
		case value["leaderTemplate"] != nil:
			return size - 1
		default:
			return size
		}
	}
	parallel := min(countAt(value, "parallelism", 1), countAt(value, "completions", maxReplicas))
	return min(countAt(value, "replicas", 1)*countAt(value, "numOfHosts", 1)*parallel, maxReplicas)
}

// daemonSetTolerations are those that its controller gives each pod.
func daemonSetTolerations() (tolerations []corev1.Toleration) {
	for _, key := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		tolerations = append(tolerations, corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute})
	}
	for _, key := range []string{corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable} {
		tolerations = append(tolerations, corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule})
	}
	return tolerations
}
