package deploy

import (
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"github.com/podresources/podresources-exporter/test/harness"
)

func startDemo(t *testing.T, flags ...string) *harness.Exporter {
	t.Helper()
	// Only a trace that is sent becomes an exemplar.
	return harness.StartWithEnv(t, nil, []string{"OTEL_TRACES_EXPORTER=console"}, append(flags, "--demo")...)
}

// scrapedDemo is a real Prometheus that scrapes the demo and evaluates the rules.
type scrapedDemo struct {
	*harness.Prometheus
	began time.Time
}

func TestRulesDashboardsAndRecipesWorkOnTheDemo(t *testing.T) {
	t.Parallel()
	harness.Program(t, "prometheus")
	rules, err := filepath.Abs(root + "deploy/prometheus/rules.yaml")
	harness.Must(t, err)
	chartSizes := variables(podOf(t, render(t, "")))["PODRESOURCES_EXPORTER_METRICS_SIZES"].Value
	expect(t, "the chart's sizes", chartSizes, "compact")
	// All start now, because each needs a minute before it has confirmed every finding.
	demos := map[string]scrapedDemo{}
	for _, sizes := range []string{"all", "compact", "resizing"} {
		config := harness.ScrapeConfig(startDemo(t, "--metrics.sizes="+sizes).Address)
		demos[sizes] = scrapedDemo{harness.StartPrometheus(t, config+fmt.Sprintf("rule_files: [%q]\n", rules)), time.Now()}
		if sizes == chartSizes {
			demos["no rules"] = scrapedDemo{harness.StartPrometheus(t, config), time.Now()}
		}
	}
	for _, sizes := range []string{"all", "compact", "resizing", "no rules"} {
		demo := demos[sizes]
		if sizes != "no rules" {
			t.Run(sizes+"/rules", demo.checkRules)
		}
		for name, board := range loadDashboards(t) {
			if !t.Run(sizes+"/"+name, func(t *testing.T) { demo.checkDashboard(t, board) }) {
				return // each failure takes a whole wait
			}
		}
	}
	t.Run("recipes", demos[chartSizes].checkRecipes)
}

func (d scrapedDemo) checkRules(t *testing.T) {
	for _, r := range plainRules(t) {
		// The demo has no other exporter.
		if r.Record != "" && !regexp.MustCompile(`kube_pod|DCGM_`).MatchString(r.Expr) {
			d.WaitFor(t, r.Record)
		}
	}
	for _, name := range []string{"PodResizeStuck", "PodDeviceUnavailable", "PodCgroupDrift", "PodAdmissionRejected", "KubeletAssignmentConflict", "PodDeviceUnhealthy", "KubeletDeviceLost"} {
		d.WaitFor(t, fmt.Sprintf("ALERTS{alertname=%q}", name))
	}
	d.WaitForNone(t, `ALERTS{alertname=~"PodResources.+|KubeletCheckpointCorrupt"}`)

	active, err := d.API.Alerts(t.Context())
	harness.Must(t, err)
	var stuck []string
	for _, alert := range active.Alerts {
		if alert.Labels["alertname"] == "PodResizeStuck" && alert.State == promv1.AlertStateFiring {
			stuck = append(stuck, fmt.Sprintf("%s %s %s", alert.Labels["workload"], alert.Annotations["state"], alert.Annotations["cause"]))
		}
	}
	slices.Sort(stuck)
	expect(t, "stuck resizes", stuck, []string{"cache error memory_in_use", "trainer infeasible static_cpu_policy", "web deferred cpu"})
}

