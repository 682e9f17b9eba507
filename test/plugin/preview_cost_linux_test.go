package plugin

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/standin"
)

// BenchmarkAPreviewOfAThousandPods fails above 15 seconds or 256 MiB. Each of 500 nodes has two of them among its 110
// pods, and takes the second that a real exporter does to measure.
func BenchmarkAPreviewOfAThousandPods(b *testing.B) {
	node := harness.StartNode(b, simnode.WithMachine(simnode.Machine{CPUs: 128, NUMANodes: 2, ReservedCPUs: 4, MemoryPerNode: 256 * simnode.GiB}))
	pods := make([]simnode.Pod, 110)
	for i := range pods {
		app := simnode.Container{Name: "app", Size: simnode.Size{CPURequest: 1000, CPULimit: 16_000, MemoryRequest: simnode.GiB, MemoryLimit: 4 * simnode.GiB}}
		pods[i] = simnode.Pod{Namespace: fmt.Sprint("team-", i%20), Name: fmt.Sprintf("service-%04d-6c8b7d5f9-q4n7t", i), OwnerKind: "Deployment", OwnerName: fmt.Sprint("service-", i)}
		if i < 2 {
			app.Load = simnode.Load{Millicores: 500, Anonymous: simnode.GiB}
			pods[i].Namespace, pods[i].OwnerName = "shop", "web"
		}
		pods[i].Containers = []simnode.Container{app}
	}
	harness.Must(b, node.PutPod(pods...))
	snap := measured(b, node, "", time.Now())
	snap.KubeletVersion = "v1.37.2"

	nodes := make([]standin.Node, 500)
	for i := range nodes {
		name := fmt.Sprint("node-", i)
		own, state := *snap, *snap.State
		own.State, own.Usage, state.Pods = &state, slices.Clone(snap.Usage), slices.Clone(snap.Pods)
		for j := range own.Usage {
			own.Usage[j].Pod.Name += name
		}
		for j := range state.Pods {
			state.Pods[j].Name += name
		}
		own.Usage = slices.DeleteFunc(own.Usage, func(usage snapshot.Usage) bool { return usage.Pod.Namespace != "shop" })
		exporter := serving(b, name, &own).Exporter
		nodes[i] = standin.Node{Name: name, Exporter: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(time.Second)
			exporter.ServeHTTP(w, r)
		})}
		for _, pod := range pods[:2] {
			object := node.PodObject(pod.Key())
			object.Name, object.Spec.NodeName = object.Name+name, name
			nodes[i].Pods = append(nodes[i].Pods, *object)
		}
	}
	in, _ := startWithDryRuns(b, nodes...)

	for args, want := range map[string]string{
		"--limits memory=2Gi": "For all 1000 pods of deployment shop/web, this would apply.",
		"--requests cpu=11":   "this would apply for 500 and be deferred for 500.",
	} {
		b.Run(args, func(b *testing.B) {
			var peak int64
			for b.Loop() {
				var output strings.Builder
				plugin := command(b, in, strings.Fields("preview -n shop deployment/web "+args)...)
				plugin.Stdout, plugin.Stderr = &output, &output
				used, err := runForPeak(plugin)
				peak = max(peak, used)
				if !strings.Contains(strings.Join(strings.Fields(output.String()), " "), want) {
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
