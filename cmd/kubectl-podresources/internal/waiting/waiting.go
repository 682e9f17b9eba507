// Package waiting follows one pod until its resize has been applied or will not be, and then looks for harm.
package waiting

import (
	"context"
	"errors"
	"time"

	"k8s.io/utils/clock"

	"github.com/podresources/podresources-exporter/collector/kubelet/resize"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/clusterreport"
)

const (
	lookEvery = time.Second
	// After a patch, the condition of the spec before it stays for a moment. Where its generation is not given, it is
	// believed once it has lasted undatedCondition.
	undatedCondition = 5 * time.Second
	// olderCondition is for one of an older generation. The kubelet may never send a change of the generation alone, and
	// after its restart takes a minute to send any.
	olderCondition = 90 * time.Second
)

var (
	// ErrGone is what Waiter.Pod returns for a pod that is not there.
	ErrGone = errors.New("the pod is gone")
	// ErrNoExporter is what Waiter.Node returns where there is none that this user can ask, so that no later try is of use.
	ErrNoExporter = errors.New("no exporter can be asked")
)

// Waiter follows one pod.
type Waiter struct {
	// Pod gets the pod with its status. Node gets its exporter's snapshot of it.
	Pod  func(context.Context) (*snapshot.Pod, error)
	Node func(context.Context) (*snapshot.Snapshot, error)
	// Lag is how long Pod may take to show a patch. No answer is given before that.
	Lag time.Duration
	// Timeout bounds the wait for the resize, and WatchHarm follows it.
	Timeout, WatchHarm time.Duration
	Clock              clock.Clock

	// first is the pod as the wait began, and last as it was last seen.
	first, last     *snapshot.Pod
	infeasibleSince time.Time
}

// Run fails only if the pod cannot be seen at the start. Later failures are tried again.
func (w *Waiter) Run(ctx context.Context) (clusterreport.Waited, error) {
	var err error
	w.first, err = w.Pod(ctx)
	if err != nil {
		return clusterreport.Waited{}, err
	}
	w.last = w.first
	result := w.untilApplied(ctx)
	if result.Outcome == clusterreport.WaitApplied && w.WatchHarm > 0 {
		result = w.watchHarm(ctx, result)
	}
	result.Pod = w.first.PodRef
	return result, nil
}

func (w *Waiter) untilApplied(ctx context.Context) clusterreport.Waited {
	w.Clock.Sleep(w.Lag)
	deadline := w.Clock.Now().Add(w.Timeout)
	for {
		result := w.look(ctx)
		left := deadline.Sub(w.Clock.Now())
		isOpen := result.Outcome == clusterreport.WaitTimedOut || result.Outcome == clusterreport.WaitUnknown
		if !isOpen || left <= 0 {
			return result
		}
		w.Clock.Sleep(min(lookEvery, left))
	}
}

// look returns the result if the wait were to end now.
func (w *Waiter) look(ctx context.Context) clusterreport.Waited {
	if result, isThere := w.refresh(ctx); !isThere {
		return result
	}
	if w.isInfeasible() {
		return clusterreport.Waited{Outcome: clusterreport.WaitInfeasible, Cause: blockedBy(w.last)}
	}
	if phrase := resize.NotApplied(w.last); phrase != "" {
		return clusterreport.Waited{Outcome: clusterreport.WaitTimedOut, Cause: blockedBy(w.last), Reason: phrase}
	}
	return w.lookAtKernel(ctx)
}

// refresh gets the pod. Where it is gone or cannot be seen, the result says so.
func (w *Waiter) refresh(ctx context.Context) (_ clusterreport.Waited, isThere bool) {
	gone := func(reason string) (clusterreport.Waited, bool) {
		return clusterreport.Waited{Outcome: clusterreport.WaitGone, Reason: reason}, false
	}
	pod, err := w.Pod(ctx)
	switch {
	case errors.Is(err, ErrGone):
		return gone("is gone")
	case err != nil:
		return clusterreport.Waited{Outcome: clusterreport.WaitUnknown, Reason: err.Error()}, false
	case pod.UID != w.first.UID:
		return gone("was replaced by another of its name")
	case pod.Status.Deleting:
		return gone("is being deleted")
	case pod.Status.Finished():
		return gone("has finished")
	}
	w.last = pod
	return clusterreport.Waited{}, true
}

// isInfeasible reports whether the kubelet has said so of the pod's present spec. It notes when it first did of any.
func (w *Waiter) isInfeasible() bool {
	status := w.last.Status
	if snapshot.FindState(status.Reported, snapshot.Infeasible) == nil || (status.ObservedGeneration > 0 && status.ObservedGeneration < status.Generation) {
		w.infeasibleSince = time.Time{}
		return false
	}
	if w.infeasibleSince.IsZero() {
		w.infeasibleSince = w.Clock.Now()
	}
	lasted := w.Clock.Since(w.infeasibleSince)
	if status.PendingGeneration == 0 {
		return lasted >= undatedCondition
	}
	return status.PendingGeneration >= status.Generation || lasted >= olderCondition
}

func blockedBy(pod *snapshot.Pod) snapshot.Cause {
	if state := snapshot.FindBlocked(pod.Status.Reported); state != nil {
		return state.Cause
	}
	return ""
}

// lookAtKernel is for a pod whose status has its spec. A kernel that cannot be seen holds nothing up.
func (w *Waiter) lookAtKernel(ctx context.Context) clusterreport.Waited {
	snap, err := w.Node(ctx)
	applied := clusterreport.Waited{Outcome: clusterreport.WaitApplied, KernelUnseen: whyKernelUnseen(snap, err)}
	if applied.KernelUnseen != "" {
		return applied
	}
	seen := snap.Pod(w.last.PodRef)
	if seen == nil || seen.Status == nil || !sizes.Desired(seen).Equal(sizes.Desired(w.last)) {
		return clusterreport.Waited{Outcome: clusterreport.WaitUnknown, Reason: "the pod's status has the size, but its exporter has not seen that spec"}
	}
	phrase, isSeen := resize.NotInKernel(seen)
	if phrase != "" {
		return clusterreport.Waited{Outcome: clusterreport.WaitTimedOut, Reason: "the pod's status has the size, but " + phrase}
	}
	if !isSeen {
		applied.KernelUnseen = "the exporter has not found the pod's cgroups"
	}
	return applied
}

// whyKernelUnseen takes what Waiter.Node returned. It is empty if that shows the kernel.
func whyKernelUnseen(snap *snapshot.Snapshot, err error) string {
	if err != nil {
		return err.Error()
	}
	if !snap.KnowsPodStatus() || !snap.IsUp(snapshot.SourceCgroups) {
		return "the exporter cannot read the pods or the cgroups"
	}
	return ""
}
