package main

import "github.com/grafana/grafana-foundation-sdk/go/units"

func node() board {
	return board{
		name: "node", title: "Node", about: "What does each NUMA node have free, and who holds the rest?",
		filters: []filter{{label: "node", title: "Node", metric: "podresources_source_up"}},
		rows: []row{
			{3, findingCounts()},
			{7, []panel{findings("namespace", "pod")}},
			{3, []panel{list{
				title: "Kubelet policies", about: "What the running kubelet was started with, from its /configz.",
				empty:   "The kubelet's configuration is not read, so its policies are unknown.",
				labels:  []string{"cpu_policy", "cpu_options", "memory_policy", "topology_policy", "topology_scope"},
				columns: []column{{query: `podresources_kubelet_config_info`}},
			}}},
			{9, []panel{
				numaRoom("Devices and exclusive CPUs by NUMA node", `unit!="byte"`, units.Short),
				numaRoom("Pinned memory and huge pages by NUMA node", `unit="byte"`, units.BytesIEC),
			}},
			{7, []panel{
				graph{
					"Share of CPU and memory unrequested", "What no pod has been given, as a share of the node's allocatable. The scheduler also counts what deferred resizes ask for as taken.", units.PercentUnit,
					[]line{
						{legend: "{{resource}}", query: `max by (resource) (podresources_node_requests_free / podresources_node_requests_allocatable)`},
						{legend: "{{resource}} deferred", query: `max by (resource) (podresources_node_requests_pending / podresources_node_requests_allocatable > 0)`},
					},
				},
				graph{
					"Free physical cores", "Cores with every thread free. The full-pcpus-only option admits a pod only onto these.", units.Short,
					[]line{{legend: "NUMA node {{numa_node}}", query: `max by (numa_node) (podresources_numa_free_physical_cores)`}},
				},
				graph{
					"CPUs in the shared pool", "The logical CPUs left to every container without exclusive ones.", units.Short,
					[]line{{legend: "CPUs", query: `max(podresources_shared_pool_cpus)`}},
				},
			}},
		},
		folded: []section{
			{"Who holds what", holdingRows("namespace", "pod")},
			{"Isolation of exclusive CPUs", isolationRows()},
			{"Resizes and rejections", []row{
				{6, []panel{openResizes("namespace", "pod")}}, {5, []panel{headroom("namespace", "pod")}}, {5, []panel{rejections("namespace", "pod")}},
			}},
			{"Drift, unavailable devices and conflicts", []row{
				{5, []panel{drift("namespace", "pod")}}, {5, []panel{unavailableDevices("namespace", "pod")}}, {4, []panel{conflicts()}},
			}},
			{"What the exporter can see", sourceRows()},
		},
	}
}

func isolationRows() []row {
	foreign := func(by string) string {
		return `rate(podresources_container_foreign_cpu_seconds_total{by="` + by + `"}[$__rate_interval])`
	}
	overTime := func(title, about, by string) graph {
		return graph{title, about, units.PercentUnit, []line{{legend: "{{namespace}}/{{pod}} {{container}}", query: `max by (namespace, pod, container) (` + foreign(by) + `)`}}}
	}
	return []row{
		{7, []panel{list{
			title: "Containers with exclusive CPUs",
			about: "What other tasks and interrupts take from its CPUs, where 100% is one CPU; its cores whose other thread is someone else's; " +
				"the L3 caches that it spans; and its anonymous memory on NUMA nodes where it has no CPU.",
			empty:  "No container has CPUs of its own, or their isolation cannot be read.",
			labels: []string{"namespace", "pod", "container"},
			columns: []column{
				{"Other tasks", units.PercentUnit, foreign("tasks")},
				{"Interrupts", units.PercentUnit, foreign("interrupts")},
				{"Shared cores", "", `podresources_container_shared_cores`},
				{"L3 caches", "", `podresources_container_l3_caches`},
				{"Remote memory", units.BytesIEC, `podresources_container_remote_memory_bytes`},
			},
			sortBy: "Other tasks",
		}}},
		{7, []panel{
			overTime("CPU taken by other tasks", "Time that a container's exclusive CPUs spend on anything but the container. 100% is one CPU.", "tasks"),
			overTime("CPU taken by interrupts", "Time that a container's exclusive CPUs spend on interrupts. 100% is one CPU.", "interrupts"),
		}},
	}
}

func sourceRows() []row {
	return []row{
		{9, []panel{
			list{
				title: "Sources", about: "Whether the exporter can read each of its inputs, and when it last could.", empty: "The exporter does not answer.",
				labels: []string{"source"},
				columns: []column{
					{"Up", units.BoolYesNo, `podresources_source_up`},
					{"Last success", units.DateTimeFromNow, `1000 * podresources_source_last_success_timestamp_seconds`},
				},
			},
			list{
				title: "Checkpoints", about: "The kubelet's state files. It will not restart with a corrupt one; an absent one is normal.", empty: "They are not read.",
				labels: []string{"file", "state"}, columns: []column{{query: `podresources_checkpoint_state`}},
			},
		}},
		{6, []panel{
			blindSpots(),
			graph{
				"Source errors", "Failed reads. The exporter's check command gives the reason and the remedy.", units.CountsPerSecond,
				[]line{{legend: "{{source}}", query: `sum by (source) (rate(podresources_source_errors_total[$__rate_interval]))`}},
			},
		}},
	}
}

func numaRoom(title, matcher, unit string) list {
	room := list{
		title:  title,
		about:  "A device on two NUMA nodes has a row for that pair. A missing figure is unknown, not zero.",
		empty:  "The kubelet sets none aside.",
		labels: []string{"resource", "numa_node"},
		columns: []column{
			{"Allocatable", unit, `podresources_numa_allocatable{` + matcher + `}`},
			{"Assigned", unit, `podresources_numa_assigned{` + matcher + `}`},
			{"Free", unit, `podresources_numa_free{` + matcher + `}`},
		},
	}
	if unit == units.BytesIEC {
		room.columns = append(room.columns, column{"In kernel", unit, `podresources_numa_kernel_free`})
		room.about += " The last column is the huge pages that the kernel has left, which counts Burstable pods' too."
	}
	return room
}
