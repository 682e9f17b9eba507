package deploy

import (
	"fmt"
	"strings"
	"testing"
)

const podLabels = `namespace="shop", pod="web", uid="u"`

// faultsOf gives the series that raise each alert. They lack their prefix and last brace, and are 1 unless they begin with "0 ".
func faultsOf(t *testing.T, rules string) map[string][]string {
	t.Helper()
	faults := map[string][]string{
		"PodResizeStuck":            {`pod_resize_start_timestamp_seconds{` + podLabels, `pod_resize_state_since_timestamp_seconds{state="deferred", ` + podLabels},
		"PodDeviceUnavailable":      {`container_device_unavailable{resource="gpu", device_id="a", ` + podLabels},
		"PodCgroupDrift":            {`container_cgroup_drift{container="app", setting="cpuset", ` + podLabels},
		"KubeletAssignmentConflict": {`assignment_conflicts{resource="cpu"`},
		"KubeletCheckpointCorrupt":  {`checkpoint_state{file="cpu_manager_state", state="corrupt"`},
		"PodResourcesDriftBlind":    {`containers_unchecked{reason="not_found"`, `0 feature_available{feature="drift"`},
		"PodResourcesSourceDown":    {`0 source_up{source="cgroups"`},
	}
	for _, r := range findingRows(t) {
		series := fmt.Sprintf(`finding{kind=%q, subject="x"`, r.Kind)
		if r.About != "node" {
			series += `, container="app", ` + podLabels
		}
		faults[r.Alert] = []string{strings.TrimSuffix(series+", "+r.Match, ", ")}
	}
	for _, r := range parseRules(t, rules) {
		// These are about targets, or read a range, and so have nothing to keep.
		if r.Alert != "" && faults[r.Alert] == nil && !strings.HasPrefix(r.Alert, "PodResourcesExporter") && r.Alert != "PodAdmissionRejected" {
			t.Errorf("%s has no case here", r.Alert)
		}
	}
	return faults
}

func splitValue(fault string) (series, value string) {
	if rest, isZero := strings.CutPrefix(fault, "0 "); isZero {
		return rest, "0"
	}
	return fault, "1"
}

// fleet is one promtool test in which each case has a node of its own, which is far quicker than a test for each.
type fleet struct{ series, checks string }

func (f *fleet) add(node, instance, series, values string) {
	f.series += fmt.Sprintf("  - {series: 'podresources_%s, job=\"podresources-exporter\", node=%q, instance=%q}', values: %s}\n", series, node, instance, values)
}

func (f *fleet) run(t *testing.T, rules string) {
	t.Helper()
	testRules(t, rules, "- interval: 1m\n  input_series:\n"+f.series+"  promql_expr_test:\n"+f.checks)
}

// The kubelet lists nothing from minute 20 to 40, which is longer than resizeGapTolerance. Each fault's series go at 22, and never return.
func TestNoAlertResolvesWhileTheKubeletDoesNotStart(t *testing.T) {
	rules := allRules(t)
	var f fleet
	for alert, faults := range faultsOf(t, rules) {
		if alert == "KubeletNotStarting" || alert == "PodResourcesSourceDown" { // their series do not depend on the kubelet's list
			continue
		}
		f.add(alert, "a", `source_up{source="podresources"`, "1x19 0x19 1x3")
		f.add(alert, "a", `finding{kind="kubelet_not_starting", subject="kubelet"`, "_x21 1x18 stale")
		for _, fault := range faults {
			series, value := splitValue(fault)
			f.add(alert, "a", series, value+"x21 stale")
		}
		f.checks += fmt.Sprintf(`  - eval_time: 39m30s
    expr: sum by (alertname) (count_over_time(ALERTS{node=%[1]q, alertstate="firing"}[19m45s]))
    exp_samples: [{labels: '{alertname=%[1]q}', value: 20}, {labels: '{alertname="KubeletNotStarting"}', value: 18}]
  - {eval_time: 42m, expr: 'ALERTS{node=%[1]q}'}
`, alert)
	}
	f.run(t, rules)
}

// Each exporter is scraped from minute 0 to 20, and again from minute 24. Its findings are confirmed anew at 26, and mended at 40.
func TestEachAlertKeepsItsIdentityThroughARestartOrARollout(t *testing.T) {
	rules := allRules(t)
	var f fleet
	for alert, faults := range faultsOf(t, rules) {
		f.addRestart(alert, "old", faults)
		f.addRestart(alert, "new", faults)
	}
	f.run(t, rules)
}

func (f *fleet) addRestart(alert, nextInstance string, faults []string) {
	node := alert + "-" + nextInstance
	add := func(fault string, from, to int) {
		series, value := splitValue(fault)
		before, after := value+"x20 stale", fmt.Sprintf("%sx%d stale", value, to-from-1)
		if nextInstance == "old" {
			f.add(node, "old", series, fmt.Sprintf("%s _x%d %s", before, from-22, after))
		} else {
			f.add(node, "old", series, before)
			f.add(node, "new", series, fmt.Sprintf("_x%d %s", from, after))
		}
	}
	add(`source_up{source="podresources"`, 24, 50)
	add(`pod_workload_info{workload_type="deployment", workload="store", `+podLabels, 27, 50)
	for _, series := range faults {
		if alert == "PodResizeStuck" || alert == "PodResourcesSourceDown" { // these need no confirming
			add(series, 24, 40)
		} else {
			add(series, 26, 40)
		}
	}
	labels := ""
	if strings.Contains(faults[0], podLabels) {
		labels = `workload="store"`
	}
	// Every minute from 20 to 39 has the alert firing, under one set of labels.
	f.checks += fmt.Sprintf(`  - eval_time: 39m30s
    expr: sum by (workload) (count_over_time(ALERTS{%[1]s, alertstate="firing"}[19m45s])) / on () group_left count(count_over_time(ALERTS_FOR_STATE{%[1]s}[39m]))
    exp_samples: [{labels: '{%[2]s}', value: 20}]
  - {eval_time: 40m, expr: 'ALERTS{%[1]s}'}
`, fmt.Sprintf("alertname=%q, node=%q", alert, node), labels)
}

func TestADeviceThatWasRemovedOnPurposeCanBeForgotten(t *testing.T) {
	var f fleet
	for _, node := range []string{"gpu.1", "gpu-1"} {
		f.add(node, "old", `source_up{source="podresources"`, "1x9 stale")
		f.add(node, "old", `finding{kind="device_lost", subject="GPU-3"`, "1x9 stale")
		f.add(node, "new", `source_up{source="podresources"`, "_x10 1x5")
	}
	f.checks = `  - {eval_time: 13m, expr: 'count by (node) (ALERTS{node!=""})', exp_samples: [{labels: '{node="gpu-1"}', value: 1}]}`
	f.run(t, renderRules(t, "prometheus: {rules: {forgetLostDevicesOn: [gpu.1, other]}}"))
}
