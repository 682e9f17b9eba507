package isolation

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/utils/ptr"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness"
)

// machine has one container, shop/a, whose cgroup is "a" under each mount. CPUs 0-1 are on NUMA node 0, and 2-3 on node 1.
type machine struct {
	t      *testing.T
	root   string
	reader *Reader
	node   polldata.Readings
	now    time.Time
}

func newMachine(t *testing.T, unified bool) *machine {
	m := &machine{t: t, root: t.TempDir(), now: time.Unix(1000, 0)}
	m.reader = NewReader(filepath.Join(m.root, "proc"), filepath.Join(m.root, "sys"), 10*time.Second)
	m.node.Topology.Value = &polldata.Topology{}
	for id := range 4 {
		m.node.Topology.Value.CPUs = append(m.node.Topology.Value.CPUs, snapshot.CPU{ID: id, NUMA: snapshot.NewIDSet(id / 2)})
	}
	found := polldata.FoundCgroup{Dirs: &polldata.CgroupDirs{CPU: filepath.Join(m.root, "a"), Memory: filepath.Join(m.root, "a")}}
	m.node.Cgroups.Value = &polldata.Cgroups{ByID: map[string]polldata.FoundCgroup{"first": found, "second": found}, Unified: unified}
	m.run("first", 1)
	return m
}

func (m *machine) run(runtimeID string, cpus ...int) {
	pod := polldata.Pod{PodRef: snapshot.PodRef{Namespace: "shop", Name: "a"}, Status: &snapshot.PodStatus{StartedAt: m.now}, Containers: []polldata.Container{
		{Name: "main", RuntimeID: runtimeID},
	}}
	listed := polldata.ListedPod{PodRef: pod.PodRef, Holders: []polldata.Holder{{}, {Name: "main", Holding: snapshot.Holding{CPUs: snapshot.NewIDSet(cpus...)}}}}
	m.node.Listing.Value, m.node.Pods.Value = &polldata.Listing{Pods: []polldata.ListedPod{listed}}, &polldata.Pods{ByNodeUID: map[string]*polldata.Pod{"a": &pod}}
}

func (m *machine) write(path, format string, values ...any) {
	path = filepath.Join(m.root, path)
	harness.Must(m.t, os.MkdirAll(filepath.Dir(path), 0o700))
	harness.Must(m.t, os.WriteFile(path, fmt.Appendf(nil, format+"\n", values...), 0o600))
}

// read takes a sample ten seconds on. Every CPU has been busy for so many seconds, and has had as many stolen.
func (m *machine) read(busy, own float64) snapshot.Interference {
	line := fmt.Sprintf(" %.0f 0 0 0 0 0 100 %.0[1]f 0 0\n", busy*100)
	m.write("proc/stat", "cpu%scpu0%[1]scpu1%[1]scpu2%[1]scpu3%[1]s", line)
	m.write("a/cpu.stat", "usage_usec %.0f", own*1e6)
	m.write("a/cpuacct.usage", "%.0f", own*1e9)
	m.now = m.now.Add(10 * time.Second)
	return m.reader.Read(m.now, &m.node).Containers[0]
}

func TestTheCounterNeverFallsAndNoiseAddsNothing(t *testing.T) {
	for _, unified := range []bool{true, false} {
		m := newMachine(t, unified)
		for i, step := range []struct {
			change          func()
			busy, own, want float64
		}{
			{nil, 100, 50, 0},
			{nil, 110, 60.5, 0}, // the cgroup's clock is ahead
			{nil, 120, 70, 0},
			{nil, 130, 74, 6},
			{func() { m.run("second", 1) }, 140, 1, 6},
			{nil, 150, 10, 7},
			{func() { m.run("second", 1, 2) }, 160, 20, 7},
			{nil, 170, 38, 9},
		} {
			if step.change != nil {
				step.change()
			}
			if got := *m.read(step.busy, step.own).TaskSeconds; math.Abs(got-step.want) > 1e-6 {
				t.Errorf("v2 %t, sample %d: got %v, want %v", unified, i, got, step.want)
			}
		}
	}
}

