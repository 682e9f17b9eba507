package harness

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"

	"golang.org/x/sys/unix"
)

// TerminalColumns is the width of OnTerminal's terminal.
const TerminalColumns = 80

// OnTerminal runs a command with a pseudo-terminal for its output and its errors, and returns what that showed.
func OnTerminal(t testing.TB, command *exec.Cmd) string {
	t.Helper()
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	Must(t, err)
	defer func() { _ = screen.Close() }()
	Must(t, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	Must(t, unix.IoctlSetWinsize(int(screen.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: TerminalColumns}))
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	Must(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	Must(t, err)

	command.Stdout, command.Stderr = terminal, terminal
	Must(t, command.Start())
	Must(t, terminal.Close())
	shown, _ := io.ReadAll(screen) // ends with EIO once the binary has exited
	Must(t, command.Wait())
	return string(shown)
}
