package findings

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// unbalancedWait is for the memory manager's accounts, which each admission leaves unbalanced for a moment.
const unbalancedWait = 10 * time.Second

// RefusedStates finds the intact state files that the kubelet's own validation will refuse at its next start.
func (n *node) RefusedStates() (found []suspect) {
	next := n.atNextStart()
	if because := next.CPUStateRefusal(); because != "" {
		found = append(found, refusedState(next.CPUState.File, because, 0))
	}
	if because := next.MemoryStateRefusal(); because != "" {
		found = append(found, refusedState(next.MemoryState.File, because, 0))
	} else if file := next.MemoryState; file != nil && file.RefusalMayPass {
		found = append(found, refusedState(file.File, file.Refusal, unbalancedWait))
	}
	return found
}

func refusedState(file, because string, wait time.Duration) suspect {
	return suspect{wait: wait, Finding: ofNode(file, snapshot.Finding{
		Kind: snapshot.KindStateRefused, Title: "the kubelet will not start on it", Explanation: words.ExplainRefusal(because),
	})}
}
