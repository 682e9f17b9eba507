package clusterreport

import (
	"errors"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// maxKeptBytes bounds what a report keeps of all nodes together. Laying it out as a table takes up to twice that again.
const maxKeptBytes = 96 << 20

// keep counts a row toward maxKeptBytes, and reports whether there is room for it. Any goroutine may call it.
func (c *coverage) keep(row any) bool {
	return c.keptBytes.Add(int64(snapshot.BytesOf(row))) <= maxKeptBytes
}

// release undoes keep, for a row that a report has dropped.
func (c *coverage) release(row any) { c.keptBytes.Add(-int64(snapshot.BytesOf(row))) }

// Err implements Cluster.
func (c *coverage) Err() error {
	if c.keptBytes.Load() > maxKeptBytes {
		return errors.New("the nodes' answers together are larger than the limit of 96 MiB; ask for less with --namespace or --selector")
	}
	return nil
}
