package findings

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/kubelet/startup"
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
	n.pastConfig = n.recallConfig(n.pastConfig)
	n.raised = n.findRaisedPods()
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

func addCPUState(n *node) *snapshot.CheckpointContents {
	n.State.SharedPool = new(snapshot.NewIDSet(0, 1))
	n.Contents[polldata.CPUFile] = fresh(snapshot.CheckpointContents{Checkpoint: snapshot.Checkpoint{File: "cpu_manager_state"}, SharedPool: n.State.SharedPool})
	return n.Contents[polldata.CPUFile].Value
}

func resizing(stuck bool, state snapshot.StateName) func(*node) {
	return func(n *node) {
		n.State.Pods[0].Resize = &snapshot.Resize{Stuck: stuck, States: []snapshot.ResizeState{{Name: state}}}
	}
}

func harmed(kind snapshot.FindingKind, limit snapshot.Field) func(*node) {
	return func(n *node) {
		n.Harms = []polldata.Harm{{Kind: kind, Pod: &n.State.Pods[0], Container: "main", Field: limit, Baselines: make([]snapshot.SizeChange, 1), Variable: "GOMAXPROCS"}}
	}
}

// fault is a change to the healthy node that gives one finding. Its figures are the manual's, and not read from the rules.
type fault struct {
	change func(*node)
	// want is the confirmed finding, as findAt spells it, and wait the seconds until then.
	want string
	wait int
	// heldWithout has each source without which it must not clear.
	heldWithout []snapshot.SourceName
}

func faults() []fault {
	const (
		list, offers, pods = snapshot.SourcePodResources, snapshot.SourceAllocatable, snapshot.SourcePods
		cgroups, cpuFile   = snapshot.SourceCgroups, snapshot.FileOfCPUs
	)
	type sources = []snapshot.SourceName
	return []fault{
		{notStarting, "critical kubelet_not_starting [kubelet]", 60, sources{list}},
		{func(n *node) { n.Health = []snapshot.Source{{Name: pods}} }, "warning source_down [pods]", 0, nil},
		{corruptFile, "critical checkpoint [a]", 0, sources{snapshot.SourceCheckpoints}},
		{refusedFile, "critical state_refused [cpu_manager_state]", 0, sources{cpuFile, list, offers, snapshot.SourceTopology}},
		{editedPolicy, "warning config_refused [cpu_manager_state]", 60, sources{cpuFile}},
		{undecodableConfig, "warning config_refused [config.yaml]", 60, sources{snapshot.SourceCheckpoints}},
		{leakedCPU, "warning cpus_leaked [cpu_manager_state]", 60, sources{cpuFile, offers}},
		{resizing(false, snapshot.Deferred), "info resize [deferred]", 0, sources{pods}},
		{harmed(snapshot.KindOOMAfterResize, snapshot.MemoryLimit), "warning oom_after_resize [memory]", 0, sources{pods}},
		{harmed(snapshot.KindThrottledAfterResize, snapshot.CPULimit), "warning throttled_after_resize [cpu]", 60, sources{pods, cgroups}},
		{harmed(snapshot.KindStarvedAfterResize, snapshot.CPURequest), "warning starved_after_resize [cpu]", 60, sources{pods, cgroups}},
		{harmed(snapshot.KindRestartingAfterResize, snapshot.CPULimit), "warning restarting_after_resize [cpu]", 0, sources{pods}},
		{harmed(snapshot.KindEvictedAfterResize, snapshot.MemoryRequest), "warning evicted_after_resize [memory]", 0, nil},
		{harmed(snapshot.KindStaleLimit, snapshot.CPULimit), "info stale_limit [GOMAXPROCS]", 0, sources{pods}},
		{outgrownTemplate, "warning replacement_too_small [memory]", 60, sources{pods, cgroups}},
		{withoutGPU, "warning device_unavailable [GPU-a]", 60, sources{list, offers}},
		{unhealthyGPU, "warning device_unhealthy [GPU-a]", 30, sources{list, pods}},
		{lost("GPU-c"), "warning device_lost [GPU-c]", 60, sources{list, offers}},
		{lostUnnamed, "warning device_lost [example.com/gpu]", 60, sources{list, offers, snapshot.SourceNode}},
		{taintedDevice, "warning device_tainted [a/b/c]", 60, sources{snapshot.SourceSlices}},
		{unusablePool, "warning pool_unusable [a/b]", 60, sources{snapshot.SourceSlices}},
		{notAdvertised, "warning devices_not_advertised [example.com/gpu]", 60, sources{offers, snapshot.SourceNode}},
		{deletedLongAgo, "warning release_stuck [example.com/gpu]", 0, sources{list, pods}},
		{unpreparedClaim, "warning claim_not_prepared []", 0, sources{list, pods}},
		{drifted, "warning drift [memory_limit]", 30, sources{list, pods, cgroups, cpuFile, snapshot.FilesOfSizes}},
		{notPinned, "warning not_pinned [cpu]", 60, sources{list, pods, cpuFile}},
		{disturbed, "info cpus_disturbed [cpu]", 60, sources{list, pods, cgroups}},
		{sharedCPU, "critical conflict [cpu]", 60, sources{list, pods}},
	}
}

