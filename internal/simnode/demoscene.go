package simnode

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// The pods that the scene and the script change.
const (
	demoTrainer     = "ml/trainer-0"
	demoWeb         = "shop/web-6d8f7c9b54-k2x7p"
	demoCache       = "shop/cache-0"
	demoSearch      = "shop/search-0"
	demoPayments    = "shop/payments-7b9c4d6f88-m5q2w"
	demoCheckout    = "shop/checkout-5f6b8d7c49-t8r4n"
	demoCatalog     = "shop/catalog-84c7f5d9b6-h6v9z"
	demoCart        = "shop/cart-69d5b7f8c4-w3j8s"
	demoInventory   = "shop/inventory-0"
	demoRecommender = "shop/recommender-c58d96b7f-p7n2d"
	demoSessions    = "shop/sessions-0"
	demoFeed        = "shop/feed-0"
	demoOrders      = "shop/orders-0"
)

// demoPod tells a pod's workload from the form of its name.
func demoPod(key string, containers ...Container) Pod {
	namespace, name, _ := strings.Cut(key, "/")
	pod := Pod{Namespace: namespace, Name: name, Containers: containers}
	for i := range containers {
		// A preview of a lower limit needs something in use.
		if container := &containers[i]; namespace == "shop" && container.Load == (Load{}) {
			container.Load = Load{Millicores: container.Size.CPURequest / 2, Anonymous: container.Size.MemoryRequest / 2}
		}
	}
	for kind, suffix := range map[string]string{"StatefulSet": `\d`, "Deployment": `\w{9,10}-\w{5}`, "Job": `[0-9a-f]{5}`, "DaemonSet": `x\w{4}`} {
		if match := regexp.MustCompile(`^([a-z-]+)-` + suffix + `$`).FindStringSubmatch(name); match != nil {
			pod.OwnerKind, pod.OwnerName = kind, match[1]
		}
	}
	return pod
}

// burstable has limits of twice its requests.
func burstable(millicores, bytes int64) Size {
	return Size{millicores, 2 * millicores, bytes, 2 * bytes}
}

// demoGPU returns one of six: 0-2 are on NUMA node 0, and 3-5 on node 1.
func demoGPU(index int) Device {
	return Device{Resource: "nvidia.com/gpu", ID: "GPU-" + digest("gpu" + strconv.Itoa(index))[:8], NUMA: []int{index / 3}}
}

func demoGPUSlice(index int) Device {
	return Device{Resource: "nvidia.com/gpu.shared", ID: demoGPU(6).ID + "::" + strconv.Itoa(index), NUMA: []int{1}}
}

func demoMIG() Device {
	return Device{Resource: "nvidia.com/mig-1g.10gb", ID: "MIG-" + digest("mig")[:8], NUMA: []int{1}}
}

// demoNIC returns one of four virtual functions: 0-1 are on NUMA node 0, and 2-3 on node 1.
func demoNIC(index int) Device {
	return Device{Resource: "intel.com/sriov", ID: fmt.Sprintf("0000:%02x:02.%d", 0x3b+0x74*(index/2), index%2), NUMA: []int{index / 2}}
}

// pinned returns a Guaranteed container with exclusive CPUs, and its memory on one NUMA node.
func pinned(name string, cpus []int, bytes int64, node int, devices ...Device) Container {
	return Container{
		Name: name, Size: Guaranteed(int64(len(cpus))*1000, bytes), CPUs: cpus, Devices: devices,
		Memory: []MemoryBlock{{[]int{node}, Memory, bytes}},
	}
}

func withHugePages(c Container, bytes int64) Container {
	c.Memory = append(c.Memory, MemoryBlock{c.Memory[0].NUMA, HugePages, bytes})
	return c
}

func under(load Load, c Container) Container {
	c.Load = load
	return c
}

func (d *Demo) accelerator(claim string, index int) []Claim {
	return []Claim{{Name: claim + "-accelerator", Driver: "accel.example.com", Pool: d.Name(), Device: "accel-" + strconv.Itoa(index)}}
}

