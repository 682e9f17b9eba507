// Package serve tests what the real binary answers over HTTP, with the programs that read it.
package serve

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/expfmt"

	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/recording"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

// stuckNode is a real node's moment with devices, pinned CPUs and three stuck resizes.
func stuckNode(t *testing.T) *simnode.Node {
	t.Helper()
	return recording.MustLoad(t, "1.37.2", "3-stuck").StartNode(t)
}

func TestPromtoolAcceptsAFullScrape(t *testing.T) {
	t.Parallel()
	promtool := harness.Program(t, "promtool")
	for _, exporter := range []*harness.Exporter{harness.Start(t, stuckNode(t)), harness.Start(t, nil, "--demo")} {
		check := exec.CommandContext(t.Context(), promtool, "check", "metrics")
		check.Stdin = strings.NewReader(exporter.Get(t, "/metrics"))
		if complaints, err := check.CombinedOutput(); err != nil {
			t.Errorf("%v:\n%s", err, complaints)
		}
	}
}

// asking returns the address of a proxy that makes every scrape ask for one format and encoding.
func asking(t *testing.T, exporter *harness.Exporter, format expfmt.Format, encoding string) string {
	t.Helper()
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(&url.URL{Scheme: "http", Host: exporter.Address})
			r.Out.Header.Set("Accept", string(format))
			r.Out.Header.Set("Accept-Encoding", encoding)
		},
		ModifyResponse: func(response *http.Response) error {
			got := expfmt.Format(response.Header.Get("Content-Type"))
			if got.FormatType() != format.FormatType() || (response.Header.Get("Content-Encoding") == "gzip") != (encoding == "gzip") {
				return fmt.Errorf("asked for %s as %s, and got %v", format, encoding, response.Header)
			}
			return nil
		},
	})
	t.Cleanup(proxy.Close)
	return proxy.Listener.Addr().String()
}

func TestPrometheusAnswersQueriesFromEveryFormat(t *testing.T) {
	t.Parallel()
	harness.Program(t, "prometheus")
	began, node := time.Now(), stuckNode(t)
	exporter := harness.StartWithEnv(t, node, []string{"OTEL_TRACES_EXPORTER=console"})
	addresses := map[string]expfmt.FormatType{}
	for _, kind := range []expfmt.FormatType{expfmt.TypeTextPlain, expfmt.TypeOpenMetrics, expfmt.TypeProtoDelim} {
		for _, encoding := range []string{"gzip", "identity"} {
			addresses[asking(t, exporter, expfmt.NewFormat(kind), encoding)] = kind
		}
	}
	// Prometheus 2 reads protobuf only with this feature.
	prometheus := harness.StartPrometheus(t, harness.ScrapeConfig(slices.Collect(maps.Keys(addresses))...), "--enable-feature=native-histograms")
	node.DeletePodObject("shop/web")

	for _, query := range []string{
		`podresources_container_device_info{pod="trainer", device_id="GPU-a1", numa_node="0"}`,
		`podresources_container_cpuset_info{container="train", cpuset="4-5"}`,
		`podresources_container_desired_requests - podresources_container_allocated_requests == 1`,
		`podresources_pod_resize_state_since_timestamp_seconds * on (instance, uid, state) group_left (cause) podresources_pod_resize_cause_info{cause="memory_in_use"}`,
		`podresources_resize_duration_seconds_bucket{outcome="abandoned", le="+Inf"} == 1`,
		`changes(process_cpu_seconds_total[1m]) + changes(go_memstats_alloc_bytes_total[1m]) > 0`,
		`min_over_time(up[1h]) == 1`,
	} {
		prometheus.WaitFor(t, fmt.Sprintf("count(%s) == %d", query, len(addresses)))
	}
	harness.Must(t, exporter.Stop()) // which prints the spans that are still queued
	for address, kind := range addresses {
		found, err := prometheus.API.QueryExemplars(t.Context(), fmt.Sprintf("podresources_resize_duration_seconds_bucket{instance=%q}", address), began, time.Now())
		harness.Must(t, err)
		if kind == expfmt.TypeOpenMetrics && (len(found) != 1 || !strings.Contains(exporter.Stdout(), `"TraceID":"`+string(found[0].Exemplars[0].Labels["trace_id"])+`"`)) {
			t.Errorf("got the exemplars %v, want one with the abandoned resize's trace", found)
		}
	}
}
