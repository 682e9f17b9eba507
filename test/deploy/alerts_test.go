package deploy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	ofPod       = `namespace="shop", workload_type="deployment", workload="web", pod="web-1"`
	ofContainer = ofPod + `, container="app"`
)

// findingAlert is what users route and silence by: an alert's name, its wait in minutes, and its labels.
type findingAlert struct {
	name string
	kind snapshot.FindingKind
	wait int
	// labels come besides cluster, node and severity.
	severity, labels string
}

func findingAlerts() []findingAlert {
	return []findingAlert{
		{"PodResizeStuck", "resize", 0, "warning", ofPod + `, uid="u"`},
		{"PodOOMKilledAfterResize", "oom_after_resize", 0, "warning", ofContainer},
		{"PodThrottledAfterResize", "throttled_after_resize", 1, "warning", ofContainer},
		{"PodStarvedAfterResize", "starved_after_resize", 1, "warning", ofContainer},
		{"PodRestartingAfterResize", "restarting_after_resize", 0, "warning", ofContainer},
		{"PodEvictedAfterResize", "evicted_after_resize", 0, "warning", ofPod},
		{"PodReplacementTooSmall", "replacement_too_small", 5, "warning", ofContainer},
		{"PodMemoryVariableTooHigh", "stale_limit", 5, "warning", ofContainer + `, variable="x"`},
		{"PodLimitVariableStale", "stale_limit", 15, "info", ofContainer + `, variable="x"`},
		{"PodDeviceUnavailable", "device_unavailable", 5, "warning", ofPod + `, resource="gpu"`},
		{"PodDeviceUnhealthy", "device_unhealthy", 1, "warning", ofPod},
		{"KubeletDeviceLost", "device_lost", 5, "warning", ""},
		{"NodeDeviceTainted", "device_tainted", 5, "warning", ""},
		{"NodeDevicePoolUnusable", "pool_unusable", 5, "warning", `pool="x"`},
		{"KubeletDevicesNotAdvertised", "devices_not_advertised", 5, "warning", `resource="gpu"`},
		{"PodReleaseStuck", "release_stuck", 1, "warning", ofPod},
		{"PodClaimNotPrepared", "claim_not_prepared", 1, "warning", ofPod},
		{"KubeletAssignmentConflict", "conflict", 5, "warning", `resource="gpu"`},
		{"KubeletNotStarting", "kubelet_not_starting", 1, "critical", ""},
		{"KubeletCheckpointCorrupt", "checkpoint", 1, "critical", `file="x"`},
		{"KubeletStateRefused", "state_refused", 1, "critical", `file="x"`},
		{"KubeletConfigRefused", "config_refused", 1, "warning", `file="x"`},
		{"KubeletCPUsLeaked", "cpus_leaked", 5, "warning", ""},
		{"PodCPUsNotPinned", "not_pinned", 5, "warning", ofContainer},
		{"PodCPUsDisturbed", "cpus_disturbed", 15, "info", ofContainer},
		{"PodCgroupDrift", "drift", 5, "warning", ofContainer + `, setting="x"`},
		{"PodResourcesSourceDown", "source_down", 5, "warning", `source="x"`},
	}
}

func TestEveryKindOfFindingHasAnAlert(t *testing.T) {
	for _, row := range snapshot.Rules() {
		hasAlert := slices.ContainsFunc(findingAlerts(), func(alert findingAlert) bool { return alert.kind == row.Kind })
		expect(t, string(row.Kind)+" has an alert", hasAlert, true)
	}
}

func TestDescriptionsNameOnlyLabelsThatTheAlertHas(t *testing.T) {
	descriptions := map[string]string{}
	for _, r := range parseRules(t, allRules(t, "")) {
		descriptions[r.Alert] = r.Annotations["description"]
	}
	for _, alert := range findingAlerts() {
		labels := `, cluster="", node="", ` + alert.labels
		expect(t, alert.name+" names its node", strings.Contains(descriptions[alert.name], "$labels.node"), true)
		for _, used := range regexp.MustCompile(`\$labels\.(\w+)`).FindAllStringSubmatch(descriptions[alert.name], -1) {
			expect(t, alert.name+" has the label "+used[1], strings.Contains(labels, " "+used[1]+"="), true)
		}
	}
}

// span is the minutes from one up to, but not including, another.
type span struct{ from, to int }

