package eviction

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// node has pods, and what each would free of each need.
type node struct {
	pods  []*snapshot.Pod
	frees map[*snapshot.Pod][]int64
}

func (n *node) add(workload string, priority int32, frees ...int64) *snapshot.Pod {
	pod := &snapshot.Pod{
		PodRef: snapshot.PodRef{Name: fmt.Sprint(len(n.pods))},
		Status: &snapshot.PodStatus{Priority: priority, Workload: snapshot.Workload{Type: workload}},
	}
	if n.frees == nil {
		n.frees = map[*snapshot.Pod][]int64{}
	}
	n.pods, n.frees[pod] = append(n.pods, pod), frees
	return pod
}

func (n *node) choose(needs ...int64) ([]snapshot.PodRef, bool) {
	return Choose(n.pods, needs, func(pod *snapshot.Pod, need int) int64 { return n.frees[pod][need] })
}

// cost is the highest priority in a set, its pods with a loss and its size. It is nil for a set that will not do.
func (n *node) cost(needs []int64, isIn func(index int) bool) []int {
	cost, left := []int{math.MinInt, 0, 0}, slices.Clone(needs)
	for i, pod := range n.pods {
		if !isIn(i) {
			continue
		}
		if pod.Status.Workload.Type == snapshot.WorkloadDaemonSet {
			return nil
		}
		if cost[0], cost[2] = max(cost[0], int(pod.Status.Priority)), cost[2]+1; pod.Status.Workload.Type != "deployment" {
			cost[1]++
		}
		for need := range left {
			left[need] -= n.frees[pod][need]
		}
	}
	if slices.Max(left) > 0 {
		return nil
	}
	return cost
}

func TestNoOtherSetOfPodsIsBetter(t *testing.T) {
	dice := rand.New(rand.NewPCG(12, 26))
	workloads := []string{"deployment", "deployment", "deployment", "deployment", "statefulset", "", snapshot.WorkloadDaemonSet}
	for range 1000 {
		var n node
		scale, priorities := []int64{4, 100}[dice.IntN(2)], 1+dice.Int32N(3)
		needs := []int64{dice.Int64N(3 * scale), dice.Int64N(4*scale) - scale, dice.Int64N(3 * scale)}[:1+dice.IntN(3)]
		for range 4 + dice.IntN(9) {
			n.add(workloads[dice.IntN(len(workloads))], dice.Int32N(priorities), dice.Int64N(scale), dice.Int64N(scale), dice.Int64N(scale))
		}
		var best []int
		for set := range 1 << len(n.pods) {
			if cost := n.cost(needs, func(i int) bool { return set>>i&1 == 1 }); cost != nil && (best == nil || slices.Compare(cost, best) < 0) {
				best = cost
			}
		}

		leaving, possible := n.choose(needs...)
		got := n.cost(needs, func(i int) bool { return slices.Contains(leaving, n.pods[i].PodRef) })
		if possible != (best != nil) || !slices.Equal(got, best) {
			t.Fatalf("for %v, %v cost %v, and the best set %v", needs, leaving, got, best)
		}
	}
}

// Each cache meets the need for memory, and next to none of that for CPU.
func TestFourWorkersLeaveAndNotThirtyCaches(t *testing.T) {
	var n node
	for i := range int64(100) {
		n.add("deployment", 0, 100+i, 4096-i)
	}
	for i := range int64(8) {
		n.add("deployment", 0, 2000+i, 512)
	}
	if leaving, _ := n.choose(8000, 1024); len(leaving) != 4 {
		t.Errorf("got %v", leaving)
	}
}

func TestAHolderOfDevicesIsSparedAndThenALargerPod(t *testing.T) {
	var n node
	n.add("deployment", 0, 5).Containers = []snapshot.Container{{Holding: snapshot.Holding{DRA: make([]snapshot.DRADevice, 1)}}}
	n.add("deployment", 0, 9)
	want := n.add("deployment", 0, 6)
	if leaving, _ := n.choose(5); !slices.Equal(leaving, []snapshot.PodRef{want.PodRef}) {
		t.Errorf("got %v, want %v", leaving, want.PodRef)
	}
}
