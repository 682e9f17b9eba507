package inventory

import (
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness/seeded"
)

const gpu = "example.com/gpu"

func TestMain(m *testing.M) { os.Exit(seeded.Main(m)) }

func epoch() time.Time { return time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC) }

// testLedger is a ledger with the replies' other fields.
type testLedger struct {
	ledger
	now           time.Time
	silent, ended bool
	events        []snapshot.Event
	// entries keep their pointers while they are the same, as the source's do.
	entries map[string]*polldata.ListedPod
}

func newTestLedger() *testLedger {
	b := &testLedger{now: epoch(), entries: map[string]*polldata.ListedPod{}}
	b.ledger = NewKeeper(b.now, polldata.NewIDs([32]byte{}), func(event snapshot.Event) { b.events = append(b.events, event) }).ledger
	return b
}

func (b *testLedger) list(pods ...snapshot.Pod) {
	listed := &reply{now: b.now, fresh: !b.silent, hasEnded: func(*account) bool { return b.ended }}
	for _, pod := range pods {
		if entry := entryOf(pod); !reflect.DeepEqual(b.entries[pod.Name], &entry) {
			b.entries[pod.Name] = &entry
		}
		listed.pods = append(listed.pods, listedPod{PodRef: pod.PodRef, nodeUID: pod.NodeUID, status: pod.Status, entry: b.entries[pod.Name]})
	}
	b.update(listed)
}

func entryOf(pod snapshot.Pod) polldata.ListedPod {
	entry := polldata.ListedPod{PodRef: snapshot.PodRef{Namespace: pod.Namespace, Name: pod.Name}, Holders: []polldata.Holder{{}}}
	for _, container := range pod.Containers {
		entry.Holders = append(entry.Holders, polldata.Holder{Name: container.Name, Holding: container.Holding})
	}
	return entry
}

func (b *testLedger) listAt(second int, pods ...snapshot.Pod) {
	b.now = epoch().Add(time.Duration(second) * time.Second)
	b.list(pods...)
}

func (b *testLedger) story() string {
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

func podHolding(name, uid string, ids ...string) snapshot.Pod {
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
	a := podHolding("a", "a-1", "GPU-0")
	for name, test := range map[string]struct {
		play func(*testLedger)
		want string
	}{
		"what is held at start is no assignment": {func(b *testLedger) { b.listAt(0, a) }, ""},
		"nor is an older pod that a restarting kubelet lists late": {func(b *testLedger) {
			old := a
			old.Status = &snapshot.PodStatus{StartedAt: epoch().Add(-time.Hour)}
			b.listAt(0)
			b.listAt(10, old)
		}, ""},
		"a pod that ends releases at once": {func(b *testLedger) {
			b.listAt(0)
			b.listAt(10, a)
			b.ended = true
			b.listAt(20)
		}, "a-1 gains [GPU-0] at 10, a-1 held [GPU-0] 10-20"},
		"under a minute of absence is a restart": {func(b *testLedger) {
			b.listAt(0, a)
			b.listAt(10)
			b.listAt(69)
			b.listAt(70, podHolding("a", "a-1"))
			b.listAt(80, a)
		}, ""},
		"a minute of absence is a release": {func(b *testLedger) {
			b.listAt(0, a)
			b.listAt(10)
			b.listAt(70)
		}, "a-1 held [GPU-0] 0-70"},
		"so is a minute of the same entry without the device": {func(b *testLedger) {
			b.listAt(0, a)
			b.listAt(10, podHolding("a", "a-1"))
			b.listAt(69, podHolding("a", "a-1"))
			b.listAt(70, podHolding("a", "a-1"))
		}, "a-1 held [GPU-0] 0-70"},
		"silence is no absence": {func(b *testLedger) {
			b.listAt(0, a)
			b.silent = true
			b.listAt(10)
			b.listAt(3600)
		}, ""},
		"a device that another pod has now is released at once": {func(b *testLedger) {
			b.listAt(0, a)
			b.listAt(10, podHolding("b", "b-1", "GPU-0"))
		}, "a-1 held [GPU-0] 0-10, b-1 gains [GPU-0] at 10"},
		"a pod made again is another holder": {func(b *testLedger) {
			b.listAt(0, a)
			b.listAt(10, podHolding("a", "a-2", "GPU-0"))
		}, "a-1 held [GPU-0] 0-10, a-2 gains [GPU-0] at 10"},
	} {
		b := newTestLedger()
		if test.play(b); b.story() != test.want {
			t.Errorf("%s:\n got %s\nwant %s", name, b.story(), test.want)
		}
	}
}

func TestAReleaseLinksToItsAssignment(t *testing.T) {
	b := newTestLedger()
	b.listAt(0)
	b.listAt(10, podHolding("a", "a-1", "GPU-0"))
	b.ended = true
	b.listAt(20)
	assigned, released := b.events[0].(snapshot.Assigned), b.events[1].(snapshot.Released)
	if released.Assign != assigned.Span || assigned.Span.TraceID == "" {
		t.Errorf("the release links to %v, want %v", released.Assign, assigned.Span)
	}
}

func TestWhatIsAssignedIsReleasedOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := newTestLedger()
		b.list()
		for range rapid.IntRange(1, 20).Draw(t, "replies") {
			b.now = b.now.Add(rapid.SampledFrom([]time.Duration{0, 31 * time.Second, polldata.RestartGrace}).Draw(t, "wait"))
			var listed []snapshot.Pod
			for _, name := range rapid.SliceOfDistinct(rapid.SampledFrom([]string{"a", "b"}), rapid.ID).Draw(t, "pods") {
				ids := rapid.SliceOfDistinct(rapid.SampledFrom([]string{"GPU-0", "GPU-1", "GPU-2"}), rapid.ID).Draw(t, "devices")
				listed = append(listed, podHolding(name, name+rapid.SampledFrom([]string{"-1", "-2"}).Draw(t, "uid"), ids...))
			}
			b.list(listed...)
		}
		b.ended = true
		b.list()
		held := map[string]int{}
		count := func(pod snapshot.PodRef, holding snapshot.Holding, change int) {
			for _, device := range holding.DevicesOf(gpu) {
				key := pod.UID + " " + device.ID
				if held[key] += change; held[key] < 0 || held[key] > 1 {
					t.Fatalf("%s is held %d times: %s", key, held[key], b.story())
				}
			}
		}
		for _, event := range b.events {
			switch event := event.(type) {
			case snapshot.Assigned:
				count(event.Pod, event.Holding, 1)
			case snapshot.Released:
				count(event.Pod, event.Holding, -1)
			}
		}
		if slices.Contains(slices.Collect(maps.Values(held)), 1) || len(b.accounts) > 0 {
			t.Fatalf("something outlived its pod: %s", b.story())
		}
	})
}
