//go:build linux

package main

import (
	"errors"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/podresources/podresources-exporter/collector/relay"
)

// sendTimeout frees the place of a client that has stopped reading.
const sendTimeout = 30 * time.Second

// answerWithFile sends a file as it is when the client connects.
func answerWithFile(root string, names ...string) answerFunc {
	return func(client net.Conn) error {
		return withPinned(root, names, unix.S_IFREG, func(path string, size, modTime int64) error {
			file, err := os.Open(path)
			if err != nil {
				return err
			}
			defer file.Close()
			return send(client, file, size, modTime)
		})
	}
}

// answerWithStateFiles sends them all, since a connection costs the exporter more than a file does.
func answerWithStateFiles(root string) answerFunc {
	return func(client net.Conn) error {
		for _, name := range relay.StateFiles() {
			answerWithFile(root, name).orRefuse(client)
		}
		return nil
	}
}

// answerWithNames sends the names in a directory, and nothing of what they hold.
func answerWithNames(dir string) answerFunc {
	return func(client net.Conn) error {
		names, err := relay.NamesByAge(dir)
		if err != nil {
			return err
		}
		text := strings.NewReader(strings.Join(names, relay.NameSeparator))
		return send(client, text, text.Size(), 0)
	}
}

// send hangs up after an answer that is shorter than its header says, so that the client notices.
func send(client net.Conn, content io.Reader, size, modTime int64) error {
	if size > relay.MaxSize {
		return relay.ErrTooLarge
	}
	_ = client.SetWriteDeadline(time.Now().Add(sendTimeout))
	sendHeader(client, relay.Header{Size: uint32(size), ModTime: modTime})
	if _, err := io.CopyN(client, content, size); err != nil {
		_ = client.Close()
	}
	return nil
}

// answerWithSocket passes bytes both ways between the client and one of the kubelet's sockets, until either closes.
func answerWithSocket(root string, names ...string) answerFunc {
	return func(client net.Conn) error {
		return withPinned(root, names, unix.S_IFSOCK, func(path string, _, modTime int64) error {
			kubelet, err := net.DialUnix("unix", nil, &net.UnixAddr{Net: "unix", Name: path})
			if err != nil { // the time of a dead socket tells how often the kubelet restarts
				sendHeader(client, relay.Header{Errno: errnoOf(err), ModTime: modTime})
				return nil
			}
			defer kubelet.Close()
			sendHeader(client, relay.Header{ModTime: modTime})
			ended := make(chan struct{}, 2)
			pass := func(to, from net.Conn) {
				_, _ = io.Copy(to, from)
				ended <- struct{}{}
			}
			go pass(kubelet, client)
			go pass(client, kubelet)
			<-ended
			return nil
		})
	}
}

// withPinned walks from the root through some names, and follows no link. If it ends at a file of the wanted type, it
// calls use with a path that leads to that very file, whatever is renamed meanwhile. Nothing is opened for reading
// before its type is known, so a pipe cannot block and a device is never touched.
func withPinned(root string, names []string, wantedType uint32, use func(path string, size, modTime int64) error) error {
	fd, err := unix.Open(root, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.ENOENT) {
		return unix.ENOTDIR // a missing root must not read as a kubelet that has no such file
	} else if err != nil {
		return err
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	for _, name := range names {
		if fd, err = unix.Openat(fd, name, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0); err != nil {
			return err
		}
		defer unix.Close(fd)
		if err := unix.Fstat(fd, &stat); err != nil {
			return err
		}
		if stat.Mode&unix.S_IFMT == unix.S_IFLNK {
			return relay.ErrLink
		}
	}
	if stat.Mode&unix.S_IFMT != wantedType {
		return relay.ErrWrongType
	}
	return use("/proc/self/fd/"+strconv.Itoa(fd), stat.Size, stat.Mtim.Nano())
}
