package snapshot_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// fourCPUs has two cores, with the CPUs 0-1 and 2-3. CPU 0 is reserved.
func fourCPUs() *snapshot.Snapshot {
	return &snapshot.Snapshot{
		Sources: []snapshot.Source{{Name: snapshot.SourcePodResources, Up: true}, {Name: snapshot.SourceAllocatable, Up: true}},
		State: &snapshot.State{
			CPUs:        []snapshot.CPU{{ID: 0}, {ID: 1}, {ID: 2, Core: 2}, {ID: 3, Core: 2}},
			Allocatable: &snapshot.Holding{CPUs: snapshot.NewIDSet(1, 2, 3)},
		},
	}
}

func pinnedTo(cpu int, neighbours ...snapshot.Neighbour) snapshot.Pod {
	cpus := snapshot.NewIDSet(cpu)
	container := snapshot.Container{Holding: snapshot.Holding{CPUs: cpus}, Isolation: &snapshot.Isolation{Neighbours: neighbours}}
	return snapshot.Pod{CPUs: cpus, Containers: []snapshot.Container{container}}
}

func TestEachCPUHasOneUse(t *testing.T) {
	keptByInit := snapshot.Pod{KeptByInit: []snapshot.KeptResource{{CPUs: snapshot.NewIDSet(3)}}}
	for _, test := range []struct {
		name string
		pods []snapshot.Pod
		edit func(*snapshot.Snapshot)
		want string
	}{
		{name: "idle", want: "reserved shared shared shared"},
		{name: "no static policy", edit: func(s *snapshot.Snapshot) { s.Allocatable = &snapshot.Holding{} }, want: "shared shared shared shared"},
		{name: "held, and kept by an init container", pods: []snapshot.Pod{pinnedTo(2), keptByInit}, want: "reserved shared held held"},
		{name: "held twice", pods: []snapshot.Pod{pinnedTo(3), keptByInit}, want: "reserved shared shared contested"},
		{name: "leaked", edit: func(s *snapshot.Snapshot) { s.SharedPool = new(snapshot.NewIDSet(0, 1, 2)) }, want: "reserved shared shared unlisted"},
		{name: "holders unknown", edit: func(s *snapshot.Snapshot) {
			s.Sources = nil
			s.SharedPool = new(snapshot.NewIDSet(0, 1))
		}, want: "reserved shared unknown unknown"},
		{name: "beside the pool", pods: []snapshot.Pod{pinnedTo(2, snapshot.Neighbour{CPU: 3})}, want: "reserved shared held~ shared"},
		{name: "beside a reserved thread", pods: []snapshot.Pod{pinnedTo(1, snapshot.Neighbour{Reserved: true})}, want: "reserved held shared shared"},
		{name: "disturbed", pods: []snapshot.Pod{pinnedTo(2)}, edit: func(s *snapshot.Snapshot) {
			s.Interference = []snapshot.Interference{{DisturbedCPUs: snapshot.NewIDSet(2)}}
		}, want: "reserved shared held* shared"},
	} {
		snap := fourCPUs()
		snap.Pods = test.pods
		if test.edit != nil {
			test.edit(snap)
		}
		var uses []string
		for _, cpu := range snap.UsedCPUs() {
			use := string(cpu.Use)
			if cpu.SharesCore {
				use += "~"
			}
			if cpu.Disturbed {
				use += "*"
			}
			uses = append(uses, use)
		}
		if got := strings.Join(uses, " "); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestAPodMayHoldMoreThanItsContainers(t *testing.T) {
	moreCPUs, moreMemory := pinnedTo(2), pinnedTo(2)
	moreCPUs.CPUs = snapshot.NewIDSet(2, 3)
	moreMemory.Memory = []snapshot.MemoryBlock{{Bytes: 2}}
	moreMemory.Containers[0].Holding.Memory = []snapshot.MemoryBlock{{Bytes: 1}}
	for name, test := range map[string]struct {
		pod  snapshot.Pod
		want bool
	}{"the same": {pinnedTo(2), false}, "more CPUs": {moreCPUs, true}, "more memory": {moreMemory, true}} {
		if got := test.pod.HoldsBeyondContainers(); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestOnlySomeRejectionsAreAboutRoom(t *testing.T) {
	for reason, want := range map[string]bool{
		"OutOfcpu": true, "OutOfexample.com/gpu": true, "TopologyAffinityError": true, "PodLevelTopologyAffinityError": true,
		"SMTAlignmentError": true, "UnexpectedAdmissionError": true, "EmptyPodSharedPoolError": true,
		"Evicted": false, "NodeShutdown": false, "NodeAffinity": false, "": false,
	} {
		if got := (snapshot.Rejection{Reason: reason}).IsAboutRoom(); got != want {
			t.Errorf("%q: got %t", reason, got)
		}
	}
}

func TestFreeDevicesAreNamedOnlyWhereThatIsCertain(t *testing.T) {
	const gpu = "example.com/gpu"
	group := func(ids ...string) []snapshot.DeviceGroup {
		group := snapshot.DeviceGroup{Resource: gpu}
		for _, id := range ids {
			group.Devices = append(group.Devices, snapshot.Device{ID: id})
		}
		return []snapshot.DeviceGroup{group}
	}
	for _, test := range []struct {
		name string
		edit func(*snapshot.Snapshot)
		want string
	}{
		{"up to the limit", func(*snapshot.Snapshot) {}, "[b c]"},
		{"held under another name", func(s *snapshot.Snapshot) { s.HeldElsewhere = group("b") }, "[c d]"},
		{"on another NUMA node", func(s *snapshot.Snapshot) { s.Allocatable.Devices[0].Devices[2].NUMA = snapshot.NewIDSet(1) }, "[b d]"},
		{"an init container has kept one", func(s *snapshot.Snapshot) { s.Pods[0].KeptByInit = []snapshot.KeptResource{{Resource: gpu}} }, "[]"},
		{"the kubelet does not answer", func(s *snapshot.Snapshot) { s.Sources = nil }, "[]"},
	} {
		snap := fourCPUs()
		snap.Allocatable.Devices = group("a", "b", "c", "d")
		snap.Pods = []snapshot.Pod{{Containers: []snapshot.Container{{Holding: snapshot.Holding{Devices: group("a")}}}}}
		test.edit(snap)
		if got := fmt.Sprint(snap.FreeDeviceIDs(snapshot.NUMAAccount{Resource: gpu, Free: new(int64(3))}, 2)); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}
