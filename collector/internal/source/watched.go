package source

import (
	"context"
	"maps"
	"reflect"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/source/watch"

	"k8s.io/utils/clock"

	"github.com/podresources/podresources-exporter/collector/internal/source/pods"
	"github.com/podresources/podresources-exporter/collector/internal/stage"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// podUpdateBacklog holds the pod events that come between two polls. Beyond it, the watch waits.
const podUpdateBacklog = 1024

// watchedPods is the source of pods, where that is a watch.
type watchedPods struct {
	*health
	cache[stage.Pods]
	clock   clock.PassiveClock
	watch   *pods.Watch
	updates chan stage.PodUpdate
}

// follow queues the watch's updates until ctx ends, and calls notify after each. It leaves out those that change
// nothing that is kept of a pod, which most do not.
func (w *watchedPods) follow(ctx context.Context, notify func()) {
	queued := map[string]*snapshot.Pod{}
	w.watch.Run(ctx, func(step watch.Update[snapshot.Pod]) {
		update := stage.PodUpdate{Kind: step.Kind, Pods: step.Items, Failure: step.Failure}
		update.Arrival = w.clock.Now()
		for i, pod := range update.Pods {
			update.Pods[i] = withRejectionTime(pod, queued[pod.NodeUID], update)
		}
		if update.Kind == stage.Changed && reflect.DeepEqual(queued[update.Pods[0].NodeUID], update.Pods[0]) {
			return
		}
		apply(queued, update)
		select {
		case w.updates <- update:
			notify()
		case <-ctx.Done():
		}
	})
}

// withRejectionTime keeps the first date of a rejection. One that has none but the pod's old start, as through the
// Pods API, is dated by its event.
func withRejectionTime(pod, before *snapshot.Pod, update stage.PodUpdate) *snapshot.Pod {
	if pod.Status.Rejection == nil || before == nil {
		return pod
	}
	dated := *pod
	dated.Status = new(*pod.Status)
	dated.Status.Rejection = new(*pod.Status.Rejection)
	switch {
	case before.Status.Rejection != nil:
		dated.Status.Rejection.At = before.Status.Rejection.At
	case update.Kind == stage.Changed && before.Status.Phase == "Running" && pod.Status.Rejection.At.IsZero():
		dated.Status.Rejection.At = update.Arrival.UTC().Truncate(time.Second)
	}
	return &dated
}

// take brings the reading up to date with the queued updates, and returns them.
func (w *watchedPods) take(now time.Time) (taken []stage.PodUpdate) {
	w.readStart, w.readEnd = now, now
	var next *stage.Pods
	for range len(w.updates) {
		update := <-w.updates
		taken = append(taken, update)
		if update.Kind == stage.Synced || update.Kind == stage.Failed {
			w.record(update.Arrival, update.Failure)
		}
		if update.Kind == stage.Failed {
			w.store(update.Arrival, nil)
			continue
		}
		if next == nil { // the last poll's pods are never changed
			next = &stage.Pods{ByNodeUID: map[string]*snapshot.Pod{}, HasStatus: true}
			if last := w.reading.Value; last != nil {
				next.ByNodeUID = maps.Clone(last.ByNodeUID)
			}
		}
		apply(next.ByNodeUID, update)
		w.store(update.Arrival, next)
	}
	if w.Up {
		w.LastSuccess = now // the watch reports a silence that lasts too long
	}
	return taken
}

func apply(byNodeUID map[string]*snapshot.Pod, update stage.PodUpdate) {
	if update.Kind == stage.Synced {
		clear(byNodeUID)
	}
	for _, pod := range update.Pods {
		if update.Kind == stage.Deleted {
			delete(byNodeUID, pod.NodeUID)
		} else {
			byNodeUID[pod.NodeUID] = pod
		}
	}
}
