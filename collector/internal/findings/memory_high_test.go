package findings

import (
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// memorySettings are in MiB. A kernelLimit of 0 is the limit.
type memorySettings struct{ request, limit, high, kernelLimit int64 }

func (m memorySettings) sizesAndCgroup() (snapshot.Sizes, *snapshot.Cgroup) {
	size := snapshot.Size{snapshot.MemoryRequest: snapshot.Amount(m.request << 20), snapshot.MemoryLimit: snapshot.Amount(m.limit << 20)}
	kernel := &snapshot.Cgroup{MemoryHigh: m.high << 20}
	kernel.Limits[snapshot.MemoryLimit] = snapshot.Amount(m.kernelLimit << 20).Or(size[snapshot.MemoryLimit])
	return snapshot.Sizes{Desired: size, Actuated: size}, kernel
}

func (m memorySettings) ofContainer(n *node) {
	container := &n.State.Pods[0].Containers[0]
	container.Sizes, container.Cgroup = m.sizesAndCgroup()
}

func (m memorySettings) ofPod(n *node) {
	pod := &n.State.Pods[0]
	pod.Sizes, pod.Cgroup = m.sizesAndCgroup()
}

func TestMemoryHigh(t *testing.T) {
	const drift = "warning drift [memory_high]?"
	start := memorySettings{request: 64, limit: 256, high: 236}
	for name, test := range map[string]struct {
		steps []memorySettings
		want  string
	}{
		"as the kubelet set it":        {[]memorySettings{start}, ""},
		"not set":                      {[]memorySettings{{request: 64, limit: 256}, {request: 64, limit: 1024}}, ""},
		"at the request":               {[]memorySettings{{request: 64, limit: 256, high: 64}}, ""},
		"below the request":            {[]memorySettings{{request: 64, limit: 256, high: 63}}, drift},
		"passed by a request":          {[]memorySettings{start, {request: 256, limit: 256, high: 236}}, drift},
		"left behind by a raise":       {[]memorySettings{start, {request: 64, limit: 1024, high: 236}}, drift},
		"moved with a small raise":     {[]memorySettings{start, {request: 64, limit: 260, high: 240}}, ""},
		"moved late":                   {[]memorySettings{start, {request: 64, limit: 1024, high: 236}, {request: 64, limit: 1024, high: 928}}, ""},
		"read just before the limit":   {[]memorySettings{start, {request: 64, limit: 256, high: 928}, {request: 64, limit: 1024, high: 928}}, ""},
		"down and up again":            {[]memorySettings{start, {request: 64, limit: 128, high: 236}, start}, ""},
		"first seen after any raise":   {[]memorySettings{{request: 64, limit: 1024, high: 236}}, ""},
		"raised, and then put back":    {[]memorySettings{start, {request: 64, limit: 1024, high: 236}, start}, ""},
		"a raise that is not in force": {[]memorySettings{start, {request: 64, limit: 1024, high: 236, kernelLimit: 256}}, "warning drift [memory_limit]?"},
	} {
		for part, change := range map[string]func(memorySettings, *node){"container": memorySettings.ofContainer, "pod": memorySettings.ofPod} {
			var got string
			finder := &Finder{}
			for second, step := range test.steps {
				got = findAt(finder, second, func(n *node) { change(step, n) })
			}
			if got != test.want {
				t.Errorf("%s, for a %s: got %q, want %q", name, part, got, test.want)
			}
		}
	}
}

func TestMemoryHighIsRememberedThroughARestartAndAnOutage(t *testing.T) {
	before := &Finder{}
	findAt(before, 0, memorySettings{request: 64, limit: 256, high: 236}.ofContainer)
	after := restarted(t, before)
	findAt(after, 10, func(n *node) { n.Pods.Fresh, n.State.Pods = false, nil })
	findAt(after, 20, func(n *node) { n.State.Pods[0].Containers[0].Cgroup = nil })
	raised := memorySettings{request: 64, limit: 1024, high: 236}
	findAt(after, 30, raised.ofContainer)
	if got := findAt(after, 60, raised.ofContainer); got != "warning drift [memory_high]" {
		t.Fatalf("got %q", got)
	}
	const want = "The kernel slows it down above 236Mi: its memory.high has not moved since a resize raised its memory limit from 256Mi to 1Gi."
	if got := after.last.findings[0].Summary; got != want {
		t.Errorf("got %q", got)
	}
	isReplaced := func(n *node) { n.State.Pods[0].Containers[0].RuntimeID = "next" }
	if got := findAt(after, 70, raised.ofContainer, isReplaced); got != "" {
		t.Errorf("a new container has %q", got)
	}
}
