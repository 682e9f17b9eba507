package deploy

import (
	"fmt"
	"path/filepath"
	"regexp"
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

type ruleGroup struct {
	Name  string
	Rules []rule
}

func parseGroups(t *testing.T, text string) []ruleGroup {
	t.Helper()
	var file struct{ Groups []ruleGroup }
	harness.Must(t, yaml.Unmarshal([]byte(text), &file))
	return file.Groups
}

func parseRules(t *testing.T, text string) (rules []rule) {
	t.Helper()
	for _, group := range parseGroups(t, text) {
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

func renderRules(t *testing.T, values string) string {
	t.Helper()
	harness.Program(t, "helm")
	return output(t, command(t, root+"deploy/render-rules.sh", "--values="+writeTemp(t, values)))
}

// allRules is a rule file that also has the alerts that are off by default. It takes more keys of prometheus.rules.
func allRules(t *testing.T, values string) string {
	t.Helper()
	const enabled = "alerts: {PodCPUsDisturbed: {enabled: true}, PodLimitVariableStale: {enabled: true}}"
	return renderRules(t, "prometheus: {rules: {"+enabled+", "+values+"}}")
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
	for _, alert := range findingAlerts() {
		tests.WriteString("alertname: " + alert.name + "\n")
	}
	const url = "https://wiki.example/alerts"
	runbooks, reference := read(t, root+"docs/alerts.md"), read(t, root+"docs/metrics.md")
	for _, r := range parseRules(t, allRules(t, "runbookURL: '"+url+"'")) {
		if r.Alert == "" {
			expect(t, r.Record+" is documented", strings.Contains(reference, "`"+r.Record+"`"), true)
			continue
		}
		expect(t, r.Alert+" has a runbook", strings.Contains(runbooks, "\n## "+r.Alert+"\n"), true)
		expect(t, r.Alert+" links its runbook", r.Annotations["runbook_url"], url+"#"+strings.ToLower(r.Alert))
		expect(t, r.Alert+" has a fixed summary", strings.Contains(r.Annotations["summary"], "{{"), false)
		expect(t, r.Alert+" has a test", strings.Contains(tests.String(), "alertname: "+r.Alert+"\n"), true)
	}
}

func TestWithNoURLAnAlertHasNoLink(t *testing.T) {
	for _, r := range plainRules(t) {
		_, hasLink := r.Annotations["runbook_url"]
		expect(t, r.Alert+" has a link", hasLink, false)
	}
}

// vmalert gives a label that a series lacks as nil. A query that is made from it fails, and then the alert is not sent.
func TestNoAnnotationNeedsAClusterLabel(t *testing.T) {
	for _, r := range parseRules(t, allRules(t, "")) {
		for name, text := range r.Annotations {
			expect(t, r.Alert+"'s "+name+" has a fallback for each", strings.Count(text, `(or $labels.cluster "")`), strings.Count(text, "$labels.cluster"))
		}
	}
}

func TestRulesRememberNothing(t *testing.T) {
	recorded := regexp.MustCompile(`\w+:\w+:\w+`)
	for _, group := range parseGroups(t, allRules(t, "")) {
		expect(t, group.Name+" has at most the 20 rules that Mimir takes", len(group.Rules) <= 20, true)
		var earlier []string
		for _, r := range group.Rules {
			expect(t, r.Alert+r.Record+" reads ALERTS", strings.Contains(r.Expr, "ALERTS"), false)
			for _, name := range recorded.FindAllString(r.Expr, -1) {
				expect(t, r.Alert+r.Record+" comes after "+name+" in its group", slices.Contains(earlier, name), true)
			}
			earlier = append(earlier, r.Record)
		}
	}
}

func TestValuesReachTheRules(t *testing.T) {
	rules := renderRules(t, `
prometheus:
  rules:
    selector: job=~"edge-.+", tier="gpu"
    alertLabels: {team: platform}
    alerts:
      PodResourcesExporterDown: {for: 20m}
      PodResourcesExporterAbsent: {enabled: false}
      KubeletNotStarting: {severity: page, for: 30m}
`)
	expect(t, "the default selector is gone", strings.Contains(rules, `job="podresources-exporter"`), false)
	expect(t, "count of rules", len(parseRules(t, rules)), len(plainRules(t))-1)
	testRules(t, rules, `
- interval: 1m
  input_series:
  - {series: 'up{job="edge-1", tier="gpu"}', values: 0x20 stale}
  - {series: 'podresources_poll_timestamp_seconds{job="edge-1", tier="gpu"}', values: 0+60x30}
  - {series: 'podresources_root_finding_timestamp_seconds{job="edge-1", tier="gpu", kind="kubelet_not_starting"}', values: 0+60x30}
  promql_expr_test:
  - {eval_time: 19m, expr: &firing 'sum by (alertname, severity, team) (ALERTS{alertstate="firing"})'}
  - {eval_time: 20m, expr: *firing, exp_samples: [{labels: '{alertname="PodResourcesExporterDown", severity="warning", team="platform"}', value: 1}]}
  - {eval_time: 29m, expr: *firing}
  - {eval_time: 30m, expr: *firing, exp_samples: [{labels: '{alertname="KubeletNotStarting", severity="page", team="platform"}', value: 1}]}
`)
}

func TestOnlyTheAlertsForNotesAreOff(t *testing.T) {
	var values struct {
		Prometheus struct {
			Rules struct {
				Alerts map[string]struct{ Enabled bool }
			}
		}
	}
	harness.Must(t, yaml.Unmarshal([]byte(read(t, root+"deploy/chart/values.yaml")), &values))
	var off []string
	for name, alert := range values.Prometheus.Rules.Alerts {
		if !alert.Enabled {
			off = append(off, name)
		}
	}
	slices.Sort(off)
	expect(t, "alerts that are off", off, []string{"PodCPUsDisturbed", "PodLimitVariableStale"})
}
