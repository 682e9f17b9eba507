package store

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	testclock "k8s.io/utils/clock/testing"

	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness"
)

const node = "worker-1"

func epoch() time.Time { return time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC) }

// generation returns a state that tells its number in each of its pods, so that a mix of two would show.
func generation(number, pods int) Saved {
	saved := Saved{At: epoch().Add(time.Duration(number) * time.Second)}
	for i := range pods {
		saved.Records.Resizes.Pods = append(saved.Records.Resizes.Pods, records.SizedPod{
			Pod:     snapshot.PodRef{Namespace: "shop", Name: fmt.Sprint("web-", i)},
			Settled: []records.PartSize{{Container: "app", Size: snapshot.Size{snapshot.CPURequest: snapshot.Amount(number)}}},
		})
	}
	return saved
}

func await(t *testing.T, what string, hasHappened func() bool) {
	t.Helper()
	harness.Eventually(t, func() error {
		if !hasHappened() {
			return errors.New(what)
		}
		return nil
	})
}

type fixture struct {
	*Store
	t     *testing.T
	time  *testclock.FakeClock
	log   *bytes.Buffer
	known atomic.Pointer[Saved]
	asked atomic.Int32
}

func (f *fixture) Open() Saved {
	return f.Store.Open(f.current)
}

// Save acts as a poll that has run the stages.
func (f *fixture) Save(saved Saved) {
	f.known.Store(&saved)
	f.Changed()
}

func newFixture(t *testing.T, dir string) *fixture {
	f := &fixture{t: t, time: testclock.NewFakeClock(epoch()), log: &bytes.Buffer{}}
	f.Store = New(dir, node, f.time, slog.New(slog.NewTextHandler(f.log, nil)))
	f.known.Store(&Saved{})
	f.current = func() Saved {
		defer f.asked.Add(1)
		return *f.known.Load()
	}
	return f
}

// passDelay moves the clock on once the Store waits for it, and returns when the Store has taken what is known.
func (f *fixture) passDelay() {
	await(f.t, "the delay to begin", f.time.HasWaiters)
	asked := f.asked.Load()
	f.time.Step(writeDelay)
	await(f.t, "the delay to end", func() bool { return f.asked.Load() > asked })
}

func (f *fixture) awaitFile(want Saved) {
	f.t.Helper()
	await(f.t, "the file to be written", func() bool {
		got, err := f.dir.read()
		return err == nil && cmp.Equal(got, want)
	})
}

func contentsOf(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	harness.Must(t, err)
	contents := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		harness.Must(t, err)
		contents[entry.Name()] = string(data)
	}
	return contents
}

func TestChangesAreGatheredIntoOneWrite(t *testing.T) {
	f := newFixture(t, filepath.Join(t.TempDir(), "new"))
	if saved := f.Open(); !saved.At.IsZero() || f.Failure() != nil {
		t.Fatalf("a new directory gave %v, with the failure %v", saved, f.Failure())
	}
	defer f.Close()
	f.Save(generation(1, 2))
	f.Save(generation(2, 2))
	await(t, "the delay to begin", f.time.HasWaiters)
	if files := contentsOf(t, f.dir.path); len(files) > 0 {
		t.Errorf("before the delay has passed, there are the files %v", files)
	}
	f.time.Step(10 * time.Second)
	f.awaitFile(generation(2, 2))
	if len(f.changed) > 0 || f.time.HasWaiters() {
		t.Error("a change that was written has begun another delay")
	}
}

func TestHurrySkipsTheDelay(t *testing.T) {
	f := newFixture(t, t.TempDir())
	f.Open()
	defer f.Close()
	f.Save(generation(1, 2))
	f.Hurry()
	f.awaitFile(generation(1, 2))
}

func TestTheSameRecordsAreNotWrittenAgainBeforeTheExit(t *testing.T) {
	f := newFixture(t, t.TempDir())
	f.Open()
	f.Save(generation(1, 2))
	f.passDelay()
	f.awaitFile(generation(1, 2))

	same := generation(1, 2)
	for range 3 { // each delay begins only after the round before it is over
		same.At = same.At.Add(time.Minute)
		f.Save(same)
		f.passDelay()
	}
	if got, err := f.dir.read(); err != nil || !got.At.Equal(generation(1, 2).At) {
		t.Errorf("the file is of %v, with the error %v; want the first", got.At, err)
	}

	same.At = same.At.Add(time.Hour)
	f.known.Store(&same)
	f.Close()
	if diff := cmp.Diff(same, newFixture(t, f.dir.path).Read()); diff != "" {
		t.Errorf("after the exit (-want +got):\n%s", diff)
	}
}

