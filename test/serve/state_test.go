package serve

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

func TestTheNextExporterGoesOnFromTheState(t *testing.T) {
	t.Parallel()
	node, dir := harness.StartNode(t), t.TempDir()
	pod := simnode.Pod{Namespace: "shop", Name: "web", OwnerKind: "StatefulSet", OwnerName: "store"}
	pod.Containers = []simnode.Container{{Name: "app", Size: simnode.Size{CPURequest: 500}}}
	harness.Must(t, node.PutPod(pod))
	first := harness.Start(t, node, "--state.dir="+dir)
	first.WaitFor(t, 1, "podresources_source_up", "source=state")
	harness.Must(t, first.Stop())
	harness.Must(t, node.Resize("shop/web", "app", simnode.Size{CPURequest: 700}))

	before, err := os.ReadFile(filepath.Join(dir, "state.json"))
	harness.Must(t, err)
	if said := harness.Run(t, node, "inspect", "shop/web", "--state.dir="+dir).Stdout; !strings.Contains(said, "500m → 700m") {
		t.Errorf("inspect does not know the old size:\n%s", said)
	}
	if after, err := os.ReadFile(filepath.Join(dir, "state.json")); err != nil || string(after) != string(before) {
		t.Errorf("inspect has changed the file: %v", err)
	}

	second := harness.Start(t, node, "--state.dir="+dir)
	metrics := second.WaitFor(t, 1, "podresources_workload_resizes_in_place_total", "namespace=shop", "workload_type=statefulset", "workload=store")
	harness.Must(t, metrics.Expect(0.5, "podresources_container_previous_requests"))
	harness.Must(t, metrics.Expect(0, "podresources_resize_disruptions_total", "kind=restarted"))
	harness.Must(t, second.Stop())

	third := harness.Start(t, node, "--state.dir="+dir)
	metrics = third.WaitFor(t, 1, "podresources_workload_resizes_total")
	harness.Must(t, metrics.ExpectNone("podresources_pod_resize_start_timestamp_seconds"))
	if recent := third.Snapshot(t).RecentResizes; len(recent) != 1 || !recent[0].EndUnseen {
		t.Errorf("the history is %+v, want the one resize whose end nobody saw", recent)
	}
}

func TestTheNodesAnnotationForgetsALostDevice(t *testing.T) {
	t.Parallel()
	node, dir := harness.StartNode(t), t.TempDir()
	node.AddDevices(simnode.Device{Resource: "example.com/gpu", ID: "a"}, simnode.Device{Resource: "example.com/gpu", ID: "b"})
	isLostAfterARestart := func() bool {
		exporter := harness.Start(t, node, "--state.dir="+dir)
		exporter.WaitFor(t, 1, "podresources_source_up", "source=node")
		defer func() { harness.Must(t, exporter.Stop()) }()
		for _, finding := range exporter.Snapshot(t).Findings {
			if finding.Kind == "device_lost" && strings.Join(finding.About, " ") == "b" {
				return true
			}
		}
		return false
	}
	isLostAfterARestart()
	harness.Must(t, node.SetDeviceHealth("example.com/gpu", "b", false))
	if !isLostAfterARestart() {
		t.Error("a device that was lost while no exporter ran is not missed")
	}
	node.SetNodeObject(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{"podresources-exporter/forget-lost-devices": "1"}}})
	if isLostAfterARestart() {
		t.Error("it is not forgotten")
	}
}

func TestTheDemoLeavesAGivenStateDirectoryAlone(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	demo := harness.Start(t, nil, "--demo", "--state.dir="+dir)
	demo.WaitFor(t, 1, "podresources_source_up", "source=state")
	harness.Must(t, demo.Stop())
	if entries, err := os.ReadDir(dir); err != nil || len(entries) > 0 {
		t.Errorf("the directory has %v, with the error %v", entries, err)
	}
}
