package source

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// withRejectionTime keeps the first date of a rejection. One that has none but the pod's old start, as through the
// Pods API, is dated by its event.
func withRejectionTime(pod, before *snapshot.Pod, update timedUpdate[snapshot.Pod]) *snapshot.Pod {
	if pod.Status.Rejection == nil || before == nil {
		return pod
	}
	dated := *pod
	dated.Status = new(*pod.Status)
	dated.Status.Rejection = new(*pod.Status.Rejection)
	switch {
	case before.Status.Rejection != nil:
		dated.Status.Rejection.At = before.Status.Rejection.At
	case update.Kind == polldata.Changed && before.Status.Phase == "Running" && pod.Status.Rejection.At.IsZero():
		dated.Status.Rejection.At = update.arrival.UTC().Truncate(time.Second)
	}
	return &dated
}
