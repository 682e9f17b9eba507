package findings

import (
	"strconv"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/words"
)

func cpuStateIsCurrent(n *node) bool {
	return n.Contents[polldata.CPUFile].Fresh && n.Allocatable.Fresh
}

// findLeakedCPUs finds the allocatable CPUs that the CPU manager has lost track of.
func findLeakedCPUs(n *node, suspect suspectFunc) []snapshot.Finding {
	file := n.Contents[polldata.CPUFile].Value
	if file == nil || n.State.Allocatable == nil {
		return nil
	}
	// Each CPU has a timer, so that admissions beside a leak neither hide it nor confirm themselves.
	var confirmed, unconfirmed []int
	var since time.Time
	for _, cpu := range polldata.UnaccountedCPUs(file, n.State.Allocatable.CPUs).UnsortedList() {
		suspicion, shown := suspect(key{strconv.Itoa(cpu)})
		if since = polldata.Earliest(since, suspicion.Since); suspicion.Confirmed {
			confirmed = append(confirmed, cpu)
		} else if shown {
			unconfirmed = append(unconfirmed, cpu)
		}
	}
	leaked := confirmed
	if leaked == nil {
		leaked = unconfirmed
	}
	if leaked == nil {
		return nil
	}
	return []snapshot.Finding{{
		Kind: snapshot.KindCPUsLeaked, Severity: snapshot.Warning, Subject: file.File, About: []string{file.File},
		Title: "has lost " + words.Counted(len(leaked), "CPU"), Since: since, Confirmed: confirmed != nil,
		Explanation: words.Advise("CPUs "+words.CPUs(snapshot.NewIDSet(leaked...))+" are in neither the shared pool nor any pod's entry. "+
			"No pod can use them, and the kubelet will refuse this file at its next start.", words.ReplaceStateFile),
	}}
}