func TestFiguresThatKeepMovingAreSeldomWritten(t *testing.T) {
	using := func(bytes int, severity snapshot.Severity) Saved {
		saved := generation(1, 1)
		finding := snapshot.Finding{Severity: severity, Explanation: snapshot.Explanation{Summary: fmt.Sprint("It uses ", bytes)}}
		saved.Records.Findings.Confirmed = []records.Finding{{Finding: finding, Parts: []records.FindingPart{{Since: epoch()}}}}
		return saved
	}
	f := newFixture(t, t.TempDir())
	f.Open()
	defer f.Close()
	for bytes := range 1 + rewordBurst {
		f.Save(using(bytes, snapshot.Info))
		f.passDelay()
		f.awaitFile(using(bytes, snapshot.Info))
	}
	f.Save(using(100, snapshot.Info))
	f.passDelay()
	f.passDelay()
	f.awaitFile(using(rewordBurst, snapshot.Info))

	f.Save(using(100, snapshot.Warning))
	f.passDelay()
	f.awaitFile(using(100, snapshot.Warning))

	f.Save(using(200, snapshot.Warning))
	await(t, "the delay to begin", f.time.HasWaiters)
	f.time.Step(rewordPeriod)
	f.awaitFile(using(200, snapshot.Warning))
}

func TestAnExitBeforeTheFirstPollKeepsTheFile(t *testing.T) {
	f := newFixture(t, t.TempDir())
	harness.Must(t, f.dir.write(generation(1, 2)))
	before := contentsOf(t, f.dir.path)
	if diff := cmp.Diff(generation(1, 2), f.Open()); diff != "" {
		t.Errorf("opened (-want +got):\n%s", diff)
	}
	f.Close()
	if diff := cmp.Diff(before, contentsOf(t, f.dir.path)); diff != "" {
		t.Errorf("the directory has changed:\n%s", diff)
	}
}

func TestAFileThatAPersonRemovedDoesNotComeBackAtTheExit(t *testing.T) {
	f := newFixture(t, t.TempDir())
	f.Open()
	f.Save(generation(1, 2))
	f.passDelay()
	f.awaitFile(generation(1, 2))
	harness.Must(t, os.Remove(f.Path()))
	f.Close()
	if files := contentsOf(t, f.dir.path); len(files) > 0 {
		t.Errorf("the directory has %v", files)
	}
}

type unusableFile struct {
	contents string
	want     error
}

func unusableFiles() map[string]unusableFile {
	const start = `{"version":1,"node":"worker-1","savedAt":"2026-03-01T10:00:00Z"`
	return map[string]unusableFile{
		"empty":            {"", errDamaged},
		"cut short":        {start + `,"resizes":{"pods":[{"nodeUid":"secret`, errDamaged},
		"zeros":            {strings.Repeat("\x00", 4096), errDamaged},
		"two documents":    {start + "}" + start + "}", errDamaged},
		"a wrong type":     {start + `,"resizes":{"pods":"secret"}}`, errDamaged},
		"no version":       {`{"node":"worker-1"}`, errDamaged},
		"no time":          {`{"version":1,"node":"worker-1"}`, errDamaged},
		"nested deeply":    {start + `,"x":` + strings.Repeat("[", 20_000), errDamaged},
		"a newer format":   {`{"version":2,"node":"worker-1","resizes":["secret"]}`, errNewer},
		"of another node":  {`{"version":1,"node":"secret","savedAt":"2026-03-01T10:00:00Z"}`, errOtherNode},
		"too many bytes":   {start + strings.Repeat(" ", maxFileBytes) + "}", errTooLarge},
		"too many entries": {start + `,"resizes":{"pods":[` + strings.Repeat("null,", maxListEntries) + "{}]}}", errTooLarge},
	}
}

func TestAServerMovesAnUnusableFileAside(t *testing.T) {
	for name, test := range unusableFiles() {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, t.TempDir())
			harness.Must(t, os.WriteFile(f.Path(), []byte(test.contents), 0o600))
			if saved := f.Open(); !cmp.Equal(saved, Saved{}) || f.Failure() != nil {
				t.Errorf("it gave %v, with the failure %v", saved, f.Failure())
			}
			f.Save(generation(1, 2))
			f.Close()
			f.awaitFile(generation(1, 2))
			files := contentsOf(t, f.dir.path)
			if kept, found := files["state.json.unusable-20260301T100000Z"]; !found || kept != test.contents || len(files) != 2 {
				t.Errorf("the file was not kept as it was, among %d", len(files))
			}
			log := f.log.String()
			if strings.Count(log, "level=WARN") != 1 || !strings.Contains(log, test.want.Error()) || strings.Contains(log, "secret") {
				t.Errorf("want one warning that says %q and quotes nothing, got:\n%s", test.want, log)
			}
		})
	}
}

func TestACommandLeavesAnUnusableFileAlone(t *testing.T) {
	for name, test := range unusableFiles() {
		f := newFixture(t, t.TempDir())
		harness.Must(t, os.WriteFile(f.Path(), []byte(test.contents), 0o600))
		f.Read()
		if failure := f.Failure(); failure == nil || !strings.HasSuffix(failure.Message, test.want.Error()) {
			t.Errorf("%s: the failure is %v, want %q", name, failure, test.want)
		}
		if files := contentsOf(t, f.dir.path); len(files) != 1 || files[fileName] != test.contents {
			t.Errorf("%s: the directory has changed", name)
		}
	}
}

