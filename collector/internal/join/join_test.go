package join

import (
	"reflect"
	"strconv"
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

func gpus(ids ...string) []snapshot.DeviceGroup {
	group := snapshot.DeviceGroup{Resource: gpu}
	for _, id := range ids {
		group.Devices = append(group.Devices, snapshot.Device{ID: id, NUMA: snapshot.NewIDSet(0)})
	}
	return []snapshot.DeviceGroup{group}
}

func memory(bytes int64, nodes ...int) []snapshot.MemoryBlock {
	return []snapshot.MemoryBlock{{Resource: snapshot.ResourceMemory, Bytes: bytes, NUMA: snapshot.NewIDSet(nodes...)}}
}

// testNode has CPUs 0 and 1 on NUMA node 0 and CPU 2 on node 1. Its one pod holds CPU 1, 30 bytes and a GPU.
func testNode() (*polldata.Inputs, *polldata.Inventory) {
	pod := &polldata.Pod{
		PodRef: snapshot.PodRef{Namespace: "ml", Name: "a", UID: "a-1"}, NodeUID: "a-1",
		Status:     &snapshot.PodStatus{Phase: "Running", StartedAt: time.Unix(1, 0)},
		Containers: []polldata.Container{{Name: "main", OtherRequests: []snapshot.Quantity{{Resource: gpu, Amount: 1}}}},
	}
	in := &polldata.Inputs{Readings: polldata.Readings{
		Listing:     fresh(polldata.Listing{}),
		Pods:        fresh(polldata.Pods{HasStatus: true, ByNodeUID: map[string]*polldata.Pod{"a-1": pod}}),
		Allocatable: fresh(snapshot.Holding{CPUs: snapshot.NewIDSet(0, 1), Memory: memory(100, 0), Devices: gpus("GPU-0", "GPU-1")}),
		Topology: fresh(polldata.Topology{CPUs: []snapshot.CPU{
			{ID: 0, Core: 0, NUMA: snapshot.NewIDSet(0)}, {ID: 1, Core: 1, NUMA: snapshot.NewIDSet(0)}, {ID: 2, Core: 2, NUMA: snapshot.NewIDSet(1)},
		}}),
	}}
	held := snapshot.Holding{CPUs: snapshot.NewIDSet(1), Memory: memory(30, 0), Devices: gpus("GPU-0")}
	return in, &polldata.Inventory{
		Pods:     []polldata.LivePod{{Pod: pod, Holders: []polldata.Holder{{}, {Name: "main", Holding: held}}}},
		NodeUIDs: map[string]bool{"a-1": true}, ListIsWhole: true, KnowsEveryUID: true,
	}
}

// accountsOfNode0 gives "assigned/free" of CPUs, GPUs and memory.
func accountsOfNode0(state *snapshot.State) string {
	figure := func(value *int64) string {
		if value == nil {
			return "?"
		}
		return strconv.FormatInt(*value, 10)
	}
	var accounts []string
	for _, account := range state.NUMA {
		if account.NUMA.Contains(0) {
			accounts = append(accounts, figure(account.Assigned)+"/"+figure(account.Free))
		}
	}
	return strings.Join(accounts, " ")
}

func TestNUMAAccounts(t *testing.T) {
	withDeadPod := func(in *polldata.Inputs) {
		in.Contents[polldata.MemoryFile] = fresh(snapshot.CheckpointContents{PinnedByNode: memory(50, 0), Pods: []snapshot.CheckpointEntry{
			{UID: "a-1", Memory: memory(30, 0)}, {UID: "dead", Memory: memory(20, 0)},
		}})
		in.Contents[polldata.CPUFile] = fresh(snapshot.CheckpointContents{Pods: []snapshot.CheckpointEntry{{UID: "dead", CPUs: snapshot.NewIDSet(0)}}})
	}
	for name, test := range map[string]struct {
		change func(*polldata.Inputs, *polldata.Inventory)
		want   string
	}{
		"as listed":            {func(*polldata.Inputs, *polldata.Inventory) {}, "1/1 1/1 30/70"},
		"a dead pod's entries": {func(in *polldata.Inputs, _ *polldata.Inventory) { withDeadPod(in) }, "1/1 1/1 30/70"},
		"entries of unknown fate": {func(in *polldata.Inputs, inventory *polldata.Inventory) {
			withDeadPod(in)
			inventory.KnowsEveryUID = false
		}, "2/0 1/1 30/70"},
		"a stale file beside a fresh list": {func(in *polldata.Inputs, _ *polldata.Inventory) {
			in.Contents[polldata.MemoryFile].Value = &snapshot.CheckpointContents{PinnedByNode: memory(0, 0)}
		}, "1/1 1/1 30/70"},
		"a restarting kubelet lists nothing": {func(_ *polldata.Inputs, inventory *polldata.Inventory) {
			inventory.Pods[0].Holders, inventory.ListIsWhole = nil, false
		}, "?/? ?/? ?/?"},
		"an init container's device is never listed": {func(_ *polldata.Inputs, inventory *polldata.Inventory) {
			inventory.Pods[0].Containers[0].Init, inventory.Pods[0].Holders = true, []polldata.Holder{{}}
		}, "0/2 0/? 0/100"},
		"nothing is known to be allocatable": {func(in *polldata.Inputs, _ *polldata.Inventory) { in.Allocatable.Value = nil }, "1/? 1/? 30/?"},
	} {
		in, inventory := testNode()
		test.change(in, inventory)
		if got := accountsOfNode0(Join(in, inventory).State); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestAlignment(t *testing.T) {
	in, _ := testNode()
	for name, test := range map[string]struct {
		holding snapshot.Holding
		want    *bool
	}{
		"all on one node":      {snapshot.Holding{CPUs: snapshot.NewIDSet(0, 1), Memory: memory(1, 0), Devices: gpus("GPU-0")}, new(true)},
		"CPUs on two nodes":    {snapshot.Holding{CPUs: snapshot.NewIDSet(1, 2)}, new(false)},
		"a far device":         {snapshot.Holding{CPUs: snapshot.NewIDSet(2), Devices: gpus("GPU-0")}, new(false)},
		"memory on two nodes":  {snapshot.Holding{Memory: memory(1, 0, 1)}, new(false)},
		"a CPU with no node":   {snapshot.Holding{CPUs: snapshot.NewIDSet(0, 9)}, nil},
		"nothing with a place": {snapshot.Holding{DRA: []snapshot.DRADevice{{Claim: "gpu"}}}, nil},
	} {
		container := snapshot.Container{Holding: test.holding}
		addAlignment(&snapshot.Pod{}, &container, &snapshot.State{CPUs: in.Topology.Value.CPUs})
		if !reflect.DeepEqual(container.NUMAAligned, test.want) {
			t.Errorf("%s: the answer is wrong", name)
		}
	}
}

func TestStaleSizesAreShownAndNeverJudged(t *testing.T) {
	in, inventory := testNode()
	in.Contents[polldata.AllocatedFile].Value = &snapshot.CheckpointContents{Pods: []snapshot.CheckpointEntry{
		{UID: "a-1", Containers: []snapshot.CheckpointEntry{{Name: "main", Size: snapshot.Size{snapshot.CPURequest: 500}}}},
	}}
	joined := Join(in, inventory)
	shown, judged := joined.State.Pods[0].Containers[0].Sizes.Allocated, joined.FreshPods[0].Containers[0].Sizes.Allocated
	if shown[snapshot.CPURequest] != 500 || judged[snapshot.CPURequest] != snapshot.Unknown {
		t.Errorf("%v is shown and %v is judged", shown, judged)
	}
}

func TestAHolderThatTheStatusLacksIsShown(t *testing.T) {
	in, inventory := testNode()
	inventory.Pods[0].Holders[1].Name = "renamed"
	if containers := Join(in, inventory).State.Pods[0].Containers; len(containers) != 2 || containers[1].Holding.IsZero() {
		t.Errorf("the containers are %v", containers)
	}
}
