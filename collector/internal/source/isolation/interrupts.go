package isolation

import (
	"cmp"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	// maxInterrupts is above what a machine with hundreds of queues on each of its devices has.
	maxInterrupts = 16384
	// maxListedInterrupts is for one container.
	maxListedInterrupts = 8
)

// interruptCounts follows the devices' interrupts on the exclusive CPUs. A pod's /proc/interrupts is masked, and sysfs is not.
type interruptCounts struct {
	dir string
	at  time.Time
	// counts and rates have only the interrupts that have fired there. rates is nil until two readings are compared.
	counts map[interruptOnCPU]uint64
	rates  map[interruptOnCPU]float64
	// cpus were read last, and measured were read the time before too.
	cpus, measured snapshot.IDSet
}

type interruptOnCPU struct{ number, cpu int }

func (c *interruptCounts) update(now time.Time, dir string, pinned []pinnedContainer) {
	if c.counts != nil && now.Sub(c.at) < recentWindow {
		return
	}
	before := *c
	*c = interruptCounts{dir: dir, at: now}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return
	}
	for _, container := range pinned {
		c.cpus = c.cpus.With(container.cpus)
	}
	c.counts, c.rates, c.measured = map[interruptOnCPU]uint64{}, map[interruptOnCPU]float64{}, c.cpus.Within(before.cpus)
	for _, entry := range entries[:min(len(entries), maxInterrupts)] {
		number, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		text, _ := input.ReadFile(filepath.Join(dir, entry.Name(), "per_cpu_count"), maxFileSize)
		for cpu, count := range parseCounts(string(text), c.cpus) {
			key := interruptOnCPU{number, cpu}
			if c.counts[key] = count; count > before.counts[key] && c.measured.Contains(cpu) {
				c.rates[key] = float64(count-before.counts[key]) / now.Sub(before.at).Seconds()
			}
		}
	}
}

// parseCounts yields those of some CPUs that are above 0, from a list such as "0,0,840,0".
func parseCounts(text string, cpus snapshot.IDSet) iter.Seq2[int, uint64] {
	return func(yield func(int, uint64) bool) {
		cpu := -1
		for digits := range strings.SplitSeq(strings.TrimSpace(text), ",") {
			if cpu++; digits == "0" || !cpus.Contains(cpu) {
				continue
			}
			if count, err := strconv.ParseUint(digits, 10, 64); err == nil && !yield(cpu, count) {
				return
			}
		}
	}
}

// on returns the busiest interrupts on some CPUs, or nil until those have been measured.
func (c *interruptCounts) on(cpus snapshot.IDSet) []snapshot.Interrupt {
	if !cpus.IsSubsetOf(c.measured) {
		return nil
	}
	perSecond := map[int]float64{}
	for key, rate := range c.rates {
		if cpus.Contains(key.cpu) {
			perSecond[key.number] += rate
		}
	}
	busiest := []snapshot.Interrupt{}
	for _, number := range slices.SortedFunc(maps.Keys(perSecond), func(a, b int) int { return cmp.Or(cmp.Compare(perSecond[b], perSecond[a]), a-b) }) {
		if len(busiest) == maxListedInterrupts {
			break
		}
		name, _ := input.ReadFile(filepath.Join(c.dir, strconv.Itoa(number), "actions"), maxFileSize)
		busiest = append(busiest, snapshot.Interrupt{Number: number, Name: input.Text(strings.TrimSpace(string(name))), PerSecond: perSecond[number]})
	}
	return busiest
}
