package checkpoint

import (
	"path/filepath"

	"github.com/fsnotify/fsnotify"
)

// Watcher tells when a state file changes. A nil Watcher tells nothing.
//
// It watches the directory, since the kubelet replaces each file by rename.
type Watcher struct {
	root    string
	notify  *fsnotify.Watcher
	changes chan struct{}
	done    chan struct{}
}

// NewWatcher returns a Watcher of the kubelet's root directory, which starts at the first Rearm.
func NewWatcher(root string) (*Watcher, error) {
	notify, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	w := &Watcher{root: root, notify: notify, changes: make(chan struct{}, 1), done: make(chan struct{})}
	go w.forward()
	return w, nil
}

func (w *Watcher) forward() {
	defer close(w.done)
	for {
		select {
		case event, open := <-w.notify.Events:
			if !open {
				return
			}
			if !IsStateFile(filepath.Base(event.Name)) {
				continue
			}
		case <-w.notify.Errors: // events were lost
		}
		select {
		case w.changes <- struct{}{}:
		default:
		}
	}
}

// Rearm is called just before the files are read. It watches the directory if that has only now appeared.
func (w *Watcher) Rearm() {
	if w == nil {
		return
	}
	if len(w.notify.WatchList()) == 0 {
		_ = w.notify.Add(w.root) // the Reader reports a missing directory
	}
	select {
	case <-w.changes:
	default:
	}
}

// Changes receives once for any number of changes.
func (w *Watcher) Changes() <-chan struct{} {
	if w == nil {
		return nil
	}
	return w.changes
}

// Close ends the watch.
func (w *Watcher) Close() {
	if w != nil {
		_ = w.notify.Close()
		<-w.done
	}
}
