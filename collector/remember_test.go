package collector

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/internal/store"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/recording"
)

// The samples stand for files that are on users' nodes. Never edit one: a new field gets a new sample.
const (
	samplePattern = "testdata/state-version-*.json"
	fullSample    = "testdata/state-version-1.json"
)

func sampleTime() time.Time { return time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC) }

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	harness.Must(t, err)
	return data
}

func parse(t testing.TB, data []byte) (value any) {
	t.Helper()
	harness.Must(t, json.Unmarshal(data, &value))
	return value
}

func configAt(t testing.TB, now time.Time) Config {
	t.Helper()
	config, err := Config{NodeName: "worker-1", PodsSource: PodsAPIServer, StateDir: t.TempDir(), Clock: clocktesting.NewFakeClock(now)}.complete()
	harness.Must(t, err)
	return config
}

func storeOf(config Config) *store.Store {
	return store.New(config.StateDir, config.NodeName, config.Clock, config.Logger)
}

// load reads the contents of a state file.
func load(t testing.TB, config Config, data []byte) (store.Saved, *snapshot.Failure) {
	t.Helper()
	file := storeOf(config)
	harness.Must(t, os.WriteFile(file.Path(), data, 0o600))
	saved := file.Read()
	return saved, file.Failure()
}

// written returns the file that a pipeline leaves at its exit.
func written(t testing.TB, config Config, p *pipeline) []byte {
	t.Helper()
	file := storeOf(config)
	p.polledAt = p.inputs.Now
	file.Open(p.saved)
	file.Close()
	if failure := file.Failure(); failure != nil {
		t.Fatal(failure)
	}
	return readFile(t, file.Path())
}

func restored(config Config, saved store.Saved) *pipeline {
	p := newPipeline(nil, config.Clock.Now(), config)
	p.restore(saved, config)
	return p
}

// leaves returns the plain values in some JSON, by path.
func leaves(path string, value any, into map[string]any) map[string]any {
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			leaves(path+"."+name, member, into)
		}
	case []any:
		for i, entry := range value {
			leaves(fmt.Sprint(path, ".", i), entry, into)
		}
	default:
		into[path] = value
	}
	return into
}

func samples(t testing.TB) []string {
	t.Helper()
	paths, err := filepath.Glob(samplePattern)
	if err != nil || !slices.Contains(paths, fullSample) {
		t.Fatalf("found the samples %v, with the error %v", paths, err)
	}
	return paths
}

func TestEveryStoredFormatOpensWhole(t *testing.T) {
	for _, path := range samples(t) {
		config := configAt(t, sampleTime())
		saved, failure := load(t, config, readFile(t, path))
		if failure != nil {
			t.Fatalf("%s: %v", path, failure)
		}
		if saved.Records.Resizes.FromCheckpoints {
			config.PodsSource = PodsLogs
		}
		p := restored(config, saved)
		p.inputs = &polldata.Inputs{Now: saved.At, WatchesPods: config.PodsSource == PodsAPIServer}

		handedOn := leaves("", parse(t, written(t, config, p)), map[string]any{})
		for name, want := range leaves("", parse(t, readFile(t, path)), map[string]any{}) {
			if got, isKept := handedOn[name]; !isKept || got != want {
				t.Errorf("%s: %s went through the stages as %v, want %v", path, name, got, want)
			}
		}
	}
}

// noteFields says of each field of the records' own types whether some value has it set.
func noteFields(value reflect.Value, isSet map[string]bool) {
	switch value.Kind() {
	case reflect.Pointer:
		noteFields(value.Elem(), isSet)
	case reflect.Slice:
		for i := range value.Len() {
			noteFields(value.Index(i), isSet)
		}
	case reflect.Struct:
		for i := 0; value.Type().PkgPath() == reflect.TypeFor[records.Node]().PkgPath() && i < value.NumField(); i++ {
			name := value.Type().Name() + "." + value.Type().Field(i).Name
			isSet[name] = isSet[name] || !value.Field(i).IsZero()
			noteFields(value.Field(i), isSet)
		}
	default:
	}
}

