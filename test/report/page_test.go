package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/recording"
)

// The page's tests are not parallel, so that one browser runs at a time.

func TestThePageShowsARecordedNode(t *testing.T) {
	b := startBrowser(t)
	exporter := harness.Start(t, playing(t, "1.34.3", "3-stuck"), "--web.telemetry-path=/m")
	b.open(exporter.URL + "/")

	says(t, b.text("header"), recording.NodeName, "4 open resizes", "podresources up")
	says(t, b.text("#resizes"), "shop/web deferred: cpu", "shop/cache error: memory in use", "below current usage")
	says(t, b.text("#cpus"), "NUMA 0", "NUMA 1", "ml/trainer train")
	says(t, b.text("#devices"), "example.com/gpu", "ml/trainer train", "(DRA)")
	b.expect("12", `document.querySelectorAll(".cpu").length`)
	b.expect(exporter.URL+"/m,"+exporter.URL+"/snapshot.json", `[...document.querySelectorAll("nav a")].map(a => a.href)`)
	b.expect("0", `document.querySelectorAll("script, link, [src]").length`)
	if strings.Contains(exporter.Get(t, "/"), recording.Canary) {
		t.Error("the page has the env value")
	}

	// The colours show too that the Content-Security-Policy lets the styles through.
	const isBright = `(color => parseInt(color.slice(4)) > 127)`
	for scheme, want := range map[string]string{"light": "true,false", "dark": "false,true"} {
		b.emulate(1280, scheme)
		b.expect(want, `(style => [style.backgroundColor, style.color].map(`+isBright+`))(getComputedStyle(document.body))`)
	}
}

func TestThePageKeepsMessagesAsText(t *testing.T) {
	const markup = `"><img src=x onerror=alert(1)><h1>forged</h1>`
	b, node := startBrowser(t), harness.StartNode(t)
	harness.Must(t, node.PutPod(simnode.Pod{Namespace: "shop", Name: "web", Containers: []simnode.Container{{
		Name: "app", Size: simnode.Size{CPURequest: 100}, Devices: []simnode.Device{{Resource: "example.com/gpu", ID: markup}},
	}}}))
	harness.Must(t, node.AskResize("shop/web", "app", simnode.Size{CPURequest: 200}))
	harness.Must(t, node.DeferResize("shop/web", markup+"\u202e"))
	b.open(harness.Start(t, node).URL + "/")

	says(t, b.text("#resizes"), markup+`\u202e`)
	says(t, b.text("#devices"), markup)
	b.expect("1", `document.querySelectorAll("h1, img").length`)
}

func TestThePageFits256CPUsAnd250Pods(t *testing.T) {
	b := startBrowser(t)
	node := harness.StartNode(t, simnode.WithMachine(simnode.Machine{CPUs: 256, NUMANodes: 4, ReservedCPUs: 4, MemoryPerNode: 256 * simnode.GiB}))
	pods := make([]simnode.Pod, 250)
	for i := range pods {
		cpu := 4 + i
		pods[i] = simnode.Pod{Namespace: "telemetry", Name: fmt.Sprintf("packet-processor-6d8f7c9b54-%05d", i), Containers: []simnode.Container{{
			Name: "dataplane", Size: simnode.Guaranteed(1000, simnode.GiB), CPUs: []int{cpu},
			Devices: []simnode.Device{{Resource: "example.com/vf", ID: fmt.Sprint("vf-", i), NUMA: []int{cpu / 64}}},
		}}}
	}
	harness.Must(t, node.PutPod(pods...))
	b.open(harness.Start(t, node).URL + "/")

	b.expect("256,250,250", `[".cpu", ".cpu.held", ".tile"].map(kind => document.querySelectorAll(kind).length)`)
	b.expect("CPU 253: telemetry/packet-processor-6d8f7c9b54-00249 dataplane, on a core that it shares with another container or the pool", `document.querySelectorAll(".cpu")[253].title`)
	b.emulate(1280, "light")
	b.expect("true", `document.querySelector("#cpus").offsetHeight < innerHeight`)
	b.expectNoOverflow()
}

func TestNoTextOverflowsItsBox(t *testing.T) {
	const driver, uuid = "gpu.accelerators.example.com", "GPU-11111111-2222-3333-4444-555555555555"
	long := strings.Repeat("w", 63)
	b, node := startBrowser(t), harness.StartNode(t)
	pod := simnode.Pod{Namespace: long, Name: strings.Repeat("m", 150), Containers: []simnode.Container{{
		Name: long, Size: simnode.Size{CPURequest: 2000}, CPUs: []int{2, 3}, ClaimFault: strings.Repeat("x", 200),
		Claims:  []simnode.Claim{{Name: long, Driver: driver, Pool: long, Device: "gpu-0"}},
		Devices: []simnode.Device{{Resource: "example.com/" + long, ID: uuid + "::12", NUMA: []int{0, 1}}},
	}}}
	attributes := map[string]any{"uuid": uuid, "productName": "Example X100 80GB HBM3 with a long name", "pciBusID": "0000:3b:00.0"}
	node.SetSlices("v1", simnode.Slice(driver, long, map[string]map[string]any{"gpu-0": attributes, "gpu-1": attributes}))
	harness.Must(t, node.PutPod(pod))
	harness.Must(t, node.AskResize(pod.Key(), long, simnode.Size{CPURequest: 64_000}))
	harness.Must(t, node.DeferResize(pod.Key(), simnode.ShortfallMessage("cpu", 64_000, 0, 30_000)))
	b.open(harness.Start(t, node).URL + "/")
	says(t, b.text("#devices"), uuid, "Example X100")
	says(t, b.text(".command"), "kubectl -n "+long)
	b.expectNoOverflow()

	b.open(harness.Start(t, nil, "--demo").URL + "/")
	b.expect("findings,resizes,rejected", `[...document.querySelectorAll("section")].slice(0, 3).map(section => section.id)`)
	b.expectNoOverflow()
}
