package replay

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	podresourcesv1 "k8s.io/kubelet/pkg/apis/podresources/v1"

	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness"
)

func (n editedNode) advertise(capacity, allocatable int64) {
	n.Node.Status.Capacity = corev1.ResourceList{pluginResource: *resource.NewQuantity(capacity, resource.DecimalSI)}
	n.Node.Status.Allocatable[pluginResource] = *resource.NewQuantity(allocatable, resource.DecimalSI)
}

// startPublishing gives the driver of the recording's claim these devices, each in JSON. The claim has accel-0.
func (n editedNode) startPublishing(devices ...string) *exporter {
	node := n.StartNode(n.t)
	node.SetSlices("v1", json.RawMessage(`{"metadata":{"name":"a"},"spec":{"driver":"accel.example.com",`+
		`"pool":{"name":"lab-node","generation":1,"resourceSliceCount":1},"devices":[`+strings.Join(devices, ",")+`]}}`))
	return startWith(n.t, node, n.Step, collector.Config{})
}

func ofResource(name string, devices []*podresourcesv1.ContainerDevices) []*podresourcesv1.ContainerDevices {
	for _, device := range devices {
		device.ResourceName = name
	}
	return devices
}

func TestWhatTheNodeSaysOfDevices(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		capacity, allocatable int64
		held                  []string
		want                  string
	}{
		"it agrees":                      {2, 2, nil, ""},
		"one died before the start":      {3, 2, nil, "device_lost " + pluginResource},
		"the dead one is held":           {3, 2, []string{"GPU-c"}, "device_unavailable idle GPU-c"},
		"one of two dead ones is held":   {4, 2, []string{"GPU-c"}, "device_lost " + pluginResource + ", device_unavailable idle GPU-c"},
		"it advertises none":             {0, 0, nil, "devices_not_advertised " + pluginResource},
		"it calls the healthy ones dead": {2, 0, nil, "devices_not_advertised " + pluginResource},
	} {
		n := steadyNode(t)
		n.offer(devicesOn(0, "GPU-a", "GPU-b"))
		n.hold("idle", devicesOn(0, test.held...))
		n.advertise(test.capacity, test.allocatable)
		if got := verdicts(t, n.Step); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestNothingIsConfirmedFromAnOldNode(t *testing.T) {
	t.Parallel()
	n := steadyNode(t)
	e := startOn(t, n.Step, collector.PodsAPIServer)
	e.pass(t, 30*time.Second)
	n.offer(devicesOn(0, "GPU-a"))
	e.node.SetAllocatableReply(n.Allocatable)
	e.pass(t, time.Second)
	e.pass(t, 58*time.Second) // the Node is read here, and next in a minute
	n.Node = n.Node.DeepCopy()
	n.advertise(1, 1)
	e.node.SetNodeObject(n.Node)
	if e.pass(t, 2*time.Second); len(e.Snapshot().Findings) > 0 {
		t.Errorf("got %+v", e.Snapshot().Findings)
	}
}

func TestADeviceThatDiedBeforeTheStartIsLostUntilTheNodeCountsItAgain(t *testing.T) {
	t.Parallel()
	n := steadyNode(t)
	others := n.Allocatable.GetDevices()
	n.offer(devicesOn(0, "GPU-a", "GPU-b"))
	n.advertise(3, 2)
	e := startOn(t, n.Step, collector.PodsAPIServer)
	e.pass(t, longestWait)
	// A kubelet restarts, and then the device returns. The Node follows each change late.
	for _, step := range []struct {
		offered               string
		capacity, allocatable int64
		isLost                bool
	}{
		{"", 3, 2, true}, {"", 0, 0, true}, {"GPU-a GPU-b", 0, 0, true}, {"GPU-a GPU-b", 3, 2, true},
		{"GPU-a GPU-b GPU-c", 3, 2, false}, {"GPU-a GPU-b GPU-c", 3, 3, false},
	} {
		e.node.SetAllocatableReply(&podresourcesv1.AllocatableResourcesResponse{
			Devices: append(slices.Clip(others), devicesOn(0, strings.Fields(step.offered)...)...),
		})
		n.Node = n.Node.DeepCopy()
		n.advertise(step.capacity, step.allocatable)
		e.node.SetNodeObject(n.Node)
		e.pass(t, time.Minute)
		if got := e.findings(t, snapshot.KindDeviceLost); strings.Contains(got, "device_lost "+pluginResource) != step.isLost {
			t.Errorf("with %+v, got %q", step, got)
		}
	}
}

func TestADeviceThatFailedWhileHeldIsLostOnceItsPodHasGone(t *testing.T) {
	t.Parallel()
	before, after := steadyNode(t), steadyNode(t)
	for _, n := range []editedNode{before, after} {
		n.offer(devicesOn(0, "GPU-a"))
		n.advertise(1, 1)
	}
	before.hold("idle", devicesOn(0, "GPU-b"))
	after.Pods = slices.DeleteFunc(after.Pods, func(pod *corev1.Pod) bool { return pod.Name == "idle" })
	after.List.PodResources = slices.DeleteFunc(after.List.GetPodResources(), func(pod *podresourcesv1.PodResources) bool { return pod.GetName() == "idle" })
	e := startOn(t, before.Step, collector.PodsAPIServer)
	e.play(t, after.Step)
	if e.pass(t, longestWait); e.findings(t) != "device_lost GPU-b" {
		t.Errorf("got %q", e.findings(t))
	}
}

func TestAGPUThatIsCutIntoOtherMIGSlicesLosesNothing(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		// offers are twenty minutes apart, or a second after a comma.
		offers []string
		want   string
	}{
		"other slices":                           {[]string{"MIG-a MIG-b MIG-c,,MIG-d"}, ""},
		"a whole GPU is sliced":                  {[]string{"GPU-a GPU-b,MIG-a"}, ""},
		"slices become a whole GPU":              {[]string{"MIG-a MIG-b,GPU-a"}, ""},
		"a slice goes":                           {[]string{"MIG-a MIG-b,MIG-a"}, "device_lost MIG-b"},
		"one died before the others were sliced": {[]string{"GPU-a GPU-b GPU-c GPU-d,GPU-b GPU-c GPU-d", "GPU-c GPU-d MIG-a"}, "device_lost GPU-a"},
	} {
		n := steadyNode(t)
		others := slices.Clip(n.Allocatable.GetDevices())
		e := startOn(t, n.Step, collector.PodsAPIServer)
		for _, offers := range test.offers {
			for offered := range strings.SplitSeq(offers, ",") {
				e.node.SetAllocatableReply(&podresourcesv1.AllocatableResourcesResponse{Devices: append(others, devicesOn(0, strings.Fields(offered)...)...)})
				e.pass(t, time.Second)
			}
			e.pass(t, 20*time.Minute)
		}
		if got := e.findings(t, snapshot.KindDeviceLost); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestATaintedDeviceIsNotFree(t *testing.T) {
	t.Parallel()
	e := steadyNode(t).startPublishing(
		`{"name":"accel-0","taints":[{"key":"xid","value":"79","effect":"NoExecute","timeAdded":"2026-01-02T03:04:05Z"}]}`,
		`{"name":"accel-1","taints":[{"key":"lost","effect":"NoSchedule"}]}`,
		`{"name":"accel-2","taints":[{"key":"unmonitored","effect":"None"},{"key":"worn","effect":"PreferNoSchedule"}]}`)
	e.pass(t, longestWait)
	harness.Must(t, e.scrape(t).Expect(1, "podresources_dra_devices_free"))
	if got := e.findings(t); got != "device_tainted accel.example.com/lab-node/accel-0, device_tainted accel.example.com/lab-node/accel-1" {
		t.Fatalf("got %q", got)
	}
	held := e.Snapshot().Findings[0]
	if !strings.Contains(held.Summary, "xid=79:NoExecute") || !strings.Contains(held.Summary, "ml/infer-a, ml/infer-b") || held.Since.Day() != 2 {
		t.Errorf("since %s, it says: %s", held.Since, held.Summary)
	}
}

func TestAPodThatWaitsForItsDevicesOrKeepsThem(t *testing.T) {
	t.Parallel()
	deleted := func(pod string) func(editedNode) {
		return func(n editedNode) { podIn(n.Step, pod).DeletionTimestamp = new(metav1.NewTime(n.RecordedAt)) }
	}
	withoutSandbox := func(n editedNode) {
		pod := podIn(n.Step, "infer-b")
		pod.Spec.Containers[0].Resources.Claims = []corev1.ResourceClaim{{Name: "accel"}}
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReadyToStartContainers, Status: corev1.ConditionFalse, LastTransitionTime: metav1.NewTime(n.RecordedAt)}}
	}
	unprepared := func(n editedNode) { withoutSandbox(n); n.claim().ClaimResources = nil }
	// extended gives the pod a claim for an extended resource, beside the prepared one that its spec names.
	extended := func(container string) func(editedNode) {
		return func(n editedNode) {
			withoutSandbox(n)
			podIn(n.Step, "infer-b").Status.ExtendedResourceClaimStatus = &corev1.PodExtendedResourceClaimStatus{
				ResourceClaimName: "extended", RequestMappings: []corev1.ContainerExtendedResourceRequest{{ContainerName: container}, {ContainerName: container}},
			}
		}
	}
	extendedAndPrepared := func(n editedNode) {
		extended("serve")(n)
		container := listed(n.Step, "infer-b").GetContainers()[0]
		container.DynamicResources = append(container.DynamicResources, &podresourcesv1.DynamicResource{
			ClaimName: "extended", ClaimResources: []*podresourcesv1.ClaimResource{{DriverName: "accel.example.com", PoolName: "lab-node", DeviceName: "accel-1"}},
		})
	}
	for name, test := range map[string]struct {
		edit func(editedNode)
		wait time.Duration
		want string
	}{
		"a claim is not released":              {deleted("infer-a"), 5 * time.Minute, "release_stuck infer-a accel.example.com"},
		"a pod that holds nothing":             {deleted("web"), 5 * time.Minute, ""},
		"a claim is not prepared":              {unprepared, 10 * time.Minute, "claim_not_prepared infer-b"},
		"it waits for another cause":           {withoutSandbox, 10 * time.Minute, ""},
		"an extended resource is not prepared": {extended("serve"), 10 * time.Minute, "claim_not_prepared infer-b"},
		"it is prepared":                       {extendedAndPrepared, 10 * time.Minute, ""},
		"it is an init container's":            {extended("setup"), 10 * time.Minute, ""},
		"a kubelet that lists no claim": {func(n editedNode) {
			unprepared(n)
			n.Node.Status.NodeInfo.KubeletVersion, listed(n.Step, "infer-a").GetContainers()[0].DynamicResources = "v1.33.4", nil
		}, 10 * time.Minute, ""},
	} {
		n := steadyNode(t)
		test.edit(n)
		e := startOn(t, n.Step, collector.PodsAPIServer)
		if e.pass(t, test.wait-time.Second); len(e.Snapshot().Findings) > 0 {
			t.Errorf("%s: a second early, got %+v", name, e.Snapshot().Findings)
		}
		if e.pass(t, time.Second); e.findings(t) != test.want {
			t.Errorf("%s: got %q, want %q", name, e.findings(t), test.want)
		}
	}
}

