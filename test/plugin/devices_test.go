package plugin

import (
	"slices"
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness/standin"
)

func TestTotalsSayWhyTheyDoNotAddUp(t *testing.T) {
	t.Parallel()
	const gpu = "example.com/gpu"
	faulty := edited(t, recorded(t, "1.38.0-rc.0", "1-steady"), func(snap *snapshot.Snapshot) {
		holder := snapshot.Container{
			Name: "app", Holding: snapshot.Holding{Devices: []snapshot.DeviceGroup{{Resource: gpu, Devices: []snapshot.Device{{ID: "a"}, {ID: "b"}}}}},
			Unavailable: []snapshot.UnavailableDevice{{Resource: gpu, ID: "a"}}, Unhealthy: []snapshot.UnhealthyDevice{{Resource: gpu, ID: "a"}, {Resource: gpu, ID: "b"}},
		}
		snap.Pods = []snapshot.Pod{{PodRef: snapshot.PodRef{Namespace: "ml", Name: "job"}, Containers: slices.Repeat([]snapshot.Container{holder}, 2)}}
		snap.NUMA = []snapshot.NUMAAccount{{Resource: gpu, Allocatable: new(int64(5)), Assigned: new(int64(5)), Free: new(int64(1))}}
		snap.LostDevices = []snapshot.DeviceGroup{{Resource: gpu, Devices: []snapshot.Device{{ID: "c"}}, Omitted: 2}}
		snap.DRAPools = []snapshot.DRAPool{{Driver: "accel.example.com", Published: 4, Held: new(1), Free: new(1), Tainted: 1, Devices: []snapshot.PublishedDevice{{HeldElsewhere: true}}}}
	})
	in := standin.Start(t, serving(t, "a", faulty), serving(t, "b", faulty))
	expect(t, in, "devices -l name=a", 0, "FREE UNHEALTHY UNAVAILABLE TAINTED LOST HELD ELSEWHERE accel.example.com (DRA) 1 4 1 1 0 0 1 0 1 example.com/gpu 1 5 5 1 2 1 0 3 0",
		"Unavailable: held, and no longer offered", "ml/job app a 2 ? unhealthy")
	expect(t, in, "devices -n other -o json", 0, `"unhealthy": 4, "unavailable": 2, "tainted": 0, "lost": 6`)

	noStatus := edited(t, faulty, func(snap *snapshot.Snapshot) { snap.HasPodStatus = false })
	expect(t, standin.Start(t, serving(t, "a", noStatus)), "devices", 0, "example.com/gpu 1 5 5 1 ? 1 0 3 0")
}

func TestTotalsCountWhatIsHeldOrOfferedOutsideTheUsualWay(t *testing.T) {
	t.Parallel()
	const gpu = "example.com/gpu"
	node := edited(t, recorded(t, "1.38.0-rc.0", "1-steady"), func(snap *snapshot.Snapshot) {
		snap.Pods = nil
		snap.NUMA = []snapshot.NUMAAccount{{Resource: gpu, Allocatable: new(int64(4)), Assigned: new(int64(1)), Free: new(int64(0)), HeldElsewhere: 4}}
		snap.Resliced = []snapshot.DeviceGroup{{Resource: gpu, Devices: []snapshot.Device{{ID: "GPU-a"}}}}
		snap.DRAPools = []snapshot.DRAPool{{Driver: "nic.example.com", Published: 3, Held: new(2), Free: new(0), Unpublished: 2, Unusable: &snapshot.PoolFault{}}}
	})
	expect(t, standin.Start(t, serving(t, "a", node)), "devices", 0,
		"FREE HELD ELSEWHERE UNUSABLE UNPUBLISHED RESLICED example.com/gpu 1 4 1 0 4 0 0 1 nic.example.com (DRA) 1 3 2 0 0 3 2 0")
}
