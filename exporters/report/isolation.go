package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/text"
)

// aspect is one way in which a pinned container may not be alone. It has a remedy only where the container is not.
type aspect struct{ finding, remedy string }

func (a aspect) write(s *text.Screen, name string) {
	label := fmt.Sprintf("%s%-13s", text.Indent, name)
	finding := text.Plain(a.finding)
	if a.remedy != "" {
		finding.Tone = text.ToneWarn
	}
	s.Paragraph(label, finding)
	s.Paragraph(strings.Repeat(" ", len(label))+"Next: ", text.Plain(a.remedy))
}

// writeIsolation writes a block for each of a pod's containers that has exclusive CPUs.
func writeIsolation(s *text.Screen, snap *snapshot.Snapshot, pod *snapshot.Pod) {
	for i := range pod.Containers {
		c := &pod.Containers[i]
		if c.Holding.CPUs.IsEmpty() {
			continue
		}
		measured := cmp.Or(snap.InterferenceOf(pod.PodRef, c.Name), &snapshot.Interference{})
		s.Heading("Isolation of " + c.Name + ", on " + cpusText(c.Holding.CPUs))
		coresAspect(c, snap.Config).write(s, "Cores")
		cachesAspect(c.Isolation, snap.Config).write(s, "L3 cache")
		memoryAspect(measured, snap.Config).write(s, "Memory")
		tasksAspect(measured).write(s, "Other tasks")
		interruptsAspect(measured, c.Holding.CPUs).write(s, "Interrupts")
	}
}

func cpusText(cpus snapshot.IDSet) string {
	if cpus.Size() == 1 {
		return "CPU " + words.CPUs(cpus)
	}
	return "CPUs " + words.CPUs(cpus)
}

func coresAspect(container *snapshot.Container, config *snapshot.KubeletConfig) (a aspect) {
	isolation := container.Isolation
	switch {
	case isolation == nil:
		a.finding = "Unknown: the CPU topology could not be read."
	case isolation.SharedCores == 0:
		a.finding = "It has its physical cores to itself."
		if len(isolation.Neighbours) > 0 {
			a.finding = "It shares no core with a container. The other threads of its cores are " + neighboursText(isolation.Neighbours) + "."
		}
	default:
		a.finding = "It shares " + words.Counted(isolation.SharedCores, "physical core") + ", with " + neighboursText(isolation.Neighbours) + "."
		a.remedy = coresRemedy(container, config)
	}
	return a
}

func neighboursText(neighbours []snapshot.Neighbour) string {
	var names []string
	for _, neighbour := range neighbours[:min(len(neighbours), words.MaxNamesInSentence)] {
		owner := "the shared pool"
		if neighbour.Reserved {
			owner = "reserved for the system"
		} else if neighbour.Pod != nil {
			owner = neighbour.Pod.String() + " " + cmp.Or(neighbour.Container, words.WholePod)
		}
		names = append(names, fmt.Sprintf("CPU %d (%s)", neighbour.CPU, owner))
	}
	return words.AndMore(names, len(neighbours))
}

func cachesAspect(isolation *snapshot.Isolation, config *snapshot.KubeletConfig) (a aspect) {
	switch {
	case isolation == nil || isolation.L3Caches == 0:
		a.finding = "Unknown: sysfs does not say which CPUs share one."
	case isolation.L3Caches == 1:
		a.finding = "Its CPUs are within one."
	default:
		a.finding = fmt.Sprintf("Its CPUs span %d L3 caches, between which data moves slowly.", isolation.L3Caches)
		a.remedy = cachesRemedy(config)
	}
	return a
}

func memoryAspect(measured *snapshot.Interference, config *snapshot.KubeletConfig) (a aspect) {
	switch {
	case measured.RemoteMemoryBytes == nil:
		a.finding = "Unknown: its cgroup has not told which NUMA nodes its memory is on."
	case *measured.RemoteMemoryBytes == 0:
		a.finding = "All of its anonymous memory is on the NUMA nodes of its CPUs."
	default:
		a.finding = words.Bytes(*measured.RemoteMemoryBytes) + " of its anonymous memory is remote, on NUMA nodes where it has no CPU."
		a.remedy = memoryRemedy(config)
	}
	return a
}

const notMeasured = "Unknown: this takes a running exporter ten seconds, and counters that the kernel may not give."

// shareText words a part of the CPUs' time, as in "98% of a CPU".
func shareText(cpus float64) string {
	switch {
	case cpus < 0.01:
		return "under 1% of a CPU"
	case cpus <= 1:
		return fmt.Sprintf("%.0f%% of a CPU", 100*cpus)
	default:
		return fmt.Sprintf("%.2f CPUs", cpus)
	}
}

func tasksAspect(measured *snapshot.Interference) (a aspect) {
	if measured.RecentTasks == nil {
		return aspect{finding: notMeasured}
	}
	a.finding = "They lately took " + shareText(*measured.RecentTasks) + "."
	if !measured.DisturbedCPUs.IsEmpty() {
		a.remedy = "Look on the node for what runs on " + cpusText(measured.DisturbedCPUs) + ". " +
			"Keep the host's services on the reserved CPUs with systemd's CPUAffinity."
	}
	return a
}

func interruptsAspect(measured *snapshot.Interference, cpus snapshot.IDSet) (a aspect) {
	var sentences []string
	if measured.RecentInterrupts != nil {
		sentences = append(sentences, "They lately took "+shareText(*measured.RecentInterrupts)+".")
	}
	switch {
	case len(measured.Interrupts) > 0:
		sentences = append(sentences, "These fired there: "+words.FirstOf(measured.Interrupts, words.MaxNamesInSentence, interruptText)+".")
		a.remedy = "Unless it needs them there, add " + cpusText(cpus) + " to irqbalance's IRQBALANCE_BANNED_CPULIST, or set each interrupt's smp_affinity_list."
	case measured.Interrupts != nil:
		sentences = append(sentences, "No device's interrupt fired there.")
	case measured.RecentInterrupts != nil:
		sentences = append(sentences, "Which ones fired is unknown.")
	}
	a.finding = cmp.Or(strings.Join(sentences, " "), notMeasured)
	return a
}

func interruptText(interrupt snapshot.Interrupt) string {
	rate := strconv.FormatFloat(interrupt.PerSecond, 'f', 0, 64)
	if interrupt.PerSecond < 1 {
		rate = "under 1"
	}
	return strings.TrimSpace(fmt.Sprintf("%s (IRQ %d, %s a second)", words.Clip(interrupt.Name, words.MaxNameRunes/2), interrupt.Number, rate))
}