func notStarting(n *node) { n.Kubelet.ListsNoPod = true }

func corruptFile(n *node) {
	n.State.Checkpoints = []snapshot.Checkpoint{{File: "a", State: snapshot.CheckpointCorrupt}, {File: "b", State: snapshot.CheckpointUnverified}}
}

func refusedFile(n *node) { addCPUState(n).Refusal = "the shared pool is empty" }

func editedPolicy(n *node) {
	addCPUState(n).Policy = "static"
	edited := startup.Settings{startup.CPUPolicy: "none"}
	n.Config = fresh(polldata.Config{File: polldata.ConfigFile{ConfigVersions: startup.ConfigVersions{Settings: edited, EverSet: edited}}})
}

func undecodableConfig(n *node) {
	n.Config = fresh(polldata.Config{File: polldata.ConfigFile{Undecodable: "it is not valid YAML"}})
}

func leakedCPU(n *node) {
	addCPUState(n)
	n.State.Allocatable.CPUs = snapshot.NewIDSet(1, 2)
}

func unhealthyGPU(n *node) {
	n.State.Pods[0].Containers[0].Unhealthy = []snapshot.UnhealthyDevice{{Resource: gpu, ID: "GPU-a"}}
}

func lost(ids ...string) func(*node) {
	return func(n *node) { n.Inventory.Missing.Devices = gpus(ids...) }
}

func withNode(capacity, allocatable int64) func(*node) {
	return func(n *node) {
		n.Node = fresh(polldata.Node{
			ReadAt:      n.Now,
			Capacity:    snapshot.Quantities{{Resource: gpu, Amount: capacity}},
			Allocatable: snapshot.Quantities{{Resource: gpu, Amount: allocatable}},
		})
	}
}

func lostUnnamed(n *node) { withNode(4, 2)(n) }

func notAdvertised(n *node) { withNode(2, 1)(n) }

func taintedDevice(n *node) {
	device := snapshot.PublishedDevice{Name: "c", Taints: []snapshot.Taint{{Key: "lost", Effect: "NoSchedule"}}}
	n.State.DRAPools = []snapshot.DRAPool{{Driver: "a", Name: "b", Tainted: 1, Devices: []snapshot.PublishedDevice{device}}}
}

func unusablePool(n *node) {
	n.State.DRAPools = []snapshot.DRAPool{{Driver: "a", Name: "b", Unusable: &snapshot.PoolFault{Reason: snapshot.PoolSliceCount}}}
}

func deletedLongAgo(n *node) { n.State.Pods[0].Status.DeletedAt = time.Unix(1, 0) }

func unpreparedClaim(n *node) {
	n.State.KubeletVersion = "v1.34.3"
	n.State.Pods[0].Status.NoSandboxSince = time.Unix(1, 0)
	n.State.Pods[0].Containers[0].Claims = 1
}

func notPinned(n *node) {
	addCPUState(n)
	n.State.Pods[0].Status.QOSClass = "Guaranteed"
	n.State.Pods[0].Containers[0].Sizes.Desired[snapshot.CPURequest] = 2000
}

func disturbed(n *node) {
	n.Disturbances = &polldata.Disturbances{Containers: []polldata.ContainerName{{Pod: n.State.Pods[0].PodRef, Container: "main"}}}
}

func sharedCPU(n *node) {
	n.State.Pods[0].CPUs = snapshot.NewIDSet(1, 2)
	n.State.Pods[1].CPUs = snapshot.NewIDSet(2)
}

func eachFault(t *testing.T, test func(*testing.T, fault)) {
	for _, fault := range faults() {
		t.Run(fault.want, func(t *testing.T) { test(t, fault) })
	}
}

func TestEachKindHasAnExample(t *testing.T) {
	for _, rule := range snapshot.Rules() {
		if !slices.ContainsFunc(faults(), func(f fault) bool { return strings.Fields(f.want)[1] == string(rule.Kind) }) {
			t.Errorf("%s has no row in faults", rule.Kind)
		}
	}
}

