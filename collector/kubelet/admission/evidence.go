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

// topologyEvidence is what the node's pods show of its topology manager. Memory shows nothing, as the memory manager
// may go beyond the topology manager's choice under any policy.
type topologyEvidence struct {
	// refuses is set where a pod was rejected for its alignment.
	refuses bool
	// spans has each scope in which something is on several NUMA nodes, and spansNeedlessly those in which one of its
	// resources would have fitted on one.
	spans, spansNeedlessly map[string]bool
}

func (e topologyEvidence) rulesOut(c configuration) bool {
	switch c.policy {
	case policySingleNode:
		return e.spans[c.scope]
	case policyRestricted:
		return e.spansNeedlessly[c.scope]
	default:
		return e.refuses
	}
}

func (m *machine) topologyEvidence() topologyEvidence {
	e := topologyEvidence{spans: map[string]bool{}, spansNeedlessly: map[string]bool{}}
	e.refuses = m.hasRejected("TopologyAffinityError")
	for i := range m.Pods {
		pod := &m.Pods[i]
		podNodes := m.allNodes()
		var podResources []string
		for j := range pod.Containers {
			common, held := m.commonNodes(pod.Containers[j].Holding)
			for _, quantity := range held {
				e.record(scopeContainer, common == 0, m.fitsOneNode(quantity))
				podResources = append(podResources, quantity.Resource)
			}
			podNodes &= common
		}
		for _, resource := range podResources {
			total := snapshot.Quantity{Resource: resource, Amount: pod.Counted(resource)}
			e.record(scopePod, podNodes == 0, total.Amount > 0 && m.fitsOneNode(total))
		}
	}
	return e
}

func (e topologyEvidence) record(scope string, spans, fitsOneNode bool) {
	e.spans[scope] = e.spans[scope] || spans
	e.spansNeedlessly[scope] = e.spansNeedlessly[scope] || (spans && fitsOneNode)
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
