package manifest

import (
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/collector/kubelet/admission"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func TestOnlyADaemonSetPassesACordon(t *testing.T) {
	cordoned := &snapshot.Snapshot{State: &snapshot.State{
		NodeSpec:        &snapshot.NodeSpec{Cordoned: true},
		NodeAllocatable: snapshot.Quantities{{Resource: snapshot.ResourcePods, Amount: 110}},
		Allocatable:     &snapshot.Holding{},
		HasPodStatus:    true,
	}}
	for _, name := range []snapshot.SourceName{snapshot.SourcePodResources, snapshot.SourceAllocatable, snapshot.SourcePods, snapshot.SourceNode} {
		cordoned.Sources = append(cordoned.Sources, snapshot.Source{Name: name, Up: true})
	}
	for kind, want := range map[string]bool{"DaemonSet": false, "Deployment": true} {
		asked, err := Read(nil, "-", strings.NewReader("{kind: "+kind+", spec: {template: {spec: {containers: [{name: main}]}}}}"))
		if err != nil {
			t.Fatal(err)
		}
		verdict := admission.Fit(cordoned, &asked.Pods[0], admission.Settings{})
		if got := verdict.Result == admission.DoesNotFit; got != want {
			t.Errorf("%s: got %+v", kind, verdict)
		}
	}
}
