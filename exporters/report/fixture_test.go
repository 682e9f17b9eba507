package report_test

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/page"
	"github.com/podresources/podresources-exporter/exporters/report"
)

const (
	mi    = 1 << 20
	unset = snapshot.Unset
	gpu   = "example.com/gpu"
)

// now is long past, so an age that was measured from the clock would show.
func now() time.Time { return time.Date(2020, 3, 1, 10, 0, 0, 0, time.UTC) }

func ago(d time.Duration) time.Time { return now().Add(-d) }

func ids(numbers ...int) snapshot.IDSet { return snapshot.NewIDSet(numbers...) }

// nodeWith has every source up, and CPUs 0-3 on NUMA node 0 and 4-7 on node 1. CPUs n and n+2 share a core; 0 is reserved.
func nodeWith(pods ...snapshot.Pod) *snapshot.Snapshot {
	snap := &snapshot.Snapshot{Node: "node-1", TakenAt: now(), State: &snapshot.State{
		Pods: pods, HasPodStatus: true, Allocatable: &snapshot.Holding{CPUs: ids(1, 2, 3, 4, 5, 6, 7)},
	}}
	for _, name := range []snapshot.SourceName{snapshot.SourcePodResources, snapshot.SourceAllocatable, snapshot.SourcePods} {
		snap.Sources = append(snap.Sources, snapshot.Source{Name: name, Up: true})
	}
	for id := range 8 {
		snap.CPUs = append(snap.CPUs, snapshot.CPU{ID: id, Core: id &^ 2, NUMA: ids(id / 4)})
	}
	return snap
}

func takeDown(snap *snapshot.Snapshot, names ...snapshot.SourceName) *snapshot.Snapshot {
	for i, source := range snap.Sources {
		for _, name := range names {
			if source.Name == name {
				snap.Sources[i] = snapshot.Source{
					Name: name, Failure: &snapshot.Failure{Reason: snapshot.ReasonDenied, Message: "it refused", Remedy: "run as root"},
				}
			}
		}
	}
	return snap
}

// podOf returns the running pod shop/web, whose one container is called app.
func podOf(c snapshot.Container) snapshot.Pod {
	c.Name, c.Running = "app", true
	return snapshot.Pod{
		PodRef: snapshot.PodRef{Namespace: "shop", Name: "web"}, Status: &snapshot.PodStatus{Phase: "Running"},
		Containers: []snapshot.Container{c},
	}
}

func render(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out bytes.Buffer
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func nodeText(t *testing.T, snap *snapshot.Snapshot) string {
	t.Helper()
	return render(t, func(w io.Writer) error { return report.Node(w, snap, report.Options{}) })
}

func podText(t *testing.T, snap *snapshot.Snapshot) string {
	t.Helper()
	return render(t, func(w io.Writer) error { return report.Pod(w, snap, "shop", "web", report.Options{}) })
}

func pageText(t *testing.T, snap *snapshot.Snapshot) string {
	t.Helper()
	return render(t, func(w io.Writer) error { return page.Write(w, snap, "/metrics") })
}

// everyReport returns each way to show a snapshot and its first pod, by name.
func everyReport(snap *snapshot.Snapshot, options report.Options) map[string]func(io.Writer) error {
	return map[string]func(io.Writer) error{
		"node": func(w io.Writer) error { return report.Node(w, snap, options) },
		"pod": func(w io.Writer) error {
			return report.Pod(w, snap, snap.Pods[0].Namespace, snap.Pods[0].Name, options)
		},
		"check": func(w io.Writer) error { _, err := report.Check(w, snap, options); return err },
		"page":  func(w io.Writer) error { return page.Write(w, snap, "/metrics") },
	}
}

func squeezed(text string) string { return strings.Join(strings.Fields(text), " ") }

// says pays no heed to alignment or wrapping.
func says(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(squeezed(text), phrase) {
			t.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
}

func neverSays(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(squeezed(text), phrase) {
			t.Errorf("%q must not be in:\n%s", phrase, text)
		}
	}
}

// saysInOrder is says for phrases of which each must first appear after the one before it.
func saysInOrder(t *testing.T, text string, phrases ...string) {
	t.Helper()
	says(t, text, phrases...)
	at := func(phrase string) int { return strings.Index(squeezed(text), phrase) }
	if !slices.IsSortedFunc(phrases, func(a, b string) int { return at(a) - at(b) }) {
		t.Errorf("%q are in another order in:\n%s", phrases, text)
	}
}
