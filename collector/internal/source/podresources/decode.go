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

// podBuilder gathers the entries of one pod, which a reply may repeat.
type podBuilder struct {
	own        holdingBuilder
	order      []string
	containers map[string]*holdingBuilder
}

func (d *decoder) listing(reply []byte) *polldata.Listing {
	builders := map[snapshot.PodRef]*podBuilder{}
	for field := range d.Fields(reply) {
		if field.Number != replyPods {
			continue
		}
		ref := snapshot.PodRef{Namespace: d.Last(field.Bytes, podNamespace).Text(), Name: d.Last(field.Bytes, podName).Text()}
		if builders[ref] == nil {
			builders[ref] = &podBuilder{containers: map[string]*holdingBuilder{}}
		}
		d.pod(builders[ref], field.Bytes)
	}
	listing := &polldata.Listing{Pods: make([]polldata.ListedPod, 0, len(builders))}
	for ref, builder := range builders {
		holders := append(make([]polldata.Holder, 0, 1+len(builder.order)), polldata.Holder{Holding: builder.own.build()})
		for _, name := range builder.order {
			holders = append(holders, polldata.Holder{Name: name, Holding: builder.containers[name].build()})
		}
		listing.Pods = append(listing.Pods, polldata.ListedPod{PodRef: ref, Holders: holders})
	}
	slices.SortFunc(listing.Pods, func(a, b polldata.ListedPod) int { return a.Compare(b.PodRef) })
	return listing
}

func (d *decoder) pod(pod *podBuilder, message []byte) {
	d.holding(&pod.own, message, holdingFields{cpus: podCPUs, memory: podMemory})
	for field := range d.Fields(message) {
		if field.Number != podContainers {
			continue
		}
		name := d.Last(field.Bytes, containerName).Text()
		if pod.containers[name] == nil {
			pod.containers[name] = &holdingBuilder{}
			pod.order = append(pod.order, name)
		}
		d.holding(pod.containers[name], field.Bytes, holdingFields{containerDevices, containerCPUs, containerMemory, containerClaims})
	}
}

func (d *decoder) allocatable(reply []byte) *snapshot.Holding {
	var held holdingBuilder
	d.holding(&held, reply, holdingFields{devices: allocatableDevices, cpus: allocatableCPUs, memory: allocatableMemory})
	return new(held.build())
}

// holdingFields has the numbers under which a message gives what is held, and 0 for what it cannot have.
type holdingFields struct{ devices, cpus, memory, claims protowire.Number }

func (d *decoder) holding(held *holdingBuilder, message []byte, numbers holdingFields) {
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
}

func (d *decoder) devices(held *holdingBuilder, message []byte) {
	resource := d.Last(message, devicesResource).Text()
	numa := d.topology(d.Last(message, devicesTopology).Bytes)
	for field := range d.Fields(message) {
		if field.Number == devicesIDs {
			held.addDevice(resource, snapshot.Device{ID: field.Text(), NUMA: numa})
		}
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
	for field := range d.Fields(message) {
		if field.Number != claimDevices {
			continue
		}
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
		for cdi := range d.Fields(field.Bytes) {
			if cdi.Number == draCDIDevices {
				device.CDIDevice = d.Last(cdi.Bytes, cdiName).Text()
				held.dra = append(held.dra, device)
			}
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
