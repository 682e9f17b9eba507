package report_test

import (
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/simnode"
)

func TestNoRemedyAdvisesASettingThatIsOn(t *testing.T) {
	withOption := func(name, value string) *snapshot.KubeletConfig {
		return &snapshot.KubeletConfig{CPUOptions: map[string]string{name: value}}
	}
	const setAlign, wholeCores = "set the CPU manager's option prefer-align", "With the CPU manager's option full-pcpus-only"
	for _, c := range []struct {
		config          *snapshot.KubeletConfig
		says, neverSays string
	}{
		{nil, "check that the CPU manager's option prefer-align", setAlign},
		{withOption("prefer-align-cpus-by-uncorecache", "false"), setAlign, "is only a preference"},
		{withOption("prefer-align-cpus-by-uncorecache", "True"), "is only a preference", setAlign},
		{withOption("full-pcpus-only", "true"), "full-pcpus-only is on", wholeCores},
		{withOption("distribute-cpus-across-cores", "true"), "splits cores on purpose", wholeCores},
		{&snapshot.KubeletConfig{MemoryPolicy: "Static"}, "Use the topology policy", "Static"},
		{&snapshot.KubeletConfig{TopologyPolicy: "single-numa-node"}, "Use the memory manager's policy Static,", "with the topology policy"},
		{&snapshot.KubeletConfig{MemoryPolicy: "Static", TopologyPolicy: "single-numa-node"}, "already keep memory local", "Use the"},
	} {
		pod := holdingCPUs("web", 1, 3)
		snap := nodeWith(pod)
		snap.Config = c.config
		pod.Containers[0].Isolation = &snapshot.Isolation{SharedCores: 1, Neighbours: []snapshot.Neighbour{{CPU: 0}}, L3Caches: 2}
		snap.Interference = []snapshot.Interference{{Pod: pod.PodRef, Container: "app", RemoteMemoryBytes: new(int64(40 * mi))}}
		says(t, podText(t, snap), c.says)
		neverSays(t, podText(t, snap), c.neverSays)
	}
}

func TestASidecarOnItsAppsCPUSharesItsCore(t *testing.T) {
	pod := pinnedPod("web", 2, 3)
	pod.Containers = append(pod.Containers, simnode.Container{Name: "proxy", Size: simnode.Guaranteed(2000, 64*mi), CPUs: []int{2, 3}})
	text := podText(t, startNode(t, pod).after(0))
	says(t, text, "with CPU 2 (shop/web proxy), CPU 3 (shop/web proxy).", "with CPU 2 (shop/web app), CPU 3 (shop/web app).", "is not exclusive")
	neverSays(t, text, "to itself")
}
