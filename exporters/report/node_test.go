package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func holdingCPUs(name string, cpus ...int) snapshot.Pod {
	pod := podOf(snapshot.Container{Holding: snapshot.Holding{CPUs: ids(cpus...)}})
	pod.Name, pod.CPUs = name, ids(cpus...)
	return pod
}

func TestTheCPUMapGroupsThreadsByCore(t *testing.T) {
	withPool := holdingCPUs("pool", 4)
	withPool.CPUs = ids(4, 6)
	snap := nodeWith(holdingCPUs("one", 1, 3), withPool, holdingCPUs("two", 3))
	snap.SharedPool = new(ids(0, 2, 5))
	const want = `
  NUMA 0  | 0 2 | 1 3 |
          | - . | A ! |
  NUMA 1  | 4 6 | 5 7 |
          | C B | . + |
`
	text := nodeText(t, snap)
	if !strings.Contains(text, want) {
		t.Errorf("want%sin:\n%s", want, text)
	}
	says(t, text, "A shop/one app cpu 0 1,3", "B shop/pool (pod) cpu 1 4,6", "C shop/pool app cpu 1 4", "The shared pool has 3 CPUs: 0,2,5.")
}

func TestALargeMachineFitsTheScreenWithAKeyForEachHolder(t *testing.T) {
	snap := nodeWith()
	snap.CPUs = nil
	for id := range 256 {
		snap.CPUs = append(snap.CPUs, snapshot.CPU{ID: id, Core: id % 128, NUMA: ids(id % 128 / 32)})
		snap.Pods = append(snap.Pods, holdingCPUs(fmt.Sprint("p", id), id))
	}
	text := nodeText(t, snap)
	says(t, text, "Z shop/p25 ", "AA shop/p26 ", "IV shop/p255 ", "NUMA 0 | 0 128 | 1 129 |")
	for line := range strings.Lines(text) {
		if len(line) > 101 {
			t.Fatalf("too wide: %s", line)
		}
	}
}

func TestWhatIsUnknownIsNotShownAsNone(t *testing.T) {
	snap := takeDown(nodeWith(), snapshot.SourcePodResources, snapshot.SourcePods)
	snap.NUMA = []snapshot.NUMAAccount{{Resource: gpu, NUMA: ids(0), Allocatable: new(int64(1))}}
	snap.Allocatable.Devices = []snapshot.DeviceGroup{{Resource: gpu, Devices: []snapshot.Device{{ID: "GPU-0"}}}}
	says(t, nodeText(t, snap), "| - ? | ? ? |")
	says(t, pageText(t, snap), "holder unknown")
	for _, text := range []string{nodeText(t, snap), pageText(t, snap)} {
		says(t, text, "pods unknown", "? of 1", "Unknown: the podresources source is down", "pod status is not available", "Run as root.")
		neverSays(t, text, "0 pods", "0 open", "None open", ">free")
	}
}

func TestASnapshotWithNoStateCanBeShown(t *testing.T) {
	snap := &snapshot.Snapshot{Node: "node-1"}
	says(t, nodeText(t, snap), "pods unknown")
	says(t, pageText(t, snap), "pods unknown")
}
