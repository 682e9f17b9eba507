package replay

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/recording"
)

func TestAColdStartDatesAResizeFromBeforeTheKubeletRestarted(t *testing.T) {
	t.Parallel()
	step := recording.MustLoad(t, "1.34.3", "4-restarted")
	// The condition itself says 08:18:17, when the kubelet came back.
	asked := float64(time.Date(2026, 12, 25, 8, 17, 34, 0, time.UTC).Unix())
	metrics := startOn(t, step, collector.PodsAPIServer).scrape(t)
	harness.Must(t, metrics.Expect(asked, "podresources_pod_resize_state_since_timestamp_seconds", "pod=web", "state=deferred"))
	harness.Must(t, metrics.Expect(asked, "podresources_pod_resize_start_timestamp_seconds", "pod=web"))
}

func TestDriftIsFoundWhereALimitWasChangedByHandOrLeftBehindAndNowhereElse(t *testing.T) {
	t.Parallel()
	steps, err := recording.All()
	harness.Must(t, err)
	for _, step := range steps {
		e := startOn(t, step, collector.PodsAPIServer)
		e.pass(t, 29*time.Second)
		harness.Must(t, e.scrape(t).ExpectNone("podresources_container_cgroup_drift"))
		e.pass(t, time.Second)
		metrics := e.scrape(t)
		drift := append(metrics.Select("podresources_container_cgroup_drift"), metrics.Select("podresources_pod_cgroup_drift")...)
		want := 0
		var where harness.Metrics
		switch step.Name {
		case "6-drifted":
			want, where = 1, drift.Select("podresources_container_cgroup_drift", "pod=cache", "setting=memory_limit")
		case "4-line-applied", "5-killed-again":
			want, where = 1, drift.Select("podresources_pod_cgroup_drift", "pod=cart", "setting=memory_limit")
		}
		if len(drift) != want || len(where) != want {
			t.Errorf("%s has this drift:\n%s", step, drift)
		}
	}
}

func TestARestartOfTheKubeletIsNoEvent(t *testing.T) {
	t.Parallel()
	for _, release := range []string{"1.29.4", "1.31.4", "1.32.3", "1.33.4", "1.34.3", "1.37.2"} {
		stuck, restarted := recording.MustLoad(t, release, "3-stuck"), recording.MustLoad(t, release, "4-restarted")
		e := startOn(t, stuck, collector.PodsAPIServer)
		before := e.scrape(t).Select("podresources_pod_resize_state_since_timestamp_seconds", "pod=web")
		harness.Must(t, e.node.StopKubelet())
		e.pass(t, 20*time.Second)
		harness.Must(t, restarted.Play(e.node))
		harness.Must(t, e.node.StartKubelet())
		harness.Eventually(t, func() error {
			e.pass(t, time.Second)
			return e.scrape(t).Expect(1, "podresources_pod_resize_state", "pod=cache", "state=deferred")
		})
		e.pass(t, longestWait)

		after := e.scrape(t).Select("podresources_pod_resize_state_since_timestamp_seconds", "pod=web")
		if len(before) == 0 || before.String() != after.String() {
			t.Errorf("%s: the clocks were\n%sand are\n%s", release, before, after)
		}
		for _, event := range e.TakeEvents() {
			switch event.(type) {
			case snapshot.Assigned, snapshot.Released, snapshot.ResizeClosed:
				t.Errorf("%s: got %T%+v", release, event, event)
			}
		}
	}
}

func TestThePodsAPIGivesTheSameSeries(t *testing.T) {
	t.Parallel()
	steps, err := recording.Steps("1.37.2")
	harness.Must(t, err)
	for _, step := range steps {
		var lines [2][]string
		for i, source := range []collector.PodsSource{collector.PodsAPIServer, collector.PodsKubelet} {
			e := startOn(t, step, source)
			e.pass(t, longestWait)
			// Only the API server has managedFields, and its own UID for a static pod.
			lines[i] = e.lines(t, `resize_.*timestamp|requester|pod="agent-lab-node"`)
		}
		if diff := cmp.Diff(lines[0], lines[1]); diff != "" {
			t.Errorf("%s (-apiserver +kubelet):\n%s", step, diff)
		}
	}
}

func TestWhatEachLesserPodSourceStillGives(t *testing.T) {
	t.Parallel()
	step := recording.MustLoad(t, "1.34.3", "3-stuck")
	linesFrom := func(source collector.PodsSource) []string {
		e := startOn(t, step, source)
		e.pass(t, longestWait)
		return e.lines(t, `source_|feature_|pod="agent-lab-node"`)
	}
	having := func(lines []string, parts ...string) []string {
		return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
			return !slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(line, part) })
		})
	}
	full, logs, none := linesFrom(collector.PodsAPIServer), linesFrom(collector.PodsLogs), linesFrom(collector.PodsNone)

	kept := []string{"_device", "_cpu_info", "_pinned_", "numa_", "shared_pool", "_allocated_", "_actuated_"}
	if diff := cmp.Diff(having(full, kept...), having(logs, kept...)); diff != "" {
		t.Errorf("(-apiserver +logs):\n%s", diff)
	}
	// The two checkpoints differ for shop/cache, whose memory limit cannot shrink.
	if got := fmt.Sprint(having(logs, "_desired_", "_actual_", "pod_resize_state{")); !strings.HasPrefix(got, "[pod_resize_state{namespace=shop,pod=cache,state=in_progress") || strings.Count(got, "{") != 1 {
		t.Errorf("with logs, got %s", got)
	}
	if got := having(none, "_requests", "_limits", "resize_state", "orphans"); len(got) > 0 {
		t.Errorf("with no pod source, got %s", got)
	}
	if got, want := having(none, "container_device_info", "container_dra"), having(full, "container_device_info", "container_dra"); len(got) != len(want) || len(having(got, "uid=}")) != len(want) {
		t.Errorf("with no pod source, got %s; want %d devices with no UID", got, len(want))
	}
}
