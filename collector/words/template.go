package words

import (
	"fmt"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// TemplateCommand returns the kubectl command that changes a workload's pod template. Like PatchCommand, it is empty
// unless Kubernetes allows every name in it.
func TemplateCommand(namespace string, advice *snapshot.TemplateAdvice) string {
	workload := advice.Workload
	isKnownType := slices.Contains([]string{"deployment", "replicaset", "statefulset", snapshot.WorkloadDaemonSet}, workload.Type)
	isWellNamed := IsPodName(snapshot.PodRef{Namespace: namespace, Name: workload.Name})
	if !isKnownType || !isWellNamed || len(advice.Sizes) == 0 || slices.ContainsFunc(advice.Sizes, isMisnamed) {
		return ""
	}
	return fmt.Sprintf(`kubectl -n %s patch %s %s -p '{"spec":{"template":%s}}'`, namespace, workload.Type, workload.Name, Patch(advice.Sizes))
}

// TemplateNotes returns the sentences that must stand beside a TemplateCommand.
func TemplateNotes(advice *snapshot.TemplateAdvice) (sentences []string) {
	switch advice.Workload.Type {
	case "deployment":
		sentences = append(sentences, "This starts a rollout, which replaces all of the deployment's pods.")
	case "statefulset", snapshot.WorkloadDaemonSet:
		sentences = append(sentences, "This replaces all of the "+advice.Workload.Type+"'s pods, unless its update strategy is OnDelete.")
	}
	if slices.ContainsFunc(advice.Sizes, func(advised snapshot.AdvisedSize) bool { return advised.Size[snapshot.MemoryRequest].IsSet() }) {
		sentences = append(sentences, "Each new pod requests what this one does, and needs a node with that much room.")
	}
	return append(sentences, "If Helm or a GitOps tool owns the workload, make the change there, or it will be undone.")
}

// DescribeReplacement says what becomes of a size that was changed in place. It is empty for a pod that nothing replaces.
func DescribeReplacement(workload snapshot.Workload) string {
	const lost = "A pod that replaces this one gets its template's size"
	switch workload.Type {
	case "", snapshot.WorkloadStaticPod:
		return ""
	case "job": // whose template cannot be changed while it runs
		return lost + "."
	default:
		return lost + ", so change the " + Name(workload.Type) + " too."
	}
}
