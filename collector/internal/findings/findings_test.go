package findings

import (
	"cmp"
	"fmt"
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

// findAt runs the checks on a healthy node with some changes. An unconfirmed finding has a question mark.
func findAt(finder *Finder, second int, changes ...func(*node)) string {
	n := healthyNode()
	n.Now = time.Unix(int64(1000+second), 0)
	for _, change := range changes {
		change(n)
	}
	finder.Update(n.Inputs, n.Inventory, n.Joined)
	var found []string
	for _, finding := range n.State.Findings {
		text := fmt.Sprint(finding.Severity, " ", finding.Kind, " ", finding.About)
		if !finding.Confirmed {
			text += "?"
		}
		found = append(found, text)
	}
	return strings.Join(found, ", ")
}

func drifted(n *node) { n.State.Pods[0].Containers[0].Cgroup.Limits[snapshot.MemoryLimit] = 1 << 20 }

func TestEachKindIsConfirmedAfterItsWait(t *testing.T) {
	resizing := func(stuck bool, state snapshot.StateName) func(*node) {
		return func(n *node) {
			n.State.Pods[0].Resize = &snapshot.Resize{Stuck: stuck, States: []snapshot.ResizeState{{Name: state}}}
		}
	}
	for _, test := range []struct {
		change func(*node)
		wait   int
		want   string
	}{
		{func(*node) {}, 0, ""},
		{func(n *node) { n.Health = []snapshot.Source{{Name: snapshot.SourcePods}} }, 0, "warning source_down [pods]"},
		{func(n *node) {
			n.State.Checkpoints = []snapshot.Checkpoint{{File: "a", State: snapshot.CheckpointCorrupt}, {File: "b", State: snapshot.CheckpointUnverified}}
		}, 0, "critical checkpoint [a]"},
		{resizing(false, snapshot.InProgress), 0, ""},
		{resizing(true, snapshot.InProgress), 0, "warning resize [in_progress]"},
		{resizing(false, snapshot.Deferred), 0, "info resize [deferred]"},
		{drifted, 30, "warning drift [memory_limit]"},
		{func(n *node) { n.State.Allocatable.Devices = gpus("GPU-b") }, 60, "warning device_unavailable [GPU-a]"},
		{func(n *node) {
			n.State.Pods[0].CPUs, n.State.Pods[1].CPUs = snapshot.NewIDSet(1, 2), snapshot.NewIDSet(2)
		}, 60, "critical conflict [cpu]"},
	} {
		expectConfirmedAfter(t, test.wait, test.want, test.change)
	}
}

func expectConfirmedAfter(t *testing.T, wait int, want string, changes ...func(*node)) {
	t.Helper()
	var finder Finder
	if findAt(&finder, 0, changes...); wait > 0 {
		if got := findAt(&finder, wait-1, changes...); got != want+"?" || finder.Deadline().Unix() != int64(1000+wait) {
			t.Errorf("a second early: got %q with the deadline %s, want %q unconfirmed", got, finder.Deadline(), want)
		}
	}
	if got := findAt(&finder, cmp.Or(wait, 600), changes...); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestStaleDataOpensClosesAndConfirmsNothing(t *testing.T) {
	const finding = "warning drift [memory_limit]"
	var finder Finder
	for _, step := range []struct {
		second int
		fresh  bool
		want   string
	}{{0, false, ""}, {10, true, finding + "?"}, {50, false, ""}, {60, true, finding + "?"}, {90, true, finding}, {200, false, finding}} {
		if got := findAt(&finder, step.second, drifted, func(n *node) { n.Pods.Fresh = step.fresh }); got != step.want {
			t.Errorf("at %ds: got %q, want %q", step.second, got, step.want)
		}
	}
}
