package input

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/podresources/podresources-exporter/collector/relay"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Relay is the directory of a relay's sockets, or empty where the exporter reads the node by itself.
type Relay string

const relayRemedy = "read the log of the pod's relay container, and delete the pod if that is hung"

// Path returns where the relay offers something.
func (r Relay) Path(name string) string { return filepath.Join(string(r), name) }

// Files gives some of the node's files one after another, through the relay if there is one. An error of its methods is a
// *snapshot.Failure if the relay itself has failed, and otherwise the one that was met on the node.
type Files struct {
	relay Relay
	name  string
	// conn is nil without a relay.
	conn net.Conn
	// detach lets the connection outlive its context.
	detach func() bool
}

// Open connects to one of the relay's sockets until ctx ends, if there is a relay.
func (r Relay) Open(ctx context.Context, name string) (Files, *snapshot.Failure) {
	if r == "" {
		return Files{}, nil
	}
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Net: "unix", Name: r.Path(name)}) // which never waits
	if err != nil {
		return Files{}, r.failure(name, err)
	}
	return Files{r, name, conn, context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })}, nil
}

// Close ends the connection.
func (f Files) Close() {
	if f.conn != nil {
		f.detach()
		_ = f.conn.Close()
	}
}

func (f Files) header() (header relay.Header, err error) {
	if err := binary.Read(f.conn, binary.BigEndian, &header); err != nil {
		return header, f.relay.failure(f.name, err)
	}
	switch errno := syscall.Errno(header.Errno); {
	case header.Size > relay.MaxSize:
		err = f.relay.failure(f.name, TooLargeError{relay.MaxSize})
	case errno == relay.ErrTooLarge:
		err = TooLargeError{relay.MaxSize}
	case errno == relay.ErrLink:
		err = errors.New("it is a link, which the relay does not follow")
	case errno == relay.ErrWrongType:
		err = errors.New("it is a directory, a pipe or another wrong type of file")
	case errno != 0:
		err = errno
	}
	return header, err
}

// Next replaces a buffer's content with a file's, and returns the time of its last change. A relay takes no path, so
// its files must be asked for in the order in which it sends them.
func (f Files) Next(into *bytes.Buffer, path string, limit int64) (modified time.Time, err error) {
	into.Reset()
	if f.conn == nil {
		return readInto(into, path, limit)
	}
	header, err := f.header()
	if err != nil {
		return modified, err
	}
	if int64(header.Size) > limit {
		return modified, TooLargeError{limit}
	}
	into.Grow(int(header.Size) + bytes.MinRead)
	if _, err := io.CopyN(into, f.conn, int64(header.Size)); err != nil {
		return modified, f.relay.failure(f.name, err) // a part of a file must never pass for a damaged one
	}
	return time.Unix(0, header.ModTime), nil
}

// ReadFile reads a small file and the time of its last change, through the relay if there is one and else from its path.
func (r Relay) ReadFile(ctx context.Context, name, path string, limit int64) (data []byte, modified time.Time, err error) {
	files, failure := r.Open(ctx, name)
	if failure != nil {
		return nil, modified, failure
	}
	defer files.Close()
	var file bytes.Buffer
	modified, err = files.Next(&file, path, limit)
	if err != nil {
		return nil, modified, err
	}
	return file.Bytes(), modified, nil
}

func (r Relay) failure(name string, err error) *snapshot.Failure {
	failure := &snapshot.Failure{Reason: snapshot.ReasonUnavailable, Message: r.Path(name) + ": the relay does not answer: " + Cause(err).Error(), Remedy: relayRemedy}
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded), errors.Is(err, context.DeadlineExceeded):
		failure.Reason, failure.Message = snapshot.ReasonTimeout, r.Path(name)+": the relay gave no answer in time"
	case errors.Is(err, fs.ErrNotExist):
		failure.Message = r.Path(name) + ": the relay is not running, or does not offer this"
	}
	return failure
}

// AddHint names the relay in the remedy of a read that timed out, since the relay is one more thing that can hang.
func (r Relay) AddHint(failure *snapshot.Failure) {
	if r != "" && failure != nil && failure.Reason == snapshot.ReasonTimeout && failure.Remedy != relayRemedy {
		failure.Remedy = "check that the kubelet is not overloaded, or raise --poll.timeout; otherwise " + relayRemedy
	}
}
