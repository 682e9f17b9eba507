package cgroup

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness"
)

const podPath, containerPath = "kubepods/pod12-34", "kubepods/pod12-34/abc"

// watchedNode has one container, with a memory limit of 4096, and a poll interval of a minute.
type watchedNode struct {
	t      *testing.T
	root   string
	reader *Reader
	pods   *polldata.Pods
}

func newWatchedNode(t *testing.T, unified bool) watchedNode {
	t.Helper()
	n := watchedNode{t: t, root: t.TempDir(), pods: only(running(uid, "abc"))}
	write(t, n.root, filesOf(unified, podPath, "", ""))
	write(t, n.root, filesOf(unified, containerPath, "", "4096"))
	n.reader = NewReader(n.root, time.Minute)
	harness.Must(t, n.reader.WatchWrites())
	t.Cleanup(n.reader.Close)
	n.expect(0, 4096)
	return n
}

func (n watchedNode) expect(minute int64, limit snapshot.Amount) {
	n.t.Helper()
	reading, failure := n.reader.Read(time.Unix(1+60*minute, 0), n.pods, polldata.Focus{})
	if failure != nil || reading.ByID["abc"].Limits[snapshot.MemoryLimit] != limit {
		n.t.Errorf("at minute %d, got %v and the failure %v, want the limit %d", minute, reading.ByID["abc"], failure, limit)
	}
}

// changeUnseen writes through a link elsewhere, of which the cgroup's watch is not told.
func (n watchedNode) changeUnseen(limit string) {
	dir := n.t.TempDir()
	harness.Must(n.t, os.Link(filepath.Join(n.root, containerPath, "memory.max"), filepath.Join(dir, "link")))
	write(n.t, dir, map[string]string{"link": limit})
}

func TestAWriteShowsInTheNextRead(t *testing.T) {
	for _, unified := range []bool{true, false} {
		n := newWatchedNode(t, unified)
		write(t, n.root, filesOf(unified, containerPath, "", "8192"))
		n.expect(0, 8192)
	}
}

func TestAWatchedCgroupIsReadOnceInFiftyIntervals(t *testing.T) {
	n := newWatchedNode(t, true)
	n.changeUnseen("8192")
	n.expect(40, 4096)
	n.expect(50, 8192)
}

func TestAContainerIsReadWhenWhatItInheritsChanges(t *testing.T) {
	for _, file := range []string{podPath + "/cpuset.cpus", podPath + "/cpuset.mems", "kubepods/cpuset.cpus.effective", "kubepods/cpuset.mems.effective"} {
		n := newWatchedNode(t, true)
		n.changeUnseen("8192")
		write(t, n.root, map[string]string{file: "2"})
		n.expect(0, 8192)
	}
}

func TestACgroupThatIsMadeAnewIsWatchedAnew(t *testing.T) {
	n := newWatchedNode(t, true)
	harness.Must(t, os.RemoveAll(filepath.Join(n.root, containerPath)))
	for _, limit := range []int{8192, 16384} {
		write(t, n.root, filesOf(true, containerPath, "", strconv.Itoa(limit)))
		n.expect(0, snapshot.Amount(limit))
	}
}

func TestAllIsReadAfterLostEvents(t *testing.T) {
	text, err := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	harness.Must(t, err)
	most, err := strconv.Atoi(strings.TrimSpace(string(text)))
	harness.Must(t, err)
	if most > 100_000 {
		t.Skip("this kernel's queue takes too long to fill")
	}
	const otherPath = "kubepods/pod56"
	n := newWatchedNode(t, true)
	write(t, n.root, filesOf(true, otherPath, "", ""))
	n.pods.ByNodeUID["56"] = running("56")
	n.expect(0, 4096)
	var files [2]*os.File // the kernel merges an event with the same one before it
	for i, name := range []string{"memory.events", "cgroup.events"} {
		files[i], err = os.Create(filepath.Join(n.root, otherPath, name))
		harness.Must(t, err)
		defer files[i].Close()
	}
	for i := range most + 1 {
		_, err := files[i%2].WriteString("1")
		harness.Must(t, err)
	}
	write(t, n.root, filesOf(true, containerPath, "", "8192"))
	n.expect(0, 8192)
}

func TestAWatchedContainerWithNoLimitIsStillReadByTheClock(t *testing.T) {
	n := newWatchedNode(t, true)
	write(t, n.root, filesOf(true, containerPath, "", ""))
	n.expect(0, snapshot.Unset)
	n.changeUnseen("8192") // as a process comes or goes with no write
	n.expect(4, 8192)
}

func TestTheWatchesGoWithTheirPod(t *testing.T) {
	n := newWatchedNode(t, false)
	before := len(n.reader.writes.groups)
	if _, failure := n.reader.Read(time.Unix(1, 0), nil, polldata.Focus{}); failure != nil {
		t.Fatal(failure)
	}
	if after := len(n.reader.writes.groups); before != 6 || after != 0 {
		t.Errorf("there were %d watches and then %d, want 6 and 0", before, after)
	}
}
