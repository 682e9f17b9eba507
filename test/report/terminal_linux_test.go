package report_test

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

// onTerminal runs the binary with a pseudo-terminal for its output.
func onTerminal(t *testing.T, node *simnode.Node, env []string, args ...string) string {
	t.Helper()
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	harness.Must(t, err)
	defer func() { _ = screen.Close() }()
	harness.Must(t, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	harness.Must(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	harness.Must(t, err)

	command := harness.Command(t, node, args...)
	command.Stdout, command.Env = terminal, append(command.Env, env...)
	harness.Must(t, command.Start())
	harness.Must(t, terminal.Close())
	shown, _ := io.ReadAll(screen) // ends with EIO once the binary has exited
	harness.Must(t, command.Wait())
	return string(shown)
}

func TestColourIsForTerminalsWithoutNoColor(t *testing.T) {
	t.Parallel()
	node := playing(t, "1.34.3", "1-steady")
	for _, args := range [][]string{{"inspect"}, {"check"}, {"checkpoint", node.Path(simnode.AllocatedCheckpoint)}} {
		for how, c := range map[string]struct {
			env, flags []string
			coloured   bool
		}{
			"by default":    {coloured: true},
			"with NO_COLOR": {env: []string{"NO_COLOR=1"}},
			"as JSON":       {flags: []string{"--output=json"}},
		} {
			shown := onTerminal(t, node, append(c.env, "TERM=xterm"), append(args, c.flags...)...)
			if shown == "" || strings.Contains(shown, "\x1b[") != c.coloured {
				t.Errorf("%s %s shows %q", args[0], how, shown)
			}
		}
	}
}
