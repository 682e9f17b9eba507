package pods

import (
	"context"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/internal/stage"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// LogReader learns pods' UIDs from the names of their log directories. It opens no log.
type LogReader struct {
	Dir string

	entries []fs.DirEntry
	last    *stage.Pods
}

// Read returns the same pointer while the same directories are there.
func (r *LogReader) Read(context.Context) (*stage.Pods, *snapshot.Failure) {
	entries, err := os.ReadDir(r.Dir)
	if err != nil {
		return nil, input.PathFailure(r.Dir, input.PodLogsFlag, err)
	}
	if r.last != nil && slices.EqualFunc(entries, r.entries, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() }) {
		return r.last, nil
	}
	var newest []*snapshot.Pod
	var previous fs.DirEntry
	for _, entry := range entries {
		parts := strings.Split(input.Text(entry.Name()), "_")
		if len(parts) != 3 || slices.Contains(parts, "") {
			continue
		}
		pod := &snapshot.Pod{PodRef: snapshot.PodRef{Namespace: parts[0], Name: parts[1], UID: parts[2]}, NodeUID: parts[2]}
		// A pod that was made again leaves its old directory for a while. Sorted by name, the two are neighbours.
		if last := len(newest) - 1; last < 0 || newest[last].String() != pod.String() {
			newest, previous = append(newest, pod), entry
		} else if isNewer(entry, previous) {
			newest[last], previous = pod, entry
		}
	}
	names := &stage.Pods{ByNodeUID: make(map[string]*snapshot.Pod, len(newest))}
	for _, pod := range newest {
		names.ByNodeUID[pod.NodeUID] = pod
	}
	r.entries, r.last = entries, names
	return names, nil
}

func isNewer(entry, than fs.DirEntry) bool {
	other, err := than.Info()
	if err != nil {
		return true
	}
	info, err := entry.Info()
	return err == nil && info.ModTime().After(other.ModTime())
}
