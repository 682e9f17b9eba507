package inventory

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func offering(ids ...string) polldata.Reading[snapshot.Holding] {
	var devices []snapshot.Device
	for _, id := range ids {
		devices = append(devices, snapshot.Device{ID: id})
	}
	return fresh(snapshot.Holding{Devices: appendGroup(nil, gpu, devices)})
}

// missingAfter plays steps that are a minute apart. A step is "restart", an hour's "wait", or a poll. A poll has the
// offered IDs, or "down" for no answer, and then perhaps "@" with the value of the annotation.
func missingAfter(steps ...string) string {
	now := epoch()
	start := func() *Keeper { return NewKeeper(now, polldata.NewIDs([32]byte{}), func(snapshot.Event) {}) }
	keeper, lastPoll := start(), now
	var missing []string
	for _, step := range steps {
		now = now.Add(time.Minute)
		switch step {
		case "wait":
			now = now.Add(time.Hour)
			continue
		case "restart":
			saved := keeper.Records()
			keeper = start()
			keeper.Restore(saved, lastPoll)
			continue
		}
		in := &polldata.Inputs{Now: now}
		ids, value, isRead := strings.Cut(step, "@")
		if ids != "down" {
			in.Allocatable = offering(strings.Fields(ids)...)
		}
		if isRead {
			in.Node = fresh(polldata.Node{ForgetLostDevices: value})
		}
		lastPoll, missing = now, nil
		for _, device := range keeper.Update(in, nil).Missing.DevicesOf(gpu) {
			missing = append(missing, device.ID)
		}
	}
	return strings.Join(missing, " ")
}

func TestLostDevicesAreRememberedUntilTheyAreForgotten(t *testing.T) {
	for name, test := range map[string]struct {
		steps []string
		want  string
	}{
		"lost before a restart":            {[]string{"a b", "a", "restart", "a"}, "b"},
		"lost while no exporter ran":       {[]string{"a b", "restart", "a"}, "b"},
		"back while no exporter ran":       {[]string{"a b", "a", "restart", "a b"}, ""},
		"replaced by another":              {[]string{"a b", "a", "restart", "a c"}, ""},
		"the kubelet does not answer":      {[]string{"a b", "a", "restart", "down"}, "b"},
		"an exporter that never saw":       {[]string{"a b", "restart", "down", "restart", "a"}, "b"},
		"sliced anew while none ran":       {[]string{"MIG-1 MIG-2", "", "wait", "restart", "MIG-3"}, ""},
		"gone for long before the restart": {[]string{"MIG-1 MIG-2", "", "wait", "", "restart", "MIG-3"}, "MIG-1 MIG-2"},

		"a first value forgets":               {[]string{"a b@", "a@", "a@1"}, ""},
		"a new value forgets":                 {[]string{"a b@1", "a@1", "a@2"}, ""},
		"the same value does not":             {[]string{"a b@1", "a@1", "restart", "a@1"}, "b"},
		"a removed annotation does not":       {[]string{"a b@1", "a@1", "a@"}, "b"},
		"a value of unknown age does not":     {[]string{"a b", "a", "a@1"}, "b"},
		"removed and annotated with none":     {[]string{"a b@", "restart", "a@1"}, ""},
		"a request waits for the kubelet":     {[]string{"a b@", "down@1", "restart", "a@1"}, ""},
		"forgotten through a restart":         {[]string{"a b@", "a@1", "restart", "a@1"}, ""},
		"a later loss is seen":                {[]string{"a b c@", "a b@1", "a@1"}, "b"},
		"new IDs for what is left is no loss": {[]string{"a b@", "a@1", "c@1"}, ""},
	} {
		if got := missingAfter(test.steps...); got != test.want {
			t.Errorf("%s: %q are missing, want %q", name, got, test.want)
		}
	}
}

func TestTheRecordsOfManyIDsAreBoundedAndAtRest(t *testing.T) {
	var ids []string
	for i := range 3 * maxStoredIDsOfResource {
		ids = append(ids, fmt.Sprint("unit-", i))
	}
	keeper := NewKeeper(epoch(), polldata.NewIDs([32]byte{}), func(snapshot.Event) {})
	poll := func(minute int, ids []string) {
		keeper.Update(&polldata.Inputs{Readings: polldata.Readings{Allocatable: offering(ids...)}, Now: epoch().Add(time.Duration(minute) * time.Minute)}, nil)
	}
	poll(0, ids)
	poll(1, ids[:len(ids)/2])
	saved := keeper.Records()
	if got := saved.Resources[0]; got.Most != len(ids) || got.Offered != nil || len(got.Missing) != maxStoredIDsOfResource {
		t.Errorf("the most is %d, with %d offered and %d missing", got.Most, len(got.Offered), len(got.Missing))
	}
	poll(2, ids[:len(ids)/2])
	if !reflect.DeepEqual(keeper.Records(), saved) {
		t.Error("the same answer gave other records")
	}
}
