package prometheus

import "github.com/podresources/podresources-exporter/collector/snapshot"

// configFamilies returns what the kubelet is configured to do.
func configFamilies() []family {
	return []family{{
		name: "kubelet_config_info", labels: []string{"cpu_policy", "cpu_options", "memory_policy", "topology_policy", "topology_scope"},
		help: "The policies that the kubelet runs with, as its port gave them.",
		collect: func(snap *snapshot.Snapshot, s *series) {
			if config := snap.Config; config != nil {
				s.add(1, config.CPUPolicy, config.CPUOptionsText(), config.MemoryPolicy, config.TopologyPolicy, config.TopologyScope)
			}
		},
	}}
}
