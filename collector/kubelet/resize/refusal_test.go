package resize

import (
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/collector/kubelet/release"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// podOfOne returns a running pod with a pod-level size, which may be empty, and one container.
func podOfOne(whole snapshot.Size, container snapshot.Container, size snapshot.Size) *snapshot.Pod {
	container.Name = "app"
	container.Running = true
	container.Sizes.Desired = size
	return &snapshot.Pod{
		Status: &snapshot.PodStatus{}, Requests: &snapshot.Requests{},
		Sizes: snapshot.Sizes{Desired: whole}, Containers: []snapshot.Container{container},
	}
}

func TestWhatTheAPIServerRefuses(t *testing.T) {
	type size = snapshot.Size
	const unset = snapshot.Unset
	var (
		regular   = snapshot.Container{}
		restarts  = snapshot.Container{RestartsOn: []string{"memory"}}
		sidecar   = snapshot.Container{Sidecar: true}
		init      = snapshot.Container{Init: true}
		burstable = size{100, 200, 64, 128}
		pod       = size{500, 1000, 256, 512}
	)
	for name, test := range map[string]struct {
		whole     size
		container snapshot.Container
		from, to  size
		release   release.Release
		want      string
	}{
		"a rise":                         {size{}, regular, burstable, size{150, 200, 64, 128}, 34, ""},
		"a request above its limit":      {size{}, regular, burstable, size{300, 200, 64, 128}, 34, "300m, would be above its limit of 200m"},
		"a removed limit":                {size{}, regular, burstable, size{100, unset, 64, 128}, 34, "cpu limit of app cannot be removed"},
		"into Guaranteed":                {size{}, regular, burstable, size{200, 200, 128, 128}, 34, "from Burstable to Guaranteed"},
		"out of BestEffort":              {size{}, regular, size{unset, unset, unset, unset}, size{100, unset, unset, unset}, 34, "from BestEffort to Burstable"},
		"a lower memory limit on 1.33":   {size{}, regular, burstable, size{100, 200, 64, 100}, 33, "RestartContainer"},
		"the same, with a restart":       {size{}, restarts, burstable, size{100, 200, 64, 100}, 33, ""},
		"the same on 1.34":               {size{}, regular, burstable, size{100, 200, 64, 100}, 34, ""},
		"an init container on 1.35":      {size{}, init, burstable, size{150, 200, 64, 128}, 35, "init container app"},
		"the same on 1.36":               {size{}, init, burstable, size{150, 200, 64, 128}, 36, ""},
		"requests above the pod's":       {pod, regular, burstable, size{600, 600, 64, 128}, 36, "600m, above the pod's 500m"},
		"a limit above the pod's":        {pod, regular, burstable, size{100, 2000, 64, 128}, 36, "above the pod's 1"},
		"a sidecar's above it on 1.37":   {pod, sidecar, burstable, size{100, 2000, 64, 128}, 37, ""},
		"the same on 1.38":               {pod, sidecar, burstable, size{100, 2000, 64, 128}, 38, "above the pod's 1"},
		"the same on an unknown release": {pod, sidecar, burstable, size{100, 2000, 64, 128}, release.Unknown, "above the pod's 1"},
		"one that was above it already":  {pod, sidecar, size{100, 1500, 64, 128}, size{100, 2000, 64, 128}, 38, ""},
	} {
		asked := sizes.Desired(podOfOne(test.whole, test.container, test.from))
		asked.Containers[0] = test.to
		if got := Refusal(asked, test.release); !strings.Contains(got, test.want) || (got == "") != (test.want == "") {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestWhatRestartsAContainer(t *testing.T) {
	type size = snapshot.Size
	const unset = snapshot.Unset
	own, inherits := size{100, 200, 64, 128}, size{100, 200, 64, unset}
	for name, test := range map[string]struct {
		from, to, toWhole size
		want              bool
	}{
		"its memory request":             {own, size{100, 200, 32, 128}, size{0, 0, 0, 512}, true},
		"only its CPU":                   {own, size{150, 300, 64, 128}, size{0, 0, 0, 512}, false},
		"a pod's limit that it inherits": {inherits, inherits, size{0, 0, 0, 1024}, true},
		"a pod's limit beside its own":   {own, own, size{0, 0, 0, 1024}, false},
		"its own, equal to the pod's":    {inherits, size{100, 200, 64, 512}, size{0, 0, 0, 512}, false},
	} {
		from := sizes.Desired(podOfOne(size{0, 0, 0, 512}, snapshot.Container{RestartsOn: []string{"memory"}}, test.from))
		to := sizes.Spec{Pod: from.Pod, Whole: test.toWhole, Containers: []size{test.to}}
		if got := len(Restarts(from, to)) > 0; got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
