package differential

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	pluginapi "k8s.io/kubelet/pkg/apis/deviceplugin/v1beta1"
	memorystate "k8s.io/kubernetes/pkg/kubelet/cm/memorymanager/state"

	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// snapshot has only what an exporter can see: no init container's holding but in the state files, no device that is
// unhealthy, and no NUMA distance.
func (k *kubelet) snapshot(rejected []snapshot.Pod) *snapshot.Snapshot {
	status := k.node().Status
	state := &snapshot.State{
		Config: &k.config, KubeletVersion: "v1.37.2", HasPodStatus: true, NodeSpec: &snapshot.NodeSpec{}, Rejected: rejected,
		NodeAllocatable: sizes.Quantities(status.Allocatable), NodeCapacity: sizes.Quantities(status.Capacity), Allocatable: &snapshot.Holding{},
	}
	for _, node := range k.machine.Topology {
		for _, core := range node.Cores {
			for _, id := range core.Threads {
				state.CPUs = append(state.CPUs, snapshot.CPU{ID: id, Core: core.Threads[0], Socket: &core.SocketID, NUMA: snapshot.NewIDSet(node.Id)})
			}
		}
	}
	slices.SortFunc(state.CPUs, func(a, b snapshot.CPU) int { return cmp.Compare(a.ID, b.ID) })
	for _, pod := range k.pods {
		state.Pods = append(state.Pods, k.listPod(pod))
	}
	if k.config.CPUPolicy == "static" {
		k.countCPUs(state)
	}
	if k.config.MemoryPolicy == "Static" {
		k.countMemory(state)
	}
	for _, name := range slices.Sorted(maps.Keys(k.devices)) {
		k.countDevices(state, name)
	}
	return (&snapshot.Snapshot{Node: nodeName, State: state}).Excerpt(snapshot.TopicFit, "")
}

func refOf(pod *corev1.Pod) snapshot.PodRef {
	return snapshot.PodRef{Namespace: pod.Namespace, Name: pod.Name}
}

func (k *kubelet) listPod(spec *corev1.Pod) snapshot.Pod {
	pod := snapshot.Pod{PodRef: refOf(spec), Status: &snapshot.PodStatus{Phase: "Running", StartedAt: time.Unix(1, 0)}, Requests: sizes.Requests(spec)}
	var ofInit snapshot.IDSet
	listed := map[string]int64{}
	for i, written := range slices.Concat(spec.Spec.InitContainers, spec.Spec.Containers) {
		container := sizes.Container(&written, i < len(spec.Spec.InitContainers))
		cpus := snapshot.NewIDSet(k.cpus.GetExclusiveCPUs(string(spec.UID), written.Name).List()...)
		if container.Init {
			ofInit = ofInit.With(cpus)
			continue
		}
		container.Holding.CPUs, pod.CPUs = cpus, pod.CPUs.With(cpus)
		pod.Memory = append(pod.Memory, memoryBlocks(k.memory.GetMemory(logr.Discard(), string(spec.UID), written.Name))...)
		for name, held := range k.plugins.GetDevices(string(spec.UID), written.Name) {
			group := snapshot.DeviceGroup{Resource: name}
			for _, device := range k.devices[name] {
				if _, isHeld := held[device.ID]; !isHeld {
					continue
				}
				group.Devices, listed[name] = append(group.Devices, snapshot.Device{ID: device.ID, NUMA: numaOf(device)}), listed[name]+1
				if device.Health != pluginapi.Healthy {
					container.Unavailable = append(container.Unavailable, snapshot.UnavailableDevice{Resource: name, ID: device.ID})
				}
			}
			container.Holding.Devices = append(container.Holding.Devices, group)
		}
		pod.Containers = append(pod.Containers, container)
	}
	if kept := ofInit.Without(pod.CPUs); !kept.IsEmpty() {
		pod.KeptByInit = append(pod.KeptByInit, snapshot.KeptResource{Resource: snapshot.ResourceCPU, Count: int64(kept.Size()), CPUs: kept})
	}
	for name := range k.devices {
		if kept := pod.Counted(name) - listed[name]; kept > 0 {
			pod.KeptByInit = append(pod.KeptByInit, snapshot.KeptResource{Resource: name, Count: kept})
		}
	}
	return pod
}

