package source

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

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
