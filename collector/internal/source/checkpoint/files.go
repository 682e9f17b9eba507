package checkpoint

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/relay"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// stateFiles gives the bytes of each state file once, from the kubelet's root or from a relay.
type stateFiles struct {
	root string
	// relayed is nil without a relay. It has yet to send the files that are in unsent.
	relayed *input.Answers
	unsent  []string
}

func openStateFiles(ctx context.Context, root string, through input.Relay) (*stateFiles, *snapshot.Failure) {
	if through != "" {
		answers, err := through.Open(ctx, relay.State)
		failure, _ := errors.AsType[*snapshot.Failure](err)
		return &stateFiles{relayed: answers, unsent: relay.StateFiles()}, failure
	}
	if _, err := os.Stat(root); err != nil && !errors.Is(err, fs.ErrPermission) {
		return nil, input.PathFailure(root, input.KubeletRootFlag, err)
	}
	return &stateFiles{root: root}, nil
}

// read replaces a buffer's content with a file's. The files must be asked for in the order of relay.StateFiles.
func (s *stateFiles) read(name string, into *bytes.Buffer) error {
	if s.relayed != nil {
		return s.readRelayed(name, into)
	}
	file, err := input.Open(filepath.Join(s.root, name), relay.MaxSize)
	if err != nil {
		return err
	}
	defer file.Close()
	into.Reset()
	if info, err := file.Stat(); err == nil {
		into.Grow(int(min(info.Size(), relay.MaxSize)) + bytes.MinRead) // growing by doubling would take three times the file
	}
	_, err = into.ReadFrom(io.LimitReader(file, relay.MaxSize))
	return err
}

// readRelayed passes over the files that come before the wanted one, and over their errors.
func (s *stateFiles) readRelayed(name string, into *bytes.Buffer) error {
	for {
		sent := s.unsent[0]
		s.unsent = s.unsent[1:]
		into.Reset()
		_, err := s.relayed.Next(into, relay.MaxSize)
		if _, ofRelay := errors.AsType[*snapshot.Failure](err); ofRelay || sent == name {
			return err
		}
	}
}

func (s *stateFiles) close() {
	if s.relayed != nil {
		s.relayed.Close()
	}
}
