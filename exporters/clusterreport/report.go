// Package clusterreport words the snapshots of many nodes, as text or JSON.
package clusterreport

import (
	"io"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/exporters/text"
)

// Options chooses a report's form.
type Options struct {
	report.Options
	// Wide adds columns and advice to the tables of a cluster.
	Wide bool
	// Namespace, if set, keeps a cluster's report to the pods in it.
	Namespace string
}

// Cluster is a report on many nodes. It keeps only what it will show of each.
type Cluster interface {
	// Topic is the excerpt of each snapshot that Add needs.
	Topic() snapshot.Topic
	// Add takes one node. It is for one goroutine at a time.
	Add(*snapshot.Snapshot)
	// Err is set once the report has more to keep than its limit, and then it must not be written.
	Err() error
	// Write ends the report, and names the nodes that did not answer. Beside an error its exit code means nothing.
	Write(w io.Writer, unseen []Unseen) (exitCode int, err error)
}

// writeCluster writes a document as JSON or, through write, for a terminal.
func writeCluster(w io.Writer, options Options, document any, c *coverage, exitCode int, write func(*text.Screen)) (int, error) {
	if options.JSON {
		return exitCode, text.WriteJSON(w, document)
	}
	s := text.NewScreen(w, options.Color)
	write(s)
	writeUnseen(s, c.Unseen)
	return exitCode, s.Close()
}

func (o Options) includes(pod snapshot.PodRef) bool {
	return o.Namespace == "" || pod.Namespace == o.Namespace
}

// ifWide leaves a column empty, and so out, unless the table is wide.
func (o Options) ifWide(phrase string) text.Cell {
	if !o.Wide {
		return text.Cell{}
	}
	return text.Plain(phrase)
}

func firstUnlessWide[T any](options Options, rows []T, most int) []T {
	if options.Wide {
		return rows
	}
	return rows[:min(len(rows), most)]
}
