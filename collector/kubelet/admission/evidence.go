package admission

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func (m *machine) hasRejected(reason string) bool {
	return slices.ContainsFunc(m.Rejected, func(pod snapshot.Pod) bool {
		return pod.Status != nil && pod.Status.Rejection != nil && pod.Status.Rejection.Reason == reason
	})
}

// possibleFullCores says whether full-pcpus-only may be off, on, or either.
func (m *machine) possibleFullCores() []bool {
	hasHalfCore := false
	for _, container := range snapshot.EachContainer(m.Pods) {
		hasHalfCore = hasHalfCore || container.Holding.CPUs.Size()%m.threadsInCore != 0
	}
	if refused := m.hasRejected("SMTAlignmentError"); refused != hasHalfCore {
		return []bool{refused}
	}
	return []bool{false, true}
}

// ruledOutByPods returns the settings that the node's pods contradict. Memory shows nothing, as the memory manager may go
// beyond the topology manager's choice under any policy.
func (m *machine) ruledOutByPods() map[topologySettings]bool {
	ruledOut := map[topologySettings]bool{}
	if m.hasRejected("TopologyAffinityError") {
		for _, scope := range topologyScopes() {
			ruledOut[topologySettings{policyNone, scope}] = true
			ruledOut[topologySettings{policyBestEffort, scope}] = true
		}
	}
	// addSpread takes one resource of a container or pod that has no NUMA node in common to all that it holds.
	addSpread := func(scope string, held snapshot.Quantity) {
		ruledOut[topologySettings{policySingleNode, scope}] = true
		if held.Amount > 0 && m.fitsOneNode(held) {
			ruledOut[topologySettings{policyRestricted, scope}] = true
		}
	}
	for i := range m.Pods {
		pod := &m.Pods[i]
		podNodes := m.allNodes()
		var podResources []string
		for j := range pod.Containers {
			common, held := m.commonNodes(pod.Containers[j].Holding)
			for _, quantity := range held {
				if common == 0 {
					addSpread(scopeContainer, quantity)
				}
				podResources = append(podResources, quantity.Resource)
			}
			podNodes &= common
		}
		for _, resource := range podResources {
			if podNodes == 0 {
				addSpread(scopePod, snapshot.Quantity{Resource: resource, Amount: pod.Counted(resource)})
			}
		}
	}
	return ruledOut
}

// commonNodes returns the NUMA nodes that each of a container's CPUs and devices is on, and how many of those it has.
func (m *machine) commonNodes(holding snapshot.Holding) (common mask, held snapshot.Quantities) {
	common = m.allNodes()
	if count := holding.CPUs.Size(); count > 0 && m.CPUs != nil {
		held = append(held, snapshot.Quantity{Resource: snapshot.ResourceCPU, Amount: int64(count) * millicores})
		for _, cpu := range m.CPUs {
			if holding.CPUs.Contains(cpu.ID) {
				common &= m.cpuNode(cpu)
			}
		}
	}
	for _, group := range holding.Devices {
		if !m.isAligned(group.Resource) {
			continue
		}
		held = append(held, snapshot.Quantity{Resource: group.Resource, Amount: int64(group.Count())})
		for _, device := range group.Devices {
			if !device.NUMA.IsEmpty() {
				common &= m.mask(device.NUMA)
			}
		}
	}
	return common, held
}

func (m *machine) fitsOneNode(quantity snapshot.Quantity) bool {
	whole := m.emptied()
	return slices.ContainsFunc(m.numaNodes, func(node int) bool {
		size, known := whole.freeOn(snapshot.NewIDSet(node), quantity.Resource)
		return known && size >= quantity.Amount
	})
}
