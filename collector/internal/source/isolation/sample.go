package isolation

import (
	"slices"
	"time"
)

const maxFileSize, maxStatSize = 64 << 10, 4 << 20

// sample is one reading of a container's CPUs and of its own use of them, in seconds.
type sample struct {
	at        time.Time
	runtimeID string
	cpus      []int
	// tasks has a figure for each of cpus.
	tasks           []float64
	interrupts, own float64
	// Either may be false alone.
	hasOwn, hasInterrupts bool
}

// sampleOf returns nil unless the kernel has given the times of all of a container's CPUs.
func (k *kernelTimes) sampleOf(now time.Time, container *pinnedContainer) *sample {
	read := &sample{at: now, runtimeID: container.runtimeID, cpus: container.cpus.List(), tasks: make([]float64, 0, container.cpus.Size())}
	for _, id := range read.cpus {
		cpu, found := k.byCPU[id]
		if !found {
			return nil
		}
		read.tasks, read.interrupts = append(read.tasks, cpu.tasks), read.interrupts+cpu.interrupts
	}
	// Without IRQ_TIME_ACCOUNTING only the tick notices interrupts, and never a hard one. A tickless CPU then has no figure.
	read.hasInterrupts = k.seesHardInterrupts || k.tickless.Within(container.cpus).IsEmpty()
	return read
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
