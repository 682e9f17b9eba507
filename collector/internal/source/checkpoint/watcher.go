package checkpoint

import (
	"path/filepath"

	"github.com/fsnotify/fsnotify"

	"github.com/podresources/podresources-exporter/collector/relay"
)

// Watcher tells when a state file changes. It watches the directory, since the kubelet replaces each file by rename.
type Watcher struct {
	root   string
	events *fsnotify.Watcher
	done   chan struct{}
}

// NewWatcher returns a Watcher of the kubelet's root directory, which calls notify from the first Rearm on.
func NewWatcher(root string, notify func()) (*Watcher, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	w := &Watcher{root: root, events: events, done: make(chan struct{})}
	go w.forward(notify)
	return w, nil
}

func (w *Watcher) forward(notify func()) {
	defer close(w.done)
	for {
		select {
		case event, open := <-w.events.Events:
			if !open {
				return
			}
			if name := filepath.Base(event.Name); IsStateFile(name) || name == relay.State {
				notify()
			}
		case <-w.events.Errors: // events were lost
			notify()
		}
	}
}

// Rearm is called just before the files are read. It watches the directory if that has only now appeared.
func (w *Watcher) Rearm() {
	if len(w.events.WatchList()) == 0 {
		_ = w.events.Add(w.root) // the Reader reports a missing directory
	}
}

// Close ends the watch.
func (w *Watcher) Close() {
	_ = w.events.Close()
	<-w.done
}
