package words

import (
	"cmp"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// LineNotes returns the sentences that must stand beside the line of some advice, which may be nil.
func LineNotes(advice *snapshot.ResizeAdvice) (sentences []string) {
	if advice == nil || len(advice.Sizes) == 0 {
		return nil
	}
	if advice.SetsBack {
		sentences = append(sentences, "This sets the size back.")
	}
	if advice.LimitsAlone {
		sentences = append(sentences, "This raises the limit alone, as the request cannot go back now. A higher limit needs no room on the node.")
	}
	if advice.KeepsMemoryLimit {
		sentences = append(sentences, "It leaves the higher memory limit as asked, since the present one has just killed a container. A higher limit needs no room on the node.")
	}
	if advice.DropsBlocked {
		sentences = append(sentences, "It also takes back the resize that is blocked, since the kubelet applies a pod's sizes together or not at all.")
	}
	if advice.RoomUnknown {
		sentences = append(sentences, "Whether the node still has room for the request cannot be told. If it has none, the kubelet defers this.")
	}
	if names := Names(advice.Restarts); len(advice.Restarts) == 1 {
		sentences = append(sentences, "This restarts the container "+names+".")
	} else if names != "" {
		sentences = append(sentences, "This restarts the containers "+names+".")
	}
	if names := FirstOf(advice.StillLowers, MaxNamesInSentence, partName); names != "" {
		sentences = append(sentences, "The resize also lowers a limit of "+names+", and this lets that take effect.")
	}
	return sentences
}

func partName(container string) string { return cmp.Or(container, "the pod") }

// AdvisedSizes words some fields of the advised sizes, as in "1729m of CPU for app".
func AdvisedSizes(advice *snapshot.ResizeAdvice, fields ...snapshot.Field) string {
	var sizes []string
	for _, advised := range advice.Sizes {
		for _, field := range fields {
			if amount := advised.Size[field]; amount.IsSet() {
				sizes = append(sizes, amountOf(field.Resource(), int64(amount))+" for "+partName(advised.Container))
			}
		}
	}
	if len(sizes) > MaxNamesInSentence {
		return AndMore(sizes[:MaxNamesInSentence], len(sizes))
	}
	return strings.Join(sizes, " and ")
}

// DescribeOwners says whose workload a pod is and who asked for its resize, as far as that is known.
func DescribeOwners(status *snapshot.PodStatus) string {
	var sentences []string
	workload := status.WorkloadOrZero()
	if workload.Type != "" {
		sentences = append(sentences, "The pod belongs to the "+workload.Type+" "+workload.Name+".")
	}
	if status != nil && status.ResizeAskedBy != "" {
		who := status.ResizeAskedBy
		switch {
		case strings.HasPrefix(who, "kubectl"):
			who += ", so by a person or a script"
		case status.IsResizedByVPA():
			who += ", most likely the Vertical Pod Autoscaler"
		}
		sentences = append(sentences, "The resize was asked for by "+who+".")
	}
	if replacement := DescribeReplacement(workload); replacement != "" && !status.IsResizedByVPA() {
		sentences = append(sentences, replacement)
	}
	return strings.Join(sentences, " ")
}
