// Package isolation measures what others take of the CPUs that a container has to itself.
package isolation

import (
	"cmp"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Reader reads the kernel's counters once in each poll interval, and only while some container has exclusive CPUs.
type Reader struct {
	procfs, sysfs string
	schedule      polldata.Schedule
	meters        map[polldata.ContainerName]*meter
	interrupts    interruptCounts
	last          *polldata.Interference
	files         *input.Counters
}

// NewReader takes the paths at which procfs and sysfs are mounted.
func NewReader(procfs, sysfs string, pollInterval time.Duration) *Reader {
	return &Reader{
		procfs: procfs, sysfs: sysfs, schedule: polldata.Schedule{Period: pollInterval},
		last: &polldata.Interference{Disturbances: &polldata.Disturbances{}}, files: input.NewCounters(maxFileSize),
	}
}

// Read returns the last measurement until the next is due. It has no figures while it is unknown who has which CPUs.
func (r *Reader) Read(now time.Time, node *polldata.Readings) *polldata.Interference {
	if node.Listing.Value == nil || node.Pods.Value == nil {
		return &polldata.Interference{Disturbances: r.last.Disturbances}
	}
	if !r.schedule.Advance(now) {
		return r.last
	}
	pinned := pinnedContainers(node)
	kernel, canMeasure := r.readKernel(len(pinned) > 0)
	if canMeasure && len(pinned) > 0 {
		r.interrupts.update(now, filepath.Join(r.sysfs, "kernel", "irq"), pinned)
	}
	next, disturbances := &polldata.Interference{}, &polldata.Disturbances{CanMeasure: canMeasure}
	next.Containers = slices.Grow(next.Containers, len(pinned))
	before := r.meters
	r.meters = make(map[polldata.ContainerName]*meter, len(pinned))
	for _, container := range pinned {
		kept := cmp.Or(before[container.ContainerName], &meter{})
		r.meters[container.ContainerName] = kept
		measured := r.measure(kept, &container, kernel.sampleOf(now, &container), node)
		next.Containers = append(next.Containers, measured)
		if !measured.DisturbedCPUs.IsEmpty() {
			disturbances.Containers = append(disturbances.Containers, container.ContainerName)
		}
	}
	r.files.EndRound()
	next.Disturbances = r.last.Disturbances
	if !reflect.DeepEqual(disturbances, next.Disturbances) {
		next.Disturbances = disturbances
	}
	r.last = next
	return next
}

// measure adds a container's own counters to a sample of its CPUs, which may be nil.
func (r *Reader) measure(meter *meter, container *pinnedContainer, sample *sample, node *polldata.Readings) snapshot.Interference {
	if sample != nil && container.dirs != nil {
		used, known := input.CPUNanoseconds(r.files.Read, container.dirs.CPU, node.Cgroups.Value.Unified)
		sample.own = float64(used) / 1e9
		sample.hasOwn = known && used > 0 // a sandbox's stand-in for a container has never run anything
	}
	measured := meter.add(sample)
	measured.Pod, measured.Container = container.Pod, container.Container
	measured.RemoteMemoryBytes = remoteMemory(r.files, container, node)
	measured.Interrupts = r.interrupts.on(container.cpus)
	return measured
}

// readKernel only looks for the file while nothing is pinned.
func (r *Reader) readKernel(isNeeded bool) (read kernelTimes, canMeasure bool) {
	if !isNeeded {
		r.interrupts = interruptCounts{}
		_, err := os.Stat(filepath.Join(r.procfs, "stat"))
		return read, err == nil
	}
	if stat, _, err := input.Open(filepath.Join(r.procfs, "stat"), maxStatSize); err == nil {
		read = parseStat(stat)
		_ = stat.Close()
	}
	// The file is missing, or says "(null)", on a kernel with no such CPUs.
	text, _ := input.ReadFile(filepath.Join(r.sysfs, "devices", "system", "cpu", "nohz_full"), maxFileSize)
	read.tickless, _ = snapshot.ParseIDSet(string(text))
	return read, len(read.byCPU) > 0
}

// pinnedContainer is one with exclusive CPUs.
type pinnedContainer struct {
	polldata.ContainerName
	cpus snapshot.IDSet
	// runtimeID is empty while it does not run.
	runtimeID string
	// dirs is nil unless its cgroup has been found.
	dirs *polldata.CgroupDirs
}

// pinnedContainers is in the order of the listing.
func pinnedContainers(node *polldata.Readings) (pinned []pinnedContainer) {
	var byName map[snapshot.PodRef]*polldata.Pod
	for i, listed := range node.Listing.Value.Pods {
		for _, holder := range listed.Containers() {
			cpus := holder.Holding.CPUs
			if cpus.IsEmpty() {
				continue
			}
			if byName == nil {
				byName, pinned = admittedByName(node.Pods.Value), make([]pinnedContainer, 0, len(node.Listing.Value.Pods)-i)
			}
			pod := byName[listed.PodRef]
			for k := 0; pod != nil && k < len(pod.Containers); k++ {
				if container := &pod.Containers[k]; container.Name == holder.Name {
					name := polldata.ContainerName{Pod: pod.PodRef, Container: container.Name}
					pinned = append(pinned, pinnedContainer{name, cpus, container.RuntimeID, node.Cgroups.Value.DirsOf(container.RuntimeID)})
				}
			}
		}
	}
	return pinned
}

// admittedByName has references with no UID, as the kubelet's list has.
func admittedByName(pods *polldata.Pods) map[snapshot.PodRef]*polldata.Pod {
	byName := make(map[snapshot.PodRef]*polldata.Pod, len(pods.ByNodeUID))
	for _, pod := range pods.Admitted() {
		byName[snapshot.PodRef{Namespace: pod.Namespace, Name: pod.Name}] = pod
	}
	return byName
}