func numaOf(device *pluginapi.Device) (nodes snapshot.IDSet) {
	for _, node := range device.GetTopology().GetNodes() {
		nodes = nodes.With(snapshot.NewIDSet(int(node.ID)))
	}
	return nodes
}

func memoryBlocks(blocks []memorystate.Block) (converted []snapshot.MemoryBlock) {
	for _, block := range blocks {
		converted = append(converted, snapshot.MemoryBlock{Resource: string(block.Type), Bytes: int64(block.Size), NUMA: snapshot.NewIDSet(block.NUMAAffinity...)})
	}
	return converted
}

// count adds to the account of a resource on some NUMA nodes.
func count(state *snapshot.State, resource string, numa snapshot.IDSet, allocatable, free int64) {
	i := slices.IndexFunc(state.NUMA, func(account snapshot.NUMAAccount) bool {
		return account.Resource == resource && account.NUMA.Same(numa)
	})
	if i < 0 {
		i, state.NUMA = len(state.NUMA), append(state.NUMA, snapshot.NUMAAccount{Resource: resource, NUMA: numa, Allocatable: new(int64), Free: new(int64)})
	}
	*state.NUMA[i].Allocatable += allocatable
	*state.NUMA[i].Free += free
}

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}

func (k *kubelet) countCPUs(state *snapshot.State) {
	state.Allocatable.CPUs, state.SharedPool = snapshot.NewIDSet(k.cpus.GetAllocatableCPUs().List()...), new(snapshot.NewIDSet(k.cpus.State().GetDefaultCPUSet().List()...))
	for _, cpu := range state.CPUs {
		isAllocatable := state.Allocatable.CPUs.Contains(cpu.ID)
		count(state, snapshot.ResourceCPU, cpu.NUMA, oneIf(isAllocatable), oneIf(isAllocatable && state.SharedPool.Contains(cpu.ID)))
	}
}

func (k *kubelet) countMemory(state *snapshot.State) {
	state.Allocatable.Memory = memoryBlocks(k.memory.GetAllocatableMemory(logr.Discard()))
	nodes, assignments := k.memory.State().GetMachineState(), k.memory.State().GetMemoryAssignments()
	for id := range len(nodes) {
		for name, table := range nodes[id].MemoryMap {
			if table.Allocatable > 0 {
				count(state, string(name), snapshot.NewIDSet(id), int64(table.Allocatable), int64(table.Free))
			}
		}
		group := snapshot.MemoryGroup{NUMANode: id}
		for _, pod := range k.pods {
			blocks := slices.Concat(slices.Collect(maps.Values(assignments[string(pod.UID)]))...)
			if slices.ContainsFunc(blocks, func(block memorystate.Block) bool { return slices.Contains(block.NUMAAffinity, id) }) {
				group.Group, group.Pods = snapshot.NewIDSet(nodes[id].Cells...), append(group.Pods, refOf(pod))
			}
		}
		state.MemoryGroups = append(state.MemoryGroups, group)
	}
}

func (k *kubelet) countDevices(state *snapshot.State, name string) {
	held, hasKept := map[string]bool{}, false
	for _, pod := range state.Pods {
		hasKept = hasKept || slices.ContainsFunc(pod.KeptByInit, func(kept snapshot.KeptResource) bool { return kept.Resource == name })
		for _, container := range pod.Containers {
			for _, device := range container.Holding.DevicesOf(name) {
				held[device.ID] = true
			}
		}
	}
	for _, device := range k.devices[name] {
		if isHealthy := device.Health == pluginapi.Healthy; isHealthy || held[device.ID] {
			count(state, name, numaOf(device), oneIf(isHealthy), oneIf(!held[device.ID]))
		}
	}
	for i := range state.NUMA {
		if hasKept && state.NUMA[i].Resource == name {
			state.NUMA[i].Free = nil
		}
	}
}
