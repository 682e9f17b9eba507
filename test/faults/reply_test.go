package faults

import (
	"bytes"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	podresourcesv1 "k8s.io/kubelet/pkg/apis/podresources/v1"

	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

func deviceOn(node int64, resource, id string) *podresourcesv1.ContainerDevices {
	return &podresourcesv1.ContainerDevices{
		ResourceName: resource, DeviceIds: []string{id},
		Topology: &podresourcesv1.TopologyInfo{Nodes: []*podresourcesv1.NUMANode{{ID: node}}},
	}
}

// listing returns a reply in which the scene's trainer has these containers.
func listing(containers ...*podresourcesv1.ContainerResources) *podresourcesv1.ListPodResourcesResponse {
	return &podresourcesv1.ListPodResourcesResponse{PodResources: []*podresourcesv1.PodResources{
		{Namespace: "ml", Name: "trainer", Containers: containers},
	}}
}

func encoded(t *testing.T, reply proto.Message) []byte {
	t.Helper()
	wire, err := proto.Marshal(reply)
	harness.Must(t, err)
	return wire
}

func TestRepeatedEntriesCountOnce(t *testing.T) {
	t.Parallel()
	claim := &podresourcesv1.DynamicResource{ClaimName: "accel", ClaimNamespace: "ml", ClaimResources: []*podresourcesv1.ClaimResource{
		{DriverName: "accel.example.com", PoolName: "node", DeviceName: "accel-0"},
	}}
	devices := []*podresourcesv1.ContainerDevices{deviceOn(0, gpu, "GPU-0"), deviceOn(1, gpu, "GPU-0"), deviceOn(0, gpu, "GPU-0")}
	train := &podresourcesv1.ContainerResources{
		Name: "train", Devices: devices, CpuIds: []int64{2, 3, 2},
		Memory:           []*podresourcesv1.ContainerMemory{{MemoryType: "memory", Size: 1 << 30, Topology: devices[0].GetTopology()}},
		DynamicResources: []*podresourcesv1.DynamicResource{claim, claim},
	}
	reply := listing(train, train)
	reply.PodResources = append(reply.PodResources, reply.GetPodResources()...)
	node := startScene(t)
	node.SetListReply(reply)
	node.SetAllocatableReply(&podresourcesv1.AllocatableResourcesResponse{Devices: devices, CpuIds: []int64{2, 3, 3, 4}})

	metrics := harness.Start(t, node).Scrape(t)
	harness.Must(t, metrics.Expect(1, "podresources_container_devices"))
	harness.Must(t, metrics.Expect(1, "podresources_container_device_info", "device_id=GPU-0", "numa_node=0-1"))
	harness.Must(t, metrics.Expect(1, "podresources_container_dra_device_info"))
	harness.Must(t, metrics.Expect(2, "podresources_container_exclusive_cpus"))
	harness.Must(t, metrics.Expect(1<<30, "podresources_container_pinned_memory_bytes"))
	harness.Must(t, metrics.Expect(1, "podresources_numa_allocatable", "resource="+gpu))
	harness.Must(t, metrics.Expect(3, "podresources_numa_allocatable", "resource=cpu", "numa_node=0"))
}

func TestNamesThatAreNotUTF8(t *testing.T) {
	t.Parallel()
	// The first two IDs differ only in bytes that are invalid, so cleaning them makes them one.
	reply := listing(&podresourcesv1.ContainerResources{Name: "train", Devices: []*podresourcesv1.ContainerDevices{
		deviceOn(0, gpu, "GPU-@"), deviceOn(0, gpu, "GPU-~"), deviceOn(0, gpu, "GPU-0"), deviceOn(0, "example.com/@", "nic-0"),
	}})
	reply.PodResources = append(reply.PodResources, &podresourcesv1.PodResources{
		Namespace: "ml@", Name: "odd@", Containers: []*podresourcesv1.ContainerResources{{Name: "main@", CpuIds: []int64{4}}},
	})
	node := startScene(t)
	node.SetListBytes(bytes.ReplaceAll(bytes.ReplaceAll(encoded(t, reply), []byte("@"), []byte{0xff}), []byte("~"), []byte{0xfe}))
	cart := node.PodObject("shop/cart")
	cart.Name, cart.UID, cart.Spec.Containers[0].Name = "cart\xff", "uid\xff", "api\xff"
	node.SendPod(cart)

	for _, podSource := range []string{"apiserver", "none"} {
		exporter := harness.Start(t, node, "--pods.source="+podSource)
		metrics := exporter.Scrape(t)
		harness.Must(t, metrics.Expect(1, sourceUp, "source=podresources"))
		harness.Must(t, metrics.Expect(1, "podresources_container_device_info", "device_id=GPU-0"))
		harness.Must(t, metrics.Expect(1, "podresources_container_device_info", "device_id=GPU-\uFFFD"))
		harness.Must(t, metrics.Expect(1, "podresources_container_devices", "resource=example.com/\uFFFD"))
		if page := exporter.Get(t, "/"); !strings.Contains(page, "GPU-0") || strings.ToValidUTF8(page, "") != page {
			t.Errorf("with pods from %s, the status page lacks the device or is not UTF-8", podSource)
		}
	}
}

func TestABadReplyIsRefusedByName(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		set           func(*simnode.Node)
		reason, named string
	}{
		"over the size limit": {func(node *simnode.Node) {
			node.SetListReply(listing(&podresourcesv1.ContainerResources{Name: strings.Repeat("x", 33<<20)}))
		}, "too_large", "--kubelet.max-reply-size"},
		"CPU 4000000000": {func(node *simnode.Node) {
			node.SetListReply(listing(&podresourcesv1.ContainerResources{Name: "train", CpuIds: []int64{4_000_000_000}}))
		}, "invalid", "CPU"},
		"cut short": {func(node *simnode.Node) { node.SetListBytes([]byte{0x0a, 0x7f}) }, "invalid", "protobuf"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := observeScene(t)
			test.set(o.node)
			harness.Must(t, o.expectAsBefore(o.awaitFailure(t, "podresources", test.reason, 1)))
			o.expectExplained(t, "podresources", o.node.Path(simnode.PodResourcesSocket), test.named)
			o.node.SetListReply(nil)
			o.expectRecovery(t)
		})
	}
}

