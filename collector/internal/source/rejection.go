package source

import (
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
)

// withRejectionTime keeps the first date of a rejection. One that has none but the pod's old start, as through the
// Pods API, is dated by its event.
func withRejectionTime(pod, before *polldata.Pod, update polldata.Update[polldata.Pod]) *polldata.Pod {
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
		dated.Status.Rejection.At = update.Arrival.UTC().Truncate(time.Second)
	}
	return &dated
}
