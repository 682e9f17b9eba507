//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"github.com/podresources/podresources-exporter/test/harness"
)

// deferredThreshold is shorter than the chart's default, to keep the run short.
const deferredThreshold = "30s"

// monitoring is Prometheus with the chart's rules, and Alertmanager, both on this machine.
type monitoring struct {
	*cluster
	prometheus   *harness.Prometheus
	alertmanager string
	targets      string
}

func (c *cluster) startMonitoring() monitoring {
	c.t.Helper()
	dir := c.t.TempDir()
	rules := c.run("../../deploy/render-rules.sh")
	harness.Must(c.t, os.WriteFile(filepath.Join(dir, "rules.yaml"), []byte(rules), 0o600))
	alertmanager := harness.StartAlertmanager(c.t)
	prometheus := harness.StartPrometheus(c.t, fmt.Sprintf(`
global: {scrape_interval: 5s, evaluation_interval: 2s}
rule_files: ["%[1]s/rules.yaml"]
alerting: {alertmanagers: [{static_configs: [{targets: [%[2]q]}]}]}
scrape_configs:
- job_name: podresources-exporter
  honor_labels: true
  file_sd_configs: [{files: ["%[1]s/targets.json"], refresh_interval: 2s}]
`, dir, strings.TrimPrefix(alertmanager, "http://")))
	return monitoring{c, prometheus, alertmanager, filepath.Join(dir, "targets.json")}
}

// scrape replaces the target, as service discovery does when a pod is replaced, and waits until every source is up.
func (m monitoring) scrape(address, instance string) {
	m.t.Helper()
	targets := fmt.Sprintf(`[{"targets": [%q], "labels": {"instance": %q}}]`, address, instance)
	harness.Must(m.t, os.WriteFile(m.targets+".new", []byte(targets), 0o600))
	harness.Must(m.t, os.Rename(m.targets+".new", m.targets))
	m.prometheus.WaitFor(m.t, fmt.Sprintf(`min(podresources_source_up{instance=%q}) == 1`, instance))
}

// notification is an alert as Alertmanager holds it.
type notification struct {
	Labels, Annotations map[string]string
	StartsAt            time.Time
}

func (m monitoring) stuckAlerts() (alerts []notification) {
	m.t.Helper()
	filter := url.Values{"filter": {`alertname="PodResizeStuck"`, `namespace="` + namespace + `"`}}
	body, err := harness.Fetch(m.t.Context(), m.alertmanager+"/api/v2/alerts?"+filter.Encode())
	harness.Must(m.t, err)
	harness.Must(m.t, json.Unmarshal([]byte(body), &alerts))
	return alerts
}

func (m monitoring) awaitStuckAlerts(count int) (alerts []notification) {
	m.t.Helper()
	m.await(func() error {
		if alerts = m.stuckAlerts(); len(alerts) != count {
			return fmt.Errorf("want %d PodResizeStuck in Alertmanager, got %+v", count, alerts)
		}
		return nil
	})
	return alerts
}

// awaitEvaluation returns once the alert has been evaluated, and has fired, on all that was scraped so far.
func (m monitoring) awaitEvaluation() {
	m.t.Helper()
	m.prometheus.WaitFor(m.t, fmt.Sprintf(`timestamp(ALERTS{alertname="PodResizeStuck", namespace=%q}) > %v`, namespace, model.Now()))
}

// expectOneFiring fails if the alert ever resolved and fired again, which would have changed its active time.
func (m monitoring) expectOneFiring() {
	m.t.Helper()
	refirings := m.prometheus.Query(m.t, fmt.Sprintf(`changes(ALERTS_FOR_STATE{alertname="PodResizeStuck", namespace=%q}[1h])`, namespace))
	if len(refirings) != 1 || refirings[0].Value != 0 {
		m.t.Fatalf("want one alert that never fired again; the count of further firings is:\n%v", refirings)
	}
}

func (m monitoring) expectStillFiring(first notification, when string) {
	m.t.Helper()
	m.awaitEvaluation()
	m.expectOneFiring()
	if now := m.stuckAlerts(); len(now) != 1 || !now[0].StartsAt.Equal(first.StartsAt) {
		m.t.Fatalf("%s, Alertmanager has %+v; want only the alert that began at %s", when, now, first.StartsAt)
	}
	m.note("the same alert still fires %s", when)
}
