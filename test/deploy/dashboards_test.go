package deploy

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness"
)

type dashboard struct {
	UID, Description string
	Editable         *bool
	Tags             []string
	Links            []struct{ Tags []string }
	Templating       struct{ List []variable }
	Panels           []panel
}

type variable struct {
	Name, Label, Type, Query, AllValue string
	Multi, IncludeAll                  bool
	Refresh                            int
}

type panel struct {
	ID                       int
	Type, Title, Description string
	Datasource               struct{ UID string }
	GridPos                  struct{ X, Y, W, H int }
	Targets                  []target
	// Panels are those of a folded row.
	Panels      []panel
	FieldConfig struct {
		Defaults  struct{ Unit, NoValue string }
		Overrides json.RawMessage
	}
}

type target struct {
	Expr              string
	Instant, Exemplar bool
	Datasource        struct{ UID string }
}

func loadDashboards(t *testing.T) map[string]dashboard {
	t.Helper()
	boards := map[string]dashboard{}
	for _, name := range []string{"fleet", "node", "workload", "resizes", "devices"} {
		var board dashboard
		harness.Must(t, json.Unmarshal([]byte(read(t, root+"deploy/chart/dashboards/"+name+".json")), &board))
		if len(board.Panels) == 0 {
			t.Fatalf("%s has no panels", name)
		}
		board.Panels = unfolded(board.Panels)
		boards[name] = board
	}
	return boards
}

// unfolded opens each row, which moves down what follows it, and leaves out the rows' headings.
func unfolded(panels []panel) (all []panel) {
	shift := 0
	for _, p := range panels {
		if p.Type != "row" {
			all = append(all, p)
			continue
		}
		shift--
		for _, inner := range p.Panels {
			inner.GridPos.Y += shift
			all = append(all, inner)
		}
		last := p.Panels[len(p.Panels)-1].GridPos
		shift += last.Y + last.H - p.GridPos.Y - 1
	}
	return all
}

// selectors returns each use of one of the exporter's metrics in a query, with its matchers and range.
func selectors(query string) []string {
	query = regexp.MustCompile(`\w+:\w+:\w+|__name__=~"[^"]*"`).ReplaceAllString(query, "")
	return regexp.MustCompile(`\b(podresources_\w+|up\b)(\{[^}]*\})?(\[[^]]*\])?`).FindAllString(query, -1)
}

func TestDashboardsFollowTheConventions(t *testing.T) {
	for name, board := range loadDashboards(t) {
		t.Run(name, func(t *testing.T) {
			expect(t, "uid", board.UID, "podresources-"+name)
			expect(t, "editable", board.Editable, new(false))
			expect(t, "links to the others", board.Links[0].Tags, board.Tags)

			const onTimeChange = 2
			byName := map[string]variable{}
			for _, v := range board.Templating.List {
				v.Query = ""
				byName[v.Name] = v
			}
			expect(t, "data source", []string{byName["datasource"].Type, byName["datasource"].Label}, []string{"datasource", "Data source"})
			for name, label := range map[string]string{"job": "Job", "instance": "Instance"} {
				expect(t, name, byName[name], variable{
					Name: name, Label: label, Type: "query", AllValue: ".+", Multi: true, IncludeAll: true, Refresh: onTimeChange,
				})
			}
			for _, p := range board.Panels {
				checkPanel(t, p)
			}
		})
	}
}

func checkPanel(t *testing.T, p panel) {
	t.Helper()
	expect(t, p.Title+" is a core panel", slices.Contains([]string{"stat", "table", "timeseries"}, p.Type), true)
	expect(t, p.Title+" has a title, description, unit and query",
		p.Title != "" && p.Description != "" && p.FieldConfig.Defaults.Unit != "" && len(p.Targets) > 0, true)
	expect(t, p.Title+" says what no data means", len(p.FieldConfig.Defaults.NoValue) > 1, true)
	expect(t, p.Title+" data source", p.Datasource.UID, "${datasource}")
	counter := regexp.MustCompile(`^\w+_(total|bucket|count|sum)\b`)
	tally := regexp.MustCompile(`^podresources_(workload_resizes|resize_disruptions)`) // a rate would miss each workload's first
	for _, target := range p.Targets {
		expect(t, p.Title+" data source", target.Datasource.UID, "${datasource}")
		for _, selector := range selectors(target.Expr) {
			if !strings.Contains(selector, `cluster="$cluster", job=~"$job", instance=~"$instance"`) {
				t.Errorf("%s: %s ignores a variable", p.Title, selector)
			}
			asRate := strings.Contains(target.Expr, "rate("+selector) && strings.HasSuffix(selector, "[$__rate_interval]")
			isTally := p.Type == "table" && tally.MatchString(selector)
			if !isTally && counter.MatchString(selector) != asRate {
				t.Errorf("%s: %s: counters, and only they, take a rate over $__rate_interval", p.Title, selector)
			}
		}
	}
}

