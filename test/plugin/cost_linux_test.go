package plugin

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/standin"
)

// BenchmarkFiveHundredNodes runs each command. The stand-in exporters share the machine with the plugin.
func BenchmarkFiveHundredNodes(b *testing.B) {
	node := harness.StartNode(b, simnode.WithMachine(simnode.Machine{CPUs: 128, NUMANodes: 2, ReservedCPUs: 4, MemoryPerNode: 256 * simnode.GiB}))
	pods := make([]simnode.Pod, 110)
	for i := range pods {
		app := simnode.Container{Name: "app", Size: simnode.Guaranteed(1000, simnode.GiB), CPUs: []int{4 + i}}
		app.Devices = []simnode.Device{{Resource: "example.com/sriov", ID: fmt.Sprintf("0000:3b:%02x.%d", i/8, i%8), NUMA: []int{i % 2}}}
		pods[i] = simnode.Pod{
			Namespace: fmt.Sprint("team-", i%20), Name: fmt.Sprintf("service-%04d-6c8b7d5f9-q4n7t", i), OwnerKind: "Deployment", OwnerName: fmt.Sprint("service-", i),
			Containers: []simnode.Container{app, {Name: "proxy", Size: simnode.Guaranteed(50, 64*simnode.MiB)}},
		}
	}
	harness.Must(b, errors.Join(node.PutPod(pods...), node.AskResize(pods[0].Key(), "proxy", simnode.Guaranteed(20_000, 64*simnode.MiB)),
		node.DeferResize(pods[0].Key(), simnode.ShortfallMessage("cpu", 21_000, 114_450, 124_000))))
	snap, nodes := snapshotOf(b, node, time.Now()), make([]standin.Node, 500)
	for i := range nodes {
		nodes[i] = serving(b, fmt.Sprint("node-", i), snap)
	}
	in := standin.Start(b, nodes...)

	for _, args := range []string{"findings", "resizes", "devices", "devices -o json", "devices --free", "fit cpu=16 memory=4Gi example.com/sriov=1"} {
		b.Run(args, func(b *testing.B) { measure(b, in, strings.Fields(args)...) })
	}
}

// BenchmarkFiveHundredGPUNodes asks for replicas on machines of 8 and 12 NUMA nodes, under the policy that costs most.
func BenchmarkFiveHundredGPUNodes(b *testing.B) {
	file := filepath.Join(b.TempDir(), "train.yaml")
	harness.Must(b, os.WriteFile(file, []byte(`{kind: Deployment, metadata: {name: train}, spec: {replicas: 4, template: {spec: {containers: [
  {name: main, resources: {limits: {cpu: 4, memory: 8Gi, example.com/gpu: 2, example.com/vf: 1}}}]}}}}`), 0o600))
	for _, fleet := range []struct{ numaNodes, kinds int }{{8, 1}, {8, 500}, {12, 1}, {12, 100}} {
		b.Run(fmt.Sprintf("%d NUMA nodes, %d kinds", fleet.numaNodes, fleet.kinds), func(b *testing.B) {
			empty := gpuNode(b, fleet.numaNodes)
			nodes := make([]standin.Node, 500)
			for i := range nodes {
				nodes[i] = serving(b, fmt.Sprint("node-", i), edited(b, empty, func(snap *snapshot.Snapshot) { vary(snap, i, i%fleet.kinds) }))
			}
			measure(b, standin.Start(b, nodes...), "fit", "--topology-policy=best-effort", "--topology-scope=container", "--cpu-options=none", "-f", file)
		})
	}
}

// vary gives each node a few pages less memory, as real ones differ, and each kind of node other VFs that are free.
func vary(snap *snapshot.Snapshot, node, kind int) {
	for _, account := range snap.NUMA {
		switch account.Resource {
		case simnode.Memory:
			*account.Allocatable -= int64(4096 * node)
			*account.Free -= int64(4096 * node)
		case "example.com/vf":
			*account.Free -= int64(kind % 4)
			kind /= 4
		}
	}
}

// gpuNode is empty, and has 16 CPUs, 64Gi, one GPU and eight VFs on each NUMA node.
func gpuNode(b *testing.B, numaNodes int) *snapshot.Snapshot {
	b.Helper()
	machine := simnode.Machine{CPUs: 16 * numaNodes, NUMANodes: numaNodes, ReservedCPUs: 2, MemoryPerNode: 64 * simnode.GiB}
	node := harness.StartNode(b, simnode.WithMachine(machine))
	for numa := range numaNodes {
		node.AddDevices(simnode.Device{Resource: "example.com/gpu", ID: fmt.Sprint("GPU-", numa), NUMA: []int{numa}})
		for i := range 8 {
			node.AddDevices(simnode.Device{Resource: "example.com/vf", ID: fmt.Sprint("vf-", numa, "-", i), NUMA: []int{numa}})
		}
	}
	snap := snapshotOf(b, node, time.Now())
	snap.NodeAllocatable = append(snapshot.Quantities{
		{Resource: "example.com/gpu", Amount: int64(numaNodes)}, {Resource: "example.com/vf", Amount: int64(8 * numaNodes)},
	}, snap.NodeAllocatable...)
	return snap
}

// measure fails above 15 seconds or 256 MiB.
func measure(b *testing.B, in *standin.Cluster, args ...string) {
	b.Helper()
	var peak int64
	var cpu time.Duration
	for b.Loop() {
		var output strings.Builder
		plugin := command(b, in, args...)
		plugin.Stdout = &output
		plugin.Stderr = &output
		used, err := runForPeak(plugin)
		if !regexp.MustCompile(` 500 nodes\n|"nodesSeen": 500`).MatchString(output.String()) || strings.Contains(output.String(), "cannot be told") {
			b.Fatalf("%v: %.500s", err, output.String())
		}
		peak = max(peak, used)
		cpu = plugin.ProcessState.UserTime() + plugin.ProcessState.SystemTime()
	}
	b.ReportMetric(float64(peak), "MiB")
	b.ReportMetric(cpu.Seconds(), "CPU-s")
	if each := b.Elapsed() / time.Duration(b.N); each > 15*time.Second || peak > 256 {
		b.Errorf("it took %s and %d MiB", each, peak)
	}
}
