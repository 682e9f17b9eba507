//go:build linux

package main

import (
	"cmp"
	"encoding/binary"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/podresources/podresources-exporter/collector/relay"
)

// maxClients is for each socket, and bounds the relay's memory. Further clients wait.
const maxClients = 6

// answerFunc answers one client. It returns an error only if it has sent nothing.
type answerFunc func(client net.Conn) error

// orRefuse answers a client, or tells it why not.
func (answer answerFunc) orRefuse(client net.Conn) {
	if err := answer(client); err != nil {
		sendHeader(client, relay.Header{Errno: errnoOf(err)})
	}
}

// listen replaces the socket of a relay that was killed. Only the exporter's container shares its directory.
func listen(path string) (net.Listener, error) {
	_ = os.Remove(path) // Listen reports whatever is still in the way
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: path})
	if err != nil {
		return nil, err
	}
	return listener, os.Chmod(path, 0o666)
}

func serve(listener net.Listener, answer answerFunc) error {
	clients := make(chan struct{}, maxClients)
	for {
		clients <- struct{}{}
		client, err := listener.Accept()
		if err != nil {
			return err
		}
		go func() {
			defer func() { <-clients }()
			defer client.Close()
			answer.orRefuse(client)
		}()
	}
}

func errnoOf(err error) uint32 {
	errno, _ := errors.AsType[syscall.Errno](err)
	return uint32(cmp.Or(errno, syscall.EIO))
}

// sendHeader has no error to return: a client that has gone needs no answer.
func sendHeader(client net.Conn, header relay.Header) {
	_ = binary.Write(client, binary.BigEndian, header)
}

// announceChanges touches the state files' socket when one of them changes. The exporter watches the sockets' directory.
func announceChanges(kubeletRoot, dir string) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	go func() {
		for {
			select {
			case event := <-watcher.Events:
				if slices.Contains(relay.StateFiles(), filepath.Base(event.Name)) {
					_ = os.Chtimes(filepath.Join(dir, relay.State), time.Now(), time.Now())
				}
			case <-watcher.Errors: // events were lost, and the exporter's next poll makes up for them
			}
		}
	}()
	return watcher.Add(kubeletRoot)
}
