//go:build !linux

package cgroup

// writeWatcher watches nothing on a system where only the demo runs.
type writeWatcher struct{}

func (*writeWatcher) open() error       { return nil }
func (*writeWatcher) close()            {}
func (*writeWatcher) add(*group)        {}
func (*writeWatcher) remove(*group)     {}
func (*writeWatcher) markWritten() bool { return false }
