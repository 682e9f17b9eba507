package differential

import (
	"fmt"
	"math/rand/v2"
	"slices"

	cadvisor "github.com/google/cadvisor/lib/model"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	pluginapi "k8s.io/kubelet/pkg/apis/deviceplugin/v1beta1"
	"k8s.io/utils/cpuset"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	nodeName  = "node"
	mebibyte  = 1 << 20
	hugePages = "hugepages-2Mi"
	// gpu is on single NUMA nodes, nic on one or two, and token on none.
	gpu, nic, token = "example.com/gpu", "example.com/nic", "example.com/token"
)

type dice struct{ *rand.Rand }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func oneOf[T any](d dice, values ...T) T { return values[d.IntN(len(values))] }

// setup is a random machine, with its kubelet's configuration.
type setup struct {
	machine      cadvisor.MachineInfo
	config       snapshot.KubeletConfig
	reservedCPUs cpuset.CPUSet
	devices      map[string][]*pluginapi.Device
	maxPods      int64
	// cpusInNode and memoryInNode scale the pods.
	cpusInNode   int
	memoryInNode int
}

// reservedMemory is on the first NUMA node.
const reservedMemory = 256 * mebibyte

func (d dice) setup() *setup {
	s := &setup{config: d.config(), devices: map[string][]*pluginapi.Device{}, maxPods: oneOf[int64](d, 4, 110, 110, 110, 110, 110)}
	nodes := oneOf(d, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 3, 4, 4, 4, 4, 4, 5, 6, 7, 8)
	d.addNUMANodes(s, nodes)
	d.addDistances(s)
	for reserved := 1 + d.IntN(min(3, s.machine.NumCores-1)); s.reservedCPUs.Size() < reserved; {
		s.reservedCPUs = s.reservedCPUs.Union(cpuset.New(d.IntN(s.machine.NumCores)))
	}
	add := func(name string, numa ...int) {
		device := &pluginapi.Device{ID: fmt.Sprint(len(s.devices[name])), Health: pluginapi.Healthy}
		if numa != nil {
			device.Topology = &pluginapi.TopologyInfo{}
		}
		for _, node := range slices.Compact(numa) {
			device.Topology.Nodes = append(device.Topology.Nodes, &pluginapi.NUMANode{ID: int64(node)})
		}
		s.devices[name] = append(s.devices[name], device)
	}
	gpusInNode := 1 + d.IntN(4)
	for node := range nodes {
		for range oneOf(d, gpusInNode, gpusInNode, gpusInNode, 0, 1) {
			add(gpu, node)
		}
	}
	add(gpu, d.IntN(nodes))
	for range 2 + d.IntN(4) {
		if add(token); d.chance(25) {
			add(nic, d.IntN(nodes), d.IntN(nodes))
		} else {
			add(nic, d.IntN(nodes))
		}
	}
	if d.chance(5) {
		add(nic)
	}
	return s
}

func (d dice) addNUMANodes(s *setup, nodes int) {
	threads, cores := oneOf(d, 1, 2, 2, 2, 4), 2+d.IntN(5)
	s.cpusInNode, s.memoryInNode = threads*cores, oneOf(d, 2048, 4096, 8192)
	// A socket has one NUMA node or several, numbered in a row or in turn. In a virtual machine, a node has several sockets.
	socketOf := func(node, _ int) int { return node }
	switch layout := d.IntN(8); {
	case layout == 0:
		socketOf = func(int, int) int { return 0 }
	case layout == 1 && nodes%2 == 0:
		socketOf = func(node, _ int) int { return node / 2 }
	case layout == 2 && nodes%2 == 0:
		socketOf = func(node, _ int) int { return node % 2 }
	case layout == 3 && cores%2 == 0:
		socketOf = func(node, core int) int { return 2*node + core%2 }
	}
	siblingsAdjoin, sockets := d.chance(50), map[int]bool{}
	for id := range nodes {
		node := cadvisor.Node{Id: id, Memory: uint64(oneOf(d, s.memoryInNode, s.memoryInNode, s.memoryInNode, s.memoryInNode/2)) * mebibyte}
		node.HugePages = []cadvisor.HugePagesInfo{{PageSize: 2048, NumPages: oneOf[uint64](d, 0, 64, 128, 128)}}
		for i := range cores {
			core := cadvisor.Core{Id: id*cores + i, SocketID: socketOf(id, i)}
			for thread := range threads {
				if siblingsAdjoin {
					core.Threads = append(core.Threads, core.Id*threads+thread)
				} else {
					core.Threads = append(core.Threads, core.Id+thread*nodes*cores)
				}
			}
			node.Cores, sockets[core.SocketID] = append(node.Cores, core), true
		}
		s.machine.Topology = append(s.machine.Topology, node)
	}
	s.machine.NumCores, s.machine.NumSockets = nodes*s.cpusInNode, len(sockets)
}

