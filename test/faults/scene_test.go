// Package faults breaks the node under the exporter. No fault may crash it, fail a scrape, or make it invent a
// resize, a release or a zero.
package faults

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/common/model"

	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

const (
	gpu = "example.com/gpu"

	sourceUp     = "podresources_source_up"
	sourceErrors = "podresources_source_errors_total"

	// chartMemoryLimit is the container's limit in the Helm chart.
	chartMemoryLimit = 256 * simnode.MiB
)

func cartSize(millicores int64) simnode.Size {
	return simnode.Size{CPURequest: millicores, MemoryRequest: 64 * simnode.MiB, MemoryLimit: 128 * simnode.MiB}
}

func webShortfall() string { return simnode.ShortfallMessage("cpu", 29_000, 2250, 30_000) }

// startScene returns a node with something to lose: ml/trainer holds a GPU, CPUs and memory, shop/web has a deferred
// resize, and shop/cart is there to be changed.
func startScene(t *testing.T, options ...simnode.Option) *simnode.Node {
	t.Helper()
	node := harness.StartNode(t, options...)
	node.AddDevices(simnode.Device{Resource: gpu, ID: "GPU-1", NUMA: []int{1}})
	harness.Must(t, node.PutPod(
		simnode.Pod{Namespace: "ml", Name: "trainer", Containers: []simnode.Container{{
			Name: "train", Size: simnode.Guaranteed(2000, simnode.GiB), CPUs: []int{2, 3},
			Devices: []simnode.Device{{Resource: gpu, ID: "GPU-0", NUMA: []int{0}}},
			Memory:  []simnode.MemoryBlock{{Resource: simnode.Memory, Bytes: simnode.GiB, NUMA: []int{0}}},
		}}},
		simnode.Pod{Namespace: "shop", Name: "web", Containers: []simnode.Container{{Name: "app", Size: simnode.Size{CPURequest: 500}}}},
		simnode.Pod{Namespace: "shop", Name: "cart", Containers: []simnode.Container{{Name: "api", Size: cartSize(250)}}},
	))
	harness.Must(t, node.AskResize("shop/web", "app", simnode.Size{CPURequest: 29_000}))
	harness.Must(t, node.DeferResize("shop/web", webShortfall()))
	return node
}

// observed is the real binary on the scene, polling as often as it may and printing its spans.
type observed struct {
	*harness.Exporter
	node *simnode.Node
	// healthy is the first scrape.
	healthy harness.Metrics
}

func observe(t *testing.T, node *simnode.Node, flags ...string) observed {
	t.Helper()
	exporter := harness.StartWithEnv(t, node, []string{"OTEL_TRACES_EXPORTER=console", "PODRESOURCES_EXPORTER_POLL_INTERVAL=500ms"}, flags...)
	return observed{exporter, node, exporter.Scrape(t)}
}

// observeScene also makes sure that the exporter starts out seeing all of the scene.
func observeScene(t *testing.T, flags ...string) observed {
	t.Helper()
	o := observe(t, startScene(t), flags...)
	harness.Must(t, o.healthy.Expect(1, "podresources_container_device_info", "pod=trainer", "device_id=GPU-0"))
	harness.Must(t, o.healthy.Expect(1, "podresources_pod_resize_state", "pod=web", "state=deferred"))
	harness.Must(t, o.healthy.Expect(0.25, "podresources_container_actuated_requests", "pod=cart", "resource=cpu"))
	return o
}

// aboutTheNode leaves out the series on the exporter's own health, which a fault should change.
func aboutTheNode(metrics harness.Metrics) []string {
	wanted := regexp.MustCompile(`^podresources_(container|pods?|numa|shared_pool|assignment|resizes?)_`)
	return slices.Sorted(strings.Lines(slices.DeleteFunc(slices.Clone(metrics), func(sample *model.Sample) bool {
		return !wanted.MatchString(string(sample.Metric[model.MetricNameLabel]))
	}).String()))
}

