package prometheus

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/expfmt"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness"
)

type droppingTracer struct{ dropped uint64 }

func (d *droppingTracer) Dropped() uint64             { return d.dropped }
func (*droppingTracer) Sampled(snapshot.SpanRef) bool { return false }

func scrape(t *testing.T, handler http.Handler, encoding string) string {
	t.Helper()
	return scrapeAs(t, handler, expfmt.FmtText, encoding)
}

func scrapeAs(t *testing.T, handler http.Handler, format expfmt.Format, encoding string) string {
	t.Helper()
	request, response := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", http.NoBody), httptest.NewRecorder()
	request.Header.Set("Accept-Encoding", encoding)
	request.Header.Set("Accept", string(format))
	handler.ServeHTTP(response, request)
	if encoding != "gzip" {
		return response.Body.String()
	}
	reader, err := gzip.NewReader(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestStoredBytesHideNoChangeOnAnUnchangedNode(t *testing.T) {
	snap := &snapshot.Snapshot{
		Node: "n", State: &snapshot.State{},
		Sources:  []snapshot.Source{{Name: snapshot.SourcePods}, {Name: snapshot.SourceCgroups, Up: true}},
		Outcomes: []snapshot.OutcomeTotal{{Outcome: snapshot.Completed}},
	}
	tracer := &droppingTracer{}
	handler := NewHandler(Config{Node: "n", Snapshot: func() *snapshot.Snapshot { return snap }, Tracing: tracer})

	for series, change := range map[string]func(){
		`source_up{node="n",source="pods"} 1`:                              func() { snap.Sources[0].Up, snap.Sources[1].Up = true, false },
		`source_errors_total{node="n",reason="denied",source="pods"} 1`:    func() { snap.Sources[0].Errors = map[snapshot.Reason]uint64{"denied": 1} },
		`source_last_success_timestamp_seconds{node="n",source="pods"} 60`: func() { snap.Sources[0].LastSuccess = time.Unix(60, 0) },
		`resizes_total{node="n",outcome="completed"} 1`:                    func() { snap.Outcomes[0].Count++ },
		`spans_dropped_total{node="n"} 1`:                                  func() { tracer.dropped++ },
	} {
		line := prefix + series + "\n"
		if strings.Contains(scrape(t, handler, "gzip"), line) {
			t.Errorf("%s is there before its change", series)
		}
		next := *snap // a snapshot that was published never changes
		next.Sources, next.Outcomes = slices.Clone(snap.Sources), slices.Clone(snap.Outcomes)
		snap = &next
		change()
		plain := scrape(t, handler, "identity")
		if strings.Count(plain, line) != 1 {
			t.Errorf("want %s once in:\n%s", series, plain)
		}
		if zipped := scrape(t, handler, "gzip"); zipped != plain {
			t.Errorf("the gzipped scrape differs from the plain one:\n%s", zipped)
		}
	}
}

// encodedWhole is a scrape with nothing stored: each family of all pods at once, through expfmt alone.
func encodedWhole(t *testing.T, h *handler, snap *snapshot.Snapshot, format expfmt.Format) string {
	t.Helper()
	var whole bytes.Buffer
	for _, family := range h.stable {
		if built := new(series).build(&family, snap); built != nil {
			harness.Must(t, expfmt.NewEncoder(&whole, format).Encode(built))
		}
	}
	harness.Must(t, h.encodeLive(&whole, format, snap))
	return whole.String()
}

func TestAScrapeAfterAnyChangesIsAsIfNothingWereStored(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	snap, sizes := &snapshot.Snapshot{Node: "n"}, make([]snapshot.Amount, 40)
	h := NewHandler(Config{Node: "n", Snapshot: func() *snapshot.Snapshot { return snap }}).(*handler)
	cpus, offered := make([]snapshot.IDSet, len(sizes)), &snapshot.Holding{}
	longUID := strings.Repeat("0123456789", largeFamilySize/100) // so that families are cut into pieces
	workloads := make([]snapshot.WorkloadResizes, 3)
	for round := range 240 {
		switch at := random.IntN(len(sizes)); random.IntN(5) {
		case 0:
			for range random.IntN(20) {
				sizes[random.IntN(len(sizes))] = snapshot.Amount(random.IntN(4) - 1)
			}
		case 1:
			cpus[at] = snapshot.NewIDSet(round)
		case 2:
			offered = &snapshot.Holding{Devices: []snapshot.DeviceGroup{{Resource: "a/b", Devices: []snapshot.Device{{ID: strconv.Itoa(round)}}}}}
		default:
			sizes[at] *= 2
		}
		workloads = slices.Clone(workloads)
		switch counts := &workloads[random.IntN(len(workloads))]; random.IntN(9) {
		case 0:
			counts.Namespace += "n"
		case 1:
			counts.Workload.Name += "w"
		default:
			*[]*uint64{&counts.Closed, &counts.InPlace, &counts.Harmful, &counts.Evicted, &counts.Preempted, &counts.Restarted}[random.IntN(6)]++
		}
		snap = &snapshot.Snapshot{Node: "n", State: &snapshot.State{Allocatable: offered, WorkloadResizes: workloads[:2+round/100%2]}}
		for i, size := range sizes {
			pod := snapshot.Pod{PodRef: snapshot.PodRef{Name: fmt.Sprintf("%02d\n#", i), UID: longUID}, Sizes: snapshot.Sizes{Desired: snapshot.Size{size}}, CPUs: cpus[i]}
			for j := 0; i == 7 && round%60 < 10 && j <= maxStoredContainers; j++ {
				pod.Containers = append(pod.Containers, snapshot.Container{Name: strconv.Itoa(j), Sizes: pod.Sizes})
			}
			if size != snapshot.Unknown {
				snap.Pods = append(snap.Pods, pod)
			}
		}
		for _, format := range []expfmt.Format{expfmt.FmtText, expfmt.FmtOpenMetrics_1_0_0, expfmt.FmtProtoDelim} {
			if got, want := scrapeAs(t, h, format, "gzip"), encodedWhole(t, h, snap, format); got != want {
				t.Fatalf("as %s, got:\n%q\nwant:\n%q", format, got, want)
			}
		}
	}
}

func TestFindingsAreOneSeriesEachAndCappedByKind(t *testing.T) {
	snap := &snapshot.Snapshot{Node: "n", State: &snapshot.State{}}
	add := func(kind snapshot.FindingKind, severity snapshot.Severity, subject string, confirmed bool) {
		snap.Findings = append(snap.Findings, snapshot.Finding{Kind: kind, Severity: severity, About: []string{subject}, Confirmed: confirmed})
	}
	for i := range 2 * maxFindingsOfKind {
		add(snapshot.KindResize, snapshot.Info, strconv.Itoa(i), true)
		add(snapshot.KindConflict, snapshot.Critical, "cpu", true)
	}
	add(snapshot.KindResize, snapshot.Warning, "stuck", true)
	add(snapshot.KindDrift, snapshot.Warning, "cpuset", false)
	metrics, err := harness.ParseMetrics(scrape(t, NewHandler(Config{Snapshot: func() *snapshot.Snapshot { return snap }}), "identity"))
	harness.Must(t, err)
	harness.Must(t, metrics.Expect(1, prefix+"finding", "kind=conflict", "severity=critical", "subject=cpu"))
	harness.Must(t, metrics.Expect(1, prefix+"finding", "kind=resize", "subject=stuck"))
	if got := len(metrics.Select(prefix + "finding")); got != maxFindingsOfKind+1 {
		t.Errorf("there are %d series", got)
	}
}
