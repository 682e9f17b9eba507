package inventory

import (
	"strings"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func fresh[T any](value T) polldata.Reading[T] {
	return polldata.Reading[T]{Value: &value, Fresh: true}
}

func stale[T any](reading polldata.Reading[T]) polldata.Reading[T] {
	return polldata.Reading[T]{Value: reading.Value}
}

func withStatus(phase, name, uid string) polldata.Reading[polldata.Pods] {
	pod := polldata.Pod{PodRef: snapshot.PodRef{Namespace: "ml", Name: name, UID: uid}, NodeUID: uid}
	pod.Status = &snapshot.PodStatus{Phase: phase, StartedAt: epoch()}
	return fresh(polldata.Pods{HasStatus: true, ByNodeUID: map[string]*polldata.Pod{uid: &pod}})
}

// listing has one pod, "a", with these devices.
func listing(ids ...string) polldata.Reading[polldata.Listing] {
	return fresh(polldata.Listing{Pods: []polldata.ListedPod{entryOf(podHolding("a", "", ids...))}})
}

// after returns the inventory after polls that are 40s apart.
func after(polls ...polldata.Readings) (inventory *polldata.Inventory) {
	keeper := NewKeeper(epoch(), polldata.NewIDs([32]byte{}), func(snapshot.Event) {})
	for i, readings := range polls {
		inventory = keeper.Update(&polldata.Inputs{Readings: readings, Now: epoch().Add(time.Duration(i) * 40 * time.Second)}, nil)
	}
	return inventory
}

func TestWhoIsAHolder(t *testing.T) {
	running, finished := withStatus("Running", "a", "a-1"), withStatus("Succeeded", "a", "a-1")
	noPods, empty := fresh(polldata.Pods{HasStatus: true}), fresh(polldata.Listing{})
	for name, test := range map[string]struct {
		polls []polldata.Readings
		want  string
	}{
		"a running pod":                          {[]polldata.Readings{{Pods: running, Listing: listing("GPU-0")}}, "a-1:GPU-0"},
		"a finished pod that is still listed":    {[]polldata.Readings{{Pods: finished, Listing: listing("GPU-0")}}, ""},
		"the same entry once the pods are stale": {[]polldata.Readings{{Pods: finished, Listing: listing("GPU-0")}, {Pods: stale(finished), Listing: listing("GPU-0")}}, ""},
		"a new entry under a stale finished pod's name": {
			[]polldata.Readings{{Pods: finished, Listing: empty}, {Pods: stale(finished), Listing: listing("GPU-0")}}, ":GPU-0",
		},
		"a changed entry under a stale deleted pod's name": {
			[]polldata.Readings{{Pods: running, Listing: listing("GPU-0")}, {Pods: noPods, Listing: listing("GPU-0")}, {Pods: stale(noPods), Listing: listing("GPU-1")}}, ":GPU-1",
		},
		"any entry once the pods have expired":     {[]polldata.Readings{{Pods: finished, Listing: listing("GPU-0")}, {Listing: listing("GPU-0")}}, ":GPU-0"},
		"a pod keeps its UID when the pods expire": {[]polldata.Readings{{Pods: running, Listing: listing("GPU-0")}, {Listing: listing("GPU-0")}}, "a-1:GPU-0"},
		"nobody once the list has expired":         {[]polldata.Readings{{Pods: running, Listing: listing("GPU-0")}, {Pods: running}}, ""},
	} {
		var got []string
		for _, pod := range after(test.polls...).Pods {
			for _, holder := range pod.Holders {
				for _, device := range holder.Holding.DevicesOf(gpu) {
					got = append(got, pod.UID+":"+device.ID)
				}
			}
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestWhatTheInventoryVouchesFor(t *testing.T) {
	running, empty := withStatus("Running", "a", "a-1"), polldata.Readings{Listing: fresh(polldata.Listing{})}
	for name, test := range map[string]struct {
		polls                      []polldata.Readings
		listIsWhole, knowsEveryUID bool
	}{
		"all is fresh":                   {[]polldata.Readings{{Pods: running, Listing: listing()}}, true, true},
		"the pods are stale":             {[]polldata.Readings{{Pods: stale(running), Listing: listing()}}, true, false},
		"a running pod is not listed":    {[]polldata.Readings{{Pods: running, Listing: empty.Listing}}, false, true},
		"a listed pod has no UID":        {[]polldata.Readings{{Pods: fresh(polldata.Pods{HasStatus: true}), Listing: listing()}}, true, false},
		"the list is empty":              {[]polldata.Readings{empty, empty}, false, false},
		"it has been empty for a minute": {[]polldata.Readings{empty, empty, empty}, true, false},
	} {
		if got := after(test.polls...); got.ListIsWhole != test.listIsWhole || got.KnowsEveryUID != test.knowsEveryUID {
			t.Errorf("%s: ListIsWhole is %t and KnowsEveryUID is %t", name, got.ListIsWhole, got.KnowsEveryUID)
		}
	}
}

func TestAResourceIsWithdrawnOnlyAfterTheRestartGrace(t *testing.T) {
	poll := polldata.Readings{Listing: listing("GPU-0"), Allocatable: fresh(snapshot.Holding{})}
	if early, late := after(poll, poll).Withdrawn[gpu], after(poll, poll, poll).Withdrawn[gpu]; early || !late {
		t.Errorf("withdrawn is %t after 40s and %t after 80s", early, late)
	}
}
