package findings

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const gpu = "example.com/gpu"

func fresh[T any](value T) polldata.Reading[T] {
	return polldata.Reading[T]{Value: &value, Fresh: true}
}

// healthyNode has two running pods, each with a GPU and the memory limit that the kubelet set.
func healthyNode() *node {
	state := &snapshot.State{Allocatable: &snapshot.Holding{Devices: gpus("GPU-a", "GPU-b")}}
	for _, name := range []string{"a", "b"} {
		limits := snapshot.Size{snapshot.MemoryLimit: 1 << 30}
		state.Pods = append(state.Pods, snapshot.Pod{
			PodRef: snapshot.PodRef{Namespace: "ml", Name: name, UID: name}, NodeUID: name, Status: &snapshot.PodStatus{Phase: "Running"},
			Containers: []snapshot.Container{{
				Name: "main", Running: true, RuntimeID: name, Holding: snapshot.Holding{Devices: gpus("GPU-" + name)},
				Sizes: snapshot.Sizes{Desired: limits, Actuated: limits}, Cgroup: &snapshot.Cgroup{Limits: limits},
			}},
		})
	}
	readings := polldata.Readings{
		Listing: fresh(polldata.Listing{}), Allocatable: fresh(*state.Allocatable), Pods: fresh(polldata.Pods{HasStatus: true}), Cgroups: fresh(polldata.Cgroups{}),
	}
	return &node{Inputs: &polldata.Inputs{Readings: readings}, Joined: &polldata.Joined{State: state}, Inventory: &polldata.Inventory{KnowsEveryUID: true, ListIsWhole: true}}
}

func gpus(ids ...string) []snapshot.DeviceGroup {
	group := snapshot.DeviceGroup{Resource: gpu}
	for _, id := range ids {
		group.Devices = append(group.Devices, snapshot.Device{ID: id})
	}
	return []snapshot.DeviceGroup{group}
}

func nodeAt(second int, changes ...func(*node)) *node {
	n := healthyNode()
	n.Now = time.Unix(int64(1000+second), 0)
	for _, change := range changes {
		change(n)
	}
	n.Inventory.Pods = make([]polldata.LivePod, len(n.State.Pods))
	return n
}

// findAt runs the checks on a healthy node with some changes. An unconfirmed finding has a question mark.
func findAt(finder *Finder, second int, changes ...func(*node)) string {
	n := nodeAt(second, changes...)
	finder.Update(n.Inputs, n.Inventory, n.Joined)
	var found []string
	for _, finding := range n.State.Findings {
		text := fmt.Sprint(finding.Severity, " ", finding.Kind, " ", finding.About)
		if !finding.Confirmed {
			text += "?"
		}
		if finding.Stale {
			text += " (stale)"
		}
		found = append(found, text)
	}
	return strings.Join(found, ", ")
}

func drifted(n *node) { n.State.Pods[0].Containers[0].Cgroup.Limits[snapshot.MemoryLimit] = 1 << 20 }

func withoutGPU(n *node) { n.State.Allocatable.Devices = gpus("GPU-b") }

func withCPUState(change func(*snapshot.CheckpointContents)) func(*node) {
	return func(n *node) {
		file := snapshot.CheckpointContents{Checkpoint: snapshot.Checkpoint{File: "cpu_manager_state"}, SharedPool: new(snapshot.NewIDSet(0, 1))}
		change(&file)
		n.Contents[polldata.CPUFile], n.State.SharedPool = fresh(file), file.SharedPool
	}
}

func resizing(stuck bool, state snapshot.StateName) func(*node) {
	return func(n *node) {
		n.State.Pods[0].Resize = &snapshot.Resize{Stuck: stuck, States: []snapshot.ResizeState{{Name: state}}}
	}
}

func harmed(kind snapshot.FindingKind, limit snapshot.Field) func(*node) {
	return func(n *node) {
		n.Harms = []polldata.Harm{{Kind: kind, Pod: &n.State.Pods[0], Container: "main", Resize: &snapshot.ClosedResize{}, Limit: limit, Variable: "GOMAXPROCS"}}
	}
}

// fault is a change to the healthy node that gives one finding, and what that is about.
type fault struct {
	change func(*node)
	about  string
}