func TestAReplyWith400000Devices(t *testing.T) {
	t.Parallel()
	// A plugin that shares out GPU memory by the mebibyte makes this many.
	const ids, resource, seriesCap = 400_000, "example.com/gpu-memory", 1024
	devices := make([]*podresourcesv1.ContainerDevices, ids)
	for i := range devices {
		devices[i] = deviceOn(1, resource, fmt.Sprintf("GPU-5d1c9e0a-7b42-4f6e-a3d8-%04d::%06d", i%8, i))
	}
	// Encoding these for every call would take the stand-in longer than the test can wait, under the race detector.
	reply := encoded(t, listing(&podresourcesv1.ContainerResources{Name: "train", Devices: devices}))
	if size := len(reply); size < 29e6 || size > 31e6 {
		t.Fatalf("the reply has %d bytes, want about 30 MB", size)
	}
	node := startScene(t)
	node.SetListBytes(reply)
	node.SetAllocatableBytes(encoded(t, &podresourcesv1.AllocatableResourcesResponse{Devices: devices}))

	// In its container, the exporter sets the runtime's limit to 70% of the cgroup's.
	env := []string{fmt.Sprint("GOMEMLIMIT=", chartMemoryLimit*7/10)}
	o := observed{Exporter: harness.StartWithEnv(t, node, env, "--poll.interval=500ms", "--poll.timeout="+harness.Patience.String()), node: node}
	metrics := o.awaitPolls(t, 1)
	harness.Must(t, metrics.Expect(ids, "podresources_container_devices", "resource="+resource))
	harness.Must(t, metrics.Expect(ids, "podresources_numa_assigned", "resource="+resource))
	harness.Must(t, metrics.Expect(0, "podresources_numa_free", "resource="+resource))
	harness.Must(t, metrics.Expect(2*(ids-seriesCap), "podresources_series_dropped")) // of the held devices, and of the offered ones
	if got := len(metrics.Select("podresources_container_device_info")); got != seriesCap {
		t.Errorf("got %d per-ID series, want %d", got, seriesCap)
	}

	// A change has the old reply and the new in memory at once.
	node.SetListBytes(encoded(t, listing(&podresourcesv1.ContainerResources{Name: "train", Devices: append(devices, deviceOn(1, resource, "one more"))})))
	harness.Eventually(t, func() error {
		return o.Scrape(t).Expect(ids+1, "podresources_container_devices", "resource="+resource)
	})
	o.Get(t, "/")
	if omitted := fmt.Sprintf(`"idsOmitted":%d}`, 2*(ids-seriesCap)+1); !strings.Contains(o.Get(t, "/snapshot.json"), omitted) {
		t.Errorf("the snapshot lacks %s, for what is held and what is allocatable", omitted)
	}
	expectWithinChartLimit(t, o.Exporter)
}

func expectWithinChartLimit(t *testing.T, exporter *harness.Exporter) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("peak memory is read from Linux's /proc")
	}
	peak, err := exporter.Memory("VmHWM")
	harness.Must(t, err)
	t.Logf("peak memory: %d MiB", peak/simnode.MiB)
	if peak > chartMemoryLimit {
		t.Errorf("memory reached %d MiB, want at most %d", peak/simnode.MiB, chartMemoryLimit/simnode.MiB)
	}
}
