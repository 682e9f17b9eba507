package aftermath

import (
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
)

func using(container string, use, request int64) polldata.MemoryUse {
	return polldata.MemoryUse{Container: container, Use: use * mebibyte, Request: request * mebibyte}
}

func evict(uses ...polldata.MemoryUse) step {
	return func(s *scene) {
		s.pod.Status.Phase = "Failed"
		s.pod.Eviction = &polldata.MemoryEviction{At: s.now, Uses: uses}
		wait(time.Second)(s)
	}
}

func deletePod(s *scene) { s.isGone = true }

func TestWhichEvictionsAResizeIsBlamedFor(t *testing.T) {
	const evicted = "evicted memory_request 128"
	cut, evictAt100 := resizeTo(amounts{memoryRequest: 32}), evict(using("app", 100, 32))
	runTimelines(t, map[string]timeline{
		"within the old request":           after(evicted, cut, evictAt100),
		"at the old request":               after(evicted, cut, evict(using("app", 128, 32))),
		"above it":                         after("", cut, evict(using("app", 129, 32))),
		"below the new request":            after("", cut, evict()),
		"only the limit fell":              after("", shrink, evict(using("app", 130, 128))),
		"two steps down":                   after(evicted, resizeTo(amounts{memoryRequest: 64}), cut, evictAt100),
		"another container's small share":  after(evicted, cut, evict(using("app", 100, 32), using("proxy", 30, 10))),
		"another container's large share":  after("", cut, evict(using("app", 100, 32), using("proxy", 300, 10))),
		"the pod has a request of its own": after("", cut, evict(using("", 300, 256), using("app", 100, 32))),
		"after the hour":                   after("", cut, wait(time.Hour), evictAt100),
		"the request was back":             after("", cut, resizeTo(amounts{memoryRequest: 128}), evict(using("app", 130, 128))),
		"the pod is deleted at once":       after(evicted, cut, deletePod, evictAt100, wait(14*time.Minute)),
		"it ends, though the pod stays":    after("", cut, evictAt100, wait(15*time.Minute), wait(time.Minute)),
		"while no exporter ran":            after(evicted, cut, withoutExporter(evictAt100, wait(2*time.Hour))),
	})
}
