package aftermath

import (
	"math"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
)

func withoutPressure(s *scene) {
	s.count(func(c *polldata.Counters) {
		c.CPUPressure = polldata.Pressure{}
		c.MemoryPressure = polldata.Pressure{}
	})
}

func TestWhichWaitingAResizeIsBlamedFor(t *testing.T) {
	const starved = "starved cpu_request 1000"
	cut, waitMuch := resizeTo(amounts{cpuRequest: 750}), stall(cpu(), 0.3)
	runTimelines(t, map[string]timeline{
		"a request is a quarter lower": after(starved, stall(cpu(), 0.04), cut, waitMuch),
		"it is less than that":         after("", resizeTo(amounts{cpuRequest: 751}), waitMuch),
		"in two small steps":           after(starved, resizeTo(amounts{cpuRequest: 850}), resizeTo(amounts{cpuRequest: 700}), waitMuch),
		"a memory limit":               after("starved memory_limit 256", limit(192), stall(memory(), 0.3)),
		"for the other resource":       after("", cut, stall(memory(), 0.6)),
		"for both":                     after(starved+", starved memory_limit 256", cut, limit(192), waitMuch, stall(memory(), 0.3)),
		"it waits a quarter":           after("", cut, stall(cpu(), 0.25)),
		"it waited a twentieth before": after("", stall(cpu(), 0.05), cut, waitMuch),
		"it is throttled":              after(throttled, throttledAt(1000), waitMuch),
		"it stops waiting":             after("", cut, waitMuch, stall(cpu(), 0.1)),
		"it waits for hours":           after(starved, cut, waitMuch, wait(3*time.Hour)),
		"it waits again in the hour":   after(starved, cut, waitMuch, wait(3*time.Hour), stall(cpu(), 0), wait(59*time.Minute), waitMuch),
		"the request is back":          after("", cut, waitMuch, resizeTo(amounts{cpuRequest: 1000})),
		"pressure was unknown before":  after("", withoutPressure, cut, waitMuch),
	})
}

func TestUsualWaitingMakesUpForAYoungCgroup(t *testing.T) {
	for age, want := range map[time.Duration]float64{30 * time.Second: 0.42, 5 * time.Minute: 0.06, time.Hour: 0.04} {
		if got := usualWaiting(polldata.Pressure{Last300s: 0.04}, age); math.Abs(got-want) > 0.005 {
			t.Errorf("at %s got %.3f, want %.2f", age, got, want)
		}
	}
}
