package replay

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	podresourcesv1 "k8s.io/kubelet/pkg/apis/podresources/v1"

	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/recording"
)

const (
	gpuUUID        = "GPU-11111111-2222-3333-4444-555555555555"
	pluginResource = "vendor.example/gpu"
)

// devicesOn returns entries of a kubelet's reply. With a node of -1 they have no topology.
func devicesOn(node int64, ids ...string) (entries []*podresourcesv1.ContainerDevices) {
	for _, id := range ids {
		entry := &podresourcesv1.ContainerDevices{ResourceName: pluginResource, DeviceIds: []string{id}}
		if node >= 0 {
			entry.Topology = &podresourcesv1.TopologyInfo{Nodes: []*podresourcesv1.NUMANode{{ID: node}}}
		}
		entries = append(entries, entry)
	}
	return entries
}

func (n editedNode) offer(devices []*podresourcesv1.ContainerDevices) {
	n.Allocatable.Devices = append(n.Allocatable.Devices, devices...)
}

func (n editedNode) hold(pod string, devices []*podresourcesv1.ContainerDevices) {
	containers := listed(n.Step, pod).GetContainers()
	last := containers[len(containers)-1]
	last.Devices = append(last.Devices, devices...)
}

// claim returns what ml/infer-b holds. ml/infer-a has the same claim on accel-0.
func (n editedNode) claim() *podresourcesv1.DynamicResource {
	return listed(n.Step, "infer-b").GetContainers()[0].GetDynamicResources()[0]
}

func steadyNode(t *testing.T) editedNode {
	t.Helper()
	return editedNode{recording.MustLoad(t, "1.38.0-rc.0", "1-steady"), t}
}

// brief returns each series of a metric as some of its labels and its value.
func brief(metrics harness.Metrics, name string, labels ...model.LabelName) string {
	var lines []string
	for _, sample := range metrics.Select("podresources_" + name) {
		var line string
		for _, label := range labels {
			line += string(sample.Metric[label]) + " "
		}
		lines = append(lines, fmt.Sprintf("%s%.3g", line, float64(sample.Value)))
	}
	slices.Sort(lines)
	return strings.Join(lines, ", ")
}

