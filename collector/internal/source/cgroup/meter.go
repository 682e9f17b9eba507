package cgroup

import (
	"context"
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
	running.usage = m.measure(running.pods)
	close(running.done)
}

// probe is one cgroup during a measurement.
type probe struct {
	usage     snapshot.Usage
	dir       directory
	cpuBefore uint64
	hasCPU    bool
}

func (m *Meter) measure(pods map[snapshot.PodRef]*snapshot.Pod) map[snapshot.PodRef][]snapshot.Usage {
	files := newFileReader()
	var probes []*probe
	layout, err := findLayout(m.root)
	if err == nil { // otherwise the cgroups source says why
		probes = layout.probes(pods)
	}
	for _, probe := range probes {
		probe.cpuBefore, probe.hasCPU = input.CPUNanoseconds(files.Read, probe.dir.cpu, layout.unified)
	}
	started := m.clock.Now()
	<-m.clock.After(measureFor)
	elapsed := m.clock.Since(started)

	byPod := map[snapshot.PodRef][]snapshot.Usage{}
	for _, probe := range probes {
		usage := probe.usage
		usage.Memory = files.memoryUse(probe.dir.memory, layout.unified)
		cpuAfter, hasCPU := input.CPUNanoseconds(files.Read, probe.dir.cpu, layout.unified)
		if probe.hasCPU && hasCPU && cpuAfter >= probe.cpuBefore {
			usage.Millicores = new(int64(1000 * time.Duration(cpuAfter-probe.cpuBefore).Seconds() / elapsed.Seconds()))
		}
		byPod[usage.Pod] = append(byPod[usage.Pod], usage)
	}
	return byPod
}

// probes finds the cgroups of some pods and of their containers.
func (l *layout) probes(pods map[snapshot.PodRef]*snapshot.Pod) (probes []*probe) {
	for _, pod := range pods {
		podPath, found := l.podPaths[pod.NodeUID]
		if !found {
			continue
		}
		probes = append(probes, &probe{usage: snapshot.Usage{Pod: pod.PodRef}, dir: l.directory(podPath)})
		paths := l.containerPaths(podPath)
		for _, container := range pod.Containers {
			// A sandboxed container's cgroup, if it has one, counts none of its processes.
			if path, found := paths[container.RuntimeID]; found && container.Unchecked != snapshot.UncheckedSandboxed {
				probes = append(probes, &probe{usage: snapshot.Usage{Pod: pod.PodRef, Container: container.Name}, dir: l.directory(path)})
			}
		}
	}
	return probes
}
