package source

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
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

// checkpointCache keeps the data of each state file, which fails and ages apart from the others.
type checkpointCache [polldata.Roles]cache[snapshot.CheckpointContents]

// store takes the files as they were just read, or nil if their directory could not be.
func (c *checkpointCache) store(now time.Time, files *polldata.Files) {
	for role := range c {
		switch file := &c[role]; {
		case files != nil && files[role].State.HasData():
			file.store(now, files[role])
		case files != nil && files[role].State == snapshot.CheckpointAbsent:
			*file.reading = polldata.Reading[snapshot.CheckpointContents]{}
		default:
			file.store(now, nil)
		}
	}
}
