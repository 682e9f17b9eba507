package deploy

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/test/harness"
)

// Each exporter is scraped from minute 0 to 20, and again from minute 24. Its findings are confirmed anew at 26, and mended at 40.
func TestEachAlertKeepsItsIdentityThroughARestartOrARollout(t *testing.T) {
	const pod = `namespace="shop", pod="web", uid="u"`
	faults := map[string][]string{
		"PodResizeStuck":            {`pod_resize_start_timestamp_seconds{` + pod, `pod_resize_state_since_timestamp_seconds{state="deferred", ` + pod},
		"PodDeviceUnavailable":      {`container_device_unavailable{resource="gpu", device_id="a", ` + pod},
		"PodDeviceUnhealthy":        {`finding{kind="device_unhealthy", ` + pod},
		"PodCgroupDrift":            {`container_cgroup_drift{container="app", setting="cpuset", ` + pod},
		"PodCPUsNotPinned":          {`finding{kind="not_pinned", container="app", ` + pod},
		"KubeletDeviceLost":         {`finding{kind="device_lost"`},
		"KubeletAssignmentConflict": {`assignment_conflicts{resource="cpu"`},
		"KubeletCheckpointCorrupt":  {`checkpoint_state{file="cpu_manager_state", state="corrupt"`},
		"KubeletStateRefused":       {`finding{kind="state_refused", subject="cpu_manager_state"`},
		"KubeletCPUsLeaked":         {`finding{kind="cpus_leaked"`},
		"PodResourcesDriftBlind":    {`containers_unchecked{reason="not_found"`, `0 feature_available{feature="drift"`},
		"PodResourcesSourceDown":    {`0 source_up{source="cgroups"`},
	}
	for _, r := range plainRules(t) {
		// These are about targets, or read a range, and so have nothing to keep.
		if r.Alert != "" && faults[r.Alert] == nil && !strings.HasPrefix(r.Alert, "PodResourcesExporter") && r.Alert != "PodAdmissionRejected" {
			t.Errorf("%s has no case here", r.Alert)
		}
	}
	rules, err := filepath.Abs(root + "deploy/prometheus/rules.yaml")
	harness.Must(t, err)
	tests := fmt.Sprintf("rule_files: [%q]\nevaluation_interval: 1m\ntests:\n", rules)
	for alert, series := range faults {
		for _, next := range []string{"old", "new"} {
			tests += identityCase(alert, next, series, strings.Contains(series[0], pod))
		}
	}
	output(t, command(t, harness.Program(t, "promtool"), "test", "rules", writeTemp(t, tests)))
}

// identityCase takes series without their prefix and last brace, whose value is 1 unless they begin with "0 ".
func identityCase(alert, nextInstance string, faults []string, isAboutPod bool) string {
	text := fmt.Sprintf("- name: %s on the %s instance\n  interval: 1m\n  input_series:\n", alert, nextInstance)
	add := func(series string, from, to int) {
		value := "1"
		if rest, isZero := strings.CutPrefix(series, "0 "); isZero {
			value, series = "0", rest
		}
		line := func(instance, values string) {
			text += fmt.Sprintf("  - {series: 'podresources_%s, job=\"podresources-exporter\", node=\"n1\", instance=%q}', values: %s}\n", series, instance, values)
		}
		before, after := value+"x20 stale", fmt.Sprintf("%sx%d stale", value, to-from-1)
		if nextInstance == "old" {
			line("old", fmt.Sprintf("%s _x%d %s", before, from-22, after))
		} else {
			line("old", before)
			line("new", fmt.Sprintf("_x%d %s", from, after))
		}
	}
	add(`source_up{source="podresources"`, 24, 50)
	add(`pod_workload_info{namespace="shop", pod="web", uid="u", workload_type="deployment", workload="store"`, 27, 50)
	for _, series := range faults {
		if alert == "PodResizeStuck" || alert == "PodResourcesSourceDown" { // these need no confirming
			add(series, 24, 40)
		} else {
			add(series, 26, 40)
		}
	}
	labels := ""
	if isAboutPod {
		labels = `workload="store"`
	}
	// Every minute from 20 to 39 has the alert firing, under one set of labels.
	return text + fmt.Sprintf(`  promql_expr_test:
  - eval_time: 39m30s
    expr: sum by (workload) (count_over_time(ALERTS{alertname=%[1]q, alertstate="firing"}[19m45s])) / on () group_left count(count_over_time(ALERTS_FOR_STATE{alertname=%[1]q}[39m]))
    exp_samples: [{labels: '{%[2]s}', value: 20}]
  - {eval_time: 40m, expr: 'ALERTS{alertname=%[1]q}'}
`, alert, labels)
}
