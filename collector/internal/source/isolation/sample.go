package isolation

import (
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/procfs"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const maxFileSize = 64 << 10

// kernelTimes is the time that each CPU has spent on what.
type kernelTimes struct {
	procfs.Stat
	// tickless has the CPUs of nohz_full.
	tickless snapshot.IDSet
}

// sample is one reading of a container's CPUs and of its own use of them, in seconds.
type sample struct {
	at        time.Time
	runtimeID string
	cpus      []int
	// tasks has a figure for each of cpus. Steal is no part of it, and a guest's time is part of user's already.
	tasks           []float64
	interrupts, own float64
	// Either may be false alone.
	hasOwn, hasInterrupts bool
}

// sampleOf returns nil unless the kernel has given the times of all of a container's CPUs.
func (k *kernelTimes) sampleOf(now time.Time, container *pinnedContainer, cgroups *polldata.Cgroups, files *input.KernelFiles) *sample {
	read := &sample{at: now, runtimeID: container.runtimeID, cpus: container.cpus.List(), tasks: make([]float64, 0, container.cpus.Size())}
	for _, id := range read.cpus {
		cpu, found := k.CPU[int64(id)]
		if !found {
			return nil
		}
		read.tasks, read.interrupts = append(read.tasks, cpu.User+cpu.Nice+cpu.System), read.interrupts+cpu.IRQ+cpu.SoftIRQ
	}
	// Without IRQ_TIME_ACCOUNTING only the tick notices interrupts, and never a hard one. A tickless CPU then has no figure.
	read.hasInterrupts = k.CPUTotal.IRQ > 0 || k.tickless.Within(container.cpus).IsEmpty()
	read.own, read.hasOwn = ownSeconds(container, cgroups, files)
	return read
}

// ownSeconds is unknown for a cgroup that has never run anything, as a sandbox's stand-in for a container has not.
func ownSeconds(container *pinnedContainer, cgroups *polldata.Cgroups, files *input.KernelFiles) (seconds float64, known bool) {
	if container.dirs == nil {
		return 0, false
	}
	if cgroups.Unified {
		text, _ := files.Read(container.dirs.CPU, "cpu.stat")
		microseconds, _ := input.KeyedNumber(text, "usage_usec")
		return float64(microseconds) / 1e6, microseconds > 0
	}
	text, _ := files.Read(container.dirs.CPU, "cpuacct.usage")
	nanoseconds, err := strconv.ParseUint(string(text), 10, 64)
	return float64(nanoseconds) / 1e9, err == nil && nanoseconds > 0
}

// follows reports whether two samples are of the same run of a container on the same CPUs, so that they can be compared.
func (s *sample) follows(earlier *sample) bool {
	return earlier != nil && s.runtimeID == earlier.runtimeID && slices.Equal(s.cpus, earlier.cpus) && s.hasOwn == earlier.hasOwn && s.own >= earlier.own
}

// foreignSince returns the time of other tasks. It can be a little below 0, since the two figures come from two clocks.
func (s *sample) foreignSince(earlier *sample) float64 {
	foreign := earlier.own - s.own
	for i := range s.tasks {
		foreign += s.tasks[i] - earlier.tasks[i]
	}
	return foreign
}