func TestOneDeviceUnderTwoNames(t *testing.T) {
	t.Parallel()
	const byUUID, byAddress = `"attributes":{"uuid":{"string":"` + gpuUUID + `"}}}`, `"attributes":{"pciBusID":{"string":"00000000:C1:00.0"}}}`
	for name, test := range map[string]struct {
		published, offered, held string
		// want has the conflicts, the plugin's free devices, the driver's, and the sum of both's shares.
		want string
	}{
		"both hold it":                   {`{"name":"accel-0",` + byUUID, gpuUUID, gpuUUID, "conflict accel.example.com | 0 0 1"},
		"both hold it, by address":       {`{"name":"accel-0",` + byAddress, "0000:c1:00.0", "0000:c1:00.0", "conflict accel.example.com | 0 0 1"},
		"a replica beside the claim":     {`{"name":"accel-0",` + byUUID, gpuUUID + "::0 " + gpuUUID + "::1", gpuUUID + "::0", " | 0 0 1"},
		"the claim holds it":             {`{"name":"accel-0",` + byUUID, gpuUUID, "", " | 0 0 1"},
		"the plugin's pod holds another": {`{"name":"accel-0"},{"name":"accel-1",` + byUUID, gpuUUID, gpuUUID, " | 0 0 2"},
		"IDs that only look alike":       {`{"name":"accel-0","attributes":{"uuid":{"string":"0"}}}`, "0 1", "0", " | 1 0 2"},
	} {
		n := steadyNode(t)
		n.offer(devicesOn(0, strings.Fields(test.offered)...))
		n.hold("idle", devicesOn(0, strings.Fields(test.held)...))
		e := n.startPublishing(test.published)
		e.pass(t, longestWait)
		metrics := e.scrape(t)
		shares := append(metrics.Select("podresources_container_device_share", "resource="+pluginResource), metrics.Select("podresources_container_device_share", "resource=accel.example.com")...)
		got := fmt.Sprintf("%s | %s %s %.3g", e.findings(t, snapshot.KindConflict), brief(metrics.Select("podresources_numa_free", "resource="+pluginResource), "numa_free"), brief(metrics, "dra_devices_free"), shares.Sum())
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAGPUThatIsSlicedAnewUnderItsHolder(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		held, offered string
		// want has the findings, and the free devices while it is held and afterwards.
		want string
	}{
		"time-slicing is turned on":  {"GPU-a", "GPU-a::0 GPU-a::1 GPU-b::0 GPU-b::1", " | 2 |  | 4"},
		"it is turned off":           {"GPU-a::1", "GPU-a GPU-b", " | 1 |  | 2"},
		"a replica fails":            {"GPU-a::1", "GPU-a::0", "device_unavailable idle GPU-a::1 | 1 | device_lost GPU-a::1 | 1"},
		"only another GPU is sliced": {"GPU-a", "GPU-ab::0", "device_unavailable idle GPU-a | 1 | device_lost GPU-a | 1"},
	} {
		before, after := steadyNode(t), steadyNode(t)
		offered := strings.Fields(test.offered)
		for _, n := range []editedNode{before, after} {
			n.offer(devicesOn(0, offered...))
			n.advertise(int64(len(offered)), int64(len(offered)))
		}
		before.hold("idle", devicesOn(0, test.held))
		after.Pods = slices.DeleteFunc(after.Pods, func(pod *corev1.Pod) bool { return pod.Name == "idle" })
		e := startOn(t, before.Step, collector.PodsAPIServer)
		look := func() string {
			e.pass(t, longestWait)
			return e.findings(t) + " | " + brief(e.scrape(t).Select("podresources_numa_free", "resource="+pluginResource), "numa_free")
		}
		got := look()
		e.play(t, after.Step)
		if got += " | " + look(); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestIDsThatAreUnitsOfAGPU(t *testing.T) {
	t.Parallel()
	const other = "GPU-11111111-2222-3333-4444-666666666666"
	// give offers eight units of each GPU, and lets shop/idle have some of the first's.
	give := func(n editedNode, name, form string, held int, gpus ...string) {
		var ids []string
		for i := range 8 * len(gpus) {
			ids = append(ids, fmt.Sprintf(form, gpus[i/8], i%8))
		}
		n.offer(ofResource(name, devicesOn(-1, ids...)))
		n.hold("idle", ofResource(name, devicesOn(-1, ids[:held]...)))
		podIn(n.Step, "idle").Spec.Containers[0].Resources.Limits = corev1.ResourceList{corev1.ResourceName(name): resource.MustParse("1")}
	}
	volcano := func(n editedNode) {
		give(n, "volcano.sh/vgpu-cores", "%s-core-%d", 2, gpuUUID, other)
		give(n, "volcano.sh/vgpu-memory", "%s-memory-%d", 4, gpuUUID, other)
		give(n, "volcano.sh/vgpu-number", "%s-%d", 1, gpuUUID, other)
	}
	gpushare := func(gpus ...string) func(editedNode) {
		return func(n editedNode) { give(n, "aliyun.com/gpu-mem", "%s-_-%d", 2, gpus...) }
	}
	for name, test := range map[string]struct {
		edit        func(editedNode)
		annotations map[string]string
		want        string
	}{
		"Volcano":                     {volcano, map[string]string{"volcano.sh/vgpu-ids-new": other + ",NVIDIA,50,25:"}, other + " 0.25"},
		"Volcano with no annotation":  {volcano, nil, ""},
		"gpushare on one GPU":         {gpushare(gpuUUID), nil, gpuUUID + " 0.25"},
		"gpushare on two":             {gpushare(gpuUUID, other), map[string]string{"ALIYUN_COM_GPU_MEM_IDX": "1"}, "1 0.25"},
		"gpushare with no annotation": {gpushare(gpuUUID, other), nil, ""},
	} {
		n := steadyNode(t)
		test.edit(n)
		podIn(n.Step, "idle").Annotations = test.annotations
		if got := brief(startOn(t, n.Step, collector.PodsAPIServer).scrape(t).Select("podresources_container_device_share", "pod=idle"), "container_device_share", "parent_id"); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
