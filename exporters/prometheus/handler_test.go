package prometheus

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

type droppingTracer struct{ dropped uint64 }

func (d *droppingTracer) Dropped() uint64             { return d.dropped }
func (*droppingTracer) Sampled(snapshot.SpanRef) bool { return false }

func scrape(t *testing.T, handler http.Handler, encoding string) string {
	t.Helper()
	request, response := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", http.NoBody), httptest.NewRecorder()
	request.Header.Set("Accept-Encoding", encoding)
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
