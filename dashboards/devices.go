package main

import "github.com/grafana/grafana-foundation-sdk/go/units"

func deviceBoard() board {
	const faults = `podresources_finding{kind=~"devices?_.+|pool_unusable|conflict|release_stuck|claim_not_prepared", subject!="cpu"}`
	countOf := func(title, about, kind, color string) statPanel {
		return statPanel{title, about, `count(group by (node, subject) (podresources_finding{kind="` + kind + `"}))`, color}
	}
	ofPools := func(figure string) string {
		return `sum by (driver) (max by (node, driver, pool) (podresources_dra_devices_` + figure + `))`
	}
	return board{
		name: "devices", title: "Devices", about: "Which devices are there, who has how much of each, and are they well?", usesRules: true,
		filters: []filter{{label: "node", title: "Node", metric: "podresources_source_up", multiple: true}},
		rows: []row{
			{3, []panel{
				countOf("Unhealthy devices", "Held devices that their plugin or driver reports as unhealthy.", "device_unhealthy", "red"),
				countOf("Unavailable devices", "Held devices that the kubelet no longer offers.", "device_unavailable", "red"),
				countOf("Tainted devices", "DRA devices that their driver has tainted. A DeviceTaintRule's taints cannot be seen.", "device_tainted", "orange"),
				countOf("Lost devices", "Idle devices that the kubelet no longer offers: up to eight of a node's resource, or one where their IDs are unknown.", "device_lost", "orange"),
				statPanel{
					"Stuck pods", "Deleted pods that still hold devices or CPUs, and pods whose claims are not prepared.",
					`count(group by (namespace, pod) (podresources_finding{kind=~"release_stuck|claim_not_prepared"}))`, "orange",
				},
				statPanel{
					"Devices held twice", "Devices that two pods hold at once.",
					`sum(max by (node, resource) (podresources_assignment_conflicts{resource!="cpu"}))`, "red",
				},
			}},
			{6, []panel{
				fleetRoom("Plugin devices of these nodes", `unit="integer"`, units.Short),
				list{
					title: "DRA devices of these nodes", about: "A device that is tainted, or in an unusable pool, is not free. A pool with shared counters or capacity adds nothing to that column.",
					empty: "No driver publishes devices, or the exporters may not watch them.", labels: []string{"driver"},
					columns: []column{{"Published", "", ofPools("published")}, {"Held", "", ofPools("held")}, {"Free", "", ofPools("free")}},
				},
			}},
			{7, []panel{list{
				title: "Findings about devices", about: "Worst first. Each links to its runbook.", empty: "No device is known to be at fault.",
				labels:  []string{"kind", "node", "namespace", "pod", "subject"},
				columns: []column{{title: severityTitle, query: bySeverity(faults)}}, sortBy: severityTitle,
			}}},
			{7, []panel{graph{
				"Physical devices held, by namespace", "Each container counts for its share, so a time-sliced GPU counts once.", units.Short,
				[]line{{legend: "{{namespace}} {{resource}}", query: preferRecorded(
					`sum by (namespace, resource) (namespace_resource:podresources_container_device_share:sum)`,
					`sum by (namespace, resource) (podresources_container_device_share)`)}},
			}}},
			{9, []panel{list{
				title: "Each container's share of a physical device", about: "Each container's fraction of each physical device, for at most 1,000. Slices of unknown size have none.",
				empty: "No container holds a device.", labels: []string{"node", "namespace", "pod", "container", "resource", "parent_id"},
				columns: []column{{"Share", units.PercentUnit, `podresources_container_device_share`}},
			}}},
			{7, []panel{list{
				title: "Idle devices", about: "At most 1,000 devices that a plugin offers and no listed container holds.", empty: "Every device that a plugin offers is held.",
				labels:  []string{"node", "resource", "device_id", "numa_node", "pci_address"},
				columns: []column{{query: `podresources_device_info unless on (node, resource, device_id) podresources_container_device_info`}},
			}}},
		},
		folded: []section{{"DRA inventory", []row{{8, []panel{list{
			title: "Published devices", about: "At most 1,000 devices from the nodes' ResourceSlices.", empty: "No driver publishes devices, or the exporters may not watch them.",
			labels:  []string{"node", "driver", "device", "product", "uuid", "numa_node", "pci_address"},
			columns: []column{{query: `podresources_dra_device_info`}},
		}}}}}},
	}
}