func TestTheSamplesHaveEveryFieldOfTheRecords(t *testing.T) {
	isSet := map[string]bool{}
	for _, path := range samples(t) {
		saved, _ := load(t, configAt(t, sampleTime()), readFile(t, path))
		noteFields(reflect.ValueOf(saved.Records), isSet)
	}
	for _, name := range slices.Sorted(maps.Keys(isSet)) {
		if !isSet[name] {
			t.Errorf("no file like %s has records.%s", samplePattern, name)
		}
	}
}

// readNode reads with new sources, which have the node's pods at their first read.
func readNode(t testing.TB, node *simnode.Node, now time.Time, focus polldata.Focus) *polldata.Inputs {
	t.Helper()
	config, err := Config{
		NodeName: node.Name(), RootFS: node.Root(), Kubeconfig: node.Kubeconfig(), PollTimeout: harness.Patience, Clock: clocktesting.NewFakeClock(now),
	}.complete()
	harness.Must(t, err)
	sources, err := config.sources(nil)
	harness.Must(t, err)
	defer sources.Start(t.Context())()
	return sources.Read(t.Context(), focus)
}

// run leaves only this poll's events in the pipeline.
func run(p *pipeline, in *polldata.Inputs) {
	p.events = nil
	p.runStages(in)
}

// runAgain runs the stages on the same readings, some time later.
func runAgain(p *pipeline, after time.Duration) {
	later := *p.inputs
	later.Now = later.Now.Add(after)
	later.PodUpdates = nil
	run(p, &later)
}

// whatIsKnown is what must be the same before and after a restart.
func whatIsKnown(state *snapshot.State) (known []string) {
	for _, finding := range state.Findings {
		if finding.Confirmed {
			known = append(known, fmt.Sprint("finding ", finding.Kind, " ", finding.ID, " ", finding.Severity, " ", finding.Since.Unix()))
		}
	}
	for _, pod := range state.Pods {
		if open := pod.Resize; open != nil {
			known = append(known, fmt.Sprint("open ", pod.PodRef, " ", open.Trace, " ", open.Start.Unix(), " ", open.Stuck, " ", open.Changes))
		}
	}
	for _, closed := range state.RecentResizes {
		known = append(known, fmt.Sprint("closed ", closed.Pod, " ", closed.Trace, " ", closed.Outcome, " ", len(closed.Aftermath)))
	}
	for _, counts := range state.WorkloadResizes {
		known = append(known, fmt.Sprint("counted ", counts.Namespace, " ", counts.Workload, " ", counts.Closed, " ", counts.Harmful))
	}
	slices.Sort(known)
	return known
}

func TestOnRecordedNodesRestWritesNothingAndARestartChangesNothing(t *testing.T) {
	releases, err := recording.Releases()
	harness.Must(t, err)
	for _, release := range releases {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			steps, err := recording.Steps(release)
			harness.Must(t, err)
			node := harness.StartNode(t)
			now := steps[0].RecordedAt
			running := restored(configAt(t, now), store.Saved{})
			for _, step := range steps {
				harness.Must(t, step.Play(node))
				if step.RecordedAt.After(now) {
					now = step.RecordedAt
				}
				run(running, readNode(t, node, now, running.focus))
				for range 3 { // resizes close, and then findings are confirmed
					runAgain(running, 70*time.Second)
				}
				atRest := running.saved().Records
				runAgain(running, time.Millisecond)
				if diff := cmp.Diff(atRest, running.saved().Records, cmp.Exporter(func(reflect.Type) bool { return true })); diff != "" {
					t.Errorf("%s: at rest, the records have changed:\n%s", step.Name, diff)
				}

				now = running.inputs.Now.Add(time.Millisecond)
				config := configAt(t, now)
				saved, _ := load(t, config, written(t, config, running))
				next := restored(config, saved)
				run(next, readNode(t, node, now, next.focus))
				if diff := cmp.Diff(whatIsKnown(running.state), whatIsKnown(next.state)); diff != "" || len(next.events) > 0 {
					t.Errorf("%s: the next exporter has the events %+v, and knows (-before +after):\n%s", step.Name, next.events, diff)
				}
			}
		})
	}
}

