package replay

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/collector/kubelet/admission"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/question"
	"github.com/podresources/podresources-exporter/test/harness/recording"
)

func TestFitAgreesWithRealKubelets(t *testing.T) {
	t.Parallel()
	for _, release := range []string{"1.34.3", "1.37.2"} {
		steps, err := recording.Admissions(release)
		harness.Must(t, err)
		for _, step := range steps {
			var asks []string
			for name, amount := range step.Verdict.Asks {
				asks = append(asks, name+"="+amount)
			}
			asked := question.OfArguments(t, asks...)
			holdToVerdict(t, step, &asked.Pods[0], admission.Settings{TopologyPolicy: "single-numa-node", TopologyScope: "container", CPUOptions: "none"})
		}
	}
}

// holdToVerdict wants the kubelet's answer under its settings, from the plugin's excerpt too, and no wrong one without them.
func holdToVerdict(t *testing.T, step *recording.Step, pod *admission.Pod, settings admission.Settings) {
	t.Helper()
	want := map[bool]admission.Result{true: admission.Fits, false: admission.DoesNotFit}[step.Verdict.Admitted]
	snap := startOn(t, step, collector.PodsAPIServer).Snapshot()
	excerpt := throughJSON(t, snap.Excerpt(snapshot.TopicFit, ""))
	for _, given := range []admission.Settings{settings, {}} {
		got := admission.Fit(snap, pod, given)
		if got.Result != want && (got.Result != admission.Unknown || given == settings) {
			t.Errorf("%s with %q: the kubelet said %+v, and fit %+v", step, given, step.Verdict, got)
		}
		if diff := cmp.Diff(got, admission.Fit(excerpt, pod, given)); diff != "" {
			t.Errorf("%s with %q (-whole +excerpt):\n%s", step, given, diff)
		}
	}
}

func throughJSON(t *testing.T, snap *snapshot.Snapshot) (decoded *snapshot.Snapshot) {
	t.Helper()
	var text bytes.Buffer
	harness.Must(t, report.Snapshot(&text, snap))
	harness.Must(t, json.Unmarshal(text.Bytes(), &decoded))
	return decoded
}

// On this node NUMA 0 has no CPU free, NUMA 1 has five, and 1479m are not requested.
func TestFitNamesTheObstacle(t *testing.T) {
	t.Parallel()
	snap := startOn(t, recording.MustLoad(t, "1.35.4", "1-steady"), collector.PodsAPIServer).Snapshot()
	for asks, want := range map[string]string{
		"cpu=1 memory=2Gi":                   "0 fits on NUMA 1",
		"cpu=100m":                           "0 fits Asked for CONTAINER RESOURCE ASKS main cpu 100m",
		"cpu=4 memory=2Gi":                   "1 Requests on the whole node leave 1479m of CPU, and the pod needs 4. Evicting",
		"cpu=1 memory=1Gi example.com/gpu=2": "1 leave 0 of example.com/gpu, and the pod needs 2. Evicting ml/straddler would make room.",
		"cpu=1 memory=1Gi example.com/gpu=3": "1 never fits",
		"example.com/absent=1":               "2 A DRA driver may serve it",
		"cpu=1 memory=5Gi":                   "1 5Gi of memory, which the topology policy single-numa-node keeps to one NUMA node",
	} {
		asked := question.OfArguments(t, strings.Fields(asks)...)
		asked.Settings = admission.Settings{TopologyPolicy: "single-numa-node", CPUOptions: "none"}
		var text strings.Builder
		exitCode, err := report.Fit(&text, snap, asked, report.Options{})
		harness.Must(t, err)
		if said := strings.Join(strings.Fields(text.String()), " "); fmt.Sprint(exitCode) != want[:1] || !strings.Contains(said, want[2:]) {
			t.Errorf("%s: want %s; got %d and:\n%s", asks, want, exitCode, &text)
		}
	}
}

func TestARejectionThatIsNotAboutRoomSaysNothingOfNUMA(t *testing.T) {
	t.Parallel()
	step := recording.MustLoad(t, "1.33.4", "1-steady")
	status := &podIn(step, "straddler").Status
	for reason, wantsNUMA := range map[string]bool{status.Reason: true, "Evicted": false, "NodeShutdown": false} {
		status.Reason, status.Message = reason, "Pod was rejected: for a reason"
		snap := *startOn(t, step, collector.PodsAPIServer).Snapshot()
		snap.State = new(*snap.State)
		snap.Config = &snapshot.KubeletConfig{TopologyPolicy: "single-numa-node", TopologyScope: "container"}
		var text strings.Builder
		harness.Must(t, report.Pod(&text, &snap, "ml", "straddler", report.Options{}))
		if strings.Contains(text.String(), "NUMA") != wantsNUMA || strings.Contains(text.String(), "can never fit") != wantsNUMA {
			t.Errorf("%s:\n%s", reason, &text)
		}
	}
}

func TestMemoryGroupsComeFromTheStateFile(t *testing.T) {
	t.Parallel()
	snap := startOn(t, recording.MustLoad(t, "1.35.4", "1-steady"), collector.PodsAPIServer).Snapshot()
	var got []string
	for _, group := range snap.MemoryGroups {
		got = append(got, fmt.Sprint(group.NUMANode, " ", group.Group, " ", group.Pods))
	}
	if diff := cmp.Diff([]string{"0 0 [ml/straddler ml/trainer]", "1  []"}, got); diff != "" {
		t.Error(diff)
	}
}
