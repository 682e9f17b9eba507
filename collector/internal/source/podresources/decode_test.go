package podresources

import (
	"encoding/json"
	"hash/maphash"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"
	api "k8s.io/kubelet/pkg/apis/podresources/v1"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness"
)

func on(nodes ...int64) *api.TopologyInfo {
	topology := &api.TopologyInfo{}
	for _, id := range nodes {
		topology.Nodes = append(topology.Nodes, &api.NUMANode{ID: id})
	}
	return topology
}

func everyField() *api.ListPodResourcesResponse {
	return &api.ListPodResourcesResponse{PodResources: []*api.PodResources{{
		Namespace: "shop", Name: "idle", Containers: []*api.ContainerResources{{Name: "main"}},
	}, {
		Namespace: "ml", Name: "trainer", CpuIds: []int64{4, 2, 3},
		Memory: []*api.ContainerMemory{{MemoryType: "memory", Size: 2048, Topology: on(0)}},
		Containers: []*api.ContainerResources{{
			Name: "train", CpuIds: []int64{3, 2},
			Devices: []*api.ContainerDevices{
				{ResourceName: "example.com/nic", DeviceIds: []string{"vf-1", "vf-0"}, Topology: on(-1)},
				{ResourceName: "example.com/fabric", DeviceIds: []string{"fabric-0"}, Topology: on(1)},
				{ResourceName: "example.com/fabric", DeviceIds: []string{"fabric-0"}, Topology: on(0)},
			},
			Memory: []*api.ContainerMemory{{MemoryType: "hugepages-2Mi", Size: 1024, Topology: on(0, 1)}},
			DynamicResources: []*api.DynamicResource{
				{ClaimName: "new", ClaimNamespace: "ml", ClaimResources: []*api.ClaimResource{{
					DriverName: "driver", PoolName: "pool", DeviceName: "accel-0", ShareId: new("share"), CdiDevices: []*api.CDIDevice{{Name: "accumulated"}},
				}}},
				{ClaimName: "old", ClaimResources: []*api.ClaimResource{{CdiDevices: []*api.CDIDevice{{Name: "example.com/accel=1"}}}}},
			},
		}},
	}}}
}

func encoded(t testing.TB, message proto.Message) []byte {
	t.Helper()
	wire, err := proto.Marshal(message)
	harness.Must(t, err)
	return wire
}

func asJSON(t testing.TB, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	harness.Must(t, err)
	return string(text)
}

func TestEveryFieldOfAListIsRead(t *testing.T) {
	set := snapshot.NewIDSet
	want := []polldata.ListedPod{{
		PodRef: snapshot.PodRef{Namespace: "ml", Name: "trainer"},
		Holders: []polldata.Holder{{Holding: snapshot.Holding{
			CPUs: set(2, 3, 4), Memory: []snapshot.MemoryBlock{{Resource: "memory", Bytes: 2048, NUMA: set(0)}},
		}}, {Name: "train", Holding: snapshot.Holding{
			CPUs: set(2, 3),
			Devices: []snapshot.DeviceGroup{
				{Resource: "example.com/fabric", Devices: []snapshot.Device{{ID: "fabric-0", NUMA: set(0, 1)}}},
				{Resource: "example.com/nic", Devices: []snapshot.Device{{ID: "vf-0"}, {ID: "vf-1"}}},
			},
			Memory: []snapshot.MemoryBlock{{Resource: "hugepages-2Mi", Bytes: 1024, NUMA: set(0, 1)}},
			DRA: []snapshot.DRADevice{
				{Claim: "new", Driver: "driver", Pool: "pool", Device: "accel-0", ShareID: "share"},
				{Claim: "old", CDIDevice: "example.com/accel=1"},
			},
		}}},
	}, {
		PodRef: snapshot.PodRef{Namespace: "shop", Name: "idle"}, Holders: []polldata.Holder{{}, {Name: "main"}},
	}}
	if diff := cmp.Diff(asJSON(t, want), asJSON(t, newDecoder().listing(encoded(t, everyField())).Pods)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestOnlyAChangeOfMeaningChangesTheFingerprint(t *testing.T) {
	seed := maphash.MakeSeed()
	after := func(change func(pods []*api.PodResources, train *api.ContainerResources)) uint64 {
		reply := everyField()
		change(reply.GetPodResources(), reply.GetPodResources()[1].GetContainers()[0])
		return fingerprint(&newDecoder().Wire, seed, reply.ProtoReflect().Descriptor(), encoded(t, reply))
	}
	original := after(func([]*api.PodResources, *api.ContainerResources) {})
	if shuffled := after(func(pods []*api.PodResources, train *api.ContainerResources) {
		slices.Reverse(pods)
		slices.Reverse(train.GetDevices())
		slices.Reverse(train.GetCpuIds())
	}); shuffled != original {
		t.Error("another order is taken for a change")
	}
	for name, change := range map[string]func([]*api.PodResources, *api.ContainerResources){
		"other CPUs with the same sum": func(_ []*api.PodResources, train *api.ContainerResources) { train.CpuIds = []int64{1, 4} },
		"NUMA node 0 for none":         func(_ []*api.PodResources, train *api.ContainerResources) { train.Devices[0].Topology = on(0) },
		"a device changes hands": func(pods []*api.PodResources, train *api.ContainerResources) {
			pods[0].Containers[0].Devices, train.Devices = train.GetDevices()[:1], train.GetDevices()[1:]
		},
	} {
		if after(change) == original {
			t.Errorf("%s: the change is missed", name)
		}
	}
}

// FuzzReply holds the decoder to the generated code: what that accepts means the same once it has encoded it again.
func FuzzReply(f *testing.F) {
	f.Add(encoded(f, everyField()))
	f.Add(encoded(f, &api.AllocatableResourcesResponse{CpuIds: []int64{1, 2}, Devices: everyField().GetPodResources()[1].GetContainers()[0].GetDevices()}))
	f.Fuzz(func(t *testing.T, wire []byte) {
		newDecoder().allocatable(wire)
		var reply api.ListPodResourcesResponse
		fingerprint(&newDecoder().Wire, maphash.MakeSeed(), reply.ProtoReflect().Descriptor(), wire)
		got := newDecoder().listing(wire).Pods
		for i := 1; i < len(got); i++ {
			if got[i-1].Compare(got[i].PodRef) >= 0 {
				t.Errorf("%s is repeated or out of order", got[i])
			}
		}
		if (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(wire, &reply) != nil {
			return
		}
		names := map[snapshot.PodRef]bool{}
		for _, pod := range reply.GetPodResources() {
			names[snapshot.PodRef{Namespace: pod.GetNamespace(), Name: pod.GetName()}] = true
		}
		again := newDecoder().listing(encoded(t, &reply)).Pods
		if len(again) != len(names) || slices.ContainsFunc(again, func(pod polldata.ListedPod) bool { return !names[pod.PodRef] }) {
			t.Errorf("got the pods %v, want %v", again, names)
		}
	})
}