func (d scrapedDemo) checkDashboard(t *testing.T, board dashboard) {
	choices := d.choices(t, board)
	notInTheDemo := regexp.MustCompile(`, recorded!?="\$recorded"|, severity="\w+"`)
	for _, p := range board.Panels {
		if slices.Contains([]string{"Blind spots", "Exporters that do not answer", "Stuck pods"}, p.Title) { // the demo has none
			continue
		}
		for _, target := range p.Targets {
			var queries []string
			for _, choice := range choices {
				queries = append(queries, choice.Replace(target.Expr))
			}
			harness.Eventually(t, func() error {
				if !slices.ContainsFunc(queries, func(query string) bool { return d.hasData(t, query, target) }) {
					return fmt.Errorf("%s is empty for each of %q", p.Title, queries)
				}
				return nil
			})
			// An "or" would hide a misspelt metric or label.
			for _, selector := range selectors(target.Expr) {
				if strings.HasPrefix(selector, "up") { // this Prometheus gives its target no node
					continue
				}
				var spellings []string
				for _, choice := range choices {
					spellings = append(spellings, choice.Replace(notInTheDemo.ReplaceAllString(selector, "")))
				}
				d.awaitSeries(t, spellings...)
			}
		}
	}
}

// choices returns every way to set a dashboard's variables, as Grafana would offer them, with All where there is one.
func (d scrapedDemo) choices(t *testing.T, board dashboard) (choices []*strings.Replacer) {
	t.Helper()
	settings := [][]string{{"$__rate_interval", "1m"}}
	for _, v := range board.Templating.List {
		if v.Type != "query" {
			continue
		}
		query := regexp.MustCompile(`^label_values\((.+), (\w+)\)$`).FindStringSubmatch(v.Query)
		var extended [][]string
		for _, setting := range settings {
			selector := strings.NewReplacer(setting...).Replace(query[1])
			values, _, _, err := d.API.LabelValues(t.Context(), query[2], []string{selector}, d.began, time.Now())
			harness.Must(t, err)
			switch {
			case (v.Name == "cluster" || v.Name == "recorded") && len(values) == 0:
				values = model.LabelValues{""}
			case len(values) == 0:
				t.Fatalf("the variable %s offers nothing for %s", v.Name, selector)
			case v.IncludeAll:
				values = model.LabelValues{model.LabelValue(v.AllValue)}
			}
			for _, value := range values {
				extended = append(extended, append(slices.Clone(setting), "$"+v.Name, string(value)))
			}
		}
		settings = extended
	}
	for _, setting := range settings {
		choices = append(choices, strings.NewReplacer(setting...))
	}
	return choices
}

func (d scrapedDemo) hasData(t *testing.T, query string, target target) bool {
	t.Helper()
	if target.Instant {
		return slices.ContainsFunc(d.Query(t, query), func(s *model.Sample) bool { return !math.IsNaN(float64(s.Value)) })
	}
	if target.Exemplar {
		found, err := d.API.QueryExemplars(t.Context(), query, d.began, time.Now())
		harness.Must(t, err)
		if len(found) == 0 || found[0].Exemplars[0].Labels["trace_id"] == "" {
			return false
		}
	}
	return slices.ContainsFunc(d.QueryRange(t, query, d.began, time.Second), func(series *model.SampleStream) bool {
		return slices.ContainsFunc(series.Values, func(s model.SamplePair) bool { return !math.IsNaN(float64(s.Value)) })
	})
}

// awaitSeries returns once any of the selectors has matched a series, however briefly.
func (d scrapedDemo) awaitSeries(t *testing.T, selectors ...string) {
	t.Helper()
	var everSeen []string
	for _, selector := range selectors {
		instant, _, _ := strings.Cut(selector, "[")
		everSeen = append(everSeen, "count_over_time("+instant+"[1h])")
	}
	d.WaitFor(t, strings.Join(everSeen, " or "))
}

// checkRecipes holds the recipes' fixtures to the truth: the exporter has each metric, with each label that they use.
func (d scrapedDemo) checkRecipes(t *testing.T) {
	for _, selector := range selectors(read(t, "testdata/recipes.yaml")) {
		d.awaitSeries(t, regexp.MustCompile(`="[^"]*"`).ReplaceAllString(selector, `!=""`))
	}
}
