package dra

import (
	"cmp"

	"k8s.io/utils/ptr"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func trim(object *resourceSlice) *polldata.Slice {
	spec := &object.Spec
	slice := &polldata.Slice{
		Name: object.Name, Driver: input.Text(spec.Driver), Pool: input.Text(spec.Pool.Name),
		Generation: spec.Pool.Generation, SlicesInPool: spec.Pool.ResourceSliceCount, Counters: counters(spec.SharedCounters),
	}
	for _, named := range spec.Devices {
		details := cmp.Or(named.Basic, &named)
		// A name without a domain is in the driver's.
		find := func(names ...string) attribute {
			for _, name := range names {
				for _, key := range [...]string{name, spec.Driver + "/" + name} {
					if value, found := details.Attributes[key]; found {
						return value
					}
				}
			}
			return attribute{}
		}
		device := snapshot.PublishedDevice{
			Name:       input.Text(named.Name),
			UUID:       input.Text(find("uuid").String),
			ParentUUID: input.Text(find("parentUUID").String),
			Product:    input.Text(find("productName").String),
			PCIAddress: input.Text(find("resource.kubernetes.io/pciBusID", "pciBusID", "pcieBusID", "pciAddr", "parentPciAddr").String),
			NUMA:       numaNodes(find("resource.kubernetes.io/numaNode", "numaNode", "numa")),
			Shareable:  details.AllowMultipleAllocations,
		}
		for _, taint := range details.Taints {
			// The API says to take an effect that is not known for None, which only informs.
			if taint.Effect == "NoSchedule" || taint.Effect == "NoExecute" {
				device.Taints = append(device.Taints, snapshot.Taint{Key: input.Text(taint.Key), Value: input.Text(taint.Value), Effect: taint.Effect, Since: taint.TimeAdded.UTC()})
			}
		}
		device.Partition = device.ParentUUID != "" || find("parentPciAddr").String != ""
		slice.Devices = append(slice.Devices, polldata.SliceDevice{PublishedDevice: device, Consumes: counters(details.ConsumesCounters)})
	}
	return slice
}

// numaNodes leaves out the kernel's -1.
func numaNodes(value attribute) (nodes snapshot.IDSet) {
	for _, id := range append(value.Ints, ptr.Deref(value.Int, -1)) {
		if id >= 0 && id <= snapshot.MaxID {
			nodes = nodes.With(snapshot.NewIDSet(int(id)))
		}
	}
	return nodes
}

func counters(sets []counterSet) polldata.CounterSets {
	if len(sets) == 0 {
		return nil
	}
	all := polldata.CounterSets{}
	for _, set := range sets {
		amounts := map[string]int64{}
		for name, counter := range set.Counters {
			quantity, _ := sizes.ParseQuantity(counter.Value) // the API server has checked it
			amounts[name] = quantity.Value()
		}
		all[input.Text(set.Name+set.CounterSet)] = amounts
	}
	return all
}