func TestShares(t *testing.T) {
	t.Parallel()
	const other = "GPU-11111111-2222-3333-4444-666666666666"
	hami := func(n editedNode, pod, slot, annotation string) {
		n.hold(pod, devicesOn(0, slot))
		podIn(n.Step, pod).Annotations = map[string]string{"hami.io/vgpu-devices-allocated": annotation}
	}
	for name, test := range map[string]struct {
		edit func(editedNode)
		want string
	}{
		"slices, of which one is no longer offered": {func(n editedNode) {
			n.offer(devicesOn(0, "card0-0", "card0-1", "card0-2"))
			n.hold("idle", devicesOn(0, "card0-0", "card0-3"))
		}, "idle card0 0.5"},
		"slices of a plugin that has not registered": {func(n editedNode) { n.hold("idle", devicesOn(0, "card0-0")) }, ""},
		"a conflict": {func(n editedNode) {
			n.hold("idle", devicesOn(0, "a"))
			n.hold("hog", devicesOn(0, "a"))
		}, "hog a 0.5, idle a 0.5"},
		"MIG": {func(n editedNode) { n.hold("idle", devicesOn(0, "MIG-1")) }, ""},
		"AMD's first partition": {func(n editedNode) {
			n.offer(devicesOn(0, "0000:19:00.0", "amdgpu_xcp_1"))
			n.hold("idle", devicesOn(0, "0000:19:00.0"))
		}, ""},
		"HAMi":                    {func(n editedNode) { hami(n, "idle", other+"-0", gpuUUID+",NVIDIA,4096,30:;") }, "idle " + gpuUUID + " 0.3"},
		"HAMi with no fixed part": {func(n editedNode) { hami(n, "idle", other+"-0", gpuUUID+",NVIDIA,4096,0:;") }, ""},
		"HAMi with too many parts": {func(n editedNode) {
			hami(n, "idle", other+"-0", gpuUUID+",NVIDIA,4096,100:;")
			hami(n, "hog", other+"-1", gpuUUID+",NVIDIA,4096,25:;")
		}, "hog " + gpuUUID + " 0.2, idle " + gpuUUID + " 0.8"},
		"HAMi's annotation on another plugin's device": {func(n editedNode) { hami(n, "idle", "a", gpuUUID+",NVIDIA,4096,30:;") }, "idle a 1"},
	} {
		n := steadyNode(t)
		test.edit(n)
		shares := scrapeOnceConfirmed(t, n.Step).Select("podresources_container_device_share", "resource="+pluginResource)
		if got := brief(shares, "container_device_share", "pod", "parent_id"); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestTheInventoryOfADRADriver(t *testing.T) {
	t.Parallel()
	const counters = `"sharedCounters":[{"name":"gpu","counters":{"memory":{"value":"8Gi"}}}],`
	slice := func(generation, count int, more string, devices ...string) any {
		return json.RawMessage(fmt.Sprintf(`{"metadata":{"name":"%x"},"spec":{"driver":"accel.example.com",%s"pool":{"name":"lab-node","generation":%d,"resourceSliceCount":%d},"devices":[%s]}}`,
			fmt.Sprint(generation, devices), more, generation, count, strings.Join(devices, ",")))
	}
	const held, idle = `{"name":"accel-0","attributes":{"uuid":{"string":"GPU-0"}}}`, `{"name":"idle"}`
	for name, test := range map[string]struct {
		version string
		slices  []any
		// want has the devices, the counts of published, held and free, and the share of each of the claim's two pods.
		want string
	}{
		"the newest generation":           {"v1", []any{slice(1, 1, "", `{"name":"gone"}`), slice(2, 2, "", held), slice(2, 2, "", idle)}, "accel-0 GPU-0  1, idle   1 | 2 1 1 | GPU-0 0.5"},
		"an incomplete newer one":         {"v1beta2", []any{slice(1, 1, "", held), slice(2, 2, "", idle)}, "idle   1 | 1 1 0 | GPU-0 0.5"},
		"no complete one":                 {"v1", []any{slice(2, 2, "", idle)}, "idle   1 | 1 1 0 | lab-node/accel-0 0.5"},
		"the held one has left its slice": {"v1", []any{slice(1, 1, "", idle)}, "idle   1 | 1 1 1 | lab-node/accel-0 0.5"},
		"its slice has gone with it":      {"v1", nil, " | 0 1 0 | lab-node/accel-0 0.5"},
		"Kubernetes 1.32, with a list of nodes": {"v1beta1", []any{slice(1, 1, "",
			`{"name":"accel-0","basic":{"attributes":{"accel.example.com/uuid":{"string":"GPU-0"},"resource.kubernetes.io/numaNode":{"ints":[0,1,-1]}}}}`)}, "accel-0 GPU-0 0-1 1 | 1 1 0 | GPU-0 0.5"},
		"a partition of the held device": {"v1", []any{slice(1, 1, "", held, `{"name":"part","attributes":{"parentUUID":{"string":"GPU-0"},"numa":{"int":1}}}`)}, "accel-0 GPU-0  1, part  1 1 | 2 1 0 | GPU-0 0.5"},
		"a held partition": {"v1", []any{slice(1, 1, "",
			`{"name":"accel-0","attributes":{"parentUUID":{"string":"GPU-0"}}}`, `{"name":"whole","attributes":{"uuid":{"string":"GPU-0"}}}`, idle)}, "accel-0   1, idle   1, whole GPU-0  1 | 3 1 1 | "},
		"all of some counters": {"v1", []any{slice(1, 1, counters, `{"name":"accel-0","consumesCounters":[{"counterSet":"gpu","counters":{"memory":{"value":"8Gi"}}}]}`)}, "accel-0   1 | 1 1  | lab-node/accel-0 0.5"},
		"half of them":         {"v1", []any{slice(1, 1, counters, `{"name":"accel-0","consumesCounters":[{"counterSet":"gpu","counters":{"memory":{"value":"4Gi"}}}]}`)}, "accel-0   1 | 1 1  | "},
		"shared capacity":      {"v1", []any{slice(1, 1, "", `{"name":"accel-0","allowMultipleAllocations":true}`)}, "accel-0   1 | 1 1  | "},
	} {
		step := steadyNode(t).Step
		node := step.StartNode(t)
		node.SetSlices(test.version, test.slices...)
		metrics := startWith(t, node, step, collector.Config{}).scrape(t)
		got := fmt.Sprintf("%s | %s %s %s | %s", brief(metrics, "dra_device_info", "device", "uuid", "numa_node"),
			brief(metrics, "dra_devices_published"), brief(metrics, "dra_devices_held"), brief(metrics, "dra_devices_free"),
			brief(metrics.Select("podresources_container_device_share", "pod=infer-a"), "container_device_share", "parent_id"))
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAServerWithoutSlicesOrTheNodeIsNoFaultUnlessTheyWereAskedFor(t *testing.T) {
	t.Parallel()
	step := recording.MustLoad(t, "1.34.3", "1-steady")
	for source, want := range map[collector.DRASource]string{collector.DRAAuto: "", collector.DRAOff: "", collector.DRAOn: "source_down slices 1"} {
		metrics := startWith(t, step.StartNode(t), step, collector.Config{DRASource: source}).scrape(t)
		if got := brief(metrics, "finding", "kind", "subject"); got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
		harness.Must(t, metrics.Expect(0, "podresources_feature_available", "feature=node_requests"))
		harness.Must(t, metrics.ExpectNone("podresources_node_requests_free"))
	}
}

func TestTheInventoryFollowsTheSlices(t *testing.T) {
	t.Parallel()
	e := startOn(t, steadyNode(t).Step, collector.PodsAPIServer)
	e.node.SetSlices("v1", simnode.Slice("accel.example.com", "lab-node", map[string]map[string]any{"accel-0": {}, "accel-1": {}, "accel-2": {}}))
	harness.Eventually(t, func() error {
		e.pass(t, time.Second)
		return e.scrape(t).Expect(2, "podresources_dra_devices_free")
	})
}

func TestOneDRADeviceUnderTwoClaims(t *testing.T) {
	t.Parallel()
	for how, want := range map[string]string{"plainly": "accel.example.com 1 | 0.5, 0.5", "by capacity": " | ", "for admin access": " | 1"} {
		n := steadyNode(t)
		if n.claim().ClaimName = "second"; how == "by capacity" {
			n.claim().GetClaimResources()[0].ShareId = new("a-share")
		}
		node := n.StartNode(t)
		if how == "for admin access" {
			node.GrantAdminAccess("ml", simnode.Claim{Name: "second", Driver: "accel.example.com", Pool: "lab-node", Device: "accel-0"})
		}
		e := startWith(t, node, n.Step, collector.Config{})
		e.pass(t, longestWait)
		metrics := e.scrape(t)
		got := brief(metrics, "assignment_conflicts", "resource") + " | " + brief(metrics.Select("podresources_container_device_share", "resource=accel.example.com"), "container_device_share")
		if got != want {
			t.Errorf("%s: got %q, want %q", how, got, want)
		}
	}
}

func TestAnUnhealthyDeviceIsNamedWithItsDriversMessage(t *testing.T) {
	t.Parallel()
	n := steadyNode(t)
	device := &podIn(n.Step, "infer-a").Status.ContainerStatuses[0].AllocatedResourcesStatus[0].Resources[0]
	device.Health, device.Message = corev1.ResourceHealthStatusUnhealthy, new("ECC errors")
	e := startOn(t, n.Step, collector.PodsAPIServer)
	e.pass(t, 29*time.Second)
	harness.Must(t, e.scrape(t).ExpectNone("podresources_finding"))
	e.pass(t, time.Second)
	harness.Must(t, e.scrape(t).Expect(1, "podresources_finding", "kind=device_unhealthy", "pod=infer-a", "subject=example.com/accel=accel-0"))
	if summary := e.Snapshot().Findings[0].Summary; !strings.Contains(summary, "ECC errors") {
		t.Errorf("the finding says: %s", summary)
	}
}

func TestAnIdleDeviceIsLostOnlyIfItStaysAway(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		// offers follow "GPU-a GPU-b", at half a minute each.
		offers []string
		want   string
	}{
		"one goes":                   {[]string{"GPU-a", "GPU-a", "GPU-a"}, "GPU-b 1 | 1"},
		"all go":                     {[]string{"", "", ""}, "GPU-a 1, GPU-b 1 | 0"},
		"all have just gone":         {[]string{"", ""}, " | "},
		"the plugin restarts":        {[]string{"", "GPU-a GPU-b", "GPU-a GPU-b"}, " | 2"},
		"it restarts with one less":  {[]string{"", "GPU-a", "GPU-a"}, "GPU-b 1 | 1"},
		"one comes back":             {[]string{"GPU-a", "GPU-a", "GPU-a", "GPU-a GPU-b"}, " | 2"},
		"one is replaced":            {[]string{"GPU-a", "GPU-a", "GPU-a", "GPU-a GPU-c"}, " | 2"},
		"they are sliced anew":       {[]string{"", "GPU-a::0 GPU-b::0", "GPU-a::0 GPU-b::0"}, " | 2"},
		"one is sliced, one is gone": {[]string{"", "GPU-a::0", "GPU-a::0"}, "GPU-b 1 | 1"},
	} {
		n := steadyNode(t)
		others := slices.Clip(n.Allocatable.GetDevices())
		n.offer(devicesOn(0, "GPU-a", "GPU-b"))
		e := startOn(t, n.Step, collector.PodsAPIServer)
		for _, offered := range test.offers {
			e.node.SetAllocatableReply(&podresourcesv1.AllocatableResourcesResponse{Devices: append(others, devicesOn(0, strings.Fields(offered)...)...)})
			e.pass(t, 30*time.Second)
		}
		metrics := e.scrape(t)
		got := brief(metrics.Select("podresources_finding", "kind=device_lost"), "finding", "subject") + " | " +
			brief(metrics.Select("podresources_numa_allocatable", "resource="+pluginResource), "numa_allocatable")
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestSysfsPlacesADeviceWithoutTopology(t *testing.T) {
	t.Parallel()
	const pci = "/sys/bus/pci/devices/"
	for name, test := range map[string]struct{ ids, node, want string }{
		"an address on the far node": {"0000:af:00.0", "1", "0000:af:00.0 1 1 | 0"},
		"on the near one":            {"0000:af:00.0", "0", "0000:af:00.0 0 1 | 1"},
		"on none":                    {"0000:af:00.0", "-1", "0000:af:00.0  1 | 1"},
		"an IOMMU group":             {"94", "1", "0000:af:00.0 1 1 | 0"},
		"an index":                   {"94 0", "1", "  1 | 1"},
	} {
		n, ids := steadyNode(t), strings.Fields(test.ids)
		n.Files[pci+"0000:af:00.0/numa_node"], n.Files["/sys/kernel/iommu_groups/94/devices/0000:af:00.0/"] = []byte(test.node+"\n"), nil
		n.offer(devicesOn(-1, ids...))
		n.hold("trainer", devicesOn(-1, ids[0]))
		metrics := startOn(t, n.Step, collector.PodsAPIServer).scrape(t)
		got := brief(metrics.Select("podresources_device_info", "device_id="+ids[0]), "device_info", "pci_address", "numa_node") + " | " +
			brief(metrics.Select("podresources_container_numa_aligned", "container=train"), "container_numa_aligned")
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestANUMANodeOfMinusOneIsNone(t *testing.T) {
	t.Parallel()
	n := steadyNode(t)
	n.offer([]*podresourcesv1.ContainerDevices{{ResourceName: pluginResource, DeviceIds: []string{"a"}, Topology: &podresourcesv1.TopologyInfo{Nodes: []*podresourcesv1.NUMANode{{ID: -1}}}}})
	var text strings.Builder
	harness.Must(t, report.Node(&text, startOn(t, n.Step, collector.PodsAPIServer).Snapshot(), report.Options{}))
	if strings.Count(text.String(), "NO NUMA") != 1 {
		t.Errorf("want one column for it and the devices without topology:\n%s", &text)
	}
}

func TestWhatAFinishedInitContainerKeepsIsNotFree(t *testing.T) {
	t.Parallel()
	for idleOn, want := range map[int64]string{0: "0 1", 1: ""} {
		n := steadyNode(t)
		n.setCPUState("0-1,7,10-11", `3,6`)
		n.Files[simnode.CPUManagerState] = bytes.Replace(n.Files[simnode.CPUManagerState], []byte(`"main":`), []byte(`"warmup":"3,8-9","main":`), 1)
		n.offer(append(devicesOn(0, "a"), devicesOn(idleOn, "b")...))
		pod := podIn(n.Step, "straddler")
		pod.Spec.InitContainers = []corev1.Container{{Name: "warmup", Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{pluginResource: resource.MustParse("1")}}}}
		pod.Status.InitContainerStatuses = []corev1.ContainerStatus{{Name: "warmup", State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{}}}}
		e := startOn(t, n.Step, collector.PodsAPIServer)
		if got := brief(e.scrape(t).Select("podresources_numa_free", "resource="+pluginResource), "numa_free", "numa_node"); got != want {
			t.Errorf("with an idle device on NUMA %d, free is %q, want %q", idleOn, got, want)
		}
		var text strings.Builder
		harness.Must(t, report.Node(&text, e.Snapshot(), report.Options{}))
		if !regexp.MustCompile(`warmup \(init\) +cpu +1 +8-9`).MatchString(text.String()) {
			t.Errorf("the report does not name who keeps CPUs 8-9:\n%s", &text)
		}
	}
}

func TestWhatOnlyTheKernelKnows(t *testing.T) {
	t.Parallel()
	step := recording.MustLoad(t, "1.29.4", "1-steady")
	setCgroup(t, step, "cache", true, "cpuset.cpus.effective", "1")
	step.Files[simnode.SystemDevices+"/node/node1/hugepages/hugepages-2048kB/free_hugepages"] = []byte("8\n")
	metrics := scrapeOnceConfirmed(t, step)
	harness.Must(t, metrics.Expect(16<<20, "podresources_numa_kernel_free", "resource=hugepages-2Mi", "numa_node=1"))
	if got := brief(metrics, "container_kernel_cpuset_info", "pod", "cpuset") + brief(metrics, "finding", "kind"); got != "cache 1 1" {
		t.Errorf("got %q", got)
	}

	// CPUs that no pod may have are nobody's pinning.
	step = recording.MustLoad(t, "1.29.4", "1-steady")
	editedNode{step, t}.replaceIn("cpuset.cpus.effective", "", "2-11")
	step.Files[simnode.CgroupRoot+"/kubepods.slice/cpuset.cpus.effective"] = []byte("2-11")
	harness.Must(t, scrapeOnceConfirmed(t, step).ExpectNone("podresources_container_kernel_cpuset_info"))
}
