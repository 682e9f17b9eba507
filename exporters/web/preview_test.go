package web

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func TestOnlyANamedPodOrWorkloadIsMeasured(t *testing.T) {
	snap := &snapshot.Snapshot{State: &snapshot.State{}}
	var measured []snapshot.Selection
	handler, err := Routes{
		MetricsPath: "/metrics", Metrics: http.NotFoundHandler(),
		Snapshot: func() *snapshot.Snapshot { return snap },
		JSON:     func(io.Writer, *snapshot.Snapshot) error { return nil },
		Measure: func(_ context.Context, chosen snapshot.Selection) []snapshot.Usage {
			measured = append(measured, chosen)
			return nil
		},
	}.Handler()
	if err != nil {
		t.Fatal(err)
	}
	for query, want := range map[string]int{
		"namespace=shop": http.StatusOK, "namespace=shop&workload=deployment/web&measure=true": http.StatusOK,
		"namespace=shop&measure=true": http.StatusBadRequest, "pod=web&measure=true": http.StatusBadRequest,
	} {
		answer := httptest.NewRecorder()
		handler.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/preview.json?"+query, nil))
		if answer.Code != want {
			t.Errorf("%s: got %d, want %d", query, answer.Code, want)
		}
	}
	web := snapshot.Selection{Namespace: "shop", Workload: snapshot.Workload{Type: "deployment", Name: "web"}}
	if len(measured) != 1 || measured[0] != web {
		t.Errorf("it measured %+v", measured)
	}
}

func TestAPreviewThatWaitsForASlotHasReadNoSnapshot(t *testing.T) {
	routes := Routes{Snapshot: func() *snapshot.Snapshot {
		t.Error("it read the snapshot without a slot")
		return nil
	}}
	givenUp, cancel := context.WithCancel(t.Context())
	cancel()
	noSlots := make(chan struct{})
	routes.preview(noSlots).ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(givenUp, http.MethodGet, "/preview.json", nil))
}
