package pods

import (
	"context"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/relay"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// LogReader learns pods' UIDs from the names of their log directories. It opens no log.
type LogReader struct {
	Dir   string
	Relay input.Relay

	names []string
	last  *polldata.Pods
}

// Read returns the same pointer while the same directories are there.
func (r *LogReader) Read(ctx context.Context) (*polldata.Pods, *snapshot.Failure) {
	names, err := r.namesByAge(ctx)
	if err != nil {
		return nil, input.PathFailure(r.Dir, input.PodLogsFlag, err)
	}
	if r.last != nil && slices.Equal(names, r.names) {
		return r.last, nil
	}
	// A pod that was made again leaves its old directory for a while, and the newer one takes its place here.
	newest := map[string]*polldata.Pod{}
	for _, name := range names {
		if parts := strings.Split(input.Text(name), "_"); len(parts) == 3 && !slices.Contains(parts, "") {
			pod := &polldata.Pod{PodRef: snapshot.PodRef{Namespace: parts[0], Name: parts[1], UID: parts[2]}, NodeUID: parts[2]}
			newest[pod.String()] = pod
		}
	}
	r.names = names
	r.last = &polldata.Pods{ByNodeUID: make(map[string]*polldata.Pod, len(newest))}
	for _, pod := range newest {
		r.last.ByNodeUID[pod.NodeUID] = pod
	}
	return r.last, nil
}

func (r *LogReader) namesByAge(ctx context.Context) ([]string, error) {
	if r.Relay == "" {
		return relay.NamesByAge(r.Dir)
	}
	names, _, err := r.Relay.ReadFile(ctx, relay.PodLogs, r.Dir, relay.MaxSize)
	return strings.Split(string(names), relay.NameSeparator), err
}
