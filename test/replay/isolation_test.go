package replay

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness"
)

func TestAServiceOnAnExclusiveCPUIsSeenUntilItStops(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"v2", "v1"} {
		s := loadShrinks(t)
		if version == "v1" {
			s.editFrom(0, editedNode.onCgroupV1)
		}
		// Between these two steps, 39 seconds apart, the service spun all the time.
		e := startOn(t, s[2].Step, collector.PodsAPIServer)
		harness.Must(t, e.node.SetFiles(s[3].Files))
		e.pass(t, 39*time.Second)
		metrics := e.scrape(t)
		pinned, alone := metrics.Select("podresources_container_foreign_cpu_seconds_total", "pod=pinned", "by=tasks"), metrics.Select("podresources_container_foreign_cpu_seconds_total", "pod=alone", "by=tasks")
		if pinned.Sum() < 30 || pinned.Sum() > 40 || len(alone) != 1 || alone.Sum() > 9 {
			t.Errorf("on cgroup %s, got:\n%s%s", version, pinned, alone)
		}
		if got := brief(metrics, "container_shared_cores", "pod") + " | " + brief(metrics, "container_l3_caches", "pod"); got != "alone 0, pinned 1 | alone 1, pinned 1" {
			t.Errorf("on cgroup %s, got %q", version, got)
		}
		isDisturbed := func(f snapshot.Finding) bool { return f.Kind == snapshot.KindCPUsDisturbed }
		if i := slices.IndexFunc(e.Snapshot().Findings, isDisturbed); i < 0 || e.Snapshot().Findings[i].Subject != "shop/pinned" {
			t.Errorf("on cgroup %s, the findings are %+v", version, e.Snapshot().Findings)
		}
		if e.pass(t, 15*time.Second); slices.ContainsFunc(e.Snapshot().Findings, isDisturbed) {
			t.Errorf("on cgroup %s, the note outlived the service", version)
		}
	}
}

func TestAContainerSpansTheL3CachesOfItsCPUs(t *testing.T) {
	t.Parallel()
	step := loadShrinks(t)[0].Step
	for cpu := range 12 {
		step.Files[fmt.Sprintf("/sys/devices/system/cpu/cpu%d/cache/index3/shared_cpu_list", cpu)] = fmt.Append(nil, cpu)
	}
	if got := brief(startOn(t, step, collector.PodsAPIServer).scrape(t), "container_l3_caches", "pod"); got != "alone 2, pinned 1" {
		t.Errorf("with a cache for each CPU, got %q", got)
	}
}

func TestAlignmentGoesByEveryCPUThatAContainerMayRunOnAndByItsClaims(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		edit      func(editedNode)
		pod, want string
	}{
		"a GPU beside the shared pool":             {func(editedNode) {}, "notebook", "0"},
		"something else pins it to the GPU's node": {func(n editedNode) { n.set("notebook", "cpuset.cpus.effective", "7-11") }, "notebook", "1"},
		"a pinned container":                       {func(editedNode) {}, "trainer", "1"},
		"its claim is on the other node": {func(n editedNode) {
			listed(n.Step, "trainer").GetContainers()[1].DynamicResources = listed(n.Step, "infer-a").GetContainers()[0].GetDynamicResources()
		}, "trainer", "0"},
	} {
		n := steadyNode(t)
		test.edit(n)
		aligned := n.startPublishing(`{"name":"accel-0","attributes":{"numaNode":{"int":1}}}`).scrape(t).Select("podresources_container_numa_aligned", "pod="+test.pod)
		if got := brief(aligned, "container_numa_aligned"); !strings.HasPrefix(got, test.want) {
			t.Errorf("%s: got %q, want %s", name, got, test.want)
		}
	}
}
