package report_test

import (
	"io"
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/internal/simnode"
)

func pinnedPod(name string, cpus ...int) simnode.Pod {
	return simnode.Pod{Namespace: "shop", Name: name, Containers: []simnode.Container{{
		Name: "app", Size: simnode.Guaranteed(int64(1000*len(cpus)), 64*mi), CPUs: cpus,
	}}}
}

func TestSharedCoresAreNamedAndMarked(t *testing.T) {
	snap := startNode(t, pinnedPod("web", 2, 4, 6, 7), pinnedPod("other", 3), pinnedPod("alone", 8, 9)).after(0)
	says(t, podText(t, snap), "Isolation of app, on CPUs 2,4,6-7",
		"It shares 2 physical cores, with CPU 3 (shop/other app), CPU 5 (the shared pool).", "full-pcpus-only", "Other tasks Unknown")
	alone := render(t, func(w io.Writer) error { return report.Pod(w, snap, "shop", "alone", report.Options{}) })
	says(t, alone, "It has its physical cores to itself.")
	neverSays(t, alone, "Next:")

	says(t, nodeText(t, snap), "| - - | C B | C . | C C | A A |", "| | ~ ~ | ~ | | |", `"~" is on a core that it shares`)
	if got := strings.Count(pageText(t, snap), ` shared-core" title`); got != 3 {
		t.Errorf("the page marks %d CPUs, want 3", got)
	}
}

func TestIsolationIsJudgedOnlyByWhatIsKnown(t *testing.T) {
	pod := holdingCPUs("web", 1, 3)
	snap := nodeWith(pod)
	says(t, podText(t, snap), "Cores Unknown", "L3 cache Unknown", "Memory Unknown", "Other tasks Unknown", "Interrupts Unknown")

	pod.Containers[0].Isolation = &snapshot.Isolation{Neighbours: []snapshot.Neighbour{{Reserved: true}}}
	snap.Interference = []snapshot.Interference{{Pod: pod.PodRef, Container: "app", RecentInterrupts: new(0.5)}}
	says(t, podText(t, snap), "It shares no core with a container.", "L3 cache Unknown", "Memory Unknown", "Other tasks Unknown", "Which ones fired is unknown.")
}

func TestWhatWasMeasuredComesWithItsRemedy(t *testing.T) {
	pod := holdingCPUs("web", 1, 3)
	snap := nodeWith(pod)
	pod.Containers[0].Isolation = &snapshot.Isolation{L3Caches: 1}
	snap.Interference = []snapshot.Interference{{
		Pod: pod.PodRef, Container: "app", RecentTasks: new(0.002), RecentInterrupts: new(0.0), RemoteMemoryBytes: new(int64(0)), Interrupts: []snapshot.Interrupt{},
	}}
	says(t, podText(t, snap), "Its CPUs are within one.", "All of its anonymous memory", "They lately took under 1% of a CPU. No device's interrupt fired there.")
	neverSays(t, podText(t, snap)+nodeText(t, snap), "Next:", "disturbed")

	pod.Containers[0].Isolation.L3Caches = 2
	snap.Interference = []snapshot.Interference{{
		Pod: pod.PodRef, Container: "app", RecentTasks: new(0.98), DisturbedCPUs: ids(3), RecentInterrupts: new(0.04), RemoteMemoryBytes: new(int64(40 * mi)),
		Interrupts: []snapshot.Interrupt{{Number: 24, Name: "eth0-rx-1", PerSecond: 1200.4}},
	}}
	saysInOrder(t, podText(t, snap),
		"span 2 L3 caches", "prefer-align-cpus-by-uncorecache", "40Mi of its anonymous memory is remote", "Static",
		"98% of a CPU", "what runs on CPU 3.", "CPUAffinity", "4% of a CPU", "eth0-rx-1 (IRQ 24, 1200 a second)", "add CPUs 1,3 to irqbalance's")
	says(t, nodeText(t, snap), "| - . | A A | | | * |", `"*" is disturbed`)
	says(t, pageText(t, snap), "CPU 3: shop/web app, disturbed by other tasks")
	says(t, render(t, everyReport(snap, report.Options{JSON: true})["pod"]), `"disturbedCpus": "3"`)
}

func TestReportsSayWhyAContainerIsNotAligned(t *testing.T) {
	for want, pod := range map[string]simnode.Pod{
		"It has no exclusive CPUs, and may run on NUMA 0-1; it has devices on NUMA 1.": webPod(),
		"Its CPUs are on NUMA 0; it has devices on NUMA 1.":                            pinnedPod("web", 2, 3),
	} {
		pod.Containers[0].Devices = []simnode.Device{{Resource: gpu, ID: "GPU-0", NUMA: []int{1}}}
		snap := startNode(t, pod).after(0)
		for _, text := range []string{nodeText(t, snap), podText(t, snap), pageText(t, snap)} {
			says(t, text, "Not within one NUMA node: shop/web app. "+want)
		}
	}
}
