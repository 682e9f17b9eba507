package deploy

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/prometheus/common/model"
	"sigs.k8s.io/yaml"

	"github.com/podresources/podresources-exporter/test/harness"
)

type endpoint struct {
	HonorLabels bool
	Relabelings json.RawMessage
}

// The operator is not run. Its part is played by giving the target the labels that it would, and translating the keys.
func TestMonitorsKeepTheWorkloadsLabelsAndDropTheirOwn(t *testing.T) {
	t.Parallel()
	for kind, value := range map[string]string{"PodMonitor": "podMonitor", "ServiceMonitor": "monitor"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			var monitor struct {
				Spec struct{ Endpoints, PodMetricsEndpoints []endpoint }
			}
			harness.Must(t, yaml.Unmarshal([]byte(render(t, "prometheus: {"+value+": {enabled: true}}")[kind][0]), &monitor))
			scrape := map[string][]endpoint{"PodMonitor": monitor.Spec.PodMetricsEndpoints, "ServiceMonitor": monitor.Spec.Endpoints}[kind][0]
			keys := strings.NewReplacer("sourceLabels", "source_labels", "targetLabel", "target_label")

			exporter := startDemo(t)
			node := exporter.Snapshot(t).Node
			prometheus := harness.StartPrometheus(t, fmt.Sprintf(`
global: {scrape_interval: 1s}
scrape_configs:
- job_name: named-by-the-operator
  honor_labels: %t
  relabel_configs: %s
  static_configs:
  - targets: [%q]
    labels: {namespace: own, pod: own, container: own, service: own, endpoint: own, __meta_kubernetes_pod_node_name: %q}
`, scrape.HonorLabels, keys.Replace(string(scrape.Relabelings)), exporter.Address, node))

			prometheus.WaitFor(t, `podresources_container_devices{namespace="ml", pod="trainer-0", container="train", exported_node=""}`)
			for _, name := range []string{"up", "podresources_shared_pool_cpus"} {
				expect(t, name, prometheus.WaitFor(t, name)[0].Metric, model.Metric{
					"__name__": model.LabelValue(name), "job": "podresources-exporter",
					"instance": model.LabelValue(exporter.Address), "node": model.LabelValue(node),
				})
			}
		})
	}
}