// harmedPods each get a resize that goes through and then does harm.
func harmedPods() []Pod {
	fromLimit := corev1.EnvVar{Name: "GOMEMLIMIT", ValueFrom: &corev1.EnvVarSource{ResourceFieldRef: &corev1.ResourceFieldSelector{Resource: "limits.memory"}}}
	return []Pod{
		demoPod(demoSessions, Container{Name: "store", Size: burstable(100, 512*MiB), Load: Load{Millicores: 50, Anonymous: 490 * MiB}}),
		demoPod(demoFeed, Container{Name: "render", Size: burstable(400, 256*MiB), Load: Load{Millicores: 600, Anonymous: 120 * MiB}}),
		demoPod(demoOrders, Container{Name: "api", Size: burstable(100, 512*MiB), Env: []corev1.EnvVar{fromLimit}}),
	}
}

func (d *Demo) residents() []Pod {
	kubeProxy := demoPod("kube-system/kube-proxy-"+d.Name(), Container{Name: "kube-proxy", Size: Size{CPURequest: 100}})
	kubeProxy.Static = true
	recommender := demoPod(demoRecommender, Container{Name: "api"}, Container{Name: "features", Size: Size{CPURequest: 100, CPULimit: 400}})
	recommender.Size = burstable(500, GiB)
	// A service of the host and a network queue both run on one of its CPUs.
	gateway := demoPod("edge/gateway-0", under(Load{Millicores: 1200, Anonymous: 2 * GiB, ForeignTasks: 550, Interrupts: 80},
		withHugePages(pinned("dataplane", CPURange(16, 19), 4*GiB, 1, demoNIC(2)), GiB)))
	// It has half of one core. Its claim, which no topology policy aligns, and some of its memory are on the other NUMA node.
	embedder := under(Load{Millicores: 2100, Anonymous: 5 * GiB, Remote: 768 * MiB, ForeignTasks: 10, Interrupts: 2}, pinned("embed", CPURange(10, 12), 8*GiB, 0))
	embedder.Claims = d.accelerator("embedder", 2)
	gateway.FinishedInit = []Container{{Name: "calibrate", Size: Guaranteed(2000, GiB), CPUs: CPURange(30, 31)}}
	return append(harmedPods(),
		kubeProxy,
		demoPod(demoTrainer,
			Container{Name: "uploader", Sidecar: true, Size: Guaranteed(500, 512*MiB), Memory: []MemoryBlock{{[]int{0}, Memory, 512 * MiB}}},
			under(Load{Millicores: 7400, Anonymous: 19 * GiB, ForeignTasks: 15, Interrupts: 5},
				withHugePages(pinned("train", CPURange(2, 9), 24*GiB, 0, demoGPU(0), demoGPU(1), demoNIC(0)), GiB))),
		demoPod("ml/embedder-0", embedder),
		demoPod("ml/ranker-0", Container{Name: "rank", Size: burstable(1000, 4*GiB), Devices: []Device{demoGPU(2)}}),
		demoPod("ml/notebook-0", Container{Name: "jupyter", Size: burstable(500, 2*GiB), Devices: []Device{demoGPUSlice(0)}}),
		demoPod("ml/notebook-1", Container{Name: "jupyter", Size: burstable(500, 2*GiB), Devices: []Device{demoGPUSlice(1), demoGPUSlice(2)}}),
		// Nothing on the node tells what part of a GPU a MIG slice is.
		demoPod("ml/notebook-2", Container{Name: "jupyter", Size: burstable(100, GiB), Devices: []Device{demoMIG()}}),
		demoPod("ml/inference-7f4d8b6c95-z9c4l", Container{Name: "serve", Size: burstable(1000, 4*GiB), Claims: d.accelerator("inference", 0)}),
		demoPod("ml/transcriber-0", Container{
			Name: "serve", Size: Size{MemoryRequest: GiB}, ClaimFault: "uncorrectable ECC errors", Claims: d.accelerator("transcriber", 1),
		}),
		gateway,
		// It was given the gateway's NIC a second time.
		demoPod("edge/flow-logger-x4b7q", Container{Name: "capture", Size: burstable(100, 128*MiB), Devices: []Device{demoNIC(2)}}),
		demoPod(demoWeb, Container{Name: "proxy", Sidecar: true, Size: burstable(100, 64*MiB)}, Container{Name: "app", Size: burstable(500, 512*MiB)}),
		demoPod(demoCache, Container{Name: "redis", Size: burstable(250, GiB), Load: Load{Millicores: 150, Anonymous: 1310 * MiB, Cache: 120 * MiB}}),
		demoPod(demoSearch, Container{Name: "index", Size: burstable(500, 2*GiB)}),
		demoPod(demoPayments, Container{Name: "api", Size: burstable(250, 256*MiB)}),
		demoPod(demoCheckout, Container{Name: "api", Size: burstable(250, 256*MiB)}),
		demoPod(demoCatalog, Container{Name: "api", Size: burstable(500, 512*MiB)}),
		demoPod(demoCart, Container{Name: "api", Size: burstable(250, 128*MiB)}),
		demoPod(demoInventory, Container{Name: "db", Size: burstable(250, GiB), Load: Load{Millicores: 100, Anonymous: 420 * MiB, Cache: 760 * MiB}}),
		recommender,
	)
}

