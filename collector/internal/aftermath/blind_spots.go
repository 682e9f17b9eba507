package aftermath

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// noteBlindSpots tells the pod's resizes what harm of theirs would not be seen now.
func (h *History) noteBlindSpots(past *podHistory, view *podView) {
	if view.isLeaving() {
		return
	}
	if view.counters == nil || view.pod.Cgroup == nil {
		h.markWatches(past, view.now, snapshot.BlindCgroups)
	}
	for _, w := range past.watches {
		if w.cannotSeeWaiting(view) {
			h.markWatch(w, view.now, snapshot.BlindPressure)
		}
		if past.hasExcusedKill(w) {
			h.markWatch(w, view.now, snapshot.BlindKilledBefore)
		}
	}
}

func (h *History) markWatches(past *podHistory, at time.Time, spot snapshot.BlindSpot) {
	for _, w := range past.watches {
		h.markWatch(w, at, spot)
	}
}

// markWatch marks the resizes that were under an hour old at a time.
func (h *History) markWatch(w *watch, at time.Time, spot snapshot.BlindSpot) {
	for i := range w.Shrinks {
		if cause := &w.Shrinks[i].Resize; at.Sub(cause.End) < watchedFor {
			h.closed.addBlindSpot(cause, spot)
		}
	}
}
