package findings

import (
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/words"
)

func findSourcesDown(n *node, _ suspectFunc) (found []snapshot.Finding) {
	for _, source := range n.Health {
		if source.Up {
			continue
		}
		finding := snapshot.Finding{
			Kind: snapshot.KindSourceDown, Severity: snapshot.Warning, Subject: string(source.Name), About: []string{string(source.Name)},
			Title: "source is down", Explanation: words.Advise("It has not answered yet.", "Look again in a moment."), Confirmed: true,
		}
		if failure := source.Failure; failure != nil {
			finding.Title += " (" + string(failure.Reason) + ")"
			finding.Explanation = words.Advise(words.Sentence(failure.Message), words.Sentence(failure.Remedy))
		}
		found = append(found, finding)
	}
	return found
}
