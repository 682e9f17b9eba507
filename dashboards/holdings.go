package main

import (
	"slices"

	"github.com/grafana/grafana-foundation-sdk/go/units"
)

// holdingRows appear on the node and workload dashboards. They take the labels that name a pod there.
func holdingRows(labels ...string) []row {
	labels = slices.Clip(labels)
	return []row{
		{7, []panel{list{
			title:   "Devices",
			empty:   "No container holds a device from a plugin.",
			about:   "The devices that each container holds from device plugins.",
			labels:  append(labels, "container", "resource", "device_id", "numa_node"),
			columns: []column{{query: `podresources_container_device_info`}},
		}}},
		{5, []panel{list{
			title:   "DRA devices",
			empty:   "No container holds a device through a claim.",
			about:   "The devices that each container holds through resource claims.",
			labels:  append(labels, "container", "claim", "driver", "pool", "device"),
			columns: []column{{query: `podresources_container_dra_device_info`}},
		}}},
		{6, []panel{list{
			title:   "Exclusive CPUs",
			empty:   "No pod has CPUs of its own.",
			about:   "The logical CPUs that each pod has to itself, under the static CPU manager policy.",
			labels:  append(labels, "cpuset"),
			columns: []column{{title: "CPUs", query: `podresources_pod_exclusive_cpus * ignoring (cpuset) group_right () podresources_pod_cpuset_info`}},
		}}},
		{4, []panel{list{
			title:   "Containers across NUMA nodes",
			empty:   "Every container is within one NUMA node.",
			about:   "Containers whose memory, devices and CPUs, pinned or not, do not all lie on one NUMA node.",
			labels:  append(labels, "container"),
			columns: []column{{query: `podresources_container_numa_aligned == 0`}},
		}}},
		{6, []panel{list{
			title:   "Pinned memory",
			empty:   "No pod has pinned memory.",
			about:   "Memory and huge pages under the static memory manager policy. A block on several NUMA nodes is one row.",
			labels:  append(labels, "resource", "numa_node"),
			columns: []column{{"Size", units.BytesIEC, `podresources_pod_pinned_memory_bytes`}},
		}}},
		{4, []panel{list{
			title:   "Pinned by something else",
			empty:   "Only the kubelet pins containers here.",
			about:   "Containers that an NRI plugin, a DRA driver or the platform has pinned.",
			labels:  append(labels, "container", "cpuset"),
			columns: []column{{query: `podresources_container_kernel_cpuset_info`}},
		}}},
	}
}
