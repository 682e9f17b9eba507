package words

import (
	"os/exec"
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func TestAShellGivesKubectlThePatchAsOneWord(t *testing.T) {
	line := PatchCommand(snapshot.PodRef{Namespace: "shop", Name: "web.1"}, []snapshot.AdvisedSize{{Size: snapshot.Size{snapshot.CPURequest: 1500}}}, "v1.31.4")
	got, err := exec.CommandContext(t.Context(), "sh", "-c", `kubectl() { printf '%s\n' "$@"; }; `+line).Output()
	if want := "-n\nshop\npatch\npod\nweb.1\n-p\n" + `{"spec":{"resources":{"requests":{"cpu":"1500m"}}}}` + "\n"; err != nil || string(got) != want {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}

func TestANameThatKubernetesRefusesGetsNoLine(t *testing.T) {
	for _, name := range []string{`$(echo run)'; echo "x`, "--kubeconfig=x", "a\nb"} {
		for _, names := range [][3]string{{name, "web", "app"}, {"shop", name, "app"}, {"shop", "web", name}} {
			sizes := []snapshot.AdvisedSize{{Container: names[2], Size: snapshot.Size{snapshot.CPURequest: 1}}}
			if line := PatchCommand(snapshot.PodRef{Namespace: names[0], Name: names[1]}, sizes, ""); line != "" {
				t.Errorf("%q gave %s", names, line)
			}
		}
	}
}