func TestALinkIsNeitherReadNorWrittenThrough(t *testing.T) {
	elsewhere := directory{path: t.TempDir(), node: node}
	harness.Must(t, elsewhere.write(generation(1, 2)))
	f := newFixture(t, t.TempDir())
	harness.Must(t, os.Symlink(elsewhere.file(), f.Path()))
	if saved := f.Open(); !saved.At.IsZero() {
		t.Error("it read through the link")
	}
	f.Save(generation(2, 2))
	f.Close()
	if got, err := elsewhere.read(); err != nil || !cmp.Equal(got, generation(1, 2)) {
		t.Errorf("the link's target has changed: %v", err)
	}
}

func TestOnlyTheLastFewUnusableFilesAreKept(t *testing.T) {
	dir := directory{path: t.TempDir(), node: node}
	// The clock stands still, and then goes back.
	for i, second := range []int{1, 2, 3, 3, 0} {
		harness.Must(t, os.WriteFile(dir.file(), fmt.Append(nil, i), 0o600))
		_, err := dir.moveAside(epoch().Add(time.Duration(second) * time.Second))
		harness.Must(t, err)
	}
	var kept []string
	for _, contents := range contentsOf(t, dir.path) {
		kept = append(kept, contents)
	}
	slices.Sort(kept)
	if want := []string{"2", "3", "4"}; !slices.Equal(kept, want) {
		t.Errorf("kept %v, want %v", kept, want)
	}
}

func TestOpenRemovesOnlyThePendingFilesThatWereAbandoned(t *testing.T) {
	f := newFixture(t, t.TempDir())
	var names []string
	for _, age := range []time.Duration{time.Hour, 0} {
		pending, err := f.dir.newPendingFile()
		harness.Must(t, err)
		harness.Must(t, pending.Close())
		harness.Must(t, os.Chtimes(pending.Name(), time.Time{}, time.Now().Add(-age)))
		names = append(names, filepath.Base(pending.Name()))
	}
	f.Open()
	f.Close()
	if diff := cmp.Diff(map[string]string{names[1]: ""}, contentsOf(t, f.dir.path)); diff != "" {
		t.Errorf("the directory (-want +got):\n%s", diff)
	}
}

func TestAFailedWriteIsTriedAgainWithNoFurtherChange(t *testing.T) {
	obstacle := filepath.Join(t.TempDir(), "file")
	harness.Must(t, os.WriteFile(obstacle, nil, 0o600))
	f := newFixture(t, filepath.Join(obstacle, "state"))
	f.Open()
	defer f.Close()
	first, second := f.Failure(), f.Failure()
	if first == nil || !strings.HasSuffix(first.Message, "state.json: not a directory") || second != first {
		t.Fatalf("the failures are %+v and %+v", first, second)
	}
	f.Save(generation(1, 2))
	f.passDelay()
	await(t, "a second failure", func() bool { return f.Failure() != first })

	harness.Must(t, os.Remove(obstacle))
	f.passDelay()
	f.awaitFile(generation(1, 2))
	await(t, "the failure to end", func() bool { return f.Failure() == nil })
}

func TestAStateBeyondTheLimitLeavesTheEarlierFile(t *testing.T) {
	dir := directory{path: t.TempDir(), node: node}
	harness.Must(t, dir.write(generation(1, 2)))
	before := contentsOf(t, dir.path)
	huge := generation(2, 1)
	huge.Records.Resizes.Pods[0].NodeUID = strings.Repeat("x", maxFileBytes)
	if failure := writeFailure(dir.file(), dir.write(huge)); failure == nil || failure.Reason != snapshot.ReasonTooLarge {
		t.Errorf("the failure is %v, want too_large", failure)
	}
	if diff := cmp.Diff(before, contentsOf(t, dir.path)); diff != "" {
		t.Errorf("the directory has changed:\n%s", diff)
	}
}

// blockingLog holds up the goroutine that logs, as a disk that hangs would.
type blockingLog struct{ entered, release chan struct{} }

func (b blockingLog) Write(data []byte) (int, error) {
	close(b.entered)
	<-b.release
	return len(data), nil
}

func TestAWriteThatHangsHoldsNoPollUp(t *testing.T) {
	f := newFixture(t, t.TempDir())
	log := blockingLog{entered: make(chan struct{}), release: make(chan struct{})}
	f.logger = slog.New(slog.NewTextHandler(log, nil))
	harness.Must(t, os.WriteFile(f.Path(), nil, 0o600))
	f.unusable = errDamaged // so that the next write logs
	go f.run()
	f.Save(generation(1, 2))
	f.passDelay()
	<-log.entered

	f.Save(generation(2, 2))
	if failure := f.Failure(); failure != nil {
		t.Errorf("at first the failure is %v", failure)
	}
	f.time.Step(hungAfter)
	if failure := f.Failure(); failure == nil || failure.Reason != snapshot.ReasonTimeout {
		t.Errorf("later the failure is %v, want a timeout", failure)
	}
	close(log.release)
	f.Close()
	f.awaitFile(generation(2, 2))
}
