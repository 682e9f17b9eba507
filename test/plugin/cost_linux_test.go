package plugin

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/standin"
)

// BenchmarkFiveHundredNodes fails above 15 seconds or 256 MiB. The stand-in exporters share the machine with the plugin.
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
		b.Run(args, func(b *testing.B) {
			var peak int64
			for b.Loop() {
				var output strings.Builder
				plugin := command(b, in, strings.Fields(args)...)
				plugin.Stdout, plugin.Stderr = &output, &output
				used, err := runForPeak(plugin)
				if peak = max(peak, used); !regexp.MustCompile(` 500 nodes\n|"nodesSeen": 500`).MatchString(output.String()) {
					b.Fatalf("%v: %.500s", err, output.String())
				}
			}
			b.ReportMetric(float64(peak), "MiB")
			if each := b.Elapsed() / time.Duration(b.N); each > 15*time.Second || peak > 256 {
				b.Errorf("it took %s and %d MiB", each, peak)
			}
		})
	}
}
