//go:build linux

package main

import (
	"errors"
	"io/fs"
	"os"
)

// makeStateDir makes a directory that the members of this process's group may write to. The kubelet gives a new host
// path to root alone, and root needs no capability to open a directory of its own to a group that it is in.
func makeStateDir(path string) error {
	if err := os.Mkdir(path, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return errors.New(path + " is not a directory")
	}
	if err := os.Chown(path, -1, os.Getegid()); err != nil {
		return err
	}
	return os.Chmod(path, 0o770|fs.ModeSetgid)
}
