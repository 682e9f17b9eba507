package isolation

import (
	"time"

	"k8s.io/utils/ptr"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	// recentWindow is the least time over which a rate is taken. In less, the kernel's ticks are too coarse.
	recentWindow = 10 * time.Second
	// maxShortfall is in seconds for each CPU. A tickless CPU brings a cgroup's figure up to date only that often.
	maxShortfall = 1.0
)

// meter adds up one container's samples, through its restarts and changes of its CPUs.
type meter struct {
	measured snapshot.Interference
	// windowStart is the sample from which the next rates are taken.
	last, windowStart *sample
	// shortfall is how far the tasks' counter would have gone down. Later time pays it off first, so that noise adds nothing.
	shortfall float64
}

// add takes a sample, or nil for none, and returns the figures so far.
func (m *meter) add(next *sample) snapshot.Interference {
	if next == nil || !next.follows(m.last) {
		m.measured = snapshot.Interference{TaskSeconds: m.measured.TaskSeconds, InterruptSeconds: m.measured.InterruptSeconds}
		m.last, m.windowStart, m.shortfall = next, next, 0
	}
	if next == nil {
		return m.measured
	}
	if next.hasOwn {
		foreign := next.foreignSince(m.last) - m.shortfall
		m.measured.TaskSeconds, m.shortfall = new(ptr.Deref(m.measured.TaskSeconds, 0)+max(foreign, 0)), min(max(-foreign, 0), maxShortfall*float64(len(next.cpus)))
	}
	if next.hasInterrupts {
		m.measured.InterruptSeconds = new(ptr.Deref(m.measured.InterruptSeconds, 0) + max(next.interrupts-m.last.interrupts, 0))
	}
	if m.last = next; next.at.Sub(m.windowStart.at) >= recentWindow {
		m.takeRates(m.windowStart, next)
		m.windowStart = next
	}
	return m.measured
}

func (m *meter) takeRates(start, end *sample) {
	seconds := end.at.Sub(start.at).Seconds()
	if end.hasInterrupts {
		m.measured.RecentInterrupts = new(max(end.interrupts-start.interrupts, 0) / seconds)
	}
	if m.measured.DisturbedCPUs = (snapshot.IDSet{}); !end.hasOwn {
		return
	}
	if m.measured.RecentTasks = new(max(end.foreignSince(start), 0) / seconds); *m.measured.RecentTasks <= snapshot.DisturbedAbove {
		return
	}
	// A cgroup does not say on which CPU it ran, so only a CPU that was nearly idle is known not to be disturbed.
	var disturbed []int
	for i, cpu := range end.cpus {
		if (end.tasks[i]-start.tasks[i])/seconds > snapshot.DisturbedAbove/float64(len(end.cpus)) {
			disturbed = append(disturbed, cpu)
		}
	}
	m.measured.DisturbedCPUs = snapshot.NewIDSet(disturbed...)
}
