package words

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// nextStepWithFigures is empty where the advice, which may be nil, has nothing on this state.
func nextStepWithFigures(advice *snapshot.ResizeAdvice, state snapshot.ResizeState) string {
	switch {
	case advice == nil:
		return ""
	case state.Cause == snapshot.CauseMemoryInUse:
		if limits := AdvisedSizes(advice, snapshot.MemoryLimit); limits != "" {
			return "Set the limit back to " + limits + ", or make the workload release memory. A limit just above its use risks an OOM kill."
		}
		return ""
	case state.Name != snapshot.Deferred || advice.Headroom == nil:
		return ""
	}
	var options []string
	if requests := AdvisedSizes(advice, snapshot.CPURequest, snapshot.MemoryRequest); requests != "" {
		options = append(options, "ask for at most "+requests)
	}
	if len(advice.MustLeave) > 0 {
		options = append(options, "move "+Pods(advice.MustLeave)+" off the node")
	}
	if options == nil {
		return ""
	}
	return Sentence(strings.Join(options, ", or ")) + " The kubelet retries by itself."
}

// AdvisedSizes words some fields of the advised sizes, as in "1729m of CPU for app".
func AdvisedSizes(advice *snapshot.ResizeAdvice, fields ...snapshot.Field) string {
	var sizes []string
	for _, advised := range advice.Sizes {
		for _, field := range fields {
			if advised.Size[field].IsSet() {
				sizes = append(sizes, Amount(field, advised.Size[field])+" of "+Resource(field.Resource())+" for "+cmp.Or(advised.Container, "the pod"))
			}
		}
	}
	return strings.Join(sizes, " and ")
}

// DescribeRoom has sentences on how much a deferred resize could have, and on who takes the rest.
func DescribeRoom(advice *snapshot.ResizeAdvice) (sentences []string) {
	for _, room := range advice.Headroom {
		field := snapshot.MemoryRequest
		if room.Resource == snapshot.ResourceCPU {
			field = snapshot.CPURequest
		}
		sentence := fmt.Sprintf("The whole pod could have %s of %s now.", Amount(field, cmp.Or(snapshot.Amount(room.Amount), snapshot.Unset)), Resource(room.Resource))
		if len(room.TakenBy) > 0 {
			var takers []string
			for _, taker := range room.TakenBy {
				takers = append(takers, taker.Pod.String()+" ("+Amount(field, snapshot.Amount(taker.Amount))+")")
			}
			sentence += " The largest other requests are " + strings.Join(takers, ", ") + "."
		}
		sentences = append(sentences, sentence)
	}
	return sentences
}

// DescribeOwners says whose workload a pod is and who asked for its resize, as far as that is known.
func DescribeOwners(status *snapshot.PodStatus) string {
	var sentences []string
	if workload := status.WorkloadOrZero(); workload.Type != "" {
		sentences = append(sentences, "The pod belongs to the "+workload.Type+" "+workload.Name+".")
	}
	if status != nil && status.ResizeAskedBy != "" {
		who := status.ResizeAskedBy
		switch {
		case strings.HasPrefix(who, "kubectl"):
			who += ", so by a person or a script"
		case who == "updater", strings.Contains(who, "vpa"):
			who += ", most likely the Vertical Pod Autoscaler"
		}
		sentences = append(sentences, "The resize was asked for by "+who+".")
	}
	return strings.Join(sentences, " ")
}