// series gives a sample for each minute, whose value is its time, as the exporter's timestamps have it.
func (s span) series() string {
	samples := fmt.Sprintf("%d+60x%d stale", 60*s.from, s.to-s.from-1)
	if s.from == 0 {
		return samples
	}
	return fmt.Sprintf("_x%d %s", s.from, samples)
}

// instance is one exporter's address: when it is scraped, and when it has the finding, which may be never.
type instance struct{ scraped, finding span }

const neverScrapedAgain = "never-scraped-again"

// timeline is a finding that begins at minute 0, and the minute at which its alert must end.
type timeline struct {
	name      string
	instances []instance
	end       int
}

// slowRollout leaves the node with no exporter for ten minutes.
func slowRollout() timeline {
	return timeline{"slow-rollout", []instance{{span{0, 17}, span{0, 17}}, {span{27, 35}, span{27, 30}}}, 30}
}

func timelines() []timeline {
	first := instance{span{0, 17}, span{0, 17}}
	return []timeline{
		{"fixed", []instance{{span{0, 35}, span{0, 20}}}, 20},
		{"rollout", []instance{first, {span{17, 35}, span{17, 30}}}, 30},
		{"overlap", []instance{first, {span{15, 35}, span{15, 30}}}, 30},
		slowRollout(),
		{"fixed-between-exporters", []instance{first, {scraped: span{27, 35}}}, 27},
		{neverScrapedAgain, []instance{first}, 31},
	}
}

func TestEachAlertFiresAfterItsWaitAndEndsOnlyWithItsFinding(t *testing.T) {
	t.Parallel()
	// Prometheus 2 and 3 differ on a sample at the very edge of a range, so this is no whole number of minutes.
	const gap = "resizeGapTolerance: 870s"
	t.Run("the series have a cluster", func(t *testing.T) {
		testRules(t, allRules(t, gap), timelineTests(timelines(), `cluster="east", `))
	})
	t.Run("alertLabels sets the cluster", func(t *testing.T) {
		testRules(t, allRules(t, gap+", alertLabels: {cluster: east}"), timelineTests([]timeline{slowRollout()}, ""))
	})
}

// timelineTests is one promtool test in which each alert and timeline has a node of its own, which is far quicker than a test for each.
func timelineTests(timelines []timeline, cluster string) string {
	var series, checks strings.Builder
	for _, alert := range findingAlerts() {
		for _, timeline := range timelines {
			node := alert.name + "-" + timeline.name
			for i, instance := range timeline.instances {
				labels := fmt.Sprintf(`%sjob="podresources-exporter", node=%q, instance="%d"`, cluster, node, i)
				fmt.Fprintf(&series, "  - {series: 'podresources_poll_timestamp_seconds{%s}', values: %s}\n", labels, instance.scraped.series())
				if instance.finding != (span{}) {
					fmt.Fprintf(&series, "  - {series: '%s', values: %s}\n", alert.findingSeries(labels), instance.finding.series())
				}
			}
			if alert.kind == snapshot.KindSourceDown && timeline.name == neverScrapedAgain {
				timeline.end-- // its range must hold a minute of the outage
			}
			checks.WriteString(alert.checks(node, timeline.end))
		}
	}
	return "- interval: 1m\n  input_series:\n" + series.String() + "  promql_expr_test:\n" + checks.String()
}

// findingSeries has every label that the exporter can give, so that an alert must drop those that are not its own.
func (a findingAlert) findingSeries(targetLabels string) string {
	return fmt.Sprintf(`podresources_root_finding_timestamp_seconds{%s, kind=%q, severity=%q, %s, uid="u", subject="x", resource="gpu"}`,
		targetLabels, a.kind, a.severity, ofContainer)
}

// checks expects one alert of the node, which fires in every minute from the end of its wait until the given one.
func (a findingAlert) checks(node string, end int) string {
	labels := fmt.Sprintf(`alertname=%q, alertstate="firing", cluster="east", node=%q, severity=%q, %s`, a.name, node, a.severity, a.labels)
	return fmt.Sprintf(`  - eval_time: 34m
    expr: count_over_time(ALERTS{node=%q, alertstate="firing"}[1h])
    exp_samples: [{labels: '{%s}', value: %d}]
`, node, strings.TrimSuffix(labels, ", "), end-a.wait)
}
