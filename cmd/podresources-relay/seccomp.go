//go:build linux

package main

import (
	"errors"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// forbidNetwork adds a seccomp filter to every thread, on top of the runtime's. It refuses each socket that is not a
// Unix one, and the two ways around that: io_uring, and the system calls of another architecture.
func forbidNetwork() error {
	architecture, known := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !known {
		return errors.New("there is no filter for " + runtime.GOARCH)
	}
	const (
		load, ifEqual, ifAtLeast, decide = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ, unix.BPF_JMP | unix.BPF_JGE, unix.BPF_RET
		// These are offsets in the kernel's seccomp_data.
		callNumber, callArchitecture, firstArgument = 0, 4, 16
		firstX32Call                                = 1 << 30
	)
	// A jump skips Jt instructions if its condition holds, and Jf if not.
	filter := []unix.SockFilter{
		{Code: load, K: callArchitecture},
		{Code: ifEqual, K: architecture, Jf: 7},
		{Code: load, K: callNumber},
		{Code: ifAtLeast, K: firstX32Call, Jt: 5},
		{Code: ifEqual, K: unix.SYS_IO_URING_SETUP, Jt: 4},
		{Code: ifEqual, K: unix.SYS_SOCKET, Jf: 2},
		{Code: load, K: firstArgument},
		{Code: ifEqual, K: unix.AF_UNIX, Jf: 1},
		{Code: decide, K: unix.SECCOMP_RET_ALLOW},
		{Code: decide, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
	}
	runtime.LockOSThread() // both calls must come from one thread
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(program))); errno != 0 {
		return errno
	}
	return nil
}
