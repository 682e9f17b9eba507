package resize

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	kubeletresize "github.com/podresources/podresources-exporter/collector/kubelet/resize"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// restartedBy names the containers whose resizePolicy a resize has set off, and that have stopped or started since.
func (o *observation) restartedBy(closed *snapshot.ResizeClosed) (names []string) {
	changes := closed.Resize.Changes
	changeIndex := polldata.IndexByName(changes, func(change *snapshot.SizeChange) string { return change.Container })
	askedAt := polldata.Earliest(closed.AskedAt, closed.Resize.Start).Truncate(time.Second) // as the status rounds its times
	for i := range o.restartable {
		container := &o.restartable[i]
		at := changeIndex.Of(container.Name)
		if at < 0 || container.Init || (container.Running && container.StartedAt.Before(askedAt)) {
			continue
		}
		if kubeletresize.RestartsFor(container, changes[at].Old, changes[at].New) {
			names = append(names, container.Name)
		}
	}
	return names
}
