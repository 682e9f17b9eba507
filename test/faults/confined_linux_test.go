package faults

import (
	"os"
	"path"
	"runtime"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

// The functions that confine act on the test's own thread, and so on the programs that it starts. They leave the
// goroutine locked to that thread, which makes Go discard the thread when the test ends.

// obeyFileModes takes away root's power to read any file, as the chart does.
func obeyFileModes(t *testing.T) {
	t.Helper()
	if os.Geteuid() != 0 {
		return
	}
	runtime.LockOSThread()
	for _, capability := range []uintptr{unix.CAP_DAC_OVERRIDE, unix.CAP_DAC_READ_SEARCH} {
		harness.Must(t, unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0))
	}
}

// denyFileWatchers makes inotify fail as it does on a node whose instances are used up, without using up this machine's.
func denyFileWatchers(t *testing.T) {
	t.Helper()
	runtime.LockOSThread()
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // the system call's number
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_INOTIFY_INIT1, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EMFILE)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	harness.Must(t, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(program))); errno != 0 {
		t.Fatalf("installing a seccomp filter: %v", errno)
	}
}

// forbid takes all permissions from a path on the node, and returns the function that gives them back.
func forbid(t *testing.T, node *simnode.Node, onNode string) (restore func()) {
	t.Helper()
	info, err := os.Stat(node.Path(onNode))
	harness.Must(t, err)
	harness.Must(t, os.Chmod(node.Path(onNode), 0))
	restore = func() { harness.Must(t, os.Chmod(node.Path(onNode), info.Mode().Perm())) }
	t.Cleanup(restore)
	return restore
}

func TestAnUnreadablePathIsExplained(t *testing.T) {
	t.Parallel()
	for source, onNode := range map[string]string{
		"podresources": path.Dir(simnode.PodResourcesSocket),
		"checkpoints":  simnode.ActuatedCheckpoint,
		"topology":     simnode.SystemDevices,
		"cgroups":      simnode.CgroupRoot,
	} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			obeyFileModes(t)
			o := observeScene(t)
			restore := forbid(t, o.node, onNode)
			metrics := o.awaitFailure(t, source, "denied", 2)
			harness.Must(t, o.expectNothingNew(metrics))
			o.expectExplained(t, source, o.node.Path(onNode))
			if source == "checkpoints" {
				harness.Must(t, metrics.Expect(1, checkpointState, "file=actuated_pods_state", "state=denied"))
			}
			restore()
			o.expectRecovery(t)
		})
	}
}

func TestWithoutAFileWatcherTheTimerFindsChanges(t *testing.T) {
	t.Parallel()
	denyFileWatchers(t)
	o := observeScene(t)
	intact := readFile(t, o.node, simnode.AllocatedCheckpoint)
	harness.Must(t, o.node.WriteFile(simnode.AllocatedCheckpoint, resealed(t, intact, `"128Mi"`, `"129Mi"`)))
	metrics := o.WaitFor(t, float64(129*simnode.MiB), "podresources_container_allocated_limits", "pod=cart", "resource=memory")
	harness.Must(t, metrics.Expect(1, sourceUp, "source=checkpoints"))
	if lines := o.logLinesWith(unix.EMFILE.Error()); len(lines) != 2 {
		t.Errorf("%d log lines say why there is no watcher, want one for the checkpoints and one for the cgroups", len(lines))
	}
}
