package lifecycle

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const gpu = "example.com/gpu"

// books is a Ledger with the replies' other fields.
type books struct {
	*Ledger
	now           time.Time
	silent, ended bool
	events        []snapshot.Event
}

func newBooks() *books {
	b := &books{now: epoch()}
	b.Ledger = NewLedger(b.now, NewIDs([32]byte{}), func(event snapshot.Event) { b.events = append(b.events, event) })
	return b
}

func (b *books) list(pods ...snapshot.Pod) {
	b.Update(b.now, Reply{
		Pods: pods, Fresh: !b.silent,
		HasEnded: func(*Account) bool { return b.ended },
		NUMA:     func(snapshot.Holding) snapshot.IDSet { return snapshot.IDSet{} },
	})
}

func (b *books) listAt(second int, pods ...snapshot.Pod) {
	b.now = epoch().Add(time.Duration(second) * time.Second)
	b.list(pods...)
}

func (b *books) story() string {
	var parts []string
	ids := func(holding snapshot.Holding) (ids []string) {
		for _, device := range holding.DevicesOf(gpu) {
			ids = append(ids, device.ID)
		}
		return ids
	}
	for _, event := range b.events {
		switch event := event.(type) {
		case snapshot.Assigned:
			parts = append(parts, fmt.Sprintf("%s gains %v at %v", event.Pod.UID, ids(event.Holding), event.At.Sub(epoch()).Seconds()))
		case snapshot.Released:
			parts = append(parts, fmt.Sprintf("%s held %v %v-%v", event.Pod.UID, ids(event.Holding), event.Since.Sub(epoch()).Seconds(), event.At.Sub(epoch()).Seconds()))
		}
	}
	return strings.Join(parts, ", ")
}

func holder(name, uid string, ids ...string) snapshot.Pod {
	container := snapshot.Container{Name: "main"}
	if len(ids) > 0 {
		group := snapshot.DeviceGroup{Resource: gpu}
		for _, id := range slices.Sorted(slices.Values(ids)) {
			group.Devices = append(group.Devices, snapshot.Device{ID: id})
		}
		container.Holding.Devices = []snapshot.DeviceGroup{group}
	}
	return snapshot.Pod{PodRef: snapshot.PodRef{Namespace: "ml", Name: name, UID: uid}, NodeUID: uid, Containers: []snapshot.Container{container}}
}

func TestLedgerStories(t *testing.T) {
	a := holder("a", "a-1", "GPU-0")
	for name, test := range map[string]struct {
		play func(*books)
		want string
	}{
		"what is held at start is no assignment": {func(b *books) { b.listAt(0, a) }, ""},
		"nor is an older pod that a restarting kubelet lists late": {func(b *books) {
			old := a
			old.Status = &snapshot.PodStatus{StartedAt: epoch().Add(-time.Hour)}
			b.listAt(0)
			b.listAt(10, old)
		}, ""},
		"a pod that ends releases at once": {func(b *books) {
			b.listAt(0)
			b.listAt(10, a)
			b.ended = true
			b.listAt(20)
		}, "a-1 gains [GPU-0] at 10, a-1 held [GPU-0] 10-20"},
		"under a minute of absence is a restart": {func(b *books) {
			b.listAt(0, a)
			b.listAt(10)
			b.listAt(69)
			b.listAt(70, holder("a", "a-1"))
			b.listAt(80, a)
		}, ""},
		"a minute of absence is a release": {func(b *books) {
			b.listAt(0, a)
			b.listAt(10)
			b.listAt(70)
		}, "a-1 held [GPU-0] 0-70"},
		"silence is no absence": {func(b *books) {
			b.listAt(0, a)
			b.silent = true
			b.listAt(10)
			b.listAt(3600)
		}, ""},
		"a pod made again is another holder": {func(b *books) {
			b.listAt(0, a)
			b.listAt(10, holder("a", "a-2", "GPU-0"))
		}, "a-1 held [GPU-0] 0-10, a-2 gains [GPU-0] at 10"},
	} {
		b := newBooks()
		if test.play(b); b.story() != test.want {
			t.Errorf("%s:\n got %s\nwant %s", name, b.story(), test.want)
		}
	}
}

func TestAReleaseLinksToItsAssignment(t *testing.T) {
	b := newBooks()
	b.listAt(0)
	b.listAt(10, holder("a", "a-1", "GPU-0"))
	b.ended = true
	b.listAt(20)
	assigned, released := b.events[0].(snapshot.Assigned), b.events[1].(snapshot.Released)
	if released.Assign != assigned.Span || assigned.Span.TraceID == "" {
		t.Errorf("the release links to %v, want %v", released.Assign, assigned.Span)
	}
}
