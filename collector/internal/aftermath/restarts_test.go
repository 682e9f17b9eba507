package aftermath

import (
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func TestWhichRestartsAResizeIsBlamedFor(t *testing.T) {
	const restarting = "restarting cpu_limit 2000"
	cut, thrice := resizeTo(amounts{cpuLimit: 1000}), all(crash, crash, crash)
	byPolicy := all(restartsForMemory, ask(amounts{memoryLimit: 192}, snapshot.InProgress), crash, apply, settle)
	runTimelines(t, map[string]timeline{
		"three":                          after(restarting, cut, thrice),
		"two":                            after("", cut, crash, crash),
		"under a memory limit":           after("restarting memory_limit 256", shrink, thrice),
		"under both":                     after("restarting either", cut, shrink, thrice),
		"under a request":                after("", resizeTo(amounts{cpuRequest: 100}), thrice),
		"one in the hour before":         after("", crash, wait(59*time.Minute), cut, thrice),
		"one before that":                after(restarting, crash, wait(61*time.Minute), cut, thrice),
		"its policy's and two":           after("", byPolicy, crash, crash),
		"its policy's and three":         after("restarting memory_limit 256", byPolicy, thrice),
		"its policy's before a cut":      after(restarting, restartsForMemory, ask(amounts{memoryLimit: 512}, snapshot.InProgress), crash, apply, settle, cut, thrice),
		"beside a kill":                  after(killed, shrink, thrice, kill),
		"kills by the node":              after("", cut, killByTheNode, killByTheNode, killByTheNode),
		"the third comes after the hour": after("", cut, crash, crash, wait(time.Hour), crash),
		"an hour passes with none":       after("", cut, thrice, wait(time.Hour)),
		"a small raise":                  after("", cut, thrice, resizeTo(amounts{cpuLimit: 1200}), crash),
		"and three more":                 after(restarting, cut, thrice, resizeTo(amounts{cpuLimit: 1200}), thrice),
		"while no exporter ran":          after(restarting, cut, withoutExporter(thrice)),
		"before a cut, while none ran":   after("", resizeTo(amounts{cpuRequest: 900}), withoutExporter(thrice, ask(amounts{cpuLimit: 1000}, snapshot.InProgress), apply, crash), settle),
	})
}
