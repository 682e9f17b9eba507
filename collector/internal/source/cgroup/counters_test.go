package cgroup

import (
	"maps"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const somePressure = "some avg10=50.00 avg60=25.00 avg300=12.50 total=123\nfull avg10=1.00 avg60=1.00 avg300=1.00 total=1"

func TestCountersAreReadOnlyForWhatIsWatched(t *testing.T) {
	const pod = "kubepods/pod12-34"
	root, files := t.TempDir(), filesOf(true, pod, "", "")
	maps.Copy(files, map[string]string{
		pod + "/cpu.stat": "nr_periods 10\nnr_throttled 4", pod + "/cpu.pressure": somePressure, pod + "/memory.events": "oom 1\noom_kill 3",
	})
	write(t, root, files)
	ofCPU := polldata.Counters{Periods: 10, Throttled: 4, HasPeriods: true, CPUPressure: polldata.Pressure{Last10s: 0.5, Last60s: 0.25, Last300s: 0.125, IsKnown: true}}
	ofMemory := polldata.Counters{OOMKills: 3, LimitHits: 1, HasOOMKills: true, HasLimitHits: true}
	ofBoth := ofCPU
	ofBoth.OOMKills, ofBoth.LimitHits, ofBoth.HasOOMKills, ofBoth.HasLimitHits = 3, 1, true, true

	reader, now := NewReader(root, time.Minute), time.Unix(1000, 0)
	target := running(uid)
	expect := func(when string, watched polldata.Resources, want polldata.Counters) {
		t.Helper()
		got, failure := reader.Read(now, only(target), polldata.Focus{Watched: map[string]polldata.Resources{uid: watched}})
		if failure != nil {
			t.Fatalf("%s: %v", when, failure)
		}
		if got.Counters[uid] != want {
			t.Errorf("%s: got %+v, want %+v", when, got.Counters[uid], want)
		}
	}
	expect("a quiet pod", polldata.Resources{}, polldata.Counters{})
	expect("its CPU is watched", polldata.Resources{CPU: true}, ofCPU)
	expect("its memory is watched", polldata.Resources{Memory: true}, ofMemory)

	target = running(uid)
	target.Status.ResizeAskedAt = now
	expect("a resize is asked for", polldata.Resources{}, ofBoth)
	expect("it lowers memory", polldata.Resources{Memory: true}, ofMemory)

	write(t, root, map[string]string{pod + "/memory.events": "oom 1\noom_kill 4"})
	expect("within the interval", polldata.Resources{Memory: true}, ofMemory)
	target = running(uid)
	ofMemory.OOMKills = 4
	expect("its status has changed", polldata.Resources{Memory: true}, ofMemory)

	write(t, root, map[string]string{pod + "/memory.events.local": "oom 1\noom_kill 0"})
	target = running(uid)
	target.Sizes.Desired[snapshot.MemoryLimit] = 1 << 30
	ofMemory.OwnLimitHits, ofMemory.HasOwnLimitHits = 1, true
	expect("it has a limit as a whole", polldata.Resources{Memory: true}, ofMemory)
}

func TestPressureThatMakesNoSenseIsUnknown(t *testing.T) {
	for _, text := range []string{
		"", "full avg10=1.00 avg60=1.00 avg300=1.00 total=1", "some avg10=1.00 avg60=1.00",
		"some avg10=NaN avg60=1.00 avg300=1.00 total=1", "some avg10=1.00 avg60=100.01 avg300=1.00 total=1", "some 1 2 3",
	} {
		if got := parsePressure([]byte(text)); got != (polldata.Pressure{}) {
			t.Errorf("%q gives %+v", text, got)
		}
	}
}

func FuzzPressure(f *testing.F) {
	f.Add([]byte(somePressure))
	f.Fuzz(func(t *testing.T, text []byte) {
		got := parsePressure(text)
		for _, fraction := range []float64{got.Last10s, got.Last60s, got.Last300s} {
			if isFraction := fraction >= 0 && fraction <= 1; !isFraction {
				t.Errorf("got %+v", got)
			}
		}
	})
}
