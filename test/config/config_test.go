// Package config edits the kubelet's configuration under the collector.
package config

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	clocktesting "k8s.io/utils/clock/testing"

	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/inprocess"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

// with returns the default configuration with some top-level lines replaced. A line that is only a key takes that away.
func with(lines ...string) string {
	config := slices.Collect(strings.Lines(simnode.DefaultConfig))
	for _, line := range lines {
		key, value, _ := strings.Cut(line, ":")
		config = slices.DeleteFunc(config, func(old string) bool { return strings.HasPrefix(old, key+":") })
		if value != "" {
			config = append(config, line+"\n")
		}
	}
	return strings.Join(config, "")
}

// scene is a node with CPUs 2 and 3 pinned, whose kubelet started an hour ago.
type scene struct {
	*simnode.Node
	t         *testing.T
	url       string
	clock     *clocktesting.FakeClock
	collector *inprocess.Collector
}

// newScene takes the configuration that runs, which is empty for a kubelet with no port, and the file that it started with.
func newScene(t *testing.T, running, file string) *scene {
	t.Helper()
	s := &scene{Node: harness.StartNode(t), t: t, clock: clocktesting.NewFakeClock(time.Now())}
	harness.Must(t, s.PutPod(simnode.Pod{Namespace: "ml", Name: "pinned", Containers: []simnode.Container{
		{Name: "main", Size: simnode.Guaranteed(2000, simnode.GiB), CPUs: []int{2, 3}, Memory: []simnode.MemoryBlock{{Resource: simnode.Memory, Bytes: simnode.GiB, NUMA: []int{0}}}},
	}}))
	if running != "" {
		port, err := s.ServeConfig(running)
		harness.Must(t, err)
		t.Cleanup(func() { harness.Must(t, port.Close()) })
		s.url = port.URL
	}
	s.save(file, 2*time.Hour)
	s.date(simnode.PodResourcesSocket, time.Hour)
	return s
}

func (s *scene) date(path string, age time.Duration) {
	harness.Must(s.t, os.Chtimes(s.Path(path), time.Time{}, s.clock.Now().Add(-age)))
}

func (s *scene) save(file string, age time.Duration) {
	harness.Must(s.t, s.WriteFile(simnode.ConfigFile, []byte(file)))
	s.date(simnode.ConfigFile, age)
}

// after returns the snapshot of a poll that began some time on. The first call starts the collector.
func (s *scene) after(wait time.Duration) *snapshot.Snapshot {
	s.t.Helper()
	if s.collector == nil {
		s.collector = inprocess.Start(s.t, s.Node, collector.Config{Clock: s.clock, KubeletURL: s.url, PollInterval: time.Second})
		s.awaitPoll()
	}
	// A poll may be under way, with what it read before the last change.
	for _, step := range []time.Duration{time.Second, max(wait, time.Second)} {
		s.clock.Step(step)
		s.awaitPoll()
	}
	return s.collector.Snapshot()
}

func (s *scene) awaitPoll() {
	harness.Eventually(s.t, func() error {
		if snap := s.collector.Snapshot(); snap == nil || !snap.TakenAt.Equal(s.clock.Now()) {
			return errors.New("no poll")
		}
		return nil
	})
}

// expect takes the kind and subject of each finding, with a question mark for one that is unconfirmed, and a part of their words.
func (s *scene) expect(wait time.Duration, want, says string) {
	s.t.Helper()
	var got []string
	var text string
	for _, finding := range s.after(wait).Findings {
		if finding.Kind == snapshot.KindSourceDown && finding.Subject != string(snapshot.SourceConfig) {
			continue
		}
		got = append(got, fmt.Sprintf("%s %s%s", finding.Kind, finding.Subject, map[bool]string{false: "?"}[finding.Confirmed]))
		text += finding.Summary + " " + finding.NextStep + "\n"
	}
	if strings.Join(got, ", ") != want || !strings.Contains(text, says) {
		s.t.Errorf("got %q, want %q with %q in:\n%s", got, want, says, text)
	}
}

const (
	cpuRefused    = "config_refused cpu_manager_state"
	fileRefused   = "config_refused config.yaml"
	memoryRefused = "config_refused memory_manager_state"
	strict        = `cpuManagerPolicyOptions: {strict-cpu-reservation: "true"}`
)

