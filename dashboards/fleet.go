package main

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/units"
)

func fleet() board {
	total := func(figure string) string {
		return preferRecorded(`sum by (resource) (cluster_resource:podresources_numa_`+figure+`:sum{unit!="byte"})`, `sum by (resource) (podresources_numa_`+figure+`{unit!="byte"})`)
	}
	return board{
		name: "fleet", title: "Fleet", about: "Is anything wrong, and how much is left to hand out?", usesRules: true,
		rows: []row{
			{3, findingCounts()},
			{11, []panel{findings("node", "namespace", "pod")}},
			{4, []panel{silentExporters(), blindSpots()}},
			{7, []panel{
				fleetRoom("Devices and exclusive CPUs of all nodes", `unit!="byte"`, units.Short),
				fleetRoom("Pinned memory and huge pages of all nodes", `unit="byte"`, units.BytesIEC),
			}},
			{7, []panel{
				graph{
					"Share of devices and exclusive CPUs held", "How much of the devices and exclusive CPUs is held by pods. A node whose holders are unknown counts only as room.", units.PercentUnit,
					[]line{{legend: "{{resource}}", query: total("assigned") + " / " + total("allocatable")}},
				},
				graph{
					"Plugin devices held, by namespace", "Devices held from device plugins. Each slice of a shared device counts.", units.Short,
					[]line{{legend: "{{namespace}} {{resource}}", query: preferRecorded(
						`sum by (namespace, resource) (namespace_resource:podresources_container_devices:sum)`, `sum by (namespace, resource) (podresources_container_devices)`)}},
				},
			}},
			{6, []panel{
				graph{
					"Exclusive CPUs held, by namespace", "Logical CPUs that pods have to themselves.", units.Short,
					[]line{{legend: "{{namespace}}", query: preferRecorded(
						`sum by (namespace) (namespace:podresources_pod_exclusive_cpus:sum)`, `sum by (namespace) (podresources_pod_exclusive_cpus)`)}},
				},
				graph{
					"Share of containers within one NUMA node", "Of the containers that hold something with a known NUMA node, the share that lie on one.", units.PercentUnit,
					[]line{{legend: "aligned", query: preferRecorded(`avg(cluster:podresources_container_numa_aligned:avg)`, `avg(podresources_container_numa_aligned)`)}},
				},
			}},
		},
		folded: []section{{"Rejections, drift, unavailable devices and conflicts, one by one", []row{
			{6, []panel{rejections("node", "namespace", "pod")}},
			{6, []panel{drift("node", "namespace", "pod")}},
			{6, []panel{unavailableDevices("node", "namespace", "pod")}},
			{6, []panel{conflicts("node")}},
		}}},
	}
}

func fleetRoom(title, matcher, unit string) list {
	figure := func(name, operation string) string {
		return preferRecorded(
			fmt.Sprintf(`%s by (resource) (cluster_resource:podresources_numa_%s:%[1]s{%[3]s})`, operation, name, matcher),
			fmt.Sprintf(`%s by (resource) (max by (node, resource, numa_node) (podresources_numa_%s{%s}))`, operation, name, matcher))
	}
	return list{
		title: title,
		about: "A failed device that a pod holds is assigned but not allocatable, so the columns need not add up. " +
			"The last is the most that one container can get under the single-numa-node policy.",
		empty:  "No kubelet sets any aside.",
		labels: []string{"resource"},
		columns: []column{
			{"Allocatable", unit, figure("allocatable", "sum")},
			{"Assigned", unit, figure("assigned", "sum")},
			{"Free", unit, figure("free", "sum")},
			{"Most free on one NUMA", unit, figure("free", "max")},
		},
	}
}
