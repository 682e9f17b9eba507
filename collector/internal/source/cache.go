package source

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
)

// cache keeps a reading fresh, then stale through an outage, and then absent. Every source has one.
type cache[T any] struct {
	reading     *polldata.Reading[T]
	outageStart time.Time
}

// store takes the newest read's value, or nil for none.
func (c *cache[T]) store(now time.Time, value *T) {
	switch {
	case value != nil:
		*c.reading = polldata.Reading[T]{Value: value, Fresh: true}
	case c.reading.Fresh:
		c.reading.Fresh, c.outageStart = false, now
	}
}

// expire drops a stale value that is too old. It returns when one that is left will be, or zero.
func (c *cache[T]) expire(now time.Time, maxAge time.Duration) time.Time {
	if !c.reading.IsStale() {
		return time.Time{}
	}
	if now.Sub(c.outageStart) >= maxAge {
		c.reading.Value, c.reading.Expired = nil, true
		return time.Time{}
	}
	return c.outageStart.Add(maxAge)
}
