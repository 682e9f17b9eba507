package findings

import (
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func TestNobodyIsToldToWaitForATaintToGo(t *testing.T) {
	for driver, want := range map[string]string{
		"gpu.nvidia.com": "NVIDIA's driver never removes a taint by itself: once the device works again, restart",
		"gpu.intel.com":  "If the taint stays once the device works again, restart",
	} {
		if got := explainTaints(driver, []snapshot.Taint{{Key: "xid", Effect: "NoSchedule"}}, nil).NextStep; !strings.Contains(got, want) {
			t.Errorf("%s: got %q", driver, got)
		}
	}
}

func TestATaintOutlastsAnUpdateOfItsPool(t *testing.T) {
	beingUpdated := func(n *node) {
		pool := &n.State.DRAPools[0]
		pool.Outdated = pool.Devices
		pool.Devices = nil
	}
	var finder Finder
	findAt(&finder, 0, taintedDevice)
	if got := findAt(&finder, 60, taintedDevice, beingUpdated); got != "warning device_tainted [a/b/c]" {
		t.Errorf("got %q", got)
	}
}
