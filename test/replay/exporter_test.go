// Package replay holds the exporter to what real kubelets answered.
package replay

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/prometheus"
	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/inprocess"
	"github.com/podresources/podresources-exporter/test/harness/recording"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// longestWait is enough to confirm every kind of finding.
const longestWait = 61 * time.Second

// exporter is a collector and its metrics on a stand-in node, with a clock that moves only when told to.
type exporter struct {
	*inprocess.Collector
	node    *simnode.Node
	clock   *clocktesting.FakeClock
	metrics http.Handler
	plays   int32
}

func startOn(t *testing.T, step *recording.Step, source collector.PodsSource) *exporter {
	t.Helper()
	return startWith(t, step.StartNode(t), step, collector.Config{PodsSource: source})
}

// startWith is for a node that plays the step already.
func startWith(t *testing.T, node *simnode.Node, step *recording.Step, config collector.Config) *exporter {
	t.Helper()
	e := &exporter{node: node, clock: clocktesting.NewFakeClock(step.RecordedAt)}
	config.PollInterval, config.Clock = time.Second, e.clock
	e.Collector = inprocess.Start(t, node, config)
	e.metrics = prometheus.NewHandler(prometheus.Config{Node: e.node.Name(), Snapshot: e.Snapshot, MaxDeviceIDs: 1024, Logger: slog.New(slog.DiscardHandler)})
	e.pass(t, 0)
	return e
}

// pass moves the clock, and waits for a poll that has seen it.
func (e *exporter) pass(t *testing.T, wait time.Duration) {
	t.Helper()
	e.clock.Step(wait)
	harness.Eventually(t, func() error {
		if snap := e.Snapshot(); snap == nil || snap.TakenAt.Before(e.clock.Now()) {
			return fmt.Errorf("no poll at %v", e.clock.Now())
		}
		return nil
	})
}

func (e *exporter) text() string {
	response := httptest.NewRecorder()
	e.metrics.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return response.Body.String()
}

func (e *exporter) scrape(t *testing.T) harness.Metrics {
	t.Helper()
	metrics, err := harness.ParseMetrics(e.text())
	harness.Must(t, err)
	return metrics
}

// lines returns the series in a short form: no prefix, no node, the first digits of a UID, and no idle counter.
func (e *exporter) lines(t *testing.T, omit string) []string {
	t.Helper()
	e.scrape(t)
	omitted := regexp.MustCompile(`^#|^$|build_info|last_success|poll_timestamp|read_duration|(_total|_duration_seconds_\w+)\{.* 0$|` + omit)
	shorten := regexp.MustCompile(`^podresources_|,node="lab-node"|node="lab-node",?|(uid="\w{4})[\w-]+`)
	var lines []string
	for line := range strings.SplitSeq(e.text(), "\n") {
		if !omitted.MatchString(line) {
			lines = append(lines, strings.ReplaceAll(shorten.ReplaceAllString(line, "$1"), `"`, ""))
		}
	}
	return lines
}

// play moves to another step, and waits until the exporter has every pod of it. Their priority marks them as new.
func (e *exporter) play(t *testing.T, step *recording.Step) {
	t.Helper()
	e.plays++
	for _, pod := range step.Pods {
		pod.Spec.Priority = new(e.plays)
	}
	harness.Must(t, step.Play(e.node))
	harness.Eventually(t, func() error {
		e.pass(t, time.Second)
		for _, pod := range e.Snapshot().Pods {
			if pod.Status == nil || pod.Status.Priority != e.plays {
				return fmt.Errorf("%s is still that of an earlier step", pod)
			}
		}
		return nil
	})
}

// findings returns the confirmed ones of some kinds, or of all.
func (e *exporter) findings(t *testing.T, kinds ...snapshot.FindingKind) string {
	t.Helper()
	var found []string
	for _, sample := range e.scrape(t).Select("podresources_finding") {
		if kinds == nil || slices.Contains(kinds, snapshot.FindingKind(sample.Metric["kind"])) {
			found = append(found, strings.Join(strings.Fields(fmt.Sprint(sample.Metric["kind"], " ", sample.Metric["pod"], " ", sample.Metric["subject"])), " "))
		}
	}
	slices.Sort(found)
	return strings.Join(found, ", ")
}
