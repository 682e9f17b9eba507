//go:build !linux

package cgroup

// writeWatcher covers nothing on a system where only the demo runs.
type writeWatcher struct{ hasLostEvents bool }

func (*writeWatcher) open() error        { return nil }
func (*writeWatcher) close()             {}
func (*writeWatcher) covers(*group) bool { return false }
func (*writeWatcher) add(*group)         {}
func (*writeWatcher) remove(*group)      {}
func (*writeWatcher) markWritten()       {}
