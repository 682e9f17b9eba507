package differential

import (
	"context"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"google.golang.org/grpc"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	resourcehelper "k8s.io/component-helpers/resource"
	pluginapi "k8s.io/kubelet/pkg/apis/deviceplugin/v1beta1"
	kubeletconfig "k8s.io/kubernetes/pkg/kubelet/apis/config"
	"k8s.io/kubernetes/pkg/kubelet/cm/containermap"
	"k8s.io/kubernetes/pkg/kubelet/cm/cpumanager"
	"k8s.io/kubernetes/pkg/kubelet/cm/devicemanager"
	"k8s.io/kubernetes/pkg/kubelet/cm/memorymanager"
	"k8s.io/kubernetes/pkg/kubelet/cm/topologymanager"
	"k8s.io/kubernetes/pkg/kubelet/lifecycle"
)

// kubelet is the kubelet's own managers and its predicate handler, wired as it wires them.
type kubelet struct {
	*setup
	cpus     cpumanager.Manager
	memory   memorymanager.Manager
	plugins  *devicemanager.ManagerImpl
	handlers []lifecycle.PodAdmitHandler
	pods     []*corev1.Pod
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startKubelet writes its checkpoints where a kubelet does, so only one runs at a time.
func startKubelet(t *testing.T, s *setup) *kubelet {
	t.Helper()
	must(t, os.RemoveAll(kubeletRoot))
	ctx, log, k := t.Context(), logr.Discard(), &kubelet{setup: s}
	topology, err := topologymanager.NewManager(log, s.machine.Topology, s.config.TopologyPolicy, s.config.TopologyScope, s.config.TopologyOptions)
	must(t, err)

	k.plugins, err = devicemanager.NewManagerImpl(log, s.machine.Topology, topology)
	must(t, err)
	must(t, k.plugins.Start(log, k.activePods, ready{}, containermap.NewContainerMap(), nil))
	must(t, k.plugins.Stop(log)) // its socket is not needed
	for name := range s.devices {
		must(t, k.plugins.PluginConnected(ctx, name, plugin{name: name}))
		k.reportDevices(name)
	}

	memory := corev1.ResourceList{corev1.ResourceMemory: *resource.NewQuantity(reservedMemory, resource.BinarySI)}
	reserved := memory.DeepCopy()
	reserved[corev1.ResourceCPU] = *resource.NewQuantity(int64(s.reservedCPUs.Size()), resource.DecimalSI)
	k.cpus, err = cpumanager.NewManager(log, s.config.CPUPolicy, s.config.CPUOptions, 1000*time.Hour, &s.machine, s.reservedCPUs, reserved, kubeletRoot, topology)
	must(t, err)
	k.startCPUManager(t)
	k.memory, err = memorymanager.NewManager(log, s.config.MemoryPolicy, &s.machine, reserved, []kubeletconfig.MemoryReservation{{Limits: memory}}, kubeletRoot, topology)
	must(t, err)
	must(t, k.memory.Start(ctx, k.activePods, ready{}, nil, nil, containermap.NewContainerMap()))

	for _, provider := range []topologymanager.HintProvider{k.plugins, k.cpus, k.memory} {
		topology.AddHintProvider(log, provider)
	}
	getNode := func(context.Context, bool) (*corev1.Node, error) { return k.node(), nil }
	k.handlers = []lifecycle.PodAdmitHandler{topology, lifecycle.NewPredicateAdmitHandler(getNode, noPreemption{}, k.plugins.UpdatePluginResources)}
	return k
}

// startCPUManager waits out the static policy's first reconciliation, which runs in a goroutine and lists the pods
// twice. With a pod there, it would ask a runtime.
func (k *kubelet) startCPUManager(t *testing.T) {
	t.Helper()
	listed := make(chan struct{}, 2)
	must(t, k.cpus.Start(t.Context(), func() []*corev1.Pod {
		pods := k.pods
		select {
		case listed <- struct{}{}:
		default:
		}
		return pods
	}, ready{}, nil, nil, containermap.NewContainerMap()))
	if k.config.CPUPolicy == "static" {
		<-listed
		<-listed
	}
}

func (k *kubelet) activePods() []*corev1.Pod { return k.pods }

func (k *kubelet) reportDevices(name string) {
	k.plugins.PluginListAndWatchReceiver(logr.Discard(), name, &pluginapi.ListAndWatchResponse{Devices: k.devices[name]})
}

func (k *kubelet) node() *corev1.Node {
	capacity, allocatable := map[string]int64{"pods": k.maxPods, "cpu": int64(k.machine.NumCores)}, map[string]int64{"pods": k.maxPods}
	allocatable["cpu"], allocatable["memory"] = capacity["cpu"]-int64(k.reservedCPUs.Size()), -reservedMemory
	for _, node := range k.machine.Topology {
		huge := int64(node.HugePages[0].NumPages) * 2 * mebibyte
		allocatable["memory"] += int64(node.Memory) - huge
		allocatable[hugePages] += huge
	}
	for name, devices := range k.devices {
		capacity[name], allocatable[name] = int64(len(devices)), 0
		for _, device := range devices {
			if device.Health == pluginapi.Healthy {
				allocatable[name]++
			}
		}
	}
	list := func(amounts map[string]int64) corev1.ResourceList {
		list := corev1.ResourceList{}
		for name, amount := range amounts {
			list[corev1.ResourceName(name)] = *resource.NewQuantity(amount, resource.DecimalSI)
		}
		return list
	}
	return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: nodeName}, Status: corev1.NodeStatus{Capacity: list(capacity), Allocatable: list(allocatable)}}
}

