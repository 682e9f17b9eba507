package findings

import (
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// DamagedCheckpoints finds the state files that cannot be believed.
func (n *node) DamagedCheckpoints() (found []suspect) {
	for _, file := range n.State.Checkpoints {
		if file.State == snapshot.CheckpointCorrupt || file.State == snapshot.CheckpointUnsupported {
			found = append(found, suspect{Finding: ofNode(file.File, snapshot.Finding{
				Kind: snapshot.KindCheckpoint, Title: checkpointTitle(file.State), Explanation: words.ExplainCheckpoint(file),
			})})
		}
	}
	return found
}

func checkpointTitle(state snapshot.CheckpointState) string { return "checkpoint is " + string(state) }

func isUnsupportedFile(finding *dated) bool {
	return finding.Kind == snapshot.KindCheckpoint && finding.Title == checkpointTitle(snapshot.CheckpointUnsupported)
}
