package main

import (
	"fmt"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/units"
)

func fleet() board {
	return board{
		name: "fleet", title: "Fleet", about: "Is anything wrong, and how much is left to hand out?",
		rows: []row{
			findingTallies(),
			{8, []panel{nodesWithFindings(), graph{
				"Share assigned", "How much of what the nodes can set aside is held by pods.", units.PercentUnit,
				[]line{{legend: "{{resource}}", query: `sum by (resource) (podresources_numa_assigned)` +
					` / sum by (resource) (podresources_numa_allocatable and podresources_numa_assigned)`}},
			}}},
			{8, []panel{
				fleetRoom("Devices and exclusive CPUs", `unit!="byte"`, units.Short),
				fleetRoom("Pinned memory and huge pages", `unit="byte"`, units.BytesIEC),
			}},
			{8, []panel{
				graph{
					"Devices by namespace", "Devices held from device plugins. Each slice of a shared device counts.", units.Short,
					[]line{{legend: "{{namespace}} {{resource}}", query: `sum by (namespace, resource) (podresources_container_devices)`}},
				},
				graph{
					"Exclusive CPUs by namespace", "Logical CPUs that pods have to themselves.", units.Short,
					[]line{{legend: "{{namespace}}", query: `sum by (namespace) (podresources_pod_exclusive_cpus)`}},
				},
				graph{
					"NUMA alignment", "Of the containers that hold something with a known NUMA node, the share that lie on one.",
					units.PercentUnit, []line{{legend: "aligned", query: `avg(podresources_container_numa_aligned)`}},
				},
			}},
			{8, []panel{drift("node", "namespace", "pod"), rejections("node", "namespace", "pod")}},
			{8, []panel{unavailableDevices("node", "namespace", "pod"), conflicts("node")}},
		},
	}
}

func nodesWithFindings() list {
	var counts []string
	for _, finding := range [][2]string{
		{"blocked resize", blockedResizes},
		{"unavailable device", `podresources_container_device_unavailable`},
		{"cgroup drift", anyDrift},
		{"assignment conflict", `podresources_assignment_conflicts`},
		{"rejected pod", recentlyRejected},
		{"source down", `podresources_source_up == 0`},
		{"exporter down", `up == 0`},
	} {
		counts = append(counts, fmt.Sprintf(`label_replace(count by (node) (%s), "finding", %q, "", "")`, finding[1], finding[0]))
	}
	return list{
		title:   "Nodes that need attention",
		about:   "Every finding above, by node, and exporters that cannot be scraped. Follow a node's name to see who is affected.",
		labels:  []string{"node", "finding"},
		columns: []column{{title: "Count", query: strings.Join(counts, " or ")}},
		sortBy:  "Count",
	}
}

func fleetRoom(title, matcher, unit string) list {
	total := func(figure string) string {
		return fmt.Sprintf(`sum by (resource) (max without (instance) (podresources_numa_%s{%s}))`, figure, matcher)
	}
	return list{
		title:  title,
		about:  "The last column is the most that one container can get under the single-numa-node policy, however much is free in all.",
		labels: []string{"resource"},
		columns: []column{
			{"Allocatable", unit, total("allocatable")},
			{"Assigned", unit, total("assigned")},
			{"Free", unit, total("free")},
			{"Most free on one NUMA node", unit, `podresources_numa_free{` + matcher + `}`},
		},
	}
}
