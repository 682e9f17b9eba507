package resize

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	kubeletresize "github.com/podresources/podresources-exporter/collector/kubelet/resize"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// noteRestarts names the containers whose resizePolicy the resize has set off, and that have stopped or started since.
func (r *resize) noteRestarts(pod *snapshot.Pod) {
	if pod.Status == nil {
		return
	}
	changeIndex := polldata.IndexByName(r.Changes, func(change *snapshot.SizeChange) string { return change.Container })
	askedAt := polldata.Earliest(pod.Status.ResizeAskedAt, r.Start).Truncate(time.Second) // as the status rounds its times
	r.Restarted = nil
	for i := range pod.Containers {
		container := &pod.Containers[i]
		at := changeIndex.Of(container.Name)
		if at < 0 || container.Init || (container.Running && container.StartedAt.Before(askedAt)) {
			continue
		}
		if kubeletresize.RestartsFor(container, r.Changes[at].Old, r.Changes[at].New) {
			r.Restarted = append(r.Restarted, container.Name)
		}
	}
}
