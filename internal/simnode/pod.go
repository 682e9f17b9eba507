package simnode

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Size is requests and limits, in millicores and bytes. Zero is unset.
type Size struct{ CPURequest, CPULimit, MemoryRequest, MemoryLimit int64 }

// Guaranteed returns the size whose requests equal its limits.
func Guaranteed(millicores, bytes int64) Size { return Size{millicores, millicores, bytes, bytes} }

// Pod describes a pod and what it holds. The node does not check that it fits, so conflicts can be staged.
type Pod struct {
	Namespace, Name string
	// Size is the pod-level spec.resources.
	Size       Size
	Containers []Container
	// FinishedInit are init containers that have ended. Only their names, sizes and CPUs count.
	FinishedInit []Container
	// Static gives the pod one UID on the node and another in the API server.
	Static bool
	// OwnerKind and OwnerName are its controller's, if it has one. A Deployment owns it through a ReplicaSet.
	OwnerKind, OwnerName string
}

// Key returns "namespace/name", by which a Node's methods know the pod.
func (p Pod) Key() string { return p.Namespace + "/" + p.Name }

// Container describes a running container.
type Container struct {
	Name    string
	Sidecar bool
	Size    Size
	Env     []corev1.EnvVar
	Devices []Device
	Claims  []Claim
	// ClaimFault is what the driver says of its first claim's device, which is then unhealthy.
	ClaimFault string
	// CPUs are exclusive.
	CPUs   []int
	Memory []MemoryBlock
	Load   Load
}

// Claim is a DRA claim with one device.
type Claim struct{ Name, Driver, Pool, Device string }

// MemoryBlock is pinned Memory or HugePages. Bytes is the total over its NUMA nodes. Its JSON is the memory manager's.
type MemoryBlock struct {
	NUMA     []int  `json:"numaAffinity"`
	Resource string `json:"type"`
	Bytes    int64  `json:"size"`
}

// WholePod stands for a container's name where the pod itself is meant.
const WholePod = ""

// sizes is one stage of a pod's size, by container or WholePod.
type sizes map[string]Size

// podState is a pod as the kubelet knows it.
type podState struct {
	Pod
	apiUID, nodeUID string
	created         time.Time
	phase           corev1.PodPhase
	qosClass        corev1.PodQOSClass
	finished        time.Time
	rejection       struct{ reason, message string }

	desired, allocated, actuated   sizes
	generation, observedGeneration int64
	resizeAsked                    time.Time
	pending, inProgress            *corev1.PodCondition

	// cgroupOverrides is by container, then by file.
	cgroupOverrides map[string]map[string]string
	// counters and oomKilledAt are by container. The oldest kill is first.
	counters    map[string]counters
	oomKilledAt map[string][]time.Time
}

func (n *Node) newPodState(pod Pod) *podState {
	n.admissions++
	id := digest(fmt.Sprintf("%s/%d", pod.Key(), n.admissions))
	p := &podState{
		Pod:                pod,
		apiUID:             fmt.Sprintf("%s-%s-4%s-8%s-%s", id[:8], id[8:12], id[12:15], id[15:18], id[18:30]),
		created:            n.now(),
		phase:              corev1.PodRunning,
		desired:            sizes{WholePod: pod.Size},
		generation:         1,
		observedGeneration: 1,
		cgroupOverrides:    map[string]map[string]string{},
		counters:           map[string]counters{},
		oomKilledAt:        map[string][]time.Time{},
	}
	p.nodeUID = p.apiUID
	if pod.Static {
		p.nodeUID = id[32:]
	}
	// The kubelet lists sidecars first.
	p.Containers = slices.Concat(
		slices.DeleteFunc(slices.Clone(pod.Containers), func(c Container) bool { return !c.Sidecar }),
		slices.DeleteFunc(slices.Clone(pod.Containers), func(c Container) bool { return c.Sidecar }),
	)
	for _, container := range pod.Containers {
		p.desired[container.Name] = container.Size
	}
	p.allocated, p.actuated, p.qosClass = maps.Clone(p.desired), maps.Clone(p.desired), p.desired.qosClass()
	return p
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

func (p *podState) running() bool  { return p.phase == corev1.PodRunning }
func (p *podState) rejected() bool { return p.rejection.reason != "" }

// containerID changes with each restart.
func (p *podState) containerID(container string) string {
	return digest(p.nodeUID + container + strings.Repeat("+", len(p.oomKilledAt[container])))
}

func (s sizes) qosClass() corev1.PodQOSClass {
	isGuaranteed := func(s Size) bool {
		return s.CPULimit > 0 && s.MemoryLimit > 0 && s == Guaranteed(s.CPULimit, s.MemoryLimit)
	}
	deciding := []Size{s[WholePod]}
	if s[WholePod] == (Size{}) {
		ofContainers := maps.Clone(s)
		delete(ofContainers, WholePod)
		deciding = slices.Collect(maps.Values(ofContainers))
	}
	switch {
	case !slices.ContainsFunc(deciding, func(s Size) bool { return s != Size{} }):
		return corev1.PodQOSBestEffort
	case slices.ContainsFunc(deciding, func(s Size) bool { return !isGuaranteed(s) }):
		return corev1.PodQOSBurstable
	default:
		return corev1.PodQOSGuaranteed
	}
}

// enforced is a container's size with the limits that it inherits from its pod.
func (s sizes) enforced(container string) Size {
	size := s[container]
	size.CPULimit = cmp.Or(size.CPULimit, s[WholePod].CPULimit)
	size.MemoryLimit = cmp.Or(size.MemoryLimit, s[WholePod].MemoryLimit)
	return size
}

// total is the pod-level size where there is one, else the containers' sum. A limit needs every container to have one.
func (s sizes) total() Size {
	sum := func(field func(Size) int64, needsAll bool) int64 {
		if own := field(s[WholePod]); own > 0 {
			return own
		}
		var total int64
		for container, size := range s {
			if needsAll && container != WholePod && field(size) == 0 {
				return 0
			}
			total += field(size)
		}
		return total
	}
	return Size{
		CPURequest:    sum(func(s Size) int64 { return s.CPURequest }, false),
		CPULimit:      sum(func(s Size) int64 { return s.CPULimit }, true),
		MemoryRequest: sum(func(s Size) int64 { return s.MemoryRequest }, false),
		MemoryLimit:   sum(func(s Size) int64 { return s.MemoryLimit }, true),
	}
}
