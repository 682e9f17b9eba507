package harness

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/internal/simnode"
)

// Command returns the binary with args, pointed at node by whichever flags args does not set. A nil node gives it an
// empty root. It inherits no environment, so it can find neither a cluster nor a trace collector of this machine.
func Command(t testing.TB, node *simnode.Node, args ...string) *exec.Cmd {
	t.Helper()
	empty := t.TempDir()
	defaults := []string{"--path.rootfs=" + empty}
	if node != nil {
		defaults = NodeFlags(node)
	}
	// The test's context ends before its cleanups, and would kill a server that they stop more gently.
	ctx, cancel := context.WithCancel(context.Background())
	t.Cleanup(cancel)
	command := exec.CommandContext(ctx, Binary(t), withDefaults(args, defaults...)...)
	command.Dir, command.Env = empty, []string{"HOME=" + empty}
	return command
}

func withDefaults(args []string, defaults ...string) []string {
	args = slices.Clone(args)
	for _, flag := range defaults {
		name, _, _ := strings.Cut(flag, "=")
		if !slices.ContainsFunc(args, func(arg string) bool { return arg == name || strings.HasPrefix(arg, name+"=") }) {
			args = append(args, flag)
		}
	}
	return args
}

// Result is what a finished command left.
type Result struct {
	Stdout, Stderr string
	ExitCode       int
}

// Run runs the binary as Command sets it up, and waits for it to exit by itself.
func Run(t testing.TB, node *simnode.Node, args ...string) Result {
	t.Helper()
	return RunCommand(t, Command(t, node, args...))
}

// RunCommand is Run for a Command that the test has changed.
func RunCommand(t testing.TB, command *exec.Cmd) Result {
	t.Helper()
	process, err := StartProcess(command)
	Must(t, err)
	err = process.Wait()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatalf("%v\n%s", err, process.Log())
	}
	return Result{Stdout: process.Stdout(), Stderr: process.Log(), ExitCode: command.ProcessState.ExitCode()}
}