func TestPanelsFillTheGridWithoutOverlap(t *testing.T) {
	for name, board := range loadDashboards(t) {
		var boxes []image.Rectangle
		var area, bottom, lastID int
		for _, p := range board.Panels {
			box := image.Rect(p.GridPos.X, p.GridPos.Y, p.GridPos.X+p.GridPos.W, p.GridPos.Y+p.GridPos.H)
			if box.Empty() || box.Max.X > 24 || slices.ContainsFunc(boxes, box.Overlaps) {
				t.Errorf("%s: %s, at %v, is empty, off the grid or on another panel", name, p.Title, box)
			}
			expect(t, p.Title+" has an ID of its own", p.ID > lastID, true)
			lastID = p.ID
			boxes, area, bottom = append(boxes, box), area+box.Dx()*box.Dy(), max(bottom, box.Max.Y)
		}
		expect(t, name+": area of the panels", area, 24*bottom)
	}
}

func TestLinksLeadToDashboardsAndVariablesThatExist(t *testing.T) {
	boards := loadDashboards(t)
	has := func(board dashboard, name string) bool {
		return slices.ContainsFunc(board.Templating.List, func(v variable) bool { return v.Name == name })
	}
	for name, board := range boards {
		links := 0
		for _, p := range board.Panels {
			for _, link := range regexp.MustCompile(`"/d/podresources-(\w+)\?([^"]*)"`).FindAllStringSubmatch(string(p.FieldConfig.Overrides), -1) {
				links++
				for _, set := range regexp.MustCompile(`var-(\w+)=\$\{(__data\.fields\.)?(\w+)\}`).FindAllStringSubmatch(link[2], -1) {
					columns, _, _ := strings.Cut(p.Targets[0].Expr, ")")
					isKnown := has(board, set[3])
					if set[2] != "" {
						isKnown = strings.Contains(columns, set[3])
					}
					if !has(boards[link[1]], set[1]) || !isKnown {
						t.Errorf("%s: %s: the link %s is broken at %s", name, p.Title, link[0], set[0])
					}
				}
			}
		}
		expect(t, name+" has links", links > 0, true)
	}
}

func TestOnlyOurOwnDeadTargetsCountAsExportersDown(t *testing.T) {
	panels := loadDashboards(t)["fleet"].Panels
	query := panels[slices.IndexFunc(panels, func(p panel) bool { return p.Title == "Exporters that do not answer" })].Targets[0].Expr
	query = strings.NewReplacer("$cluster", "", "$job", ".+", "$instance", ".+").Replace(query)
	output(t, command(t, harness.Program(t, "promtool"), "test", "rules", writeTemp(t, fmt.Sprintf(`
tests:
- interval: 1m
  input_series:
  - {series: 'podresources_source_up{job="ours", instance="a", node="n1", source="podresources"}', values: 1 stale}
  - {series: 'up{job="ours", instance="a", node="n1"}', values: 1 0x20}
  - {series: 'up{job="ours", instance="b:80", node="n2"}', values: 0x20}
  - {series: 'up{job="ours", instance="b", node="n2"}', values: 1x20}
  - {series: 'up{job="ours", instance="c"}', values: 0x20}
  - {series: 'up{job="another", instance="d", node="n3"}', values: 0x20}
  promql_expr_test:
  - {eval_time: 20m, expr: %q, exp_samples: [{labels: '{node="n1"}', value: 0}, {labels: '{node="c"}', value: 0}]}
`, query))))
}

