package words

import (
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func TestAFailedAllocationIsBlamedOnWhoFailed(t *testing.T) {
	for cause, want := range map[string]string{
		"rpc error: code = Unavailable desc = error reading from server: EOF":           "call to a device plugin failed",
		"rpc error: code = Unknown desc = not enough cpus near the card":                "call to a device plugin failed",
		"endpoint &{} has been stopped":                                                 "call to a device plugin failed",
		"no healthy devices present; cannot allocate unhealthy devices a/b":             "device manager",
		"requested number of devices unavailable for a/b. Requested: 2, Available: 1":   "Too few of the devices",
		"[memorymanager] failed to represent quantity as int64":                         "no whole number of bytes",
		"[memorymanager] failed to find NUMA nodes to extend the current topology hint": "memory manager found no NUMA nodes",
		"not enough cpus available to satisfy request: requested=4, available=2":        "CPU manager",
		"something new": "The kubelet failed",
	} {
		rejection := snapshot.Rejection{Reason: "UnexpectedAdmissionError", Message: "Pod was rejected: Allocate failed due to " + cause + ", which is unexpected"}
		if got := ExplainRejection(rejection).Summary; !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", cause, got, want)
		}
	}
}
