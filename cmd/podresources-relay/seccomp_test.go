//go:build linux

package main

import (
	"errors"
	"testing"

	"golang.org/x/sys/unix"
)

// The filter lasts as long as the process, so this package has no other test. The rest are in test/relay.
func TestTheFilterLeavesOnlyUnixSockets(t *testing.T) {
	if err := forbidNetwork(); err != nil {
		t.Fatal(err)
	}
	for family, want := range map[int]error{unix.AF_UNIX: nil, unix.AF_INET: unix.EPERM, unix.AF_INET6: unix.EPERM, unix.AF_NETLINK: unix.EPERM} {
		fd, err := unix.Socket(family, unix.SOCK_DGRAM, 0)
		if _ = unix.Close(fd); !errors.Is(err, want) {
			t.Errorf("family %d: got %v, want %v", family, err, want)
		}
	}
}
