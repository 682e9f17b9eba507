package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/table"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
	"github.com/grafana/grafana-foundation-sdk/go/units"
)

func target(index int, query string) *prometheus.DataqueryBuilder {
	return prometheus.NewDataqueryBuilder().RefId(refID(index)).Datasource(datasource()).Expr(query)
}

func refID(index int) string { return string("ABCDEFGHIJKLMNOP"[index]) }

// statPanel is a count that turns from green to its colour above zero.
type statPanel struct {
	title, about, query, color string
}

func (t statPanel) builder(s scope) cog.Builder[dashboard.Panel] {
	// The zero comes from the exporters, so that having none reads as no data and not as all clear.
	query := s.apply(t.query + " or 0 * group(podresources_source_up)")
	return stat.NewPanelBuilder().Title(t.title).Description(t.about).Unit(units.Short).Decimals(0).
		WithTarget(target(0, query).Instant()).
		GraphMode(common.BigValueGraphModeNone).ColorMode(common.BigValueColorModeValue).
		ReduceOptions(common.NewReduceDataOptionsBuilder().Calcs([]string{"lastNotNull"})).
		Thresholds(dashboard.NewThresholdsConfigBuilder().Mode(dashboard.ThresholdsModeAbsolute).
			Steps([]dashboard.Threshold{{Color: "green"}, {Color: t.color, Value: new(1.0)}}))
}

// graph plots lines over time.
type graph struct {
	title, about, unit string
	lines              []line
}

type line struct {
	legend, query string
	exemplars     bool
}

func (g graph) builder(s scope) cog.Builder[dashboard.Panel] {
	builder := timeseries.NewPanelBuilder().Title(g.title).Description(g.about).Unit(g.unit).Min(0).
		LineInterpolation(common.LineInterpolationStepAfter).
		Legend(common.NewVizLegendOptionsBuilder().ShowLegend(true).
			DisplayMode(common.LegendDisplayModeList).Placement(common.LegendPlacementBottom)).
		Tooltip(common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeMulti).Sort(common.SortOrderDescending))
	for i, l := range g.lines {
		builder.WithTarget(target(i, s.apply(l.query)).Range().LegendFormat(l.legend).Exemplar(l.exemplars))
	}
	return builder
}

// list is a table with a row for each combination of its labels. Nodes and pods link to their dashboards.
type list struct {
	title, about string
	labels       []string
	columns      []column
	// sortBy is the title of a column whose largest value comes first.
	sortBy string
}

// column holds a query's values. One with no title gives rows only.
type column struct {
	title, unit, query string
}

func (l list) builder(s scope) cog.Builder[dashboard.Panel] {
	builder := table.NewPanelBuilder().Title(l.title).Description(l.about).Unit(units.Short).NoValue("-").Filterable(true)
	hidden, titles, order := map[string]bool{"Time": true}, map[string]string{}, map[string]int{}
	for i, label := range l.labels {
		order[label] = i
	}
	for i, c := range l.columns {
		// Grafana merges rows only where every query has the same labels.
		query := fmt.Sprintf("max by (%s) (%s)", strings.Join(l.labels, ", "), s.apply(c.query))
		builder.WithTarget(target(i, query).Instant().Format(prometheus.PromQueryFormatTable))
		field := "Value"
		if len(l.columns) > 1 {
			field += " #" + refID(i)
		}
		if c.title == "" {
			hidden[field] = true
			continue
		}
		titles[field], order[field] = c.title, len(l.labels)+i
		if c.unit != "" {
			builder.OverrideByName(c.title, []dashboard.DynamicConfigValue{{Id: "unit", Value: c.unit}})
		}
	}
	if slices.Contains(l.labels, "node") {
		builder.OverrideByName("node", linkTo("node", "var-node=${__data.fields.node}"))
	}
	if slices.Contains(l.labels, "pod") {
		namespace := "${namespace}"
		if slices.Contains(l.labels, "namespace") {
			namespace = "${__data.fields.namespace}"
		}
		builder.OverrideByName("pod", linkTo("workload", "var-namespace="+namespace+"&var-pod=${__data.fields.pod}"))
	}
	if l.sortBy != "" {
		builder.SortBy([]cog.Builder[common.TableSortByFieldState]{
			common.NewTableSortByFieldStateBuilder().DisplayName(l.sortBy).Desc(true),
		})
	}
	return builder.Transformations([]dashboard.DataTransformerConfig{
		{Id: "merge", Options: map[string]any{}},
		{Id: "organize", Options: map[string]any{"excludeByName": hidden, "renameByName": titles, "indexByName": order}},
	})
}

func linkTo(name, parameters string) []dashboard.DynamicConfigValue {
	return []dashboard.DynamicConfigValue{{Id: "links", Value: []map[string]string{{
		"title": "Open the " + name + " dashboard",
		"url": fmt.Sprintf("/d/%s-%s?%s&${datasource:queryparam}&${cluster:queryparam}&${job:queryparam}&${__url_time_range}",
			tag, name, parameters),
	}}}}
}
