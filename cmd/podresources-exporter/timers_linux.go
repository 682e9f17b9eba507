package main

import (
	"os"
	"syscall"
	"time"
)

const timerSlack = time.Millisecond

// relaxTimers lets the kernel wake every thread a little late. While any goroutine runs, the runtime's monitor thread
// would otherwise wake every 70µs, which is a sixth of the exporter's CPU. It fails in a binary built with cgo.
func relaxTimers() error {
	if _, _, errno := syscall.AllThreadsSyscall(syscall.SYS_PRCTL, syscall.PR_SET_TIMERSLACK, uintptr(timerSlack), 0); errno != 0 {
		return os.NewSyscallError("prctl", errno)
	}
	return nil
}
