package words

import (
	"os/exec"
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func templateAdvice(kind, name, container string) *snapshot.TemplateAdvice {
	return &snapshot.TemplateAdvice{
		Workload: snapshot.Workload{Type: kind, Name: name},
		Sizes:    []snapshot.AdvisedSize{{Container: container, Sidecar: true, Size: snapshot.Size{snapshot.MemoryLimit: 1 << 30}}},
	}
}

func TestAShellGivesKubectlTheTemplatesPatchAsOneWord(t *testing.T) {
	line := TemplateCommand("shop", templateAdvice("deployment", "web", "proxy"))
	got, err := exec.CommandContext(t.Context(), "sh", "-c", `kubectl() { printf '%s|' "$@"; }; `+line).Output()
	const want = `-n|shop|patch|deployment|web|-p|{"spec":{"template":{"spec":{"initContainers":[{"name":"proxy","resources":{"limits":{"memory":"1Gi"}}}]}}}}|`
	if err != nil || string(got) != want {
		t.Errorf("got %s and the error %v", got, err)
	}
}

func TestNoTemplateCommandHasANameThatKubernetesRefuses(t *testing.T) {
	for _, line := range []string{
		TemplateCommand("a b", templateAdvice("deployment", "web", "app")),
		TemplateCommand("shop", templateAdvice("secret", "web", "app")),
		TemplateCommand("shop", templateAdvice("deployment", "--all", "app")),
		TemplateCommand("shop", templateAdvice("deployment", "web", "a'b")),
	} {
		if line != "" {
			t.Errorf("got %s", line)
		}
	}
}
