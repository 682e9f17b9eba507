package podresources

import (
	"fmt"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Field numbers of the API's messages. The tests encode with the generated code, which holds these to it.
const (
	replyPods = 1

	allocatableDevices, allocatableCPUs, allocatableMemory = 1, 2, 3

	podName, podNamespace, podContainers, podCPUs, podMemory = 1, 2, 3, 4, 5

	containerName, containerDevices, containerCPUs, containerMemory, containerClaims = 1, 2, 3, 4, 5

	devicesResource, devicesIDs, devicesTopology = 1, 2, 3
	memoryType, memorySize, memoryTopology       = 1, 2, 3
	topologyNodes, nodeID                        = 1, 1

	claimName, claimDevices                              = 2, 4
	draCDIDevices, draDriver, draPool, draName, draShare = 1, 2, 3, 4, 5
	cdiName                                              = 1
)

// decoder turns one reply into sorted values without repeats.
type decoder struct {
	input.Wire
	// topologies shares one set among the devices of a NUMA node.
	topologies map[string]snapshot.IDSet
}

func newDecoder() *decoder { return &decoder{topologies: map[string]snapshot.IDSet{}} }

func (d *decoder) listing(reply []byte) *polldata.Listing {
	pods := map[snapshot.PodRef][]byte{}
	for pod := range d.Each(reply, replyPods) {
		ref := snapshot.PodRef{Namespace: d.Last(pod.Bytes, podNamespace).Text(), Name: d.Last(pod.Bytes, podName).Text()}
		pods[ref] = merge(pods[ref], pod.Bytes)
	}
	listing := &polldata.Listing{Pods: make([]polldata.ListedPod, 0, len(pods))}
	for ref, pod := range pods {
		listing.Pods = append(listing.Pods, polldata.ListedPod{PodRef: ref, Holders: d.holders(pod)})
	}
	slices.SortFunc(listing.Pods, func(a, b polldata.ListedPod) int { return a.Compare(b.PodRef) })
	return listing
}

// merge joins the entries of a pod or a container that a reply repeats. In protobuf, two messages in a row are one.
func merge(earlier, entry []byte) []byte {
	if earlier == nil {
		return slices.Clip(entry) // so that a repeat is not written into the reply
	}
	return append(earlier, entry...)
}

func (d *decoder) holders(pod []byte) []polldata.Holder {
	var names []string
	containers := map[string][]byte{}
	for container := range d.Each(pod, podContainers) {
		name := d.Last(container.Bytes, containerName).Text()
		if _, isRepeat := containers[name]; !isRepeat {
			names = append(names, name)
		}
		containers[name] = merge(containers[name], container.Bytes)
	}
	holders := make([]polldata.Holder, 1, 1+len(names))
	holders[0].Holding = d.holding(pod, holdingFields{cpus: podCPUs, memory: podMemory})
	for _, name := range names {
		held := d.holding(containers[name], holdingFields{containerDevices, containerCPUs, containerMemory, containerClaims})
		holders = append(holders, polldata.Holder{Name: name, Holding: held})
	}
	return holders
}

func (d *decoder) allocatable(reply []byte) *snapshot.Holding {
	return new(d.holding(reply, holdingFields{devices: allocatableDevices, cpus: allocatableCPUs, memory: allocatableMemory}))
}

// holdingFields has the numbers under which a message gives what is held, and 0 for what it cannot have.
type holdingFields struct{ devices, cpus, memory, claims protowire.Number }

func (d *decoder) holding(message []byte, numbers holdingFields) snapshot.Holding {
	held := &holdingBuilder{}
	for field := range d.Fields(message) {
		switch field.Number {
		case numbers.devices:
			d.devices(held, field.Bytes)
		case numbers.cpus:
			for cpu := range d.Varints(field) {
				held.cpus = append(held.cpus, d.id("CPU", cpu))
			}
		case numbers.memory:
			d.memory(held, field.Bytes)
		case numbers.claims:
			d.claim(held, field.Bytes)
		}
	}
	return held.build()
}

func (d *decoder) devices(held *holdingBuilder, message []byte) {
	resource := d.Last(message, devicesResource).Text()
	numa := d.topology(d.Last(message, devicesTopology).Bytes)
	for id := range d.Each(message, devicesIDs) {
		held.addDevice(resource, snapshot.Device{ID: id.Text(), NUMA: numa})
	}
}

func (d *decoder) memory(held *holdingBuilder, message []byte) {
	if size := d.Last(message, memorySize).Varint; size > 0 && size <= math.MaxInt64 {
		held.memory = append(held.memory, snapshot.MemoryBlock{
			Resource: d.Last(message, memoryType).Text(),
			Bytes:    int64(size),
			NUMA:     d.topology(d.Last(message, memoryTopology).Bytes),
		})
	}
}

func (d *decoder) claim(held *holdingBuilder, message []byte) {
	claim := d.Last(message, claimName).Text()
	for field := range d.Each(message, claimDevices) {
		device := snapshot.DRADevice{
			Claim:   claim,
			Driver:  d.Last(field.Bytes, draDriver).Text(),
			Pool:    d.Last(field.Bytes, draPool).Text(),
			Device:  d.Last(field.Bytes, draName).Text(),
			ShareID: d.Last(field.Bytes, draShare).Text(),
		}
		// CDI names accumulate within a claim, so they identify a device only where nothing else does.
		if device.Device != "" {
			held.dra = append(held.dra, device)
			continue
		}
		for cdi := range d.Each(field.Bytes, draCDIDevices) {
			device.CDIDevice = d.Last(cdi.Bytes, cdiName).Text()
			held.dra = append(held.dra, device)
		}
	}
}

func (d *decoder) topology(message []byte) snapshot.IDSet {
	set, seen := d.topologies[string(message)]
	if seen || len(message) == 0 {
		return set
	}
	var nodes []int
	for field := range d.Fields(message) {
		// Some plugins pass on the kernel's -1 for a device with no NUMA node.
		if id := d.Last(field.Bytes, nodeID).Varint; field.Number == topologyNodes && id <= math.MaxInt64 {
			nodes = append(nodes, d.id("NUMA node", id))
		}
	}
	set = snapshot.NewIDSet(nodes...)
	d.topologies[string(message)] = set
	return set
}

func (d *decoder) id(kind string, id uint64) int {
	if id > snapshot.MaxID {
		d.Err = fmt.Errorf("a %s number is beyond the limit of %d", kind, snapshot.MaxID)
		return 0
	}
	return int(id)
}
