package simnode

import (
	"math/rand/v2"
	"slices"

	podresourcesv1 "k8s.io/kubelet/pkg/apis/podresources/v1"
)

func (n *Node) publishReplies() {
	list := &podresourcesv1.ListPodResourcesResponse{}
	for _, p := range n.runningPods() {
		pod := &podresourcesv1.PodResources{Namespace: p.Namespace, Name: p.Name}
		for _, c := range p.Containers {
			pod.Containers = append(pod.Containers, &podresourcesv1.ContainerResources{
				Name: c.Name, Devices: deviceEntries(c.Devices), CpuIds: cpuIDs(c.CPUs), Memory: memoryEntries(c.Memory),
				DynamicResources: claimEntries(p.Namespace, c.Claims),
			})
		}
		list.PodResources = append(list.PodResources, pod)
	}

	var healthy []Device
	for key, device := range n.devices {
		if !n.unhealthy[key] {
			healthy = append(healthy, device)
		}
	}
	allocatable := &podresourcesv1.AllocatableResourcesResponse{
		Devices: deviceEntries(healthy), CpuIds: cpuIDs(CPURange(n.machine.ReservedCPUs, n.machine.CPUs-1)),
	}
	for node := range n.machine.NUMANodes {
		allocatable.Memory = append(allocatable.Memory, memoryEntries(n.machine.memoryOfNode(node))...)
	}
	n.kubelet.modelled.list.Store(list)
	n.kubelet.modelled.allocatable.Store(allocatable)
}

// deviceEntries has one entry for each device and NUMA node, as the kubelet does.
func deviceEntries(devices []Device) []*podresourcesv1.ContainerDevices {
	var entries []*podresourcesv1.ContainerDevices
	for _, device := range devices {
		add := func(on *podresourcesv1.TopologyInfo) {
			entries = append(entries, &podresourcesv1.ContainerDevices{ResourceName: device.Resource, DeviceIds: []string{device.ID}, Topology: on})
		}
		if len(device.NUMA) == 0 {
			add(nil)
		}
		for _, node := range device.NUMA {
			add(topology(node))
		}
	}
	return entries
}

func memoryEntries(blocks []MemoryBlock) []*podresourcesv1.ContainerMemory {
	var entries []*podresourcesv1.ContainerMemory
	for _, block := range blocks {
		entries = append(entries, &podresourcesv1.ContainerMemory{MemoryType: block.Resource, Size: uint64(block.Bytes), Topology: topology(block.NUMA...)})
	}
	return entries
}

func claimEntries(namespace string, claims []Claim) []*podresourcesv1.DynamicResource {
	var entries []*podresourcesv1.DynamicResource
	for _, claim := range claims {
		entries = append(entries, &podresourcesv1.DynamicResource{
			ClaimName: claim.Name, ClaimNamespace: namespace,
			ClaimResources: []*podresourcesv1.ClaimResource{{
				DriverName: claim.Driver, PoolName: claim.Pool, DeviceName: claim.Device,
				CdiDevices: []*podresourcesv1.CDIDevice{{Name: claim.Driver + "/device=" + claim.Device}},
			}},
		})
	}
	return entries
}

func topology(nodes ...int) *podresourcesv1.TopologyInfo {
	info := &podresourcesv1.TopologyInfo{}
	for _, node := range nodes {
		info.Nodes = append(info.Nodes, &podresourcesv1.NUMANode{ID: int64(node)})
	}
	return info
}

func cpuIDs(cpus []int) []int64 {
	ids := make([]int64, len(cpus))
	for i, cpu := range cpus {
		ids[i] = int64(cpu)
	}
	return ids
}

// shuffled stands for the kubelet's walks over Go maps, which give another order on each call.
func shuffled[T any](items []T) []T {
	items = slices.Clone(items)
	rand.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

// shuffledPod shares all that it can with pod, since a reply can be tens of megabytes.
func shuffledPod(pod *podresourcesv1.PodResources) *podresourcesv1.PodResources {
	copied := &podresourcesv1.PodResources{Name: pod.GetName(), Namespace: pod.GetNamespace(), CpuIds: shuffled(pod.GetCpuIds()), Memory: pod.GetMemory()}
	for _, c := range pod.GetContainers() {
		copied.Containers = append(copied.Containers, &podresourcesv1.ContainerResources{
			Name: c.GetName(), Devices: shuffled(c.GetDevices()), CpuIds: shuffled(c.GetCpuIds()),
			Memory: c.GetMemory(), DynamicResources: c.GetDynamicResources(),
		})
	}
	return copied
}
