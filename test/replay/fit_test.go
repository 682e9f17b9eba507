package replay

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/internal/admission"
	"github.com/podresources/podresources-exporter/internal/manifest"
	"github.com/podresources/podresources-exporter/test/harness"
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
			pods, err := manifest.Read(asks, "", nil)
			harness.Must(t, err)
			snap := startOn(t, step, collector.PodsAPIServer).Snapshot()
			whole, excerpt := admission.Fit(snap, &pods[0]), admission.Fit(throughJSON(t, snap.Excerpt(snapshot.TopicFit, "")), &pods[0])
			if whole.Result == admission.Unknown || (whole.Result == admission.Fits) != step.Verdict.Admitted || !reflect.DeepEqual(whole, excerpt) {
				t.Errorf("%s: the kubelet said %+v, fit %+v, and fit on an excerpt %+v", step, step.Verdict, whole, excerpt)
			}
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
		"cpu=4 memory=2Gi":                   "1 requests on the whole node leave 1479m of CPU, and the pod needs 4. It would have room without",
		"cpu=1 memory=1Gi example.com/gpu=2": "1 NUMA 1: It has 0 of example.com/gpu free, and the pod needs 2. It would have room without ml/straddler.",
		"cpu=1 memory=1Gi example.com/gpu=3": "1 never fits",
		"example.com/absent=1":               "1 never fits",
		"cpu=1 memory=5Gi":                   "1 Its memory needs several NUMA nodes",
	} {
		pods, err := manifest.Read(strings.Fields(asks), "", nil)
		harness.Must(t, err)
		var text strings.Builder
		exitCode, err := report.Fit(&text, snap, pods, report.Options{})
		harness.Must(t, err)
		if said := strings.Join(strings.Fields(text.String()), " "); fmt.Sprint(exitCode) != want[:1] || !strings.Contains(said, want[2:]) {
			t.Errorf("%s: want %s; got %d and:\n%s", asks, want, exitCode, &text)
		}
	}
}

func TestFitFollowsContainersOneByOne(t *testing.T) {
	t.Parallel()
	// Here NUMA 0 has one CPU free, and NUMA 1 six.
	snap := startOn(t, recording.MustLoad(t, "1.33.4", "1-steady"), collector.PodsAPIServer).Snapshot()
	const container = "{name: %s, resources: {limits: {cpu: %d, memory: 64Mi}}}"
	for initCPUs, want := range map[int]admission.Result{1: admission.DoesNotFit, 2: admission.Fits} {
		text := fmt.Sprintf("spec: {initContainers: ["+container+"], containers: ["+container+"]}", "prepare", initCPUs, "main", 2)
		pods, err := manifest.Read(nil, "-", strings.NewReader(text))
		harness.Must(t, err)
		if got := admission.Fit(snap, &pods[0]); got.Result != want {
			t.Errorf("after an init container with %d CPUs: %+v", initCPUs, got)
		}
	}
}

func TestARejectionThatIsNotAboutRoomSaysNothingOfNUMA(t *testing.T) {
	t.Parallel()
	step := recording.MustLoad(t, "1.33.4", "1-steady")
	status := &podIn(step, "straddler").Status
	for reason, wantsNUMA := range map[string]bool{status.Reason: true, "Evicted": false, "NodeShutdown": false} {
		status.Reason, status.Message = reason, "Pod was rejected: for a reason"
		var text strings.Builder
		harness.Must(t, report.Pod(&text, startOn(t, step, collector.PodsAPIServer).Snapshot(), "ml", "straddler", report.Options{}))
		if strings.Contains(text.String(), "NUMA") != wantsNUMA || strings.Contains(text.String(), "can never fit") != wantsNUMA {
			t.Errorf("%s:\n%s", reason, &text)
		}
	}
}
