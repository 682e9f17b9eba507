package aftermath

import (
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const throttled = "throttled cpu_limit 2000"

func throttledAt(millicores snapshot.Amount) step {
	return all(resizeTo(amounts{cpuLimit: millicores}), work(100, 90))
}

func TestWhichThrottlingAResizeIsBlamedFor(t *testing.T) {
	cut := resizeTo(amounts{cpuLimit: 1000})
	runTimelines(t, map[string]timeline{
		"most periods":                     after(throttled, work(1000, 100), throttledAt(1000)),
		"half of them":                     after("", cut, work(100, 50)),
		"a short burst":                    after("", cut, work(40, 40)),
		"a fifth were before":              after("", work(1000, 200), throttledAt(1000)),
		"over a restart":                   after(throttled, cut, work(30, 30), crash, work(30, 30)),
		"two steps down":                   after(throttled, resizeTo(amounts{cpuLimit: 1500}), work(5000, 1500), throttledAt(1000)),
		"it has gone idle":                 after("", throttledAt(1000), wait(5*time.Minute)),
		"it has calmed down":               after("", throttledAt(1000), work(100, 0)),
		"it goes on for hours":             after(throttled, throttledAt(1000), work(36000, 30000), work(36000, 30000)),
		"the limit is back":                after("", throttledAt(1000), resizeTo(amounts{cpuLimit: 2000}), work(100, 90)),
		"a small raise helps":              after("", throttledAt(1000), resizeTo(amounts{cpuLimit: 1200}), work(100, 0)),
		"a small raise does not":           after(throttled, throttledAt(1000), throttledAt(1200)),
		"without cgroups":                  after("", withoutCgroups, throttledAt(1000)),
		"the next exporter measures it":    after(throttled, work(90000, 0), throttledAt(1000), withoutExporter(), work(100, 90)),
		"the next exporter sees it end":    after("", throttledAt(1000), withoutExporter(), work(100, 0)),
		"the next exporter sees it idle":   after("", throttledAt(1000), withoutExporter(), wait(5*time.Minute)),
		"it begins under the next":         after(throttled, work(90000, 0), cut, withoutExporter(), work(100, 90)),
		"the cut had no exporter":          after(throttled, work(1000, 0), withoutExporter(ask(amounts{cpuLimit: 1000}, snapshot.InProgress), apply), settle, work(100, 90)),
		"its cgroup is newer than the cut": after("", withoutExporter(ask(amounts{cpuLimit: 1000}, snapshot.InProgress), crash, apply), settle, work(100, 90)),
	})
}
