package findings

import (
	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// SourcesDown finds the sources that cannot be read.
func (n *node) SourcesDown() (found []suspect) {
	for _, source := range n.Health {
		if source.Up {
			continue
		}
		down := suspect{Finding: ofNode(string(source.Name), snapshot.Finding{
			Kind: snapshot.KindSourceDown, Title: "source is down", Since: source.LastSuccess,
			Explanation: words.Advise("It has not answered yet.", "Look again in a moment."),
		})}
		if failure := source.Failure; failure != nil {
			down.Title += " (" + string(failure.Reason) + ")"
			down.Explanation = words.Advise(words.Sentence(failure.Message), words.Sentence(failure.Remedy))
			if failure.IsStarting {
				down.wait = polldata.RestartGrace
			}
		}
		found = append(found, down)
	}
	return found
}
