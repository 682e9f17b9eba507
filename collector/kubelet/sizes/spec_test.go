package sizes

import (
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func sized(container snapshot.Container, size snapshot.Size) snapshot.Container {
	container.Sizes.Desired = size
	return container
}

func TestAPodsTotalAndClass(t *testing.T) {
	var (
		regular = snapshot.Container{}
		sidecar = snapshot.Container{Sidecar: true}
		init    = snapshot.Container{Init: true}
		none    = snapshot.Size{unset, unset, unset, unset}
		small   = snapshot.Size{100, 100, 64, 64}
		large   = snapshot.Size{4000, 4000, 64, 64}
		bursts  = snapshot.Size{500, unset, unset, unset}
		extras  = snapshot.Requests{Overhead: snapshot.Quantities{{Resource: "cpu", Amount: 10}}, FromClaims: snapshot.Quantities{{Resource: "cpu", Amount: 2000}}}
	)
	finished := func(size snapshot.Size, sidecarsBefore int) snapshot.Requests {
		return snapshot.Requests{FinishedInit: []snapshot.FinishedInit{{SidecarsBefore: sidecarsBefore, Largest: size, Guaranteed: IsGuaranteed(size)}}}
	}
	for name, test := range map[string]struct {
		whole      snapshot.Size
		containers []snapshot.Container
		requests   snapshot.Requests
		footprint  int64
		class      string
	}{
		"nothing set":                    {containers: []snapshot.Container{sized(regular, none)}, class: BestEffort},
		"one container has nothing":      {containers: []snapshot.Container{sized(regular, none), sized(regular, small)}, footprint: 100, class: Burstable},
		"a sidecar adds up":              {containers: []snapshot.Container{sized(sidecar, small), sized(regular, small)}, footprint: 200, class: Guaranteed},
		"init after a sidecar":           {containers: []snapshot.Container{sized(sidecar, small), sized(init, large), sized(regular, bursts)}, footprint: 4100, class: Burstable},
		"finished init before a sidecar": {containers: []snapshot.Container{sized(sidecar, small), sized(regular, small)}, requests: finished(large, 0), footprint: 4000, class: Guaranteed},
		"finished init with nothing":     {containers: []snapshot.Container{sized(regular, small)}, requests: finished(snapshot.Size{}, 0), footprint: 100, class: Burstable},
		"overhead and a claim":           {containers: []snapshot.Container{sized(regular, bursts)}, requests: extras, footprint: 2510, class: Burstable},
		"a pod-level size has the claim": {whole: large, containers: []snapshot.Container{sized(regular, bursts)}, requests: extras, footprint: 4010, class: Guaranteed},
	} {
		spec := Desired(&snapshot.Pod{Sizes: snapshot.Sizes{Desired: test.whole}, Containers: test.containers, Requests: &test.requests})
		if footprint, class := spec.Footprint(snapshot.CPURequest), spec.QOSClass(); footprint != test.footprint || class != test.class {
			t.Errorf("%s: got %d and %s", name, footprint, class)
		}
	}
}
