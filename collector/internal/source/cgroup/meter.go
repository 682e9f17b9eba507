package cgroup

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"k8s.io/utils/clock"

	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// measureFor is the time over which CPU use is measured. It spans ten periods of a quota.
const measureFor = time.Second

// Meter reads what pods use when somebody asks. Requests that come during a measurement share the next one, so any
// number of them cost one reading a second. It is safe from any goroutine.
type Meter struct {
	root  string
	clock clock.Clock
	// measuring is held by the one measurement that runs.
	measuring sync.Mutex

	mu sync.Mutex
	// next is the measurement that has not begun, or nil.
	next *measurement
}

type measurement struct {
	pods map[snapshot.PodRef]*snapshot.Pod
	// usage may be read once done is closed.
	usage map[snapshot.PodRef][]snapshot.Usage
	done  chan struct{}
}

// NewMeter returns a Meter of the cgroup file system mounted at root.
func NewMeter(root string, clock clock.Clock) *Meter { return &Meter{root: root, clock: clock} }

// Read returns what some pods and their running containers use. It leaves out those whose cgroups are not found, and
// returns nothing if ctx ends first.
func (m *Meter) Read(ctx context.Context, pods []*snapshot.Pod) (usage []snapshot.Usage) {
	joined := m.join(pods)
	select {
	case <-joined.done:
	case <-ctx.Done():
		return nil
	}
	for _, pod := range pods {
		usage = append(usage, joined.usage[pod.PodRef]...)
	}
	return usage
}

// join adds pods to the next measurement.
func (m *Meter) join(pods []*snapshot.Pod) *measurement {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.next == nil {
		m.next = &measurement{pods: map[snapshot.PodRef]*snapshot.Pod{}, done: make(chan struct{})}
		go m.runNext()
	}
	for _, pod := range pods {
		m.next.pods[pod.PodRef] = pod
	}
	return m.next
}

func (m *Meter) runNext() {
	m.measuring.Lock()
	defer m.measuring.Unlock()
	m.mu.Lock()
	running := m.next
	m.next = nil
	m.mu.Unlock()
	running.usage = m.measure(slices.Collect(maps.Values(running.pods)))
	close(running.done)
}

// probe is one cgroup during a measurement.
type probe struct {
	usage snapshot.Usage
	dir   directory
	// cpuBefore is negative where it could not be read.
	cpuBefore time.Duration
}

// measure uses a Reader of its own, since the poll's is for one goroutine.
func (m *Meter) measure(pods []*snapshot.Pod) map[snapshot.PodRef][]snapshot.Usage {
	reader := NewReader(m.root, 0)
	probes := reader.startProbes(pods)
	started := m.clock.Now()
	<-m.clock.After(measureFor)
	elapsed := m.clock.Since(started)

	byPod := map[snapshot.PodRef][]snapshot.Usage{}
	for _, probe := range probes {
		usage := probe.usage
		usage.Memory = reader.files.memoryUse(probe.dir.memory, reader.layout.unified)
		cpuAfter := reader.cpuTime(probe.dir.cpu)
		if probe.cpuBefore >= 0 && cpuAfter >= probe.cpuBefore {
			usage.Millicores = new(int64(1000 * (cpuAfter - probe.cpuBefore).Seconds() / elapsed.Seconds()))
		}
		byPod[usage.Pod] = append(byPod[usage.Pod], usage)
	}
	return byPod
}

// startProbes finds the cgroups of some pods, and reads the CPU time that each has used so far.
func (r *Reader) startProbes(pods []*snapshot.Pod) (probes []probe) {
	targets := make([]Target, len(pods))
	for i, pod := range pods {
		targets[i].NodeUID = pod.NodeUID
		for _, container := range pod.Containers {
			if container.RuntimeID != "" {
				targets[i].RuntimeIDs = append(targets[i].RuntimeIDs, container.RuntimeID)
			}
		}
	}
	if r.locate(targets) != nil {
		return nil // the cgroups source says why
	}
	start := func(pod *snapshot.Pod, container, id string) {
		if group := r.groups[id]; group != nil {
			usage := snapshot.Usage{Pod: pod.PodRef, Container: container}
			probes = append(probes, probe{usage: usage, dir: group.directories[0], cpuBefore: r.cpuTime(group.directories[0].cpu)})
		}
	}
	for _, pod := range pods {
		start(pod, "", pod.NodeUID)
		for _, container := range pod.Containers {
			// A sandboxed container's cgroup, if it has one, counts none of its processes.
			if container.Unchecked != snapshot.UncheckedSandboxed {
				start(pod, container.Name, container.RuntimeID)
			}
		}
	}
	return probes
}

// cpuTime is negative where it cannot be read.
func (r *Reader) cpuTime(dir string) time.Duration {
	if !r.layout.unified {
		nanoseconds, err := strconv.ParseInt(string(r.files.read(file{dir, "cpuacct.usage"})), 10, 64)
		if err != nil {
			return -1
		}
		return time.Duration(nanoseconds)
	}
	microseconds, found := input.KeyedNumber(r.files.read(file{dir, "cpu.stat"}), "usage_usec")
	if !found {
		return -1
	}
	return time.Duration(microseconds) * time.Microsecond
}
