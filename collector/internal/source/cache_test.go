package source

import (
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
)

func TestDataAgesFromTheStartOfTheOutage(t *testing.T) {
	at := func(second int64) time.Time { return time.Unix(second, 0) }
	c := cache[int]{reading: &polldata.Reading[int]{}}
	c.store(at(0), new(7))
	c.store(at(300), nil)
	c.store(at(310), nil)
	if deadline := c.expire(at(319), 20*time.Second); !c.reading.IsStale() || !deadline.Equal(at(320)) {
		t.Errorf("19s into the outage the reading is %+v, until %s", c.reading, deadline)
	}
	if c.expire(at(320), 20*time.Second); c.reading.Value != nil {
		t.Error("the value outlived its max age")
	}
}