func TestAnExporterThatCannotSeeYetShowsWhatWasKnown(t *testing.T) {
	for source, wantOpen := range map[PodsSource]int{PodsAPIServer: 2, PodsNone: 0} {
		config := configAt(t, sampleTime().Add(time.Minute))
		config.PodsSource = source
		saved, _ := load(t, config, readFile(t, fullSample))
		p := restored(config, saved)
		run(p, &polldata.Inputs{Now: config.Clock.Now(), WatchesPods: source == PodsAPIServer})
		open := slices.DeleteFunc(p.state.Pods, func(pod snapshot.Pod) bool { return pod.Resize == nil })
		if len(open) != wantOpen || len(p.state.RecentResizes) != 2 || len(p.state.WorkloadResizes) != 1 {
			t.Errorf("with the pod source %s, it knows %v", source, whatIsKnown(p.state))
		}
	}
}

// sampleNode returns a reading of a node that has the full sample's pods, and that sample with their UIDs.
func sampleNode(t testing.TB) (*polldata.Inputs, []byte) {
	t.Helper()
	node := harness.StartNode(t, simnode.WithClock(clocktesting.NewFakeClock(sampleTime())))
	sample := string(readFile(t, fullSample))
	for _, name := range []string{"cart", "web"} {
		size := simnode.Size{CPURequest: 200, CPULimit: 400, MemoryRequest: 128 << 20, MemoryLimit: 160 << 20}
		harness.Must(t, node.PutPod(simnode.Pod{Namespace: "shop", Name: name, Containers: []simnode.Container{{Name: "app", Size: size}}}))
		sample = strings.ReplaceAll(sample, name+"-uid", string(node.PodObject("shop/"+name).UID))
	}
	return readNode(t, node, sampleTime().Add(time.Minute), polldata.Focus{}), []byte(sample)
}

// checkSurvives holds that a file is refused, or else breaks no stage, and leaves records that can be written.
func checkSurvives(t testing.TB, config Config, in *polldata.Inputs, data []byte) {
	t.Helper()
	saved, failure := load(t, config, data)
	if failure != nil {
		return
	}
	p := restored(config, saved)
	run(p, &polldata.Inputs{Now: in.Now, WatchesPods: true})
	run(p, in)
	runAgain(p, time.Minute)
	runAgain(p, 2*time.Hour)
	if _, err := json.Marshal(p.saved().Records); err != nil {
		t.Errorf("what it hands on cannot be written: %v", err)
	}
}

// eachWrongValue changes one value at a time, and calls try after each change.
func eachWrongValue(value any, set func(any), try func()) {
	wrong := []any{nil}
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			eachWrongValue(value[name], func(member any) { value[name] = member }, try)
		}
	case []any:
		for i := range value {
			eachWrongValue(value[i], func(entry any) { value[i] = entry }, try)
		}
		wrong = append(wrong, slices.Repeat(value, 2))
	case float64:
		wrong = []any{-2}
	case string:
		if strings.HasPrefix(value, "2026-") {
			wrong = append(wrong, "9999-12-31T23:59:59Z")
		}
	}
	for _, other := range wrong {
		set(other)
		try()
	}
	set(value)
}

func TestNoSingleWrongValueInTheStateFileBreaksAStage(t *testing.T) {
	t.Parallel()
	in, sample := sampleNode(t)
	config := configAt(t, in.Now)
	document := parse(t, sample).(map[string]any)
	// Each stage has its own part, and trying them one by one keeps the files small.
	for _, part := range []string{"devices", "resizes", "aftermath", "findings"} {
		file := map[string]any{"version": 1, "node": config.NodeName, "savedAt": sampleTime(), part: document[part]}
		eachWrongValue(document[part], func(value any) { file[part] = value }, func() {
			data, err := json.Marshal(file)
			harness.Must(t, err)
			checkSurvives(t, config, in, data)
		})
	}
}

func FuzzStateFile(f *testing.F) {
	in, sample := sampleNode(f)
	config := configAt(f, in.Now)
	f.Add(sample)
	f.Add(sample[:len(sample)/2])
	f.Fuzz(func(t *testing.T, data []byte) { checkSurvives(t, config, in, data) })
}
