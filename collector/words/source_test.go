package words

import (
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func TestASourcesRemedyNeedsNoOtherCommand(t *testing.T) {
	sources := []snapshot.Source{
		{Name: snapshot.SourcePodResources, Failure: &snapshot.Failure{Message: "the socket is missing", Remedy: "mount it"}},
		{Name: snapshot.SourcePods, Up: true},
		{Name: snapshot.SourceTopology, Up: true},
	}
	for name, want := range map[snapshot.SourceName]string{
		snapshot.SourcePodResources: "The socket is missing; mount it.",
		snapshot.SourcePods:         "--pods.source=apiserver or kubelet",
		snapshot.SourceTopology:     "answers, but does not tell",
		snapshot.SourceNode:         "permission to get nodes",
		snapshot.SourceConfig:       "--kubelet.url",
		snapshot.SourceCheckpoints:  "--source.checkpoints",
		snapshot.SourceSlices:       "is off",
	} {
		if got := SourceRemedy(sources, name); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
