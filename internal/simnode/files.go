package simnode

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

const (
	readableByOwner fs.FileMode = 0o600
	readableByAll   fs.FileMode = 0o644
	directoryMode   fs.FileMode = 0o755
)

// TempDir makes a temporary directory whose path is short enough for Start. The caller removes it.
func TempDir() (string, error) {
	const pattern, longestSuffix = "simnode-", "4294967295"
	parent := os.TempDir()
	if !hasRoomForSockets(filepath.Join(parent, pattern+longestSuffix)) {
		parent = "/tmp"
	}
	dir, err := os.MkdirTemp(parent, pattern)
	if err != nil {
		return "", fmt.Errorf("making a directory for a stand-in node: %w", err)
	}
	return dir, nil
}

// WriteFile replaces a file on the node by rename, as the kubelet does. The model overwrites it when its own version
// of that file next changes.
func (n *Node) WriteFile(onNode string, content []byte) error {
	mode := readableByAll
	if path.Dir(path.Join("/", onNode)) == KubeletRoot {
		mode = readableByOwner
	}
	return replaceFile(n.Path(onNode), content, mode)
}

// SetFiles makes the given files the node's only ones, apart from its sockets. A path that ends in "/" is a directory.
// A file that already has its content is left alone.
func (n *Node) SetFiles(files map[string][]byte) error {
	wanted := map[string]bool{n.Root(): true}
	keep := func(onNode string) {
		for place := n.Path(onNode); !wanted[place]; place = filepath.Dir(place) {
			wanted[place] = true
		}
	}
	keep(PodResourcesSocket)
	keep(PodsSocket)
	for onNode, content := range files {
		keep(path.Join("/", onNode))
		if err := n.ensure(path.Join("/", onNode), content, strings.HasSuffix(onNode, "/")); err != nil {
			return err
		}
	}
	return filepath.WalkDir(n.Root(), func(place string, entry fs.DirEntry, err error) error {
		if err != nil || wanted[place] {
			return err
		}
		if err := os.RemoveAll(place); err != nil || !entry.IsDir() {
			return err
		}
		return fs.SkipDir
	})
}

func (n *Node) makeDir(onNode string) error { return os.MkdirAll(n.Path(onNode), directoryMode) }

func (n *Node) ensure(onNode string, content []byte, isDir bool) error {
	if isDir {
		return n.makeDir(onNode)
	}
	if present, err := os.ReadFile(n.Path(onNode)); err == nil && bytes.Equal(present, content) {
		return nil
	}
	return n.WriteFile(onNode, content)
}

// ensureLines gives each file in dir one line of text, as sysfs and cgroups do.
func (n *Node) ensureLines(dir string, lines map[string]string) error {
	for file, line := range lines {
		if err := n.ensure(path.Join(dir, file), []byte(line+"\n"), false); err != nil {
			return err
		}
	}
	return nil
}

func replaceFile(place string, content []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(place), directoryMode); err != nil {
		return err
	}
	temporary, err := os.CreateTemp(filepath.Dir(place), ".")
	if err != nil {
		return err
	}
	_, err = temporary.Write(content)
	if err = errors.Join(err, temporary.Chmod(mode), temporary.Close()); err == nil {
		err = os.Rename(temporary.Name(), place)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temporary.Name()))
	}
	return nil
}
