package harness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Process is a running program whose output is kept.
type Process struct {
	command        *exec.Cmd
	stdout, stderr output
	// running ends when the program does.
	running context.Context
	exit    error
}

// StartProcess starts command. The caller must Stop it or Wait for it.
func StartProcess(command *exec.Cmd) (*Process, error) {
	running, exited := context.WithCancelCause(context.Background())
	p := &Process{command: command, running: running}
	command.Stdout, command.Stderr = &p.stdout, &p.stderr
	if err := command.Start(); err != nil {
		exited(err)
		return nil, err
	}
	go func() {
		p.exit = command.Wait()
		exited(fmt.Errorf("the program ended: %s", command.ProcessState))
	}()
	return p, nil
}

// PID returns the process's ID.
func (p *Process) PID() int { return p.command.Process.Pid }

// Log returns the standard error so far.
func (p *Process) Log() string { return p.stderr.String() }

// Stdout returns the standard output so far.
func (p *Process) Stdout() string { return p.stdout.String() }

// Wait returns how the program ended. One that outlasts Patience is killed.
func (p *Process) Wait() error {
	select {
	case <-p.running.Done():
		return p.exit
	case <-time.After(Patience):
		// The goroutine dump in the log then says where it hung.
		_ = p.command.Process.Signal(syscall.SIGABRT)
		kill := time.AfterFunc(time.Second, func() { _ = p.command.Process.Kill() })
		defer kill.Stop()
		<-p.running.Done()
		return errors.New("the program did not exit, and was killed")
	}
}

// Stop sends SIGTERM, and returns an error unless the program exits with 0.
func (p *Process) Stop() error {
	if err := p.command.Process.Signal(syscall.SIGTERM); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return err
	}
	return p.Wait()
}

// AwaitAddress returns the loopback address that the program logs, as exporter-toolkit does. Letting the kernel pick
// the port means that parallel tests cannot race for one.
func (p *Process) AwaitAddress() (string, error) {
	listening := regexp.MustCompile(`Listening on.*address(?:=|":")(127\.0\.0\.1:\d+)\D`)
	var match []string
	if err := Await(p.running, func() error {
		if match = listening.FindStringSubmatch(p.Log()); match == nil {
			return errors.New("no address is in the log")
		}
		return nil
	}); err != nil {
		return "", fmt.Errorf("%w\n%s", err, p.Log())
	}
	return match[1], nil
}

// Memory returns a figure of Linux's /proc/PID/status, such as RssAnon or VmHWM, in bytes.
func (p *Process) Memory(figure string) (int64, error) { return MemoryOf(p.PID(), figure) }

// MemoryOf is Memory for any process.
func MemoryOf(pid int, figure string) (int64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	for line := range strings.Lines(string(status)) {
		if fields := strings.Fields(line); len(fields) == 3 && fields[0] == figure+":" {
			kibibytes, err := strconv.ParseInt(fields[1], 10, 64)
			return kibibytes << 10, err
		}
	}
	return 0, fmt.Errorf("process %d has no %s", pid, figure)
}

type output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(data)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}
