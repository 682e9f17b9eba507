package join

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func sliceOf(generation, count int64, devices ...string) *polldata.Slice {
	slice := &polldata.Slice{Driver: "nic", Pool: "node", Generation: generation, SlicesInPool: count}
	for _, name := range devices {
		slice.Devices = append(slice.Devices, polldata.SliceDevice{PublishedDevice: snapshot.PublishedDevice{Name: name, NUMA: snapshot.NewIDSet(0)}})
	}
	return slice
}

func declaring(slice *polldata.Slice, counter string) *polldata.Slice {
	slice.Counters = polldata.CounterSets{"set": {counter: 1}}
	return slice
}

func consuming(slice *polldata.Slice, counter string) *polldata.Slice {
	slice.Devices[0].Consumes = polldata.CounterSets{"set": {counter: 1}}
	return slice
}

func spanning(slice *polldata.Slice) *polldata.Slice {
	slice.PoolMaySpanNodes = true
	return slice
}

// joinSlices gives the test node's pod the DRA device "held".
func joinSlices(all ...*polldata.Slice) *snapshot.State {
	in, inventory := testNode()
	in.Slices = fresh(polldata.Slices{ByName: map[string]*polldata.Slice{}})
	for i, slice := range all {
		slice.Name = strconv.Itoa(i)
		in.Slices.Value.ByName[slice.Name] = slice
	}
	inventory.Pods[0].Holders[1].Holding.DRA = []snapshot.DRADevice{{Claim: "net", Driver: "nic", Pool: "node", Device: "held"}}
	return Join(in, inventory).State
}

// describePool marks a free device with a plus, and an outdated one with a minus.
func describePool(pool snapshot.DRAPool) string {
	var names []string
	for _, device := range pool.Devices {
		if device.Free {
			device.Name += "+"
		}
		names = append(names, device.Name)
	}
	for _, device := range pool.Outdated {
		names = append(names, device.Name+"-")
	}
	text := fmt.Sprintf("%v held=%d unpublished=%d", names, *pool.Held, pool.Unpublished)
	if pool.Free != nil {
		text += fmt.Sprintf(" free=%d", *pool.Free)
	}
	if fault := pool.Unusable; fault != nil {
		text += fmt.Sprintf(" %s %d/%d %s", fault.Reason, fault.Slices, fault.DeclaredSlices, fault.Name)
	}
	return strings.TrimSpace(text)
}

func TestAPoolIsJudgedAsTheSchedulerDoes(t *testing.T) {
	type all = []*polldata.Slice
	for name, test := range map[string]struct {
		slices all
		want   string
	}{
		"complete":                    {all{sliceOf(1, 2, "held"), sliceOf(1, 2, "idle")}, "[held idle+] held=1 unpublished=0 free=1"},
		"an older slice is left":      {all{sliceOf(1, 1, "idle", "old"), sliceOf(2, 1, "held", "idle")}, "[held idle+] held=1 unpublished=0 free=1"},
		"half updated":                {all{sliceOf(1, 1, "held", "idle"), sliceOf(2, 2, "idle")}, "[idle held-] held=1 unpublished=1 free=0 slice_count 1/2"},
		"a slice too many":            {all{sliceOf(1, 1, "held"), sliceOf(1, 1, "idle")}, "[held idle] held=1 unpublished=0 free=0 slice_count 2/1"},
		"a device twice":              {all{sliceOf(1, 2, "held", "idle"), sliceOf(1, 2, "idle")}, "[held idle] held=1 unpublished=0 free=0 duplicate_device 2/2 idle"},
		"counters in their own slice": {all{consuming(sliceOf(1, 2, "held"), "cores"), declaring(sliceOf(1, 2), "cores")}, "[held] held=1 unpublished=0"},
		"a counter set twice":         {all{declaring(sliceOf(1, 2), "cores"), declaring(sliceOf(1, 2), "cores")}, "[] held=1 unpublished=1 free=0 duplicate_counter_set 2/2 set"},
		"a counter is not declared":   {all{consuming(sliceOf(1, 2, "held"), "cores"), declaring(sliceOf(1, 2), "memory")}, "[held] held=1 unpublished=0 free=0 unknown_counter 2/2 held"},
		"the rest may be elsewhere":   {all{spanning(sliceOf(1, 3, "held", "idle"))}, "[held idle] held=1 unpublished=0"},
		"counters may be elsewhere":   {all{spanning(consuming(sliceOf(1, 2, "held"), "cores"))}, "[held] held=1 unpublished=0"},
		"twice in the seen part":      {all{spanning(sliceOf(1, 3, "held")), spanning(sliceOf(1, 3, "held"))}, "[held] held=1 unpublished=0 free=0 duplicate_device 2/3 held"},
		"nothing is elsewhere":        {all{spanning(sliceOf(1, 1, "held", "idle"))}, "[held idle+] held=1 unpublished=0 free=1"},
		"the held one left its slice": {all{sliceOf(2, 1, "idle")}, "[idle+] held=1 unpublished=1 free=1"},
		"the last slice went with it": {nil, "[] held=1 unpublished=1 free=0"},
	} {
		if got := describePool(joinSlices(test.slices...).DRAPools[0]); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAlignmentIsUnknownOnceAHeldDeviceHasLeftItsSlice(t *testing.T) {
	for name, test := range map[string]struct {
		slices  []*polldata.Slice
		isKnown bool
	}{
		"it is published":               {[]*polldata.Slice{sliceOf(1, 1, "held")}, true},
		"its slice waits for an update": {[]*polldata.Slice{sliceOf(1, 2, "held"), sliceOf(2, 2, "idle")}, true},
		"it has left":                   {[]*polldata.Slice{sliceOf(2, 1, "idle")}, false},
	} {
		if aligned := joinSlices(test.slices...).Pods[0].Containers[0].NUMAAligned; (aligned != nil) != test.isKnown {
			t.Errorf("%s: got %v", name, aligned)
		}
	}
}
