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

// notRuledOut leaves out the configurations that the node's pods contradict.
func (m *machine) notRuledOut(all []configuration) []configuration {
	spread := m.spreadByScope()
	return slices.DeleteFunc(slices.Clone(all), func(c configuration) bool {
		switch c.policy {
		case policySingleNode:
			return len(spread[c.scope]) > 0
		case policyRestricted:
			return slices.ContainsFunc(spread[c.scope], m.fitsOneNode)
		default:
			return m.hasRejected("TopologyAffinityError")
		}
	})
}

// spreadByScope returns the CPUs and devices of each container, and each pod, that has no NUMA node in common to all of
// them. Memory shows nothing, as the memory manager may go beyond the topology manager's choice under any policy.
func (m *machine) spreadByScope() map[string]snapshot.Quantities {
	spread := map[string]snapshot.Quantities{}
	for i := range m.Pods {
		pod := &m.Pods[i]
		podNodes := m.allNodes()
		var ofPod snapshot.Quantities
		for j := range pod.Containers {
			common, held := m.commonNodes(pod.Containers[j].Holding)
			if common == 0 {
				spread[scopeContainer] = append(spread[scopeContainer], held...)
			}
			for _, quantity := range held {
				ofPod = append(ofPod, snapshot.Quantity{Resource: quantity.Resource, Amount: pod.Counted(quantity.Resource)})
			}
			podNodes &= common
		}
		if podNodes == 0 {
			spread[scopePod] = append(spread[scopePod], ofPod...)
		}
	}
	return spread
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
	return quantity.Amount > 0 && slices.ContainsFunc(m.numaNodes, func(node int) bool {
		size, known := whole.freeOn(snapshot.NewIDSet(node), quantity.Resource)
		return known && size >= quantity.Amount
	})
}
