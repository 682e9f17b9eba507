package main

import (
	"slices"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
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

func (t statPanel) builder(s scope, _ uint32) cog.Builder[dashboard.Panel] {
	// The zero comes from the exporters, so that having none reads as no data and not as all clear.
	query := s.apply(t.query + ` or 0 * group(podresources_source_up{source="podresources"})`)
	return stat.NewPanelBuilder().Title(t.title).Description(t.about).Unit(units.Short).Decimals(0).NoValue("No exporter").
		WithTarget(target(0, query).Instant()).
		GraphMode(common.BigValueGraphModeNone).ColorMode(common.BigValueColorModeValue).
		ReduceOptions(common.NewReduceDataOptionsBuilder().Calcs([]string{"lastNotNull"})).
		Thresholds(dashboard.NewThresholdsConfigBuilder().Mode(dashboard.ThresholdsModeAbsolute).
			Steps([]dashboard.Threshold{{Color: "green"}, {Color: t.color, Value: new(1.0)}}))
}

// These bound the work of a graph of many nodes, which grows with its points where no recording rule has done it.
const fleetPoints, namespacePoints = 30, 60

// graph plots lines over time.
type graph struct {
	title, about, unit string
	lines              []line
}

type line struct {
	legend, query string
	exemplars     bool
	// kinds are the kinds of finding that the legend can name. It shows their titles.
	kinds []string
}

func (g graph) builder(s scope, _ uint32) cog.Builder[dashboard.Panel] {
	builder := timeseries.NewPanelBuilder().Title(g.title).Description(g.about).Unit(g.unit).Min(0).NoValue("Nothing in this time range").
		LineInterpolation(common.LineInterpolationStepAfter).
		Legend(common.NewVizLegendOptionsBuilder().ShowLegend(true).
			DisplayMode(common.LegendDisplayModeList).Placement(common.LegendPlacementBottom)).
		Tooltip(common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeMulti).Sort(common.SortOrderDescending))
	switch {
	case slices.Contains(s, `namespace="$namespace"`):
		builder.MaxDataPoints(namespacePoints)
	case !slices.Contains(s, `node="$node"`):
		builder.MaxDataPoints(fleetPoints)
	}
	for i, l := range g.lines {
		builder.WithTarget(target(i, s.apply(l.query)).Range().LegendFormat(l.legend).Exemplar(l.exemplars))
		for _, kind := range l.kinds {
			builder.OverrideByName(kind, []dashboard.DynamicConfigValue{{Id: "displayName", Value: findingTitles()[kind]}})
		}
	}
	return builder
}
