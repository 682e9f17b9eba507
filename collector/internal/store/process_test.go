package store

import (
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"os/exec"
	"reflect"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/utils/clock"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness"
)

const (
	roleVariable = "STORE_TEST_ROLE"
	// podsInFile makes a file of several writes.
	podsInFile = 100
)

// TestMain lets the test binary be the process that is killed or confined. That works in its own directory.
func TestMain(m *testing.M) {
	var err error
	switch role := os.Getenv(roleVariable); role {
	case "":
		os.Exit(m.Run())
	case "full":
		err = saveOnce(func() error { return syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 4096, Max: 4096}) })
	case "read-only":
		err = saveOnce(obeyFileModes)
	default:
		err = writeUntilKilled(role)
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	syscall.Exit(0) // os.Exit would wait a second for the race detector
}

func obeyFileModes() error {
	if os.Geteuid() != 0 {
		return nil
	}
	return syscall.Setuid(65534)
}

func saveOnce(confine func() error) error {
	if err := confine(); err != nil {
		return err
	}
	store := New(".", node, clock.RealClock{}, slog.New(slog.DiscardHandler))
	opened := store.Open(func() Saved { return generation(2, podsInFile) })
	store.Changed()
	store.Close()
	failure := store.Failure()
	if failure == nil {
		return errors.New("no failure")
	}
	fmt.Printf("read %d pods; %s; %s", len(opened.Records.Resizes.Pods), failure.Reason, failure.Message)
	return nil
}

// writeUntilKilled prints the number of each generation that it has written. The kill comes at a percentage of the time
// that its first write took.
func writeUntilKilled(percentage string) error {
	percent, err := strconv.Atoi(percentage)
	if err != nil {
		return err
	}
	dir := directory{path: ".", node: node}
	for number := 1; ; number++ {
		saved, started := generation(number, podsInFile), time.Now()
		if err := dir.write(saved); err != nil {
			return err
		}
		fmt.Println(number)
		if number == 1 {
			time.AfterFunc(time.Since(started)*time.Duration(percent)/100, func() { _ = syscall.Kill(os.Getpid(), syscall.SIGKILL) })
		}
	}
}

func runAs(t *testing.T, role, dir string) (output string, err error) {
	t.Helper()
	binary, err := os.Executable()
	harness.Must(t, err)
	command := exec.CommandContext(t.Context(), binary)
	command.Dir = dir
	command.Env = append(os.Environ(), roleVariable+"="+role)
	printed, err := command.Output()
	return string(printed), err
}

func TestAKillAtAnyInstantLeavesAWholeFile(t *testing.T) {
	t.Parallel()
	dir := directory{path: t.TempDir(), node: node}
	random := rand.New(rand.NewPCG(1, 1))
	for kill := range 300 {
		output, err := runAs(t, strconv.Itoa(random.IntN(150)), dir.path)
		if err == nil || err.Error() != "signal: killed" {
			t.Fatalf("kill %d: it ended with %v: %s", kill, err, output)
		}
		written := strings.Count(output, "\n")
		got, err := dir.read()
		harness.Must(t, err)
		// The kill can come between a rename and its line.
		number := int(got.At.Sub(epoch()).Seconds())
		if number != written && number != written+1 {
			t.Fatalf("kill %d: generation %d was written, and the file has %d", kill, written, number)
		}
		if !reflect.DeepEqual(got, generation(number, podsInFile)) {
			t.Fatalf("kill %d: the file is not all of generation %d", kill, number)
		}
	}
	cutShort := len(dir.namesWithPrefix(pendingPrefix))
	t.Logf("%d kills cut a write short", cutShort)
	if cutShort == 0 {
		t.Error("no kill came during a write")
	}
}

func TestADiskThatTakesNoWriteKeepsTheEarlierFile(t *testing.T) {
	t.Parallel()
	for role, test := range map[string]struct {
		mode os.FileMode
		want string
	}{
		"full":      {0o755, "read 2 pods; unavailable; cannot write state.json: file too large"},
		"read-only": {0o555, "read 2 pods; denied; cannot write state.json: permission denied"},
	} {
		dir := directory{path: t.TempDir(), node: node}
		harness.Must(t, dir.write(generation(1, 2)))
		before := contentsOf(t, dir.path)
		harness.Must(t, os.Chmod(dir.file(), 0o644))
		harness.Must(t, os.Chmod(dir.path, test.mode))
		output, err := runAs(t, role, dir.path)
		harness.Must(t, os.Chmod(dir.path, 0o755))
		if err != nil || output != test.want {
			t.Errorf("%s: it said %q and ended with %v, want %q", role, output, err, test.want)
		}
		if diff := cmp.Diff(before, contentsOf(t, dir.path)); diff != "" {
			t.Errorf("%s: the directory has changed:\n%s", role, diff)
		}
	}
}

func TestEachDiskErrorHasItsRemedy(t *testing.T) {
	for errno, want := range map[syscall.Errno]struct {
		reason snapshot.Reason
		remedy string
	}{
		syscall.ENOSPC: {snapshot.ReasonUnavailable, "free some space"},
		syscall.EDQUOT: {snapshot.ReasonUnavailable, "free some space"},
		syscall.EROFS:  {snapshot.ReasonDenied, "may write to"},
		syscall.EIO:    {snapshot.ReasonUnavailable, "a working disk"},
	} {
		got := writeFailure("/state/state.json", &os.PathError{Op: "write", Path: "/state/.state.json123", Err: errno})
		if got.Reason != want.reason || !strings.Contains(got.Remedy, want.remedy) || got.Message != "cannot write /state/state.json: "+errno.Error() {
			t.Errorf("%v gave %+v", errno, got)
		}
	}
}