func faults() map[snapshot.FindingKind]fault {
	return map[snapshot.FindingKind]fault{
		snapshot.KindKubeletNotStarting: {func(n *node) { n.Kubelet.ListsNoPod = true }, "kubelet"},
		snapshot.KindSourceDown:         {func(n *node) { n.Health = []snapshot.Source{{Name: snapshot.SourcePods}} }, "pods"},
		snapshot.KindCheckpoint: {func(n *node) {
			n.State.Checkpoints = []snapshot.Checkpoint{{File: "a", State: snapshot.CheckpointCorrupt}, {File: "b", State: snapshot.CheckpointUnverified}}
		}, "a"},
		snapshot.KindStateRefused: {withCPUState(func(file *snapshot.CheckpointContents) { file.Refusal = "the shared pool is empty" }), "cpu_manager_state"},
		snapshot.KindConfigRefused: {func(n *node) {
			withCPUState(func(file *snapshot.CheckpointContents) { file.Policy = "static" })(n)
			edited := polldata.Settings{polldata.CPUPolicy: "none"}
			n.Config = fresh(polldata.Config{File: polldata.ConfigFile{Settings: edited, EverSet: edited}})
		}, "cpu_manager_state"},
		snapshot.KindCPUsLeaked: {func(n *node) {
			withCPUState(func(*snapshot.CheckpointContents) {})(n)
			n.State.Allocatable.CPUs = snapshot.NewIDSet(1, 2)
		}, "cpu_manager_state"},
		snapshot.KindResize:               {resizing(false, snapshot.Deferred), "deferred"},
		snapshot.KindOOMAfterResize:       {harmed(snapshot.KindOOMAfterResize, snapshot.MemoryLimit), "memory"},
		snapshot.KindThrottledAfterResize: {harmed(snapshot.KindThrottledAfterResize, snapshot.CPULimit), "cpu"},
		snapshot.KindStaleLimit:           {harmed(snapshot.KindStaleLimit, snapshot.CPULimit), "GOMAXPROCS"},
		snapshot.KindDeviceTainted: {func(n *node) {
			n.State.DRAPools = []snapshot.DRAPool{{Driver: "a", Name: "b", Tainted: 1, Devices: []snapshot.PublishedDevice{{Name: "c", Taints: []snapshot.Taint{{Key: "lost"}}}}}}
		}, "a/b/c"},
		snapshot.KindDevicesNotAdvertised: {func(n *node) { n.Node = fresh(polldata.Node{ReadAt: n.Now}) }, gpu},
		snapshot.KindReleaseStuck:         {func(n *node) { n.State.Pods[0].Status.DeletedAt = time.Unix(1, 0) }, gpu},
		snapshot.KindClaimNotPrepared: {func(n *node) {
			n.State.KubeletVersion, n.State.Pods[0].Status.NoSandboxSince, n.State.Pods[0].Containers[0].Claims = "v1.34.3", time.Unix(1, 0), 1
		}, ""},
		snapshot.KindCPUsDisturbed: {func(n *node) {
			n.Disturbances = &polldata.Disturbances{Containers: []polldata.ContainerName{{Pod: n.State.Pods[0].PodRef, Container: "main"}}}
		}, "cpu"},
		snapshot.KindDeviceUnavailable: {withoutGPU, "GPU-a"},
		snapshot.KindDeviceUnhealthy: {func(n *node) {
			n.State.Pods[0].Containers[0].Unhealthy = []snapshot.UnhealthyDevice{{Resource: gpu, ID: "GPU-a"}}
		}, "GPU-a"},
		snapshot.KindDeviceLost: {func(n *node) { n.Inventory.Missing.Devices = gpus("GPU-c") }, "GPU-c"},
		snapshot.KindDrift:      {drifted, "memory_limit"},
		snapshot.KindNotPinned: {func(n *node) {
			withCPUState(func(*snapshot.CheckpointContents) {})(n)
			n.State.Pods[0].Status.QOSClass, n.State.Pods[0].Containers[0].Sizes.Desired[snapshot.CPURequest] = "Guaranteed", 2000
		}, "cpu"},
		snapshot.KindConflict: {func(n *node) {
			n.State.Pods[0].CPUs, n.State.Pods[1].CPUs = snapshot.NewIDSet(1, 2), snapshot.NewIDSet(2)
		}, "cpu"},
	}
}

// eachRule gives each kind's fault, and how findAt spells its confirmed finding.
func eachRule(t *testing.T, test func(t *testing.T, rule snapshot.Rule, change func(*node), want string)) {
	for _, rule := range snapshot.Rules() {
		t.Run(string(rule.Kind), func(t *testing.T) {
			fault, found := faults()[rule.Kind]
			if !found {
				t.Fatal("this kind has no example in faults")
			}
			test(t, rule, fault.change, fmt.Sprintf("%s %s [%s]", rule.Severity, rule.Kind, fault.about))
		})
	}
}

func TestEachKindIsConfirmedAfterItsWait(t *testing.T) {
	eachRule(t, func(t *testing.T, rule snapshot.Rule, change func(*node), want string) {
		var finder Finder
		wait := int(rule.Wait.Seconds())
		if findAt(&finder, 0, change); wait > 0 {
			if got := findAt(&finder, wait-1, change); got != want+"?" || finder.Deadline().Unix() != int64(1000+wait) {
				t.Errorf("a second early: got %q with the deadline %s, want %q unconfirmed", got, finder.Deadline(), want)
			}
		}
		if got := findAt(&finder, wait, change); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if got := findAt(&finder, wait+1); got != "" {
			t.Errorf("once mended, got %q", got)
		}
	})
}

func expire[T any](reading *polldata.Reading[T]) { *reading = polldata.Reading[T]{Expired: true} }