func TestEachEditIsJudgedAsTheKubeletWould(t *testing.T) {
	t.Parallel()
	byAmount := func(cpu string, more ...string) string {
		return with(append(more, "reservedSystemCPUs", "kubeReserved: {memory: 924Mi, cpu: "+cpu+"}")...)
	}
	const (
		strictState = `{"policyName":"static","defaultCpuSet":"4-31","entries":{"u":{"main":"2-3"}},"checksum":0}`
		noneState   = `{"policyName":"none","defaultCpuSet":"","checksum":1353318690}`
	)
	for name, c := range map[string]struct{ before, cpuState, after, want, says string }{
		"another field":                      {with(), "", with("maxPods: 250", "topologyManagerPolicy: none"), "", ""},
		"the same in other words":            {with(), "", with("reservedSystemCPUs: 1,0", "reservedMemory: [{numaNode: 0, limits: {memory: 1024Mi}}]"), "", ""},
		"the cluster's file over the node's": {with(), "", with("cpuManagerPolicy", "memoryManagerPolicy"), cpuRefused + ", " + memoryRefused, "cpuManagerPolicy will be none"},
		"to the static policy":               {with("cpuManagerPolicy"), noneState, with(), cpuRefused, "move the file aside"},
		"to it with nothing reserved":        {with("cpuManagerPolicy", "reservedSystemCPUs"), noneState, with("reservedSystemCPUs"), cpuRefused, "is no cure"},
		"an option that is not quoted":       {with(), "", with("cpuManagerPolicyOptions: {full-pcpus-only: true}"), fileRefused, "cpuManagerPolicyOptions must be a string in quotes"},
		"a policy in the wrong case":         {with(), "", with("memoryManagerPolicy: static"), memoryRefused, "neither None nor Static"},
		"a pinned CPU reserved":              {with(), "", with("reservedSystemCPUs: 0-2"), cpuRefused, "will be 0-2, and the file has 2 pinned"},
		"a free CPU reserved":                {with(), "", with("reservedSystemCPUs: 0,8"), "", ""},
		"a CPU that is not there reserved":   {with(), "", with("reservedSystemCPUs: 0,32"), cpuRefused, "CPUs 32, which are not online"},
		"an amount that reaches a pin":       {byAmount("1500m"), "", byAmount("2100m"), cpuRefused, "will be 0-2, and"},
		"an amount that does not":            {byAmount("500m"), "", byAmount("1500m"), "", ""},
		"an amount beside a list":            {with(), "", with("kubeReserved: {memory: 924Mi, cpu: 4000m}"), "", ""},
		"strict reservation on":              {with(), "", with(strict), cpuRefused, "strict-cpu-reservation will be true"},
		"strict reservation off":             {with(strict), strictState, with(), cpuRefused, "strict-cpu-reservation will be false"},
		"fewer strictly reserved":            {with(strict), strictState, with(strict, `reservedSystemCPUs: "0"`), cpuRefused, "no longer be 0-1"},
		"as many strictly reserved":          {byAmount("1500m", strict), strictState, byAmount("2000m", strict), "", ""},
		"memory reserved on another node":    {with(), "", with("reservedMemory: [{numaNode: 1, limits: {memory: 1Gi}}]"), memoryRefused, "move the file aside"},
		"reservations that do not add up":    {with(), "", with("kubeReserved: {memory: 1Gi}"), memoryRefused, "adds up to 1024Mi, and must equal the 1124Mi"},
		"reservations that still add up":     {with(), "", with("kubeReserved: {memory: 824Mi}", "evictionHard: {memory.available: 200Mi}"), "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, c.before, c.before)
			if c.cpuState != "" {
				harness.Must(t, s.WriteFile(simnode.CPUManagerState, []byte(c.cpuState)))
			}
			s.expect(0, "", "")
			s.save(c.after, 0)
			s.expect(time.Minute, c.want, c.says)
		})
	}
}

func TestAnEditIsConfirmedAfterAMinuteAndRefusesTheStateWhileTheKubeletIsDown(t *testing.T) {
	t.Parallel()
	s := newScene(t, with(), with())
	s.expect(0, "", "")
	s.save(with("reservedSystemCPUs: 0-3"), 24*time.Hour) // a copy that kept its old time
	s.expect(50*time.Second, cpuRefused+"?", "")
	s.expect(10*time.Second, cpuRefused, "")
	s.save("", 0) // an editor is halfway through saving it
	s.expect(0, cpuRefused+", "+fileRefused+"?", "")
	s.save(with("reservedSystemCPUs: 0-3"), time.Minute)

	harness.Must(t, s.StopKubelet())
	s.expect(0, "state_refused cpu_manager_state", "has 2-3 pinned")
	s.SetListBytes(nil)
	harness.Must(t, s.StartKubelet())
	s.date(simnode.PodResourcesSocket, 0)
	s.expect(time.Minute, "kubelet_not_starting kubelet, state_refused cpu_manager_state", "resized. With the config.yaml that it has now, the kubelet refuses cpu_manager_state")
	s.save(with()+"\tmaxPods: 250", 0)
	s.expect(0, "kubelet_not_starting kubelet, state_refused cpu_manager_state, "+fileRefused+"?", "Its config.yaml cannot be read: it is not valid YAML near line 9")
}