func TestWhatCannotBeMeasuredIsLeftOut(t *testing.T) {
	m := newMachine(t, true)
	if got := m.read(100, 0); got.TaskSeconds != nil || got.InterruptSeconds == nil || got.RemoteMemoryBytes != nil || got.Interrupts != nil {
		t.Errorf("for a sandbox's empty cgroup, got %+v", got)
	}
	m = newMachine(t, true)
	m.write("sys/devices/system/cpu/nohz_full", "1-3")
	if got := m.read(100, 50); got.TaskSeconds == nil || got.InterruptSeconds != nil {
		t.Errorf("on a tickless CPU without interrupt accounting, got %+v", got)
	}
}

func TestOnlyAnonymousMemoryIsRemote(t *testing.T) {
	for text, want := range map[string]int{
		"anon N0=4096 N1=8192\nfile N0=0 N1=40960":                             8192,
		"total=13 N0=1 N1=12\nanon=0 N0=0 N1=0\nhierarchical_anon=3 N0=1 N1=2": 2 * os.Getpagesize(),
	} {
		m := newMachine(t, strings.HasPrefix(text, "anon"))
		m.write("a/memory.numa_stat", "%s", text)
		if got := m.read(1, 1).RemoteMemoryBytes; got == nil || *got != int64(want) {
			t.Errorf("%q: got %v, want %d", text, ptr.Deref(got, -1), want)
		}
	}
}

func TestOnlyInterruptsThatFireOnItsCPUsAreListed(t *testing.T) {
	m := newMachine(t, true)
	var got snapshot.Interference
	for _, count := range []int{100, 600} {
		m.write("sys/kernel/irq/7/per_cpu_count", "0,%d,0,0", count)
		m.write("sys/kernel/irq/7/actions", "eth0-rx")
		m.write("sys/kernel/irq/8/per_cpu_count", "%d,5,0,0", count)
		got = m.read(1, 1)
	}
	if want := []snapshot.Interrupt{{Number: 7, Name: "eth0-rx", PerSecond: 50}}; !slices.Equal(got.Interrupts, want) {
		t.Errorf("got %+v", got.Interrupts)
	}
}

func TestABusyNodeIsMeasuredOnceInEachInterval(t *testing.T) {
	m := newMachine(t, true)
	m.read(100, 50)
	if first := m.reader.Read(m.now.Add(time.Second), &m.node); first != m.reader.Read(m.now.Add(2*time.Second), &m.node) {
		t.Error("it was measured again")
	}
}

func FuzzKernelFiles(f *testing.F) {
	for _, text := range []string{"anon N0=1 N1=2", "anon=3 N0=1 N1=2", "0,0,840,0", "anon 12\nfile 3", "cpu  1 0 1 9 0 1 1\ncpu0 1 0 1 9 0 1 1 0 0 0"} {
		f.Add(text)
	}
	cpus := snapshot.NewIDSet(0, 2)
	f.Fuzz(func(t *testing.T, text string) {
		sum, found := sumOtherNodes(text, "anon", cpus)
		number, hasNumber := input.KeyedNumber([]byte(text), "anon")
		if sum < 0 || number < 0 || (!found && sum != 0) || (!hasNumber && number != 0) {
			t.Errorf("got %d and %d", sum, number)
		}
		for id, cpu := range parseStat(strings.NewReader(text)).byCPU {
			if id < 0 || id > snapshot.MaxID || cpu.tasks < 0 || cpu.interrupts < 0 {
				t.Errorf("got %+v for CPU %d", cpu, id)
			}
		}
		for cpu := range parseCounts(text, cpus) {
			if !cpus.Contains(cpu) {
				t.Errorf("got CPU %d", cpu)
			}
		}
	})
}
