// Package differential holds collector/kubelet/admission to the kubelet's own code. It is a module of its own, as nothing else
// may import k8s.io/kubernetes.
package differential

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
)

const (
	kubeletRoot = "/var/lib/kubelet"
	// childName is the first argument of the process that has the mount namespace.
	childName = "differential-in-namespace"
)

// TestMain runs the tests over an empty /var/lib that only they see. The device manager's directory is fixed, and it
// removes the sockets that it finds there. A tmpfs also makes the checkpoints quick to write.
func TestMain(m *testing.M) {
	if os.Args[0] != childName {
		os.Exit(runInNamespace())
	}
	if err := syscall.Mount("tmpfs", "/var/lib", "tmpfs", 0, ""); err != nil {
		fmt.Fprintln(os.Stderr, "mounting a tmpfs in the test's own mount namespace:", err)
		os.Exit(1)
	}
	klog.SetLogger(logr.Discard())
	os.Exit(m.Run())
}

func runInNamespace() (exitCode int) {
	child := &exec.Cmd{Path: "/proc/self/exe", Args: append([]string{childName}, os.Args[1:]...), Stdout: os.Stdout, Stderr: os.Stderr}
	child.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER, Unshareflags: syscall.CLONE_NEWNS, Pdeathsig: syscall.SIGKILL,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	if err := child.Start(); err != nil {
		fmt.Fprintln(os.Stderr, "this test needs a user and a mount namespace of its own:", err)
		return 1
	}
	if child.Wait() != nil {
		return 1
	}
	return 0
}
