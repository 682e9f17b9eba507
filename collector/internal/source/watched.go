package source

import (
	"context"
	"maps"
	"reflect"
	"time"

	"k8s.io/utils/clock"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/watch"
)

// updateBacklog holds the events that come between two polls. Beyond it, the watch waits.
const updateBacklog = 1024

// watched is a source that a watch keeps current. T is one of its objects, and V is the reading that has them all.
type watched[T, V any] struct {
	*health
	cache[V]
	clock clock.PassiveClock
	watch *watch.Watch[T]
	key   func(*T) string
	// wrap makes a reading of objects by key.
	wrap func(map[string]*T) *V
	// amend may replace an object as it arrives, given the one that it follows. It may be nil.
	amend func(object, before *T, update polldata.Update[T]) *T

	updates chan *polldata.Update[T]
	// objects are those of the reading, which are never changed.
	objects map[string]*T
}

// follow queues the watch's updates until ctx ends, and calls notify after each. It leaves out those that change
// nothing that is kept of an object, which most do not.
func (w *watched[T, V]) follow(ctx context.Context, notify func()) {
	queued := map[string]*T{}
	w.watch.Run(ctx, func(update polldata.Update[T]) {
		update.Arrival = w.clock.Now()
		for i, object := range update.Items {
			if w.amend != nil {
				update.Items[i] = w.amend(object, queued[w.key(object)], update)
			}
		}
		if update.Kind == polldata.Changed && reflect.DeepEqual(queued[w.key(update.Items[0])], update.Items[0]) {
			return
		}
		w.apply(queued, update)
		select {
		case w.updates <- &update:
			notify()
		case <-ctx.Done():
		}
	})
}

// take brings the reading up to date with the queued updates, and returns them.
func (w *watched[T, V]) take(now time.Time) (taken []polldata.Update[T]) {
	w.readStart = now
	w.readEnd = now
	var next *V
	for range len(w.updates) {
		update := *<-w.updates
		taken = append(taken, update)
		if update.Kind == polldata.Synced || update.Kind == polldata.Failed {
			w.record(update.Arrival, update.Failure)
		}
		if update.Kind == polldata.Failed {
			w.store(update.Arrival, nil)
			continue
		}
		if next == nil {
			w.objects = maps.Clone(w.objects)
			next = w.wrap(w.objects)
		}
		w.apply(w.objects, update)
		w.store(update.Arrival, next)
	}
	if w.Up {
		w.LastSuccess = now // the watch reports a silence that lasts too long
	}
	return taken
}

func (w *watched[T, V]) apply(objects map[string]*T, update polldata.Update[T]) {
	if update.Kind == polldata.Synced {
		clear(objects)
	}
	for _, object := range update.Items {
		if update.Kind == polldata.Deleted {
			delete(objects, w.key(object))
		} else {
			objects[w.key(object)] = object
		}
	}
}
