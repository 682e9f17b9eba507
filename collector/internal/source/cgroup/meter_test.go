package cgroup

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func writeTree(t *testing.T, root string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func awaitMeasurement(clock *clocktesting.FakeClock) {
	for !clock.HasWaiters() {
		runtime.Gosched()
	}
}

func meteredPod() *snapshot.Pod {
	return &snapshot.Pod{PodRef: snapshot.PodRef{Name: "web"}, NodeUID: "1", Containers: []snapshot.Container{{Name: "app", RuntimeID: "abc"}, {Name: "ended"}}}
}

func TestTheMeterReadsEitherVersionOfCgroups(t *testing.T) {
	const app = "kubepods/pod1/abc/"
	for name, test := range map[string]struct{ before, after map[string]string }{
		"v2": {
			map[string]string{"cgroup.controllers": "", app + "cpu.stat": "usage_usec 0", app + "memory.current": "3145728", app + "memory.stat": "anon 1048576\nfile 2097152"},
			map[string]string{app + "cpu.stat": "usage_usec 500000"},
		},
		"v1": {
			map[string]string{
				"cpu/" + app + "cpuacct.usage": "0", "memory/" + app + "memory.usage_in_bytes": "3145728",
				"memory/" + app + "memory.stat": "total_rss 1048576\ntotal_cache 2097152",
			},
			map[string]string{"cpu/" + app + "cpuacct.usage": "500000000"},
		},
	} {
		root, clock, pod := t.TempDir(), clocktesting.NewFakeClock(time.Now()), meteredPod()
		writeTree(t, root, test.before)
		read := make(chan []snapshot.Usage)
		go func() { read <- NewMeter(root, clock).Read(t.Context(), []*snapshot.Pod{pod}) }()
		awaitMeasurement(clock)
		writeTree(t, root, test.after)
		clock.Step(2 * time.Second)
		want := []snapshot.Usage{
			{Pod: pod.PodRef}, // it has no files, so its figures are unknown and not 0
			{Pod: pod.PodRef, Container: "app", Memory: &snapshot.MemoryUse{Total: 3 << 20, Anonymous: 1 << 20, Cache: 2 << 20}, Millicores: new(int64(250))},
		}
		if diff := cmp.Diff(want, <-read); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestRequestsDuringAMeasurementShareTheNext(t *testing.T) {
	clock, pods := clocktesting.NewFakeClock(time.Now()), []*snapshot.Pod{meteredPod()}
	meter := NewMeter(t.TempDir(), clock)
	first := meter.join(pods)
	awaitMeasurement(clock)
	second := meter.join(pods)
	if second == first || meter.join(pods) != second {
		t.Error("the later requests do not share one new measurement")
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if usage := meter.Read(ended, pods); usage != nil {
		t.Errorf("a request that was given up got %v", usage)
	}
	clock.Step(measureFor)
	<-first.done
	awaitMeasurement(clock)
	clock.Step(measureFor)
	<-second.done
}