func TestEveryFindingHasATitleAndALinkToItsRunbook(t *testing.T) {
	runbooks := read(t, root+"docs/alerts.md")
	for name, board := range loadDashboards(t) {
		columns := 0
		for _, p := range board.Panels {
			var overrides bytes.Buffer
			if len(p.FieldConfig.Overrides) > 0 {
				harness.Must(t, json.Compact(&overrides, p.FieldConfig.Overrides))
			}
			if !strings.Contains(overrides.String(), `"options":"Finding"`) {
				continue
			}
			columns++
			expect(t, p.Title+" links to runbooks", strings.Contains(overrides.String(), `"${runbooks:raw}#${__value.raw}"`), true)
			for _, row := range snapshot.Rules() {
				expect(t, fmt.Sprint(p.Title, " has a title for ", row.Kind), strings.Contains(overrides.String(), fmt.Sprintf(`%q:{"text":`, row.Kind)), true)
			}
		}
		expect(t, name+" has a table of findings", columns > 0, true)
	}
	for _, alert := range findingAlerts() {
		// Its kind leads to the runbook just above, which is for the harmful form.
		if alert.name != "PodLimitVariableStale" {
			anchor := fmt.Sprintf("<a id=%q></a>\n\n## %s\n", alert.kind, alert.name)
			expect(t, alert.name+" has its kind's anchor", strings.Contains(runbooks, anchor), true)
		}
	}
}

func TestTheChartGivesDashboardsTheRunbooksAddress(t *testing.T) {
	const url = "https://wiki.example/page?space=a&id=1"
	documents := render(t, "{dashboards: {enabled: true}, prometheus: {rules: {runbookURL: '"+url+"'}}}")["ConfigMap"]
	expect(t, "count of dashboards", len(documents), len(loadDashboards(t)))
	for _, document := range documents {
		var configMap corev1.ConfigMap
		harness.Must(t, yaml.Unmarshal([]byte(document), &configMap))
		var board dashboard
		harness.Must(t, json.Unmarshal([]byte(slices.Collect(maps.Values(configMap.Data))[0]), &board))
		expect(t, configMap.Name+" has it", slices.Contains(board.Templating.List, variable{Name: "runbooks", Type: "constant", Query: url}), true)
	}
}

// The counters have no pod label. Two exporters of n1 overlap.
func TestResizeCostsAddUpByWorkloadWhicheverPodIsChosen(t *testing.T) {
	var series string
	for counter, value := range map[string]int{
		`workload_resizes_total{`: 20, `workload_resizes_in_place_total{`: 10, `workload_resizes_harmful_total{`: 4,
		`resize_disruptions_total{kind="restarted", `: 3, `resize_disruptions_total{kind="evicted", `: 2, `resize_disruptions_total{kind="preempted", `: 1,
	} {
		for _, instance := range []string{`node="n1", instance="old"`, `node="n1", instance="new"`, `node="n2", instance="b"`} {
			series += fmt.Sprintf("  - {series: 'podresources_%sjob=\"podresources-exporter\", %s, namespace=\"shop\", workload=\"web\"}', values: %d}\n", counter, instance, value)
		}
	}
	var checks string
	for _, view := range []struct{ board, recorded string }{{"workload", ""}, {"resizes", ""}, {"resizes", "yes"}} {
		panels := loadDashboards(t)[view.board].Panels
		costs := panels[slices.IndexFunc(panels, func(p panel) bool { return strings.Contains(p.Title, "resizes cost") })]
		variables := strings.NewReplacer("$cluster", "", "$job", ".+", "$instance", ".+", "$namespace", "shop", "$pod", "web-1", "$recorded", view.recorded)
		for i, want := range []int{40, 12, 8, 6, 4, 2, 8} {
			query := "sum by (workload) (" + variables.Replace(costs.Targets[i].Expr) + ")"
			checks += fmt.Sprintf("  - {expr: %q, exp_samples: [{labels: '{workload=\"web\"}', value: %d}]}\n", query, want)
		}
	}
	testRules(t, read(t, root+"deploy/prometheus/rules.yaml"), "- interval: 1m\n  input_series:\n"+series+"  promql_expr_test:\n"+checks)
}
