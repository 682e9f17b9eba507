package aftermath

import (
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func limit(mebibytes snapshot.Amount) step { return resizeTo(amounts{memoryLimit: mebibytes}) }

func outage(duration time.Duration) step {
	return func(s *scene) {
		s.isStale = true
		s.do(wait(0), wait(duration))
		s.isStale = false
		s.poll()
	}
}

func TestTheBaseline(t *testing.T) {
	manySteps := func(s *scene) {
		for i := range snapshot.Amount(3 * maxShrinks) {
			limit(250 - i)(s)
		}
	}
	runTimelines(t, map[string]timeline{
		"three steps down":                   after(killed, limit(200), limit(180), limit(160), kill),
		"more steps than are kept":           after(killed, manySteps, kill),
		"up and then down":                   after("oom memory_limit 512", limit(512), limit(256), kill),
		"a size leaves it after an hour":     after("oom memory_limit 200", limit(200), wait(50*time.Minute), limit(160), wait(20*time.Minute), kill),
		"a small raise ends the harm":        after("", limit(160), kill, limit(180)),
		"which comes back with a kill":       after(killed, limit(160), kill, limit(180), kill),
		"also before the raise has closed":   after(killed, limit(160), kill, ask(amounts{memoryLimit: 180}, snapshot.InProgress), apply, kill, settle),
		"or while no exporter ran":           after(killed, limit(160), kill, withoutExporter(ask(amounts{memoryLimit: 180}, snapshot.InProgress), apply, kill), settle),
		"but not with an older one":          after("", limit(160), kill, withoutExporter(kill, ask(amounts{memoryLimit: 180}, snapshot.InProgress), apply), settle),
		"a further cut keeps the harm":       after(killed, limit(200), kill, limit(160)),
		"harm freezes it":                    after(killed, limit(160), wait(50*time.Minute), kill, limit(180), wait(50*time.Minute), kill),
		"for an hour":                        after("", limit(160), kill, limit(180), wait(time.Hour), kill),
		"harm ends an hour after the last":   after("", limit(160), kill, wait(30*time.Minute), kill, wait(time.Hour)),
		"and no sooner":                      after(killed, limit(160), kill, wait(30*time.Minute), kill, wait(59*time.Minute)),
		"time with no exporter is left out":  after(killed, limit(160), kill, withoutExporter(wait(2*time.Hour)), wait(59*time.Minute)),
		"but not the time after it":          after("", limit(160), kill, withoutExporter(wait(2*time.Hour)), wait(time.Hour)),
		"time with no status is left out":    after(killed, limit(160), kill, outage(2*time.Hour)),
		"without harm that time counts":      after("", limit(160), withoutExporter(wait(2*time.Hour)), kill),
		"a limit where there was none":       after("oom memory_limit 0", func(s *scene) { s.app.Sizes.Desired[memoryLimit] = snapshot.Unset }, limit(160), kill),
		"going back to it ends it for good":  after("", limit(160), kill, limit(256), kill),
		"a rounded status is not a raise":    after("throttled cpu_limit 2000", throttledAt(55), roundTo(60), ask(amounts{cpuRequest: 9000}, snapshot.Deferred)),
		"the other resource changes nothing": after(killed, limit(160), kill, resizeTo(amounts{cpuLimit: 4000})),
	})
}

func roundTo(millicores snapshot.Amount) step {
	return func(s *scene) {
		s.app.Sizes.Actual[cpuLimit] = millicores
		s.limits[podID] = s.app.Sizes.Actual
		s.limits[s.app.RuntimeID] = s.app.Sizes.Actual
	}
}

func setBoost(isBoosted bool) step {
	return func(s *scene) {
		s.app.IsBoosted = isBoosted
		s.poll()
	}
}

// endBoost removes the annotation just after it has asked, as both boosters do.
func endBoost(asked amounts) step {
	return all(ask(asked, snapshot.InProgress), setBoost(false), apply, settle)
}

func TestTheEndOfABoostSetsTheBaselineOfCPU(t *testing.T) {
	boost := setBoost(true)
	runTimelines(t, map[string]timeline{
		"throttled at its own size": after("", boost, endBoost(amounts{cpuRequest: 100, cpuLimit: 200}), work(100, 90)),
		"starved at its own size":   after("", boost, endBoost(amounts{cpuRequest: 100}), stall(cpu(), 0.6)),
		"memory falls with it":      after(killed, boost, endBoost(amounts{cpuLimit: 1000, memoryLimit: 192}), kill),
		"a later cut":               after("throttled cpu_limit 1500", boost, endBoost(amounts{cpuLimit: 1500}), work(100, 0), throttledAt(1000)),
		"while no exporter ran":     after("", boost, withoutExporter(ask(amounts{cpuLimit: 1000}, snapshot.InProgress), setBoost(false), apply), settle, work(100, 90)),
		"a boost that just went":    after("throttled cpu_limit 2000", boost, setBoost(false), throttledAt(1000)),
	})
}

func TestAHurtContainerSaysWhatItNeedsBack(t *testing.T) {
	s := newScene(t)
	s.do(resizeTo(amounts{cpuRequest: 500, memoryRequest: 64, memoryLimit: 128}))
	if got := s.joined.State.Pods[0].Containers[0].HarmedBelow; got != (snapshot.Size{}) {
		t.Errorf("before any harm, got %v", got)
	}
	s.do(kill)
	want := snapshot.Size{memoryRequest: 128 * mebibyte, memoryLimit: 256 * mebibyte}
	if got := s.joined.State.Pods[0].Containers[0].HarmedBelow; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
