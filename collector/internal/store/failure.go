package store

import (
	"errors"
	"io/fs"
	"syscall"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	dirFlag     = "--state.dir (chart value state.hostPath)"
	consequence = ". Until then, a restart loses what the exporter has learned"
)

var errHung = errors.New("the disk does not answer")

// writeFailure returns nil for no error.
func writeFailure(path string, err error) *snapshot.Failure {
	if err == nil {
		return nil
	}
	failure := &snapshot.Failure{Reason: snapshot.ReasonUnavailable, Message: "cannot write " + path + ": " + cause(err).Error()}
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		failure.Remedy = "free some space on that disk"
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		failure.Reason = snapshot.ReasonDenied
		failure.Remedy = "set " + dirFlag + " to a directory that the exporter's user and SELinux type may write to"
	case errors.Is(err, errTooLarge):
		failure.Reason = snapshot.ReasonTooLarge
		failure.Remedy = "look for a resized pod with very many containers"
	case errors.Is(err, errHung):
		failure.Reason = snapshot.ReasonTimeout
		failure.Remedy = "check that disk, and the kernel's log"
	default:
		failure.Remedy = "set " + dirFlag + " to a directory on a working disk"
	}
	failure.Remedy += consequence
	return failure
}

// readFailure is for a command, which leaves a file that it cannot use to the next server. It returns nil for no error.
func readFailure(path string, err error) *snapshot.Failure {
	if err == nil {
		return nil
	}
	failure := &snapshot.Failure{
		Reason:  snapshot.ReasonInvalid,
		Message: "cannot use " + path + ": " + cause(err).Error(),
		Remedy:  "check that " + dirFlag + " names this node's directory. A server that starts on such a file moves it aside",
	}
	switch {
	case errors.Is(err, fs.ErrPermission):
		failure.Reason = snapshot.ReasonDenied
		failure.Remedy = "run the command as the exporter's user"
	case errors.Is(err, errTooLarge):
		failure.Reason = snapshot.ReasonTooLarge
	}
	return failure
}

// cause strips what libraries wrap around an error: a pending file's random name, or a place in the JSON.
func cause(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	if errors.Is(err, errTooLarge) {
		return errTooLarge
	}
	return err
}