func TestAFileThatCannotBeDecodedCountsUnlessAKubeletHasStartedSince(t *testing.T) {
	t.Parallel()
	broken := with("maxPods: '250'")
	unused := newScene(t, "", broken)
	unused.expect(time.Minute, "", "")

	s := newScene(t, "", with())
	s.save(broken, 10*time.Minute)
	if result := harness.Run(t, s.Node, "check"); result.ExitCode != 1 || !strings.Contains(result.Stdout, "cannot decode") {
		t.Errorf("check gave %+v", result)
	}
	s.expect(0, fileRefused, "maxPods must be a whole number")
	harness.Must(t, s.StopKubelet())
	s.expect(0, fileRefused, "")
	if roots := s.collector.Snapshot().RootFindings; len(roots) != 1 || roots[0].Kind != snapshot.KindConfigRefused {
		t.Errorf("with the kubelet down, the roots are %+v", roots)
	}
	s.save(with(), 0)
	s.expect(0, "", "")
}

func TestASettingThatAFlagOverridesNeverCounts(t *testing.T) {
	t.Parallel()
	for _, running := range []string{with(), ""} {
		s := newScene(t, running, with("cpuManagerPolicy: none", "memoryManagerPolicy"))
		s.expect(time.Minute, "", "")
		s.save(with("cpuManagerPolicy", "memoryManagerPolicy: None"), 0)
		s.expect(time.Minute, "", "")
		harness.Must(t, s.StopKubelet())
		s.expect(0, "", "")
	}
}

func TestAnExporterThatStartsAfterTheEditCountsOnlyWhatTheFileSets(t *testing.T) {
	t.Parallel()
	edited := with("cpuManagerPolicy: none", "memoryManagerPolicy")
	s := newScene(t, "", with())
	s.save(edited, 10*time.Minute)
	s.expect(0, cpuRefused, "cpuManagerPolicy will be none")

	// The kubelet then starts on that file, so a flag overrides it.
	harness.Must(t, s.StartKubelet())
	s.expect(0, "", "")

	down := newScene(t, with(), edited)
	harness.Must(t, down.StopKubelet())
	down.expect(0, "state_refused cpu_manager_state", "cpuManagerPolicy will be none")
}

func TestTheBinaryExportsThePoliciesAndNothingElseOfTheConfiguration(t *testing.T) {
	t.Parallel()
	const secret = "staticPodURLHeader: {Authorization: [do-not-export]}"
	config := with(secret, `cpuManagerPolicyOptions: {full-pcpus-only: "true", align-by-socket: "false"}`)
	s := newScene(t, config, config)
	exporter := harness.Start(t, s.Node, "--kubelet.url="+strings.Replace(s.url, "127.0.0.1", "[127.0.0.1]", 1), "--log.level=debug")
	metrics := exporter.WaitFor(t, 1, "podresources_kubelet_config_info", "cpu_policy=static", "cpu_options=align-by-socket=false,full-pcpus-only=true",
		"memory_policy=Static", "topology_policy=single-numa-node", "topology_scope=container")
	harness.Must(t, errors.Join(metrics.Expect(1, "podresources_source_up", "source=config"), metrics.Expect(1, "podresources_feature_available", "feature=kubelet_config")))
	if strings.Contains(exporter.Get(t, "/snapshot.json")+exporter.Get(t, "/")+exporter.Log(), "do-not-export") {
		t.Error("the header is in an output")
	}

	s.save(with("cpuManagerPolicy: none"), 10*time.Minute)
	if result := harness.Run(t, s.Node, "check"); result.ExitCode != 1 || !strings.Contains(result.Stdout, "next start will fail") {
		t.Errorf("check gave %+v", result)
	}
	if result := harness.Run(t, s.Node, "--kubelet.url="+strings.Replace(s.url, "https", "http", 1)); result.ExitCode != 2 || !strings.Contains(result.Stderr, "must be https") {
		t.Errorf("a plain URL gave %+v", result)
	}
}

func TestAPortThatFailsIsOneLogLineAndNoOutage(t *testing.T) {
	t.Parallel()
	s := newScene(t, "", with())
	port, err := s.ServeConfig(with())
	harness.Must(t, errors.Join(err, port.Close()))
	exporter := harness.Start(t, s.Node, "--kubelet.url="+port.URL)
	metrics := exporter.WaitFor(t, 0, "podresources_feature_available", "feature=kubelet_config")
	harness.Must(t, errors.Join(metrics.ExpectNone("podresources_finding"), metrics.ExpectNone("podresources_source_up", "source=config")))
	if log := exporter.Log(); strings.Count(log, "name=config") != 1 || strings.Contains(log, "WARN") {
		t.Errorf("the log is:\n%s", log)
	}
}
