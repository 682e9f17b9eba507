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
	"sync/atomic"
	"syscall"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/relay"
)

// Relay is the directory of a relay's sockets, or empty where the exporter reads the node by itself.
type Relay string

const relayRemedy = "read the log of the pod's relay container, and delete the pod if that is hung"

// Path returns where the relay offers something.
func (r Relay) Path(name string) string { return filepath.Join(string(r), name) }

// connect returns a connection whose header has been read. An error is a *snapshot.Failure if the relay itself has
// failed, and otherwise the one that the relay met.
func (r Relay) connect(ctx context.Context, name string) (net.Conn, relay.Header, error) {
	var header relay.Header
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Net: "unix", Name: r.Path(name)}) // which never waits
	if err != nil {
		return nil, header, r.failure(name, err)
	}
	deadline, _ := ctx.Deadline()
	_ = conn.SetDeadline(deadline)
	stop := context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })
	err = binary.Read(conn, binary.BigEndian, &header)
	switch stop(); {
	case err != nil:
		err = r.failure(name, err)
	case syscall.Errno(header.Errno) == relay.ErrTooLarge, header.Size > relay.MaxSize:
		err = TooLargeError{relay.MaxSize}
	case syscall.Errno(header.Errno) == relay.ErrLink:
		err = errors.New("it is a link, which the relay does not follow")
	case syscall.Errno(header.Errno) == relay.ErrWrongType:
		err = errors.New("it is a directory, a pipe or another wrong type of file")
	case header.Errno != 0:
		err = syscall.Errno(header.Errno)
	default:
		return conn, header, nil
	}
	_ = conn.Close()
	return nil, header, err
}

// Read appends a file or a directory's names to a buffer. Its errors are those of connect.
func (r Relay) Read(ctx context.Context, name string, into *bytes.Buffer) error {
	conn, header, err := r.connect(ctx, name)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := io.CopyN(into, conn, int64(header.Size)); err != nil {
		return r.failure(name, err) // a part of a file must never pass for a damaged one
	}
	return nil
}

// ReadFile reads a small file and the time of its last change, through the relay if there is one and else from its path.
func (r Relay) ReadFile(ctx context.Context, name, path string, limit int64) (data []byte, modified time.Time, err error) {
	if r == "" {
		return readDatedFile(path, limit)
	}
	conn, header, err := r.connect(ctx, name)
	if err != nil {
		return nil, modified, err
	}
	defer conn.Close()
	if int64(header.Size) > limit {
		return nil, modified, TooLargeError{limit}
	}
	data = make([]byte, header.Size)
	if _, err := io.ReadFull(conn, data); err != nil {
		return nil, modified, r.failure(name, err)
	}
	return data, time.Unix(0, header.ModTime), nil
}

func (r Relay) dial(ctx context.Context, name string, modTime *atomic.Int64) (net.Conn, error) {
	conn, header, err := r.connect(ctx, name)
	if header.ModTime != 0 {
		modTime.Store(header.ModTime)
	}
	if err == nil {
		_ = conn.SetDeadline(time.Time{})
	}
	return conn, err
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
