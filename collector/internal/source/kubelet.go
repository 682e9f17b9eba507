package source

import (
	"time"

	"k8s.io/utils/clock"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// A kubelet that replaces its socket this often is exiting at each start.
const (
	restartsInLoop = 4
	restartWindow  = 2 * time.Minute
)

// kubeletStarts tells a kubelet that is starting, or failing to, from one that runs no pod. Both give empty answers.
type kubeletStarts struct {
	readings *polldata.Readings
	clock    clock.PassiveClock
	socket   *input.Socket
	// replacedAt has the times at which the newest few replacements of the socket were noticed.
	replacedAt []time.Time
	// isStarting is set from an empty list that cannot be believed until one that can.
	isStarting bool
}

// update counts a new socket, and returns when time alone next changes the count, or zero.
func (k *kubeletStarts) update(now time.Time) time.Time {
	kubelet := &k.readings.Kubelet
	if made := k.socket.MadeAt(); !made.Equal(kubelet.StartedAt) {
		if !kubelet.StartedAt.IsZero() {
			k.replacedAt = append(k.replacedAt[max(len(k.replacedAt)+1-restartsInLoop, 0):], now)
			kubelet.RestartedAt = now
		}
		kubelet.StartedAt = made
	}
	kubelet.KeepsRestarting = len(k.replacedAt) == restartsInLoop && now.Sub(k.replacedAt[0]) < restartWindow
	if kubelet.KeepsRestarting {
		return k.replacedAt[0].Add(restartWindow)
	}
	return time.Time{}
}

// verifyList refuses an empty list while pods run or, where no fresh status tells, just after a restart.
func (k *kubeletStarts) verifyList(listing *polldata.Listing) *snapshot.Failure {
	now := k.clock.Now()
	kubelet := &k.readings.Kubelet
	k.update(now)
	switch {
	case len(listing.Pods) > 0:
		k.isStarting = false
		kubelet.ListsNoPod = false
	case k.readings.HasFreshStatus():
		kubelet.ListsNoPod = somePodRuns(k.readings.Pods.Value)
		k.isStarting = kubelet.ListsNoPod
	default:
		k.isStarting = kubelet.ListsNoPod || now.Before(polldata.After(kubelet.RestartedAt, polldata.RestartGrace))
	}
	return k.failure()
}

// verifyOffers goes by the same poll's list, which is taken first.
func (k *kubeletStarts) verifyOffers(*snapshot.Holding) *snapshot.Failure { return k.failure() }

func (k *kubeletStarts) failure() *snapshot.Failure {
	if !k.isStarting {
		return nil
	}
	return &snapshot.Failure{
		Reason: snapshot.ReasonUnavailable, IsStarting: true,
		Message: k.socket.Path + ": the kubelet lists no pod, so it has not finished starting", Remedy: "read the kubelet's log if this lasts for a minute",
	}
}

func somePodRuns(pods *polldata.Pods) bool {
	for _, pod := range pods.ByNodeUID {
		if pod.Status.Phase == "Running" && !pod.Status.Deleting {
			return true
		}
	}
	return false
}
