// Package report_test runs the real binary's reports on recorded kubelets and on the demo.
package report_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/recording"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

func playing(t *testing.T, release, name string) *simnode.Node {
	t.Helper()
	return recording.MustLoad(t, release, name).StartNode(t)
}

// run returns the standard output of a command that must exit with the code, and must not show the env value.
func run(t *testing.T, node *simnode.Node, code int, args ...string) string {
	t.Helper()
	result := harness.Run(t, node, args...)
	if result.ExitCode != code {
		t.Fatalf("%q exited with %d, want %d:\n%s%s", args, result.ExitCode, code, result.Stdout, result.Stderr)
	}
	if all := result.Stdout + result.Stderr; strings.Contains(all, recording.Canary) || strings.Contains(all, "\x1b") {
		t.Errorf("%q shows the env value, or colours a pipe:\n%s", args, all)
	}
	return result.Stdout
}

func decode[T any](t *testing.T, text string) (document T) {
	t.Helper()
	harness.Must(t, json.Unmarshal([]byte(text), &document))
	return document
}

// says pays no heed to alignment or wrapping.
func says(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), phrase) {
			t.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
}

type withFindings struct {
	Findings []struct {
		Kind, Subject string
		Confirmed     bool
	}
}

func (d withFindings) outline() (lines []string) {
	for _, f := range d.Findings {
		lines = append(lines, fmt.Sprintf("%s %s confirmed=%t", f.Kind, f.Subject, f.Confirmed))
	}
	return lines
}

func TestEveryReportOnEveryRecording(t *testing.T) {
	steps, err := recording.All()
	harness.Must(t, err)
	for _, step := range steps {
		t.Run(step.String(), func(t *testing.T) {
			t.Parallel()
			node := step.StartNode(t)
			whole := run(t, node, 0, "inspect")
			says(t, whole, "Node "+recording.NodeName, "Requests")
			if pins := step.Release != "1.29.4" && step.Release != "1.34.3-runtimes"; pins != strings.Contains(strings.Join(strings.Fields(whole), " "), "NUMA 1 | 6 7 | 8 9 | 10 11 |") {
				t.Errorf("the map of CPUs belongs only to a node that pins them:\n%s", whole)
			}
			seen := decode[struct {
				withFindings
				Pods []struct{ Namespace, Name string }
			}](t, run(t, node, 0, "inspect", "--output=json"))

			code := 0
			for _, f := range seen.Findings {
				if f.Confirmed {
					code = 1
				}
			}
			// Where this is wrong, the recording's steps.txt says what should be found.
			if stuck := step.Name == "3-stuck" || step.Name == "4-restarted"; stuck && code != 1 || step.Name == "1-steady" && len(seen.Findings) > 0 {
				t.Errorf("the findings are %q", seen.outline())
			}
			if drifted := slices.Contains(seen.outline(), "drift shop/cache confirmed=false"); drifted != (step.Name == "6-drifted") {
				t.Errorf("the findings are %q", seen.outline())
			}
			says(t, run(t, node, code, "check"), "podresources up")

			for _, pod := range seen.Pods {
				name := pod.Namespace + "/" + pod.Name
				if step.Name != "1-steady" && pod.Name != "web" && pod.Name != "odd" {
					continue
				}
				says(t, run(t, node, 0, "inspect", name), "Pod "+name, "DESIRED ALLOCATED ACTUATED ACTUAL KERNEL")
				detail := decode[struct {
					Pod         struct{ Resize any }
					Differences []any
				}](t, run(t, node, 0, "inspect", name, "--output=json"))
				if detail.Pod.Resize == nil && len(detail.Differences) > 0 {
					t.Errorf("%s has no resize, but its stages are said to part at %v", name, detail.Differences)
				}
			}
		})
	}
}

func TestStuckResizesAreExplained(t *testing.T) {
	t.Parallel()
	node := playing(t, "1.34.3", "3-stuck")
	says(t, run(t, node, 0, "inspect", "shop/web"), "deferred: cpu", "too little CPU", "cpu request 5 400m * 400m 400m")
	says(t, run(t, node, 0, "inspect", "shop/cache"), "error: memory in use", "below current usage", "memory limit 48Mi 48Mi 256Mi * 256Mi 256Mi")
	says(t, run(t, node, 0, "inspect", "ml/trainer"), "infeasible: static cpu policy", "recreate the pod")
	says(t, run(t, node, 0, "inspect", "ml/notebook"), "infeasible: node capacity", "larger node")

	want := []string{
		"resize ml/notebook confirmed=true", "resize ml/trainer confirmed=true", "resize shop/cache confirmed=true", "resize shop/web confirmed=true",
	}
	if diff := cmp.Diff(want, decode[withFindings](t, run(t, node, 1, "check", "--output=json")).outline()); diff != "" {
		t.Errorf("findings (-want +got):\n%s", diff)
	}
}

