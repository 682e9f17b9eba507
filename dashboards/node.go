package main

import "github.com/grafana/grafana-foundation-sdk/go/units"

func node() board {
	return board{
		name: "node", title: "Node", about: "What does each NUMA node have free, and who holds the rest?",
		filters: []filter{{label: "node", title: "Node", metric: "podresources_source_up"}},
		rows: []row{
			findingTallies(),
			{9, []panel{
				numaRoom("Devices and exclusive CPUs by NUMA node", `unit!="byte"`, units.Short),
				numaRoom("Pinned memory and huge pages by NUMA node", `unit="byte"`, units.BytesIEC),
			}},
			{9, []panel{exclusiveCPUs("namespace", "pod"), devices("namespace", "pod")}},
			{7, []panel{openResizes("namespace", "pod"), rejections("namespace", "pod")}},
			{7, []panel{drift("namespace", "pod"), unavailableDevices("namespace", "pod"), conflicts()}},
			{7, []panel{pinnedMemory("namespace", "pod"), claimedDevices("namespace", "pod"), misaligned("namespace", "pod")}},
			{7, []panel{
				graph{
					"Free physical cores", "Cores with every thread free. The full-pcpus-only option admits a pod only onto these.", units.Short,
					[]line{{legend: "NUMA node {{numa_node}}", query: `max by (numa_node) (podresources_numa_free_physical_cores)`}},
				},
				graph{
					"Shared pool", "The logical CPUs left to every container without exclusive ones.", units.Short,
					[]line{{legend: "CPUs", query: `max(podresources_shared_pool_cpus)`}},
				},
			}},
			{8, []panel{
				list{
					title: "Sources", about: "Whether the exporter can read each of its inputs, and when it last could.",
					labels: []string{"source"},
					columns: []column{
						{"Up", units.BoolYesNo, `podresources_source_up`},
						{"Last success", units.DateTimeFromNow, `1000 * podresources_source_last_success_timestamp_seconds`},
					},
				},
				graph{
					"Source errors", "Failed reads. The exporter's check command gives the reason and the remedy.", units.CountsPerSecond,
					[]line{{legend: "{{source}}", query: `sum by (source) (rate(podresources_source_errors_total[$__rate_interval]))`}},
				},
				list{
					title: "Checkpoints", about: "The kubelet's state files. It will not restart with a corrupt one; an absent one is normal.",
					labels: []string{"file", "state"}, columns: []column{{query: `podresources_checkpoint_state`}},
				},
			}},
		},
	}
}

func numaRoom(title, matcher, unit string) list {
	return list{
		title:  title,
		about:  "A device on two NUMA nodes has a row for that pair. A missing figure is unknown, not zero.",
		labels: []string{"resource", "numa_node"},
		columns: []column{
			{"Allocatable", unit, `podresources_numa_allocatable{` + matcher + `}`},
			{"Assigned", unit, `podresources_numa_assigned{` + matcher + `}`},
			{"Free", unit, `podresources_numa_free{` + matcher + `}`},
		},
	}
}
