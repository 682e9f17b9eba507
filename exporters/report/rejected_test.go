package report_test

import (
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func TestARejectedPodIsSetBesideWhatIsFree(t *testing.T) {
	account := func(resource string, numa snapshot.IDSet, free int64) snapshot.NUMAAccount {
		return snapshot.NUMAAccount{Resource: resource, NUMA: numa, Allocatable: new(int64(4)), Free: &free}
	}
	for name, c := range map[string]struct {
		size        snapshot.Size
		gpus        []snapshot.NUMAAccount
		want, never []string
	}{
		"CPUs on one node and the device on the other": {
			size: snapshot.Size{2000, 2000, mi, mi}, gpus: []snapshot.NUMAAccount{account(gpu, ids(0), 1)},
			want: []string{"app cpu 2 1 4", gpu + " 1 1 -", "memory 1Mi not pinned on this node", "room for CPU on NUMA 1, but for " + gpu + " on NUMA 0"},
		},
		"a device attached to both": {
			size: snapshot.Size{2000, 2000, mi, mi}, gpus: []snapshot.NUMAAccount{account(gpu, ids(0, 1), 1)},
			want: []string{gpu + " 1 - - 1", "free now on NUMA 1."},
		},
		"shared CPUs": {
			size: snapshot.Size{2000, unset, mi, unset}, gpus: []snapshot.NUMAAccount{account(gpu, ids(0), 1)},
			want: []string{"app cpu 2 not pinned for this pod", "free now on NUMA 0."},
		},
		"an unknown figure": {
			size: snapshot.Size{2000, 2000, mi, mi}, gpus: []snapshot.NUMAAccount{{Resource: gpu, NUMA: ids(1)}},
			want: []string{gpu + " 1 - ?", "cannot be told"}, never: []string{"enough of everything"},
		},
		"no such device": {
			size: snapshot.Size{2000, 2000, mi, mi},
			want: []string{gpu + " 1 no device plugin offers any", "never fit"}, never: []string{"enough of everything is free"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			pod := podOf(snapshot.Container{Sizes: snapshot.Sizes{Desired: c.size}, OtherRequests: []snapshot.Quantity{{Resource: gpu, Amount: 1}}})
			pod.Status = &snapshot.PodStatus{StartedAt: ago(time.Hour), Rejection: &snapshot.Rejection{Reason: "TopologyAffinityError"}}
			pod.Requests = &snapshot.Requests{Desired: snapshot.Quantities{{Resource: gpu, Amount: 1}}}
			snap := nodeWith()
			snap.Config, snap.SharedPool = &snapshot.KubeletConfig{TopologyPolicy: "single-numa-node", TopologyScope: "container"}, new(ids(0, 1, 4, 5, 6, 7))
			snap.NodeAllocatable = snapshot.Quantities{{Resource: "cpu", Amount: 7000}}
			snap.Rejected, snap.NUMA = []snapshot.Pod{pod}, append([]snapshot.NUMAAccount{account("cpu", ids(0), 1), account("cpu", ids(1), 4)}, c.gpus...)
			text := podText(t, snap)
			says(t, text, append(c.want, "rejected 60m ago, TopologyAffinityError")...)
			neverSays(t, text, c.never...)
		})
	}
}
