package report_test

import (
	"strings"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/simnode"
)

func TestNoDeadOrTakenDeviceIsShownAsFree(t *testing.T) {
	const (
		driver           = "gpu.example.com"
		claimed, plugged = "GPU-11111111-2222-3333-4444-555555555555", "GPU-11111111-2222-3333-4444-666666666666"
	)
	pod := webPod()
	app := &pod.Containers[0]
	app.Devices = []simnode.Device{{Resource: gpu, ID: plugged}}
	app.Claims, app.ClaimFault = []simnode.Claim{{Name: "one", Driver: driver, Pool: "node-1", Device: "held"}}, "ECC errors"
	n := startNode(t, pod)
	n.AddDevices(simnode.Device{Resource: gpu, ID: claimed}, simnode.Device{Resource: gpu, ID: "dies"}, simnode.Device{Resource: gpu, ID: "idle"})
	slice := simnode.Slice(driver, "node-1", map[string]map[string]any{"held": {"uuid": claimed}, "twin": {"uuid": plugged}, "spare": {}})
	tainted := simnode.Slice(driver, "other", nil)
	tainted["spec"].(map[string]any)["devices"] = []any{map[string]any{"name": "broken", "taints": []any{map[string]any{"key": "xid", "effect": "NoSchedule"}}}}
	n.SetSlices("v1", slice, tainted)
	n.after(0)
	n.must(n.SetDeviceHealth(gpu, "dies", false))
	n.after(time.Second)
	snap := n.after(longestWait)

	says(t, nodeText(t, snap), "dies lost", "idle free", claimed+" held under another name",
		"node-1/held shop/web app unhealthy", "other/broken not free tainted", "node-1/twin held under another name", "node-1/spare free")
	says(t, pageText(t, snap), `"bad">lost`, `"bad">unhealthy`, `"bad">tainted`, "held under another name")
	if got := strings.Count(pageText(t, snap), "<br>free"); got != 2 {
		t.Errorf("the page calls %d devices free, want 2", got)
	}
}

func TestADeviceThatTwoPodsHoldIsShownAsFaulty(t *testing.T) {
	first, second := webPod(), webPod()
	second.Name = "other"
	first.Containers[0].Devices = []simnode.Device{{Resource: gpu, ID: "GPU-0"}, {Resource: gpu, ID: "GPU-1"}}
	second.Containers[0].Devices = first.Containers[0].Devices[:1]
	snap := startNode(t, first, second).after(longestWait)
	says(t, nodeText(t, snap), "GPU-0 shop/other app, shop/web app conflict GPU-1 shop/web app")
	says(t, pageText(t, snap), "<h2>Findings</h2>", `<li class="tile faulty"><b>GPU-0</b>`, `"bad">conflict`, `<li class="tile"><b>GPU-1</b>`)
}

func TestLostDevicesOfUnknownIDAreCounted(t *testing.T) {
	snap := nodeWith()
	snap.LostDevices = []snapshot.DeviceGroup{{Resource: gpu, Omitted: 2}}
	says(t, nodeText(t, snap), gpu+" ? lost 2 devices of unknown ID")
	neverSays(t, nodeText(t, snap)+pageText(t, snap), "and more", "are shown")
}

func TestNothingIsFreeInAHalfUpdatedPoolOrOfAGPUThatIsHeldWhole(t *testing.T) {
	pod := webPod()
	pod.Containers[0].Devices = []simnode.Device{{Resource: gpu, ID: "GPU-a"}}
	n := startNode(t, pod)
	n.AddDevices(simnode.Device{Resource: gpu, ID: "GPU-a::0"})
	n.must(n.SetDeviceHealth(gpu, "GPU-a", false))
	half := simnode.Slice("gpu.example.com", "node-1", map[string]map[string]any{"spare": {}})
	half["spec"].(map[string]any)["pool"] = map[string]any{"name": "node-1", "generation": 2, "resourceSliceCount": 2}
	n.SetSlices("v1", half)
	n.after(0)
	said := nodeText(t, n.after(longestWait))

	says(t, said, "GPU-a shop/web app now offered under other IDs", "GPU-a::0 held under another name", "node-1/spare its pool is unusable",
		"Its newest generation, 2, has 1 ResourceSlice on this node, and declares 2.")
	neverSays(t, said, "unhealthy or gone")
}

func TestAPoolWhoseOtherSlicesMayBeOnOtherNodesIsNotCalledUnusable(t *testing.T) {
	n := startNode(t, webPod())
	part := simnode.Slice("gpu.example.com", "rack", map[string]map[string]any{"spare": {}})
	part["spec"].(map[string]any)["pool"] = map[string]any{"name": "rack", "generation": 1, "resourceSliceCount": 2}
	n.SetSlices("v1", part)
	n.after(0)
	snap := n.after(longestWait)
	said := nodeText(t, snap)

	says(t, said, "rack/spare its pool is seen only in part")
	says(t, strings.Join(snap.NotSeen, " "), "the DRA devices of gpu.example.com/rack cannot be told")
	neverSays(t, said, "the scheduler skips")
}
