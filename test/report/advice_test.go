package report_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/recording"
)

func TestFitAnswersWithItsExitCode(t *testing.T) {
	t.Parallel()
	node := recording.MustLoad(t, "1.35.4", "1-steady").PlaceOn(0, "example.com/nic").StartNode(t) // the free CPUs are on NUMA 1
	type verdict struct {
		FitsOn []int
		Never  bool
	}
	for asks, want := range map[string]struct {
		code    int
		verdict string
	}{"cpu=1": {0, "{[1] false}"}, "cpu=4": {1, "{[] false}"}, "cpu=7": {1, "{[] true}"}} {
		if got := fmt.Sprint(decode[verdict](t, run(t, node, want.code, "fit", asks, "memory=1Gi", "--topology-policy=single-numa-node", "--cpu-options=none", "-o", "json"))); got != want.verdict {
			t.Errorf("%s: got %s, want %s", asks, got, want.verdict)
		}
	}
	file := filepath.Join(t.TempDir(), "pod.yaml")
	harness.Must(t, os.WriteFile(file, []byte(`{kind: Pod, metadata: {name: a}, spec: {containers: [
  {name: a, resources: {limits: {cpu: 1, memory: 1Gi}}}, {name: b, resources: {limits: {cpu: 100m, memory: 64Mi, example.com/nic: 1}}}]}}`), 0o600))
	says(t, run(t, node, 2, "fit", "-f", file, "--topology-policy=single-numa-node"), "cannot be told", "--topology-scope=pod", "refused")
	run(t, node, 2, "fit", "cpu=two")
	run(t, nil, 2, "fit", "cpu=1")

	piped := harness.Command(t, node, "fit", "-f", "-", "--topology-policy=single-numa-node")
	piped.Stdin = strings.NewReader("{kind: Pod, metadata: {name: a}, spec: {containers: [{name: main, resources: {limits: {cpu: 1, memory: 1Gi}}}]}}")
	says(t, harness.RunCommand(t, piped).Stdout, "pod/a on lab-node: fits on NUMA 1")
}

func TestAStuckResizeHasItsFixOnThePageAndInAnEvent(t *testing.T) {
	t.Parallel()
	node := playing(t, "1.35.4", "3-stuck")
	says(t, harness.Start(t, node, "--events").Get(t, "/"), "at most 1729m of CPU for app", "kubectl -n shop patch pod web")
	harness.Eventually(t, func() error {
		if !slices.ContainsFunc(node.Events(), func(event corev1.Event) bool {
			return event.InvolvedObject.Name == "web" && strings.Contains(event.Message, "1729m")
		}) {
			return fmt.Errorf("no Event on shop/web has the figure: %v", node.Events())
		}
		return nil
	})
}
