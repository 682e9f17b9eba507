package simnode

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Load is what a container does, from which the kernel's counters follow as time passes.
type Load struct {
	// Millicores is the CPU that it wants. It is throttled in every period while its limit is lower.
	Millicores int64
	// Anonymous and Cache are the bytes that it has in use. Remote is the part of Anonymous that is on the next NUMA node.
	Anonymous, Cache, Remote int64
	// ForeignTasks and Interrupts are the millicores that others take of its first exclusive CPU.
	ForeignTasks, Interrupts int64
}

// counters are a cgroup's.
type counters struct{ used, underQuota, throttled time.Duration }

// cpuTime is one CPU's.
type cpuTime struct{ tasks, interrupts time.Duration }

const (
	quotaPeriod = 100 * time.Millisecond
	// clockTick is the unit of /proc/stat.
	clockTick     = 10 * time.Millisecond
	interruptCost = 20 * time.Microsecond
)

// RunFor moves the kernel's counters on, by each container's Load.
func (n *Node) RunFor(elapsed time.Duration) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.uptime += elapsed
	share := func(millicores int64) time.Duration { return elapsed / 1000 * time.Duration(millicores) }
	var problems error
	for _, p := range n.runningPods() {
		for _, c := range p.Containers {
			if c.Load == (Load{}) {
				continue
			}
			counted, gets := p.counters[c.Name], c.Load.Millicores
			if len(c.CPUs) > 0 {
				for _, cpu := range c.CPUs {
					n.cpuTimes[cpu].tasks += share(gets) / time.Duration(len(c.CPUs))
				}
				n.cpuTimes[c.CPUs[0]].tasks += share(c.Load.ForeignTasks)
				n.cpuTimes[c.CPUs[0]].interrupts += share(c.Load.Interrupts)
			} else if limit := p.actuated.enforced(c.Name).CPULimit; limit > 0 {
				counted.underQuota += elapsed
				if gets > limit {
					gets = limit
					counted.throttled += elapsed
				}
			}
			counted.used += share(gets)
			p.counters[c.Name] = counted
			problems = errors.Join(problems, n.ensureLines(p.cgroupDir(c.Name), map[string]string{"cpu.stat": counted.cpuStat()}))
		}
	}
	return errors.Join(problems, n.writeCPUTimes())
}

// OOMKill kills a container for want of memory, and starts it again in a new cgroup.
func (n *Node) OOMKill(pod, container string) error {
	var errRemoving error
	err := n.change(pod, container, func(p *podState) {
		errRemoving = os.RemoveAll(n.Path(p.cgroupDir(container)))
		delete(p.counters, container)
		p.oomKilledAt[container] = append(p.oomKilledAt[container], n.now())
	})
	return errors.Join(err, errRemoving)
}

func (c counters) cpuStat() string {
	return fmt.Sprintf("usage_usec %d\nnr_periods %d\nnr_throttled %d", c.used.Microseconds(), c.underQuota/quotaPeriod, c.throttled/quotaPeriod)
}

// memoryFiles puts a container's memory on the NUMA node of its first exclusive CPU, or else on node 0.
func (m Machine) memoryFiles(c Container) map[string]string {
	load, home := c.Load, 0
	if len(c.CPUs) > 0 {
		home = c.CPUs[0] * m.NUMANodes / m.CPUs
	}
	byNode, text := make([]int64, m.NUMANodes), "anon"
	byNode[home] += load.Anonymous - load.Remote
	byNode[(home+1)%m.NUMANodes] += load.Remote
	for node, bytes := range byNode {
		text += fmt.Sprintf(" N%d=%d", node, bytes)
	}
	total := strconv.FormatInt(load.Anonymous+load.Cache, 10)
	return map[string]string{
		"memory.current": total, "memory.peak": total, "memory.numa_stat": text,
		"memory.stat": fmt.Sprintf("anon %d\nfile %d\nshmem 0", load.Anonymous, load.Cache),
	}
}

// writeCPUTimes counts only what happens on exclusive CPUs. One network queue raises every interrupt.
func (n *Node) writeCPUTimes() error {
	line := func(name string, uptime time.Duration, spent cpuTime) string {
		return fmt.Sprintf("%s %d 0 0 %d 0 0 %d 0 0 0", name, spent.tasks/clockTick, max(uptime-spent.tasks-spent.interrupts, 0)/clockTick, spent.interrupts/clockTick)
	}
	var all cpuTime
	var lines, interrupts []string
	for cpu, spent := range n.cpuTimes {
		all = cpuTime{all.tasks + spent.tasks, all.interrupts + spent.interrupts}
		lines = append(lines, line("cpu"+strconv.Itoa(cpu), n.uptime, spent))
		interrupts = append(interrupts, strconv.FormatInt(int64(spent.interrupts/interruptCost), 10))
	}
	lines = slices.Insert(lines, 0, line("cpu ", n.uptime*time.Duration(len(lines)), all))
	return errors.Join(
		n.ensureLines(procfs, map[string]string{"stat": strings.Join(lines, "\n")}),
		n.ensureLines(path.Join(kernelInterrupts, "87"), map[string]string{"actions": "eth0-TxRx-0", "per_cpu_count": strings.Join(interrupts, ",")}),
	)
}
