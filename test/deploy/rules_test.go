package deploy

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/podresources/podresources-exporter/test/harness"
)

type rule struct {
	Alert, Record, Expr string
	Labels, Annotations map[string]string
}

func parseRules(t *testing.T, text string) (rules []rule) {
	t.Helper()
	var file struct{ Groups []struct{ Rules []rule } }
	harness.Must(t, yaml.Unmarshal([]byte(text), &file))
	for _, group := range file.Groups {
		rules = append(rules, group.Rules...)
	}
	if len(rules) == 0 {
		t.Fatal("found no rules")
	}
	return rules
}

func plainRules(t *testing.T) []rule {
	t.Helper()
	return parseRules(t, read(t, root+"deploy/prometheus/rules.yaml"))
}

// row is an alert of the chart's rules/findings.yaml.
type row struct{ Alert, Kind, About, Match string }

func findingRows(t *testing.T) []row {
	t.Helper()
	var file struct{ Rules []row }
	harness.Must(t, yaml.Unmarshal([]byte(read(t, root+"deploy/chart/rules/findings.yaml")), &file))
	return file.Rules
}

func renderRules(t *testing.T, values string) string {
	t.Helper()
	harness.Program(t, "helm")
	return output(t, command(t, root+"deploy/render-rules.sh", "--values="+writeTemp(t, values)))
}

// allRules is a rule file that also has the alerts that are off by default.
func allRules(t *testing.T) string {
	t.Helper()
	values := "prometheus:\n rules:\n  alerts:\n"
	for _, r := range findingRows(t) {
		values += "   " + r.Alert + ": {enabled: true}\n"
	}
	return renderRules(t, values)
}

func testRules(t *testing.T, rules, tests string) {
	t.Helper()
	file := fmt.Sprintf("rule_files: [%q]\nevaluation_interval: 1m\ntests:\n%s", writeTemp(t, rules), tests)
	output(t, command(t, harness.Program(t, "promtool"), "test", "rules", writeTemp(t, file)))
}

func TestEveryRuleIsDocumentedAndTested(t *testing.T) {
	files, err := filepath.Glob(root + "deploy/prometheus/tests/*.yaml")
	harness.Must(t, err)
	var tests strings.Builder
	for _, file := range files {
		tests.WriteString(read(t, file))
	}
	runbooks, sizing := read(t, root+"docs/alerts.md"), read(t, root+"docs/sizing.md")
	for _, r := range parseRules(t, allRules(t)) {
		if r.Alert == "" {
			expect(t, r.Record+" is documented", strings.Contains(runbooks+sizing, "`"+r.Record+"`"), true)
			continue
		}
		expect(t, r.Alert+" has a runbook", strings.Contains(runbooks, "\n## "+r.Alert+"\n"), true)
		expect(t, r.Alert+" links its runbook", r.Annotations["runbook_url"], "docs/alerts.md#"+strings.ToLower(r.Alert))
		expect(t, r.Alert+" has a fixed summary", strings.Contains(r.Annotations["summary"], "{{"), false)
	}
	for _, r := range plainRules(t) {
		expect(t, r.Alert+" has a test", r.Alert == "" || strings.Contains(tests.String(), "alertname: "+r.Alert+"\n"), true)
	}
}

func TestValuesReachTheRules(t *testing.T) {
	rules := renderRules(t, `
prometheus:
  rules:
    selector: job=~"edge-.+", tier="gpu"
    alertLabels: {team: platform}
    resizeStuckAfter: {deferred: 1h}
    alerts:
      PodResizeStuck: {severity: critical}
      PodResourcesExporterDown: {for: 20m}
      PodResourcesExporterAbsent: {enabled: false}
      KubeletNotStarting: {severity: page, for: 30m}
`)
	expect(t, "the default selector is gone", strings.Contains(rules, `job="podresources-exporter"`), false)
	expect(t, "count of rules", len(parseRules(t, rules)), len(plainRules(t))-1)
	testRules(t, rules, `
- interval: 1m
  input_series:
  - {series: 'podresources_pod_resize_start_timestamp_seconds{job="edge-1", tier="gpu"}', values: 0x60}
  - {series: 'podresources_pod_resize_state_since_timestamp_seconds{job="edge-1", tier="gpu", state="deferred"}', values: 0x60}
  - {series: 'up{job="edge-1", tier="gpu"}', values: 0x20 stale}
  - {series: 'podresources_finding{job="edge-1", tier="gpu", kind="kubelet_not_starting"}', values: 1x30 stale}
  promql_expr_test:
  - {eval_time: 19m, expr: &firing 'sum by (alertname, severity, team) (ALERTS{alertstate="firing"})'}
  - {eval_time: 20m, expr: *firing, exp_samples: [{labels: '{alertname="PodResourcesExporterDown", severity="warning", team="platform"}', value: 1}]}
  - {eval_time: 29m, expr: *firing}
  - {eval_time: 30m, expr: *firing, exp_samples: [{labels: '{alertname="KubeletNotStarting", severity="page", team="platform"}', value: 1}]}
  - {eval_time: 59m, expr: *firing}
  - {eval_time: 60m, expr: *firing, exp_samples: [{labels: '{alertname="PodResizeStuck", severity="critical", team="platform"}', value: 1}]}
`)
}

func TestANotesAlertIsOffUntilItIsTurnedOn(t *testing.T) {
	var off []string
	byDefault := plainRules(t)
	for _, r := range parseRules(t, allRules(t)) {
		if !slices.ContainsFunc(byDefault, func(other rule) bool { return other.Alert == r.Alert }) {
			off = append(off, r.Alert+" "+r.Labels["severity"])
		}
	}
	expect(t, "alerts that are off", off, []string{"PodCPUsDisturbed info", "PodLimitVariableStale info"})
}
