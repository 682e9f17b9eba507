package resize

import (
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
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
		for _, field := range snapshot.Fields() {
			if changes[at].Old[field] != changes[at].New[field] && slices.Contains(container.RestartsOn, field.Resource()) {
				names = append(names, container.Name)
				break
			}
		}
	}
	return names
}
