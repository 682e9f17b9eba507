package collector

import (
	"sync"
	"time"

	"k8s.io/utils/clock"
)

// steadyClock never goes back. The real clock's monotonic reading sees to that already; an injected one has none.
type steadyClock struct {
	clock.Clock

	mu   sync.Mutex
	last time.Time
	skew time.Duration
}

func (c *steadyClock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.Clock.Now()
	c.skew += max(c.last.Sub(now), 0)
	c.last = now
	return now.Add(c.skew)
}
