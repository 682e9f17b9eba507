package findings

import (
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/words"
)

func findDamagedCheckpoints(n *node, _ suspectFunc) (found []snapshot.Finding) {
	for _, file := range n.State.Checkpoints {
		if file.State == snapshot.CheckpointCorrupt || file.State == snapshot.CheckpointUnsupported {
			found = append(found, snapshot.Finding{
				Kind: snapshot.KindCheckpoint, Severity: snapshot.Critical, Subject: file.File, About: []string{file.File},
				Title: "checkpoint is " + string(file.State), Explanation: words.ExplainCheckpoint(file), Confirmed: true,
			})
		}
	}
	return found
}
