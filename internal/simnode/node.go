// Package simnode is a stand-in Kubernetes node for the demo, tests and benchmarks. It serves the kubelet's gRPC
// sockets and an API server for pods, and keeps the kubelet's files, sysfs and cgroups in a directory.
//
// A Node can be driven in two ways. PutPod and the resize steps change a model, from which every reply and file is
// derived as on Kubernetes 1.37. SendPod, SetListReply and WriteFile set one of them directly. Methods are safe for
// concurrent use, and name a pod as "namespace/name".
package simnode

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"k8s.io/utils/clock"
)

// Paths on the node. Node.Path gives their place on this machine.
const (
	KubeletRoot         = "/var/lib/kubelet"
	PodResourcesSocket  = KubeletRoot + "/pod-resources/kubelet.sock"
	PodsSocket          = KubeletRoot + "/pods-api/pods-api.sock"
	AllocatedCheckpoint = KubeletRoot + "/allocated_pods_state"
	ActuatedCheckpoint  = KubeletRoot + "/actuated_pods_state"
	CPUManagerState     = KubeletRoot + "/cpu_manager_state"
	MemoryManagerState  = KubeletRoot + "/memory_manager_state"
	PodLogs             = "/var/log/pods"
	CgroupRoot          = "/sys/fs/cgroup"
	SystemDevices       = "/sys/devices/system"

	procfs           = "/proc"
	kernelInterrupts = "/sys/kernel/irq"
)

// Node is a running stand-in node.
type Node struct {
	dir     string
	clock   clock.WithTicker
	kubelet *kubelet
	api     *apiServer

	mu        sync.Mutex
	name      string
	machine   Machine
	devices   map[deviceKey]Device
	unhealthy map[deviceKey]bool
	pods      map[string]*podState
	// admissions makes the UID of a pod differ from that of an earlier one with its name.
	admissions int
	// backdate lets the demo begin with a past.
	backdate time.Duration
	// written is what the model last put in each of the kubelet's files, which are rewritten only when they change.
	written    map[string]string
	sharedPool string
	uptime     time.Duration
	cpuTimes   []cpuTime
}

// Option changes how a Node starts.
type Option func(*Node)

// WithClock sets the clock that dates pods and conditions, and that drives the demo.
func WithClock(c clock.WithTicker) Option { return func(n *Node) { n.clock = c } }

// WithMachine sets the hardware, in place of DefaultMachine.
func WithMachine(machine Machine) Option { return func(n *Node) { n.machine = machine } }

// Start runs a node with no pods in dir, whose path must be short enough to leave room for a socket's.
func Start(dir string, options ...Option) (*Node, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("starting a stand-in node: %w", err)
	}
	if !hasRoomForSockets(dir) {
		return nil, fmt.Errorf("a socket under %s would have a path of over %d bytes: use a shorter directory", dir, maxSocketPath)
	}
	n := &Node{
		dir:       dir,
		clock:     clock.RealClock{},
		name:      "sim-node",
		machine:   DefaultMachine(),
		devices:   map[deviceKey]Device{},
		unhealthy: map[deviceKey]bool{},
		pods:      map[string]*podState{},
		written:   map[string]string{},
		api:       newAPIServer(),
		kubelet:   &kubelet{pods: newPodStore(), faults: map[Method]Fault{}, calls: map[Method]int{}},
	}
	for _, option := range options {
		option(n)
	}
	n.cpuTimes = make([]cpuTime, n.machine.CPUs)
	if err := n.boot(); err != nil {
		return nil, errors.Join(fmt.Errorf("starting a stand-in node: %w", err), n.Close())
	}
	return n, nil
}

func (n *Node) boot() error {
	n.SetNodeObject(n.machine.nodeObject())
	if err := errors.Join(n.writeMachine(), n.publish(), n.StartKubelet(), n.StartAPIServer()); err != nil {
		return err
	}
	return replaceFile(n.Kubeconfig(), kubeconfigFor(n.APIServerURL()), readableByAll)
}

// Close stops the node's servers, and leaves its directory in place.
func (n *Node) Close() error {
	return errors.Join(n.StopKubelet(), n.StopAPIServer())
}

// Name returns the node's name, for --node.name.
func (n *Node) Name() string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.name
}

// SetName renames the node. Call it before anything reads Name.
func (n *Node) SetName(name string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.name = name
}

// Root returns the directory that stands for the node's "/", for --path.rootfs.
func (n *Node) Root() string { return filepath.Join(n.dir, rootDirName) }

// Path returns where a path on the node lies on this machine.
func (n *Node) Path(onNode string) string { return filepath.Join(n.Root(), onNode) }

// Kubeconfig returns the path of a kubeconfig for the node's API server.
func (n *Node) Kubeconfig() string { return filepath.Join(n.dir, "kubeconfig") }

// Calls counts what a node has been asked since it started. It leaves out what the API server refused or had intercepted.
type Calls struct {
	List, Allocatable, Get int
	WatchPods              int
	APILists, APIWatches   int
	// APIBytes is the size of the API server's lists of pods.
	APIBytes int
}

// Calls returns the counts so far.
func (n *Node) Calls() Calls {
	n.kubelet.mu.Lock()
	defer n.kubelet.mu.Unlock()
	return Calls{
		List:        n.kubelet.calls[List],
		Allocatable: n.kubelet.calls[GetAllocatableResources],
		Get:         n.kubelet.calls[Get],
		WatchPods:   n.kubelet.calls[WatchPods],
		APILists:    int(n.api.lists.Load()),
		APIWatches:  int(n.api.watches.Load()),
		APIBytes:    int(n.api.listBytes.Load()),
	}
}

func (n *Node) now() time.Time { return n.clock.Now().Add(-n.backdate).Truncate(time.Second) }

const (
	rootDirName = "root"
	// Linux allows 107 bytes and macOS 103.
	maxSocketPath = 103
)

func hasRoomForSockets(dir string) bool {
	return len(filepath.Join(dir, rootDirName, PodResourcesSocket)) <= maxSocketPath
}
