package store

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"
)

const (
	fileName = "state.json"
	// asidePrefix begins the names of the files that could not be used, and pendingPrefix those that renameio makes.
	asidePrefix   = fileName + ".unusable-"
	pendingPrefix = "." + fileName
	maxAside      = 3
	// abandonedAfter is the age from which a pending file is a killed exporter's, and not one that is being written.
	abandonedAfter = time.Minute
)

// directory is the files of one node's state.
type directory struct {
	path string
	node string
}

func (d directory) file() string { return filepath.Join(d.path, fileName) }

func (d directory) hasNoFile() bool {
	_, err := os.Lstat(d.file())
	return errors.Is(err, fs.ErrNotExist)
}

// read returns nothing, and no error, where there is no file.
func (d directory) read() (Saved, error) {
	info, err := os.Lstat(d.file())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Saved{}, nil
	case err != nil:
		return Saved{}, err
	case !info.Mode().IsRegular():
		return Saved{}, errDamaged
	case info.Size() > maxFileBytes:
		return Saved{}, errTooLarge
	}
	data, err := os.ReadFile(d.file())
	if err != nil {
		return Saved{}, err
	}
	return decode(data, d.node)
}

// write replaces the file whole, or leaves it as it was.
func (d directory) write(saved Saved) error {
	pending, err := d.newPendingFile()
	if err != nil {
		return err
	}
	defer pending.Cleanup() //nolint:errcheck // removeAbandoned takes what is left
	if err := encode(pending, d.node, saved); err != nil {
		return err
	}
	return pending.CloseAtomicallyReplace()
}

// tryWrite finds out whether a write could succeed, and changes no file.
func (d directory) tryWrite() error {
	pending, err := d.newPendingFile()
	if err != nil {
		return err
	}
	_, err = io.WriteString(pending, "{}")
	return errors.Join(err, pending.Cleanup())
}

func (d directory) newPendingFile() (*renameio.PendingFile, error) {
	if err := os.MkdirAll(d.path, 0o750); err != nil {
		return nil, err
	}
	return renameio.NewPendingFile(d.file(), renameio.WithTempDir(d.path), renameio.WithPermissions(0o640))
}

// moveAside gives the file a name that no other has, and removes the oldest of those that went before it.
func (d directory) moveAside(now time.Time) (string, error) {
	earlier := d.namesWithPrefix(asidePrefix)
	name := asidePrefix + now.UTC().Format("20060102T150405Z")
	for slices.Contains(earlier, name) {
		name += "x"
	}
	path := filepath.Join(d.path, name)
	if err := os.Rename(d.file(), path); err != nil {
		return "", err
	}
	for _, old := range earlier[:max(len(earlier)+1-maxAside, 0)] {
		_ = os.Remove(filepath.Join(d.path, old)) // the next move tries again
	}
	return path, nil
}

// removeAbandoned removes what exporters were writing when they were killed. Files have real times.
func (d directory) removeAbandoned() {
	for _, name := range d.namesWithPrefix(pendingPrefix) {
		path := filepath.Join(d.path, name)
		if info, err := os.Lstat(path); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.Remove(path) // the next start tries again
		}
	}
}

// namesWithPrefix returns them in order, and none where the directory cannot be listed.
func (d directory) namesWithPrefix(prefix string) []string {
	entries, _ := os.ReadDir(d.path)
	var names []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			names = append(names, entry.Name())
		}
	}
	return names
}