func (k *kubelet) admit(ctx context.Context, pod *corev1.Pod) (result lifecycle.PodAdmitResult) {
	attributes := &lifecycle.PodAdmitAttributes{Pod: pod, OtherPods: slices.Clone(k.pods), Operation: lifecycle.AddOperation}
	k.pods = append(k.pods, pod)
	for _, handler := range k.handlers {
		if result = handler.Admit(ctx, attributes); !result.Admit {
			k.remove(pod.Name)
			return result
		}
	}
	// The predicate handler counts other pods by the totals in their status.
	total := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
	pod.Status = corev1.PodStatus{AllocatedResources: total, Resources: &corev1.ResourceRequirements{Requests: total}}
	return result
}

// remove also has each manager drop the pod's entries, as it would at the next admission.
func (k *kubelet) remove(name string) {
	k.pods = slices.DeleteFunc(k.pods, func(pod *corev1.Pod) bool { return pod.Name == name })
	for _, provider := range []topologymanager.HintProvider{k.plugins, k.cpus, k.memory} {
		provider.GetTopologyHints(logr.Discard(), &corev1.Pod{}, &corev1.Container{}, lifecycle.AddOperation)
	}
}

type ready struct{}

func (ready) AddSource(string) {}
func (ready) AllReady() bool   { return true }

type noPreemption struct{}

func (noPreemption) HandleAdmissionFailure(_ context.Context, _ *corev1.Pod, reasons []lifecycle.PredicateFailureReason, _ lifecycle.Operation) ([]lifecycle.PredicateFailureReason, error) {
	return reasons, nil
}

// plugin stands in for a device plugin that grants every request, and prefers no device.
type plugin struct {
	pluginapi.DevicePluginClient
	name string
}

func (p plugin) API() pluginapi.DevicePluginClient { return p }
func (p plugin) Resource() string                  { return p.name }
func (p plugin) SocketPath() string                { return p.name }

func (plugin) GetDevicePluginOptions(context.Context, *pluginapi.Empty, ...grpc.CallOption) (*pluginapi.DevicePluginOptions, error) {
	return &pluginapi.DevicePluginOptions{}, nil
}

func (plugin) Allocate(context.Context, *pluginapi.AllocateRequest, ...grpc.CallOption) (*pluginapi.AllocateResponse, error) {
	return &pluginapi.AllocateResponse{ContainerResponses: []*pluginapi.ContainerAllocateResponse{{}}}, nil
}
