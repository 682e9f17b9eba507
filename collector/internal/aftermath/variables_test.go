package aftermath

import (
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func withVariable(limit snapshot.Field, divisor snapshot.Amount) step {
	return func(s *scene) {
		s.app.LimitVariables = []snapshot.LimitVariable{{Name: "VARIABLE", Container: "app", Resource: limit.Resource(), Divisor: divisor}}
		s.poll()
	}
}

func TestWhichVariablesAreStale(t *testing.T) {
	const stale = "stale_limit memory_limit 256"
	ofMemory, ofCPU := withVariable(memoryLimit, 1), withVariable(cpuLimit, 1000)
	runTimelines(t, map[string]timeline{
		"the limit fell":                  after(stale, ofMemory, shrink),
		"it rose, so no line goes back":   after("stale_limit memory_limit", ofMemory, limit(512)),
		"two steps down":                  after(stale, ofMemory, limit(200), limit(160)),
		"it is back":                      after("", ofMemory, shrink, limit(256)),
		"it lasts longer than its resize": after(stale, ofMemory, shrink, wait(8*24*time.Hour)),
		"the same after rounding":         after("", ofCPU, resizeTo(amounts{cpuLimit: 1500})),
		"another limit changed":           after("", ofCPU, shrink),
		"the container has restarted":     after("", ofMemory, shrink, crash),
		"it restarted during the resize":  after("", ofMemory, ask(amounts{memoryLimit: 192}, snapshot.InProgress), crash, apply, settle),
		"it restarted while that waited":  after(stale, ofMemory, ask(amounts{memoryLimit: 192}, snapshot.Deferred), crash, apply, settle),
		"the resize had no exporter":      after(stale, ofMemory, withoutExporter(ask(amounts{memoryLimit: 192}, snapshot.InProgress), apply), settle),
		"no line puts a boost back":       after("stale_limit cpu_limit", setBoost(true), ofCPU, endBoost(amounts{cpuLimit: 1000})),
	})
}
