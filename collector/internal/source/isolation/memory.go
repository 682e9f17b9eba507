package isolation

import (
	"os"
	"strconv"
	"strings"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// remoteMemory returns a container's anonymous memory on NUMA nodes where it has no CPU, or nil if that is unknown.
func remoteMemory(files *input.Counters, container *pinnedContainer, node *polldata.Readings) *int64 {
	if container.dirs == nil || node.Topology.Value == nil {
		return nil
	}
	local := snapshot.Holding{CPUs: container.cpus}.NUMANodes(node.Topology.Value.CPUs)
	text, _ := files.Read(container.dirs.Memory, "memory.numa_stat")
	key, unit := "anon", int64(1)
	if !node.Cgroups.Value.Unified {
		key, unit = "hierarchical_anon", int64(os.Getpagesize())
	}
	remote, found := sumOtherNodes(string(text), key, local)
	if !found || local.IsEmpty() {
		return nil
	}
	return new(remote * unit)
}

// sumOtherNodes reads one line of memory.numa_stat: "anon N0=1 N1=2" on cgroup v2, and "anon=3 N0=1 N1=2" on v1.
func sumOtherNodes(text, key string, local snapshot.IDSet) (sum int64, found bool) {
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		if len(fields) < 2 || len(fields) > snapshot.MaxID || (fields[0] != key && !strings.HasPrefix(fields[0], key+"=")) {
			continue
		}
		for _, field := range fields[1:] {
			name, digits, _ := strings.Cut(strings.TrimPrefix(field, "N"), "=")
			node, nodeErr := strconv.Atoi(name)
			amount, err := strconv.ParseUint(digits, 10, 48)
			if nodeErr != nil || err != nil {
				return 0, false
			}
			if !local.Contains(node) {
				sum += int64(amount)
			}
		}
		return sum, true
	}
	return 0, false
}