func TestEachKindIsConfirmedAfterItsWait(t *testing.T) {
	eachFault(t, func(t *testing.T, f fault) {
		var finder Finder
		findAt(&finder, 0, f.change)
		if f.wait > 0 {
			if got := findAt(&finder, f.wait-1, f.change); got != f.want+"?" || finder.Deadline().Unix() != int64(1000+f.wait) {
				t.Errorf("a second early: got %q with the deadline %s, want it unconfirmed", got, finder.Deadline())
			}
		}
		if got := findAt(&finder, f.wait, f.change); got != f.want {
			t.Errorf("got %q", got)
		}
		if got := findAt(&finder, f.wait+1); got != "" {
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
			snapshot.FilesOfSizes:       func() { n.Contents[polldata.ActuatedFile].Value = &snapshot.CheckpointContents{} },
		}[source]()
		n.Health = []snapshot.Source{{Name: source, Up: true}} // in use, and with no finding of its own
	}
}

func TestAFindingClearsUnlessASourceThatItNeedsIsDown(t *testing.T) {
	all := []snapshot.SourceName{
		snapshot.SourcePodResources, snapshot.SourceAllocatable, snapshot.SourceCheckpoints, snapshot.SourcePods, snapshot.SourceTopology,
		snapshot.SourceCgroups, snapshot.SourceNode, snapshot.SourceSlices, snapshot.FileOfCPUs, snapshot.FilesOfSizes,
	}
	eachFault(t, func(t *testing.T, f fault) {
		for _, source := range all {
			var finder Finder
			findAt(&finder, 0, f.change)
			findAt(&finder, 60, f.change)
			if !slices.Contains(f.heldWithout, source) {
				if got := findAt(&finder, 70, takingDown(source)); got != "" {
					t.Errorf("mended without %s, got %q", source, got)
				}
				continue
			}
			for _, second := range []int{70, 4000} {
				if got := findAt(&finder, second, takingDown(source)); got != f.want+" (stale)" {
					t.Errorf("without %s, got %q", source, got)
				}
			}
			if got := findAt(&finder, 4001, f.change); got != f.want {
				t.Errorf("with %s back, got %q", source, got)
			}
		}
	})
}

func TestACheckWritesNothing(t *testing.T) {
	eachFault(t, func(t *testing.T, f fault) {
		checked, untouched := nodeAt(0, f.change), nodeAt(0, f.change)
		if len(checked.runChecks()) == 0 || !reflect.DeepEqual(checked, untouched) {
			t.Error("the checks found nothing, or changed the node")
		}
	})
}

func TestAnUnnamedLostDeviceIsKeptBesideANamedOne(t *testing.T) {
	const named, unnamed = "warning device_lost [GPU-c]", "warning device_lost [example.com/gpu]"
	for name, outage := range map[string]func(*node){
		"the Node has expired": takingDown(snapshot.SourceNode),
		"the Node is stale": func(n *node) {
			withNode(3, 2)(n)
			n.Node.Fresh = false
			n.Health = []snapshot.Source{{Name: snapshot.SourceNode, Up: true}}
		},
		"the Node has no capacity": func(n *node) {
			withNode(0, 2)(n)
		},
	} {
		var finder Finder
		findAt(&finder, 0, lost("GPU-c"), lostUnnamed)
		findAt(&finder, 60, lost("GPU-c"), lostUnnamed)
		if got := findAt(&finder, 70, lost("GPU-c"), outage); got != named+", "+unnamed+" (stale)" {
			t.Errorf("while %s, got %q", name, got)
		}
		if got := findAt(&finder, 80, lost("GPU-c"), withNode(3, 2)); got != named {
			t.Errorf("once mended after %s, got %q", name, got)
		}
	}
}

func TestAFindingThatWaitsForTheNodeSetsNoDeadlineInThePast(t *testing.T) {
	readAtStart := func(n *node) { n.Node.Value.ReadAt = time.Unix(1000, 0) }
	for _, change := range []func(*node){lostUnnamed, notAdvertised} {
		var finder Finder
		findAt(&finder, 0, change)
		got := findAt(&finder, 90, change, readAtStart)
		if !strings.HasSuffix(got, "?") || !finder.Deadline().IsZero() || finder.NodeReadDue().Unix() != 1060 {
			t.Errorf("got %q, with the deadline %s and a read due at %s", got, finder.Deadline(), finder.NodeReadDue())
		}
	}
}

func TestAnOldEditOfTheConfigurationIsConfirmedAtOnce(t *testing.T) {
	editedAt := func(second int64) func(*node) {
		return func(n *node) { n.Config.Value.File.EditedAt = time.Unix(1000+second, 0) }
	}
	const want = "warning config_refused [cpu_manager_state]"
	recent := findAt(new(Finder), 0, editedPolicy, editedAt(-59))
	old := findAt(new(Finder), 0, editedPolicy, editedAt(-60))
	if recent != want+"?" || old != want {
		t.Errorf("got %q and %q", recent, old)
	}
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
	findAt(&finder, 0, lost("GPU-x"))
	if got := findAt(&finder, 60, lost("GPU-x", "GPU-y")); got != "warning device_lost [GPU-x], warning device_lost [GPU-y]?" {
		t.Errorf("got %q", got)
	}
	id := finder.last.findings[0].ID
	if got := findAt(&finder, 120, lost("GPU-x", "GPU-y")); got != "warning device_lost [GPU-x GPU-y]" || finder.last.findings[0].ID != id {
		t.Errorf("got %q, with the ID %s after %s", got, finder.last.findings[0].ID, id)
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
	for _, change := range []func(*node){deletedLongAgo, unpreparedClaim} {
		var finder Finder
		if early, late := findAt(&finder, 59, change, restarted), findAt(&finder, 60, change, restarted); early != "" || late == "" {
			t.Errorf("got %q and then %q", early, late)
		}
	}
}
