package findings

import (
	"strconv"
	"strings"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// LeakedCPUs finds the allocatable CPUs that the CPU manager has lost track of.
func (n *node) LeakedCPUs() []suspect {
	file := n.Contents[polldata.CPUFile].Value
	if file == nil || n.State.Allocatable == nil {
		return nil
	}
	leaked := suspect{Finding: ofNode(file.File, snapshot.Finding{Kind: snapshot.KindCPUsLeaked}), describe: describeLeak}
	for _, cpu := range polldata.UnaccountedCPUs(file, n.State.Allocatable.CPUs).List() {
		leaked.parts = append(leaked.parts, strconv.Itoa(cpu))
	}
	if leaked.parts == nil {
		return nil
	}
	return []suspect{leaked}
}

func describeLeak(finding *snapshot.Finding, cpus []string) {
	set, _ := snapshot.ParseIDSet(strings.Join(cpus, ",")) // they came from one
	finding.Title = "has lost " + words.Counted(len(cpus), "CPU")
	finding.Explanation = words.Advise("CPUs "+words.CPUs(set)+" are in neither the shared pool nor any pod's entry. "+
		"No pod can use them, and the kubelet will refuse this file at its next start.", words.ReplaceStateFile)
}