func (d dice) config() snapshot.KubeletConfig {
	config := snapshot.KubeletConfig{
		CPUPolicy: oneOf(d, "none", "static", "static", "static", "static"), MemoryPolicy: oneOf(d, "None", "Static", "Static"),
		TopologyPolicy: oneOf(d, "none", "best-effort", "restricted", "single-numa-node"), TopologyScope: oneOf(d, "container", "pod"),
	}
	if config.CPUPolicy == "static" {
		config.CPUOptions = map[string]string{"full-pcpus-only": fmt.Sprint(d.chance(30)), "strict-cpu-reservation": fmt.Sprint(d.chance(30))}
		if d.chance(4) {
			config.CPUOptions[oneOf(d, "distribute-cpus-across-numa", "prefer-align-cpus-by-uncorecache")] = "true"
		}
	}
	if d.chance(4) {
		config.TopologyOptions = map[string]string{"prefer-closest-numa-nodes": "true"}
	}
	return config
}

// hasOptionWithoutFlag reports whether an option is on that fit does not try while the configuration is unknown.
func (s *setup) hasOptionWithoutFlag() bool {
	return len(s.config.CPUOptions) > 2 || len(s.config.TopologyOptions) > 0
}

func (d dice) addDistances(s *setup) {
	for i := range s.machine.Topology {
		for j := range s.machine.Topology {
			distance := oneOf[uint64](d, 12, 20, 32)
			if i == j {
				distance = 10
			}
			s.machine.Topology[i].Distances = append(s.machine.Topology[i].Distances, distance)
		}
	}
}

func (d dice) pod(s *setup, name string) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "test", Name: name, UID: types.UID(name)}, Spec: corev1.PodSpec{NodeName: nodeName}}
	inits, mains := oneOf(d, 0, 0, 0, 0, 1, 1, 2), oneOf(d, 1, 1, 1, 2, 2, 3)
	for i := range inits + mains {
		container := d.container(s, fmt.Sprint("c", i), inits+mains == 1)
		if i >= inits {
			pod.Spec.Containers = append(pod.Spec.Containers, container)
			continue
		}
		if d.chance(40) {
			container.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		}
		pod.Spec.InitContainers = append(pod.Spec.InitContainers, container)
	}
	switch kind := d.IntN(100); {
	case kind < 12:
		pod.Spec.Containers[0].Resources.Requests[corev1.ResourceCPU] = resource.MustParse("100m")
	case kind < 14:
		size := corev1.ResourceList{corev1.ResourceCPU: *resource.NewQuantity(int64(s.cpusInNode), ""), corev1.ResourceMemory: resource.MustParse("2Gi")}
		pod.Spec.Resources = &corev1.ResourceRequirements{Requests: size, Limits: size}
	case kind < 17:
		pod.Spec.Overhead = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("250m"), corev1.ResourceMemory: resource.MustParse("120Mi")}
	}
	return pod
}

func (d dice) container(s *setup, name string, alone bool) corev1.Container {
	// upTo is mostly small, and now and then more than a NUMA node has.
	upTo := func(inNode int) int {
		if d.chance(8) || (alone && d.chance(15)) {
			return 1 + d.IntN(2*inNode)
		}
		return 1 + d.IntN(max(inNode/2, 1))
	}
	cpus := upTo(s.cpusInNode)
	if threads := len(s.machine.Topology[0].Cores[0].Threads); s.config.CPUOptions["full-pcpus-only"] == "true" && d.chance(90) {
		cpus = (cpus + threads - 1) / threads * threads
	}
	asks := map[string]string{"cpu": fmt.Sprint(cpus), "memory": fmt.Sprint(64*upTo(s.memoryInNode/64), "Mi")}
	if d.chance(15) {
		asks["cpu"] = oneOf(d, "500m", "1500m")
	}
	if d.chance(1) {
		asks["memory"] = oneOf(d, "0.1Gi", "0.5Gi")
	}
	// The kubelet's merging takes the product of all hints, which on many NUMA nodes takes minutes for four resources.
	isCheap := len(s.machine.Topology) <= 4 || s.config.TopologyPolicy == "none" || s.config.TopologyPolicy == "single-numa-node"
	for _, other := range []struct {
		name    string
		percent int
		amounts []string
	}{
		{gpu, 30, []string{"0", "1", "1", "1", "1", "1", "2", "2", "3", "4"}}, {hugePages, 8, []string{"32Mi", "128Mi", "320Mi"}},
		{nic, 8, []string{"1", "1", "2"}}, {token, 8, []string{"1", "2"}},
	} {
		if d.chance(other.percent) && (isCheap || other.name == token || (other.name == gpu && (s.config.MemoryPolicy == "None" || s.config.CPUPolicy == "none"))) {
			asks[other.name] = oneOf(d, other.amounts...)
		}
	}
	limits := corev1.ResourceList{}
	for name, text := range asks {
		written := resource.MustParse(text)
		limits[corev1.ResourceName(name)] = resource.MustParse(written.String()) // as the API server stores it
	}
	return corev1.Container{Name: name, Resources: corev1.ResourceRequirements{Limits: limits, Requests: limits.DeepCopy()}}
}
