package resize

import (
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func TestWhereTheSchedulerPreemptsForAResize(t *testing.T) {
	gate := func(isOn bool) *snapshot.KubeletConfig {
		return &snapshot.KubeletConfig{FeatureGates: map[string]bool{preemptionGate: isOn}}
	}
	plain := &snapshot.NodeSpec{}
	for name, test := range map[string]struct {
		state  snapshot.State
		status snapshot.PodStatus
		want   bool
	}{
		"1.38":                {state: snapshot.State{KubeletVersion: "v1.38.0", NodeSpec: plain}, want: true},
		"1.37":                {state: snapshot.State{KubeletVersion: "v1.37.2", NodeSpec: plain}},
		"1.37 with the gate":  {state: snapshot.State{KubeletVersion: "v1.37.2", NodeSpec: plain, Config: gate(true)}, want: true},
		"1.38 without it":     {state: snapshot.State{KubeletVersion: "v1.38.0", NodeSpec: plain, Config: gate(false)}},
		"the Node forbids it": {state: snapshot.State{KubeletVersion: "v1.38.0", NodeSpec: &snapshot.NodeSpec{ForbidsResizePreemption: true}}},
		"the pod forbids it":  {state: snapshot.State{KubeletVersion: "v1.38.0", NodeSpec: plain}, status: snapshot.PodStatus{MayNotPreempt: true}},
		"the Node is unknown": {state: snapshot.State{Config: gate(true)}},
	} {
		if got := SchedulerPreempts(&test.state, &snapshot.Pod{Status: &test.status}); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
