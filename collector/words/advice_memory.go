package words

import (
	"fmt"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// explainMemoryInUse takes advice that may be nil.
func explainMemoryInUse(state snapshot.ResizeState, advice *snapshot.ResizeAdvice) snapshot.Explanation {
	const risk = " A limit just above its use risks an OOM kill."
	e := Advise("The new memory limit is below what is in use, so the kubelet holds it back and keeps trying.",
		"Make the workload release memory, or ask for a limit well above its peak."+risk)
	if (advice == nil || len(advice.InUse) == 0) && state.MemoryInUse > 0 {
		e.Summary += " At its last try " + Bytes(state.MemoryInUse) + " was in use with the page cache, which before Kubernetes 1.38 is the figure of the whole pod."
	}
	if advice == nil {
		return e
	}
	for _, held := range advice.InUse {
		e.Summary += " " + describeUse(held)
	}
	if limits := AdvisedSizes(advice, snapshot.MemoryLimit); limits != "" {
		e.NextStep = "Set the limit back to " + limits + ", or make the workload release memory." + risk
	}
	return e
}

func describeUse(held snapshot.HeldLimit) string {
	who, use := "The whole pod", held.Use
	if held.Container != "" {
		who = "The container " + Name(held.Container)
	}
	part := func(bytes int64, name string) string {
		if bytes == 0 {
			return "no " + name
		}
		return Bytes(bytes) + " of " + name
	}
	text := fmt.Sprintf("%s uses %s against a new limit of %s: %s, %s and %s.", who, Bytes(use.Total), Bytes(held.Limit),
		part(use.Anonymous, "anonymous memory"), part(use.Shared, "memory-backed files"), part(use.Cache, "page cache"))
	if use.Peak > 0 {
		text += " Its peak was " + Bytes(use.Peak) + "."
	}
	if use.Total-use.Cache < held.Limit {
		text += " Only the page cache is in the way: the kernel could drop it, but the kubelet counts it."
	}
	return text
}
