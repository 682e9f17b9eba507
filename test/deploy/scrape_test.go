package deploy

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/prometheus/common/model"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/podresources/podresources-exporter/test/harness"
)

// skipUnlessSupported skips a test whose Prometheus refuses one line of a scrape job.
func skipUnlessSupported(t *testing.T, line, reason string) {
	t.Helper()
	check := command(t, harness.Program(t, "promtool"), "check", "config", writeTemp(t, "scrape_configs: [{job_name: a, "+line+"}]"))
	if harness.RunCommand(t, check).ExitCode != 0 {
		t.Skip(reason)
	}
}

// servePod is an API server that has one pod, and returns its URL.
func servePod(t *testing.T, pod corev1.Pod) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		selector, err := labels.Parse(query.Get("labelSelector"))
		switch {
		case err != nil || query.Has("sendInitialEvents"): // a client then falls back on a list
			w.WriteHeader(http.StatusBadRequest)
		case query.Has("watch"):
			<-r.Context().Done()
		default:
			list := corev1.PodList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "PodList"}}
			if selector.Matches(labels.Set(pod.Labels)) {
				list.Items = []corev1.Pod{pod}
			}
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(list) // A reply that is cut shows as a missing target.
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestTheScrapeJobFindsTheChartsPodAndNotItsRelay(t *testing.T) {
	t.Parallel()
	skipUnlessSupported(t, "kubernetes_sd_configs: [{role: pod}]", "this Prometheus, like Debian's, is built without Kubernetes discovery")
	exporter := startDemo(t)
	host, port, err := net.SplitHostPort(exporter.Address)
	harness.Must(t, err)
	template := only[appsv1.DaemonSet](t, render(t, "service: {port: "+port+"}"), "DaemonSet").Spec.Template
	pod := corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec, Status: corev1.PodStatus{PodIP: host, Phase: corev1.PodRunning}}
	pod.Namespace, pod.Name, pod.Spec.NodeName = "podresources", "exporter", "n1"

	job := strings.Replace(read(t, root+"deploy/prometheus/scrape-config.yaml"), "  - role: pod\n", "  - role: pod\n    api_server: "+servePod(t, pod)+"\n", 1)
	prometheus := harness.StartPrometheus(t, job+"global: {scrape_interval: 1s}\n")

	prometheus.WaitFor(t, `podresources_container_devices{namespace="ml", pod="trainer-0", container="train"}`)
	expect(t, "labels", prometheus.WaitFor(t, "up")[0].Metric, model.Metric{
		"__name__": "up", "job": "podresources-exporter", "instance": model.LabelValue(exporter.Address), "node": "n1",
	})
	targets, err := prometheus.API.Targets(t.Context())
	harness.Must(t, err)
	expect(t, "targets", len(targets.Active), 1)
}

// Prometheus 3 writes le="1.0" for a text format's le="1", and allows names that older ones escaped.
func TestEachExpositionFormatGivesPrometheus3TheSameSeries(t *testing.T) {
	t.Parallel()
	skipUnlessSupported(t, "scrape_protocols: [PrometheusText1.0.0]", "this needs Prometheus 3")
	formats := []string{"PrometheusProto", "OpenMetricsText1.0.0", "OpenMetricsText0.0.1", "PrometheusText1.0.0", "PrometheusText0.0.4"}
	address := startDemo(t).Address
	config := "global: {scrape_interval: 1s}\nscrape_configs:\n"
	for _, format := range formats {
		config += fmt.Sprintf("- {job_name: %s, scrape_protocols: [%[1]s], honor_labels: true, static_configs: [{targets: [%q]}]}\n", format, address)
	}
	prometheus := harness.StartPrometheus(t, config)

	prometheus.WaitFor(t, fmt.Sprintf(`count(podresources_resize_duration_seconds_bucket{outcome="completed", le="1.0"}) == %d`, len(formats)))
	// The demo moves on between the jobs' scrapes, so wait for a moment at which they agree.
	prometheus.WaitForNone(t, fmt.Sprintf(
		`count without (job) (label_replace({__name__=~"podresources_.+"}, "name", "$1", "__name__", "(.+)")) != %d`, len(formats)))
	prometheus.WaitFor(t, fmt.Sprintf(
		`count(histogram_quantile(0.5, sum by (job, le) (podresources_resize_duration_seconds_bucket)) > 0) == %d`, len(formats)))
}