func takingDown(source snapshot.SourceName) func(*node) {
	return func(n *node) {
		map[snapshot.SourceName]func(){
			snapshot.SourcePodResources: func() { expire(&n.Listing) },
			snapshot.SourceAllocatable:  func() { expire(&n.Allocatable) },
			snapshot.SourceCheckpoints:  func() { expire(&n.Files) },
			snapshot.SourcePods:         func() { expire(&n.Pods) },
			snapshot.SourceTopology:     func() { expire(&n.Topology) },
			snapshot.SourceCgroups:      func() { expire(&n.Cgroups) },
			snapshot.SourceNode:         func() { expire(&n.Node) },
			snapshot.SourceSlices:       func() { expire(&n.Slices) },
			snapshot.FileOfCPUs:         func() { expire(&n.Contents[polldata.CPUFile]) },
			snapshot.FileOfSubject:      func() { expire(&n.Contents[polldata.CPUFile]) },
			snapshot.FilesOfSizes:       func() { n.Contents[polldata.ActuatedFile].Value = &snapshot.CheckpointContents{} },
		}[source]()
		n.Health = []snapshot.Source{{Name: source, Up: true}} // in use, and with no finding of its own
	}
}

func TestNoFindingClearsWhileASourceThatItNeedsIsDown(t *testing.T) {
	eachRule(t, func(t *testing.T, rule snapshot.Rule, change func(*node), want string) {
		for _, source := range slices.Concat(rule.Needs, rule.NeedsToClear) {
			var finder Finder
			findAt(&finder, 0, change)
			findAt(&finder, 60, change)
			for _, second := range []int{70, 4000} {
				if got := findAt(&finder, second, takingDown(source)); got != want+" (stale)" {
					t.Errorf("without %s, got %q", source, got)
				}
			}
			if got := findAt(&finder, 4001, change); got != want {
				t.Errorf("with %s back, got %q, want %q at once", source, got, want)
			}
		}
	})
}

func TestACheckWritesNothing(t *testing.T) {
	eachRule(t, func(t *testing.T, _ snapshot.Rule, change func(*node), _ string) {
		checked, untouched := nodeAt(0, change), nodeAt(0, change)
		if len(checked.runChecks()) == 0 || !reflect.DeepEqual(checked, untouched) {
			t.Error("the checks found nothing, or changed the node")
		}
	})
}

func TestAResizeIsRaisedOnceItIsStuck(t *testing.T) {
	if early, late := findAt(new(Finder), 0, resizing(false, snapshot.InProgress)), findAt(new(Finder), 0, resizing(true, snapshot.InProgress)); early != "" || late != "warning resize [in_progress]" {
		t.Errorf("got %q and then %q", early, late)
	}
}

func TestAStaleFindingGoesWithItsPod(t *testing.T) {
	var finder Finder
	findAt(&finder, 0, drifted)
	findAt(&finder, 30, drifted)
	if got := findAt(&finder, 40, takingDown(snapshot.SourceCgroups), func(n *node) { n.State.Pods = n.State.Pods[1:] }); got != "" {
		t.Errorf("got %q", got)
	}
}

func TestASecondLostDeviceJoinsTheSameFindingAfterItsOwnWait(t *testing.T) {
	var finder Finder
	lost := func(ids ...string) func(*node) { return func(n *node) { n.Inventory.Missing.Devices = gpus(ids...) } }
	findAt(&finder, 0, lost("GPU-x"))
	if got := findAt(&finder, 60, lost("GPU-x", "GPU-y")); got != "warning device_lost [GPU-x], warning device_lost [GPU-y]?" {
		t.Errorf("got %q", got)
	}
	id := finder.confirmer.last[0].ID
	if got := findAt(&finder, 120, lost("GPU-x", "GPU-y")); got != "warning device_lost [GPU-x GPU-y]" || finder.confirmer.last[0].ID != id {
		t.Errorf("got %q, with the ID %s after %s", got, finder.confirmer.last[0].ID, id)
	}
}

func TestStaleDataOpensClosesAndConfirmsNothing(t *testing.T) {
	const finding = "warning drift [memory_limit]"
	var finder Finder
	for _, step := range []struct {
		second int
		fresh  bool
		want   string
	}{{0, false, ""}, {10, true, finding + "?"}, {50, false, ""}, {60, true, finding + "?"}, {90, true, finding}, {200, false, finding + " (stale)"}} {
		if got := findAt(&finder, step.second, drifted, func(n *node) { n.Pods.Fresh = step.fresh }); got != step.want {
			t.Errorf("at %ds: got %q, want %q", step.second, got, step.want)
		}
	}
}

func TestAKubeletThatHasJustRestartedMayCatchUp(t *testing.T) {
	restarted := func(n *node) { n.Kubelet.RestartedAt = time.Unix(1000, 0) }
	for _, kind := range []snapshot.FindingKind{snapshot.KindReleaseStuck, snapshot.KindClaimNotPrepared} {
		var finder Finder
		if early, late := findAt(&finder, 59, faults()[kind].change, restarted), findAt(&finder, 60, faults()[kind].change, restarted); early != "" || late == "" {
			t.Errorf("%s: got %q and then %q", kind, early, late)
		}
	}
}
