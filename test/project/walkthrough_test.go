package project

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/podresources/podresources-exporter/test/harness"
)

// Each command of the walkthrough runs in a shell, after the page's own set-up, and must print what the page shows.
func TestTheWalkthroughWorksOnTheDemo(t *testing.T) {
	dir := t.TempDir()
	harness.Must(t, os.Mkdir(filepath.Join(dir, "bin"), 0o755))
	_, err := harness.BuildProgram(t.Context(), filepath.Join(dir, "bin"), "kubectl-podresources")
	harness.Must(t, err)
	kubeconfig := filepath.Join(dir, "kubeconfig")
	demo := harness.Start(t, nil, "--demo", "--demo.kubeconfig="+kubeconfig)

	page := strings.ReplaceAll(read(t, root+"/docs/walkthrough.md"), "127.0.0.1:10079", demo.Address)
	setUp := regexp.MustCompile("(?s)```sh\n(POD=.*?)```").FindStringSubmatch(page)[1]
	steps := regexp.MustCompile("(?m)^Paste the `kubectl patch`|^\\$ (.+)\n((?:[^$`].*\n|\n)*)").FindAllStringSubmatch(page, -1)
	if len(steps) == 0 {
		t.Fatal("found no commands")
	}
	var printed string
	hasJustPasted := false
	for _, step := range steps {
		command, shown := step[1], step[2]
		if command == "" {
			pastePatch(t, kubeconfig, printed)
			hasJustPasted = true
			continue
		}
		// The demo's harm comes some seconds after its start.
		harness.Eventually(t, func() error {
			shell := exec.CommandContext(t.Context(), "bash", "-c", setUp+command)
			shell.Dir = dir
			shell.Env = []string{"HOME=" + dir, "KUBECONFIG=" + kubeconfig}
			result := harness.RunCommand(t, shell)
			printed = result.Stdout
			if looksLike(printed, shown) {
				return nil
			}
			// As the page says, another pod may have taken the room.
			if hasJustPasted && strings.Contains(printed, "--subresource=resize") {
				pastePatch(t, kubeconfig, printed)
			}
			return fmt.Errorf("%s printed:\n%s%s\nThe walkthrough shows:\n%s", command, printed, result.Stderr, shown)
		})
		hasJustPasted = false
	}
}

func TestOnlyNumbersAndLeftOutLinesMayDiffer(t *testing.T) {
	const shown = "It has 3.3 CPUs free.\n...\nNext: wait.\n"
	for printed, want := range map[string]bool{
		"It has 12 CPUs\n  free. More.\nNext: wait.\n": true,
		"It has 3.3 GPUs free.\nNext: wait.\n":         false,
		"Next: wait.\nIt has 3.3 CPUs free.\n":         false,
		"It has 3.3 CPUs free.\nNext: wait. More.\n":   false,
	} {
		if got := looksLike(printed, shown); got != want {
			t.Errorf("%q: got %v, want %v", printed, got, want)
		}
	}
}

// looksLike allows for other numbers and line breaks, and for any text in place of a line "...".
func looksLike(printed, shown string) bool {
	number := regexp.MustCompile(`\b\d[\w.]*\b`)
	plain := func(text string) string {
		return strings.Join(strings.Fields(number.ReplaceAllString(text, "0")), " ")
	}
	var parts []string
	for part := range strings.SplitSeq(shown, "...\n") {
		parts = append(parts, regexp.QuoteMeta(plain(part)))
	}
	return regexp.MustCompile("^" + strings.Join(parts, ".*") + "$").MatchString(plain(printed))
}

// pastePatch sends what the report's kubectl command would, so that the test needs no kubectl.
func pastePatch(t *testing.T, kubeconfig, report string) {
	t.Helper()
	command := regexp.MustCompile(`kubectl -n (\S+) patch pod (\S+) --subresource=resize -p '(.+)'`).FindStringSubmatch(report)
	if command == nil {
		t.Fatalf("there is no command in:\n%s", report)
	}
	namespace, pod, patch := command[1], command[2], command[3]
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	harness.Must(t, err)
	client, err := dynamic.NewForConfig(config)
	harness.Must(t, err)
	pods := client.Resource(schema.GroupVersionResource{Version: "v1", Resource: "pods"}).Namespace(namespace)
	_, err = pods.Patch(t.Context(), pod, types.StrategicMergePatchType, []byte(patch), metav1.PatchOptions{}, "resize")
	harness.Must(t, err)
}