func (o observed) expectAsBefore(metrics harness.Metrics) error {
	if diff := cmp.Diff(aboutTheNode(o.healthy), aboutTheNode(metrics)); diff != "" {
		return fmt.Errorf("the node's series changed (-before +after):\n%s", diff)
	}
	return nil
}

// expectNothingNew allows series to go missing, but none to appear or change.
func (o observed) expectNothingNew(metrics harness.Metrics) error {
	before := aboutTheNode(o.healthy)
	invented := slices.DeleteFunc(aboutTheNode(metrics), func(line string) bool { return slices.Contains(before, line) })
	if len(invented) > 0 {
		return fmt.Errorf("the fault gave rise to:\n%s", strings.Join(invented, ""))
	}
	return nil
}

// awaitPolls returns a scrape from after this many whole polls.
func (o observed) awaitPolls(t *testing.T, polls int) harness.Metrics {
	t.Helper()
	// A poll may be under way already.
	for range polls + 1 {
		last := o.Snapshot(t).TakenAt
		harness.Eventually(t, func() error {
			if o.Snapshot(t).TakenAt.Equal(last) {
				return fmt.Errorf("no poll since %s", last)
			}
			return nil
		})
	}
	return o.Scrape(t)
}

// expectRecovery waits for every source to be up and every series to be back. It then stops the exporter, which flushes
// its spans, to see that the fault was never taken for an event on the node.
func (o observed) expectRecovery(t *testing.T) {
	t.Helper()
	harness.Eventually(t, func() error {
		metrics := o.Scrape(t)
		if up := metrics.Select(sourceUp); int(up.Sum()) != len(o.healthy.Select(sourceUp)) {
			return fmt.Errorf("a source is still down:\n%s", up)
		}
		return o.expectAsBefore(metrics)
	})
	// One real event shows that spans are printed at all.
	harness.Must(t, o.node.PutPod(simnode.Pod{Namespace: "ml", Name: "witness", Containers: []simnode.Container{{
		Name: "main", Devices: []simnode.Device{{Resource: gpu, ID: "GPU-1", NUMA: []int{1}}},
	}}}))
	o.WaitFor(t, 1, "podresources_container_devices", "pod=witness")
	harness.Must(t, o.Stop())
	spans := regexp.MustCompile(`"Name": ?"((?:allocation|resize)[a-z_.]*)"`).FindAllStringSubmatch(o.Stdout(), -1)
	if len(spans) != 1 || spans[0][1] != "allocation.assign" {
		t.Errorf("got the spans %q, want the witness's allocation.assign alone", spans)
	}
}

// logLinesWith returns the lines of the log that have every one of parts.
func (o observed) logLinesWith(parts ...string) []string {
	return slices.DeleteFunc(slices.Collect(strings.Lines(o.Log())), func(line string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(line, part) })
	})
}

// awaitFailure waits for a source to be down, and to have failed at least so many times for a reason.
func (o observed) awaitFailure(t *testing.T, source, reason string, times float64) (metrics harness.Metrics) {
	t.Helper()
	harness.Eventually(t, func() error {
		metrics = o.Scrape(t)
		if metrics.Select(sourceErrors, "source="+source, "reason="+reason).Sum() < times {
			return fmt.Errorf("want %v errors for the reason %s, got:\n%s", times, reason, metrics.Select(sourceErrors, "source="+source))
		}
		return metrics.Expect(0, sourceUp, "source="+source)
	})
	return metrics
}

// expectExplained wants a source's failure to name each of parts, and one log line to give it with its remedy.
func (o observed) expectExplained(t *testing.T, source string, parts ...string) {
	t.Helper()
	for _, s := range o.Snapshot(t).Sources {
		if string(s.Name) != source {
			continue
		}
		if s.Failure == nil || s.Failure.Remedy == "" {
			t.Fatalf("source %s has the failure %v, want one with a remedy", source, s.Failure)
		}
		parts = append(parts, "name="+source, "reason="+string(s.Failure.Reason), s.Failure.Remedy)
		if lines := o.logLinesWith(parts...); len(lines) != 1 {
			t.Errorf("%d log lines have %q, want 1", len(lines), parts)
		}
		return
	}
	t.Fatalf("there is no source %s", source)
}
