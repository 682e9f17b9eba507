package main

import (
	"syscall"
	"time"
)

// timerSlack is how late the kernel may end a sleep. Nothing here needs better, and at the default of 50µs the
// runtime's monitor thread wakes so often during a poll that it takes a tenth of the CPU at rest.
const timerSlack = 5 * time.Millisecond

// allowLateTimers does nothing in a build with cgo. New threads inherit the slack.
func allowLateTimers() {
	_, _, _ = syscall.AllThreadsSyscall(syscall.SYS_PRCTL, syscall.PR_SET_TIMERSLACK, uintptr(timerSlack.Nanoseconds()), 0)
}