func TestUnconfirmedDriftIsShownAndExitsZero(t *testing.T) {
	t.Parallel()
	node := playing(t, "1.34.3", "6-drifted")
	says(t, run(t, node, 0, "check"), "shop/cache store: memory limit has drifted (unconfirmed)", "512Mi, where the kubelet set 256Mi")
	says(t, run(t, node, 0, "inspect", "shop/cache"), "memory limit 256Mi 256Mi 256Mi 256Mi 512Mi *")
}

func TestTheRejectedPodIsSetBesideWhatIsFree(t *testing.T) {
	t.Parallel()
	node := playing(t, "1.33.4", "1-steady")
	says(t, run(t, node, 0, "inspect"), "Rejected pods", "ml/straddler")
	says(t, run(t, node, 0, "inspect", "ml/straddler"),
		"TopologyAffinityError", "ASKS NUMA 0 NUMA 1", "cpu 2 1 6", "example.com/gpu 3", "It can never fit",
		"room for CPU and memory and example.com/fabric on NUMA 0 or 1, but for example.com/gpu on NUMA 0-1")
}

func TestAnUnknownPodGetsOneLine(t *testing.T) {
	t.Parallel()
	node := playing(t, "1.34.3", "1-steady")
	for _, pod := range []string{"shop/nothing", "nothing"} {
		result := harness.Run(t, node, "inspect", pod)
		if result.ExitCode != 2 || result.Stdout != "" || strings.Count(result.Stderr, "\n") != 1 || !strings.Contains(result.Stderr, pod) {
			t.Errorf("%s gave %+v", pod, result)
		}
	}
}

func TestAPodIsNamedAsForKubectl(t *testing.T) {
	t.Parallel()
	node := playing(t, "1.34.3", "1-steady")
	for _, name := range []string{"web", "pod/web", "pod web -n shop"} {
		says(t, run(t, node, 0, append([]string{"inspect"}, strings.Fields(name)...)...), "Pod shop/web")
	}
	run(t, node, 2, "inspect", "web", "-n", "ml")
	says(t, run(t, node, 0, "inspect", "node/"+recording.NodeName), "Node "+recording.NodeName)
}

func TestCheckSaysWhatToChange(t *testing.T) {
	t.Parallel()
	says(t, run(t, nil, 2, "check"), "podresources down: absent", "--kubelet.root-dir", "could not look")

	node := playing(t, "1.34.3", "1-steady")
	harness.Must(t, node.StopKubelet())
	harness.Must(t, node.WriteFile(simnode.AllocatedCheckpoint, []byte(`{"data":"{}","checksum":1}`)))
	says(t, run(t, node, 1, "check"), "podresources down: absent", "pods up", "allocated_pods_state: checkpoint is corrupt")
}

func TestTheDemoShowsEveryKindOfFinding(t *testing.T) {
	t.Parallel()
	demo := func(code int, args ...string) string {
		command := harness.Command(t, nil)
		command.Args = append(append(command.Args[:1], args...), "--demo")
		result := harness.RunCommand(t, command)
		if result.ExitCode != code {
			t.Fatalf("%q gave %+v", args, result)
		}
		return result.Stdout
	}
	says(t, demo(1, "check"),
		"resize is deferred", "resize is infeasible", "resize is failing", "has drifted", "unavailable device", "held by more than one pod")
	says(t, demo(0, "inspect"), "ml/trainer-0 train cpu 0 2-9", "Not within one NUMA node: ml/embedder-0", "ml/trainer-1")
	says(t, demo(0, "inspect", "ml/trainer-1"), "would be refused again now", "and the pod needs 14")
}

func TestAResizeThatNothingDatesIsNotCalledNew(t *testing.T) {
	t.Parallel()
	node := playing(t, "1.31.4", "3-stuck")
	says(t, run(t, node, 0, "inspect", "shop/web"), "Resize, open for an unknown time", "deferred (for an unknown time)")
	if text := run(t, node, 1, "check"); strings.Contains(text, "(for ") {
		t.Errorf("a finding has an age:\n%s", text)
	}
}