// setScene starts the pods that stay, and the faults that never mend. Nothing else uses the node yet.
func (d *Demo) setScene() error {
	d.AddDevices(demoGPU(3), demoGPU(4), demoGPU(5), demoGPUSlice(3), demoNIC(1), demoNIC(3))
	accelerators := map[string]map[string]any{}
	for i := range 4 {
		accelerators["accel-"+strconv.Itoa(i)] = map[string]any{
			"uuid": demoGPU(10 + i).ID, "productName": "Example A1",
			"resource.kubernetes.io/pciBusID": fmt.Sprintf("0000:%02x:00.0", 0x3d+0x20*i), "resource.kubernetes.io/numaNode": i / 2,
		}
	}
	d.SetSlices("v1", Slice("accel.example.com", d.Name(), accelerators, DeviceTaint{Device: "accel-3", Key: "accel.example.com/overheated", Effect: "NoSchedule"}))
	d.SetNodeObject(d.nodeObject())
	ago := func(age time.Duration, step func() error) error {
		d.backdate = age
		defer func() { d.backdate = 0 }()
		return step()
	}
	return errors.Join(
		ago(26*time.Hour, func() error { return d.PutPod(d.residents()...) }),
		ago(42*time.Minute, func() error { return d.askResize(demoTrainer, "train", Guaranteed(12_000, 24*GiB)) }),
		ago(18*time.Minute, func() error { return d.askResize(demoWeb, "app", burstable(10_000, 512*MiB)) }),
		ago(7*time.Minute, func() error {
			return errors.Join(d.askResize(demoCache, "redis", burstable(250, 512*MiB)), d.actuateResize(demoCache))
		}),
		ago(90*time.Second, d.rejectTrainer),
		d.SetDeviceHealth(demoGPU(2).Resource, demoGPU(2).ID, false),
		d.ensureLines(SystemDevices+"/node", map[string]string{
			"node0/hugepages/hugepages-2048kB/free_hugepages": "512", "node1/hugepages/hugepages-2048kB/free_hugepages": "384",
		}),
		d.SetCgroup(demoSearch, "index", "memory.max", strconv.FormatInt(3*GiB, 10)),
		d.SetCgroup("edge/flow-logger-x4b7q", "capture", "cpuset.cpus.effective", "15"), // as an NRI plugin would
		d.SetCgroup(demoPayments, WholePod, "cpu.max", "20000 100000"),
	)
}

// rejectTrainer asks for more CPUs than either NUMA node has free.
func (d *Demo) rejectTrainer() error {
	trainer := demoPod("ml/trainer-1", Container{Name: "train", Size: Guaranteed(14_000, 24*GiB), Devices: []Device{demoGPU(4), demoGPU(5)}})
	return d.RejectPod(trainer, "TopologyAffinityError", "Resources cannot be allocated with Topology locality")
}

// askResize asks for a size, and has the kubelet answer at once.
func (d *Demo) askResize(pod, container string, size Size) error {
	if err := d.AskResize(pod, container, size); err != nil {
		return err
	}
	return d.answerResize(pod)
}

// nodeObject counts the devices that the plugins offer when the demo starts, of which one GPU is unhealthy.
func (d *Demo) nodeObject() *corev1.Node {
	node := d.machine.nodeObject()
	node.Status.NodeInfo.KubeletVersion, node.Status.Capacity = "v1.37.2", node.Status.Allocatable.DeepCopy()
	for _, devices := range []struct {
		resource     string
		all, healthy int64
	}{{demoGPU(0).Resource, 6, 5}, {demoGPUSlice(0).Resource, 4, 4}, {demoMIG().Resource, 1, 1}, {demoNIC(0).Resource, 4, 4}} {
		node.Status.Capacity[corev1.ResourceName(devices.resource)] = *resource.NewQuantity(devices.all, resource.DecimalSI)
		node.Status.Allocatable[corev1.ResourceName(devices.resource)] = *resource.NewQuantity(devices.healthy, resource.DecimalSI)
	}
	return node
}
