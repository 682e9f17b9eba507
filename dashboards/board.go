package main

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

const (
	tag       = "podresources"
	gridWidth = 24
)

// board is one dashboard. Its queries name bare metrics, and get the variables' matchers when it is built.
type board struct {
	name, title, about string
	filters            []filter
	rows               []row
	// folded come last. They have the tables that are usually empty.
	folded []section
	// usesRules is set for a dashboard whose queries call preferRecorded.
	usesRules bool
}

// row is panels that share the grid's width equally.
type row struct {
	height uint32
	panels []panel
}

// section is rows under a heading that opens on a click.
type section struct {
	title string
	rows  []row
}

type panel interface {
	// builder takes the panel's width in grid columns.
	builder(s scope, width uint32) cog.Builder[dashboard.Panel]
}

// filter is a variable that offers the values of one label.
type filter struct {
	label, title, metric string
	multiple             bool
}

//nolint:staticcheck // The SDK prefers the newer schema, which older Grafanas cannot load.
func (b board) build() (dashboard.Dashboard, error) {
	builder := dashboard.NewDashboardBuilder("Pod resources / " + b.title)
	builder.Uid(tag + "-" + b.name).Description(b.about).Tags([]string{tag}).Readonly()
	builder.Time("now-1h", "now").Refresh("1m").Tooltip(dashboard.DashboardCursorSyncCrosshair)
	builder.Link(dashboard.NewDashboardLinkBuilder("Pod resources").
		Type(dashboard.DashboardLinkTypeDashboards).Tags([]string{tag}).IncludeVars(true).KeepTime(true))
	builder.WithVariable(dashboard.NewDatasourceVariableBuilder("datasource").Label("Data source").Type("prometheus"))
	builder.WithVariable(dashboard.NewConstantVariableBuilder(runbooksVariable).Value(dashboard.StringOrMap{String: new("")}))

	var matchers scope
	for _, f := range append([]filter{
		// With no cluster label the variable is empty, which matches series that lack it.
		{label: "cluster", title: "Cluster", metric: "podresources_source_up"},
		{label: "job", title: "Job", metric: "podresources_source_up", multiple: true},
		{label: "instance", title: "Instance", metric: "podresources_source_up", multiple: true},
	}, b.filters...) {
		builder.WithVariable(f.variable(matchers))
		matchers = append(matchers, f.matcher())
	}

	if b.usesRules {
		builder.WithVariable(recordedVariable(matchers))
	}

	b.addPanels(builder, matchers)
	built, err := builder.Build()
	for i := range built.Links {
		built.Links[i].Placement = nil // The SDK's default folds them into a menu.
	}
	return built, err
}

// addPanels gives panels their IDs and sizes. The SDK puts each after the one before, but would leave room for a folded
// section's panels below its heading.
//
//nolint:staticcheck // See build.
func (b board) addPanels(builder *dashboard.DashboardBuilder, matchers scope) {
	var id, top uint32
	size := func(r row, p panel) sized {
		id++
		width := gridWidth / uint32(len(r.panels))
		return sized{p.builder(matchers, width), id, dashboard.GridPos{W: width, H: r.height}}
	}
	for _, r := range b.rows {
		for _, p := range r.panels {
			builder.WithPanel(size(r, p))
		}
		top += r.height
	}
	for _, folded := range b.folded {
		id++
		heading := dashboard.NewRowBuilder(folded.title).Id(id).GridPos(dashboard.GridPos{Y: top, W: gridWidth, H: 1})
		for _, r := range folded.rows {
			for _, p := range r.panels {
				heading.WithPanel(size(r, p))
			}
		}
		builder.WithRow(heading)
		top++
	}
}

func (f filter) variable(earlier scope) *dashboard.QueryVariableBuilder {
	query := earlier.apply(fmt.Sprintf("label_values(%s, %s)", f.metric, f.label))
	variable := dashboard.NewQueryVariableBuilder(f.label).Label(f.title).Datasource(datasource()).
		Query(dashboard.StringOrMap{String: &query}).
		Refresh(dashboard.VariableRefreshOnTimeRangeChanged).Sort(dashboard.VariableSortAlphabeticalAsc)
	if f.multiple {
		// Prometheus 2 reads the index of every value that ".+" matches, and there are too many pods and nodes for that.
		all := ".*"
		if f.label == "job" || f.label == "instance" {
			all = ".+"
		}
		variable.Multi(true).IncludeAll(true).AllValue(all).Current(dashboard.VariableOption{
			Text:  dashboard.StringOrArrayOfString{String: new("All")},
			Value: dashboard.StringOrArrayOfString{String: new("$__all")},
		})
	}
	return variable
}

func (f filter) matcher() string {
	if f.multiple {
		return fmt.Sprintf(`%s=~"$%[1]s"`, f.label)
	}
	return fmt.Sprintf(`%s="$%[1]s"`, f.label)
}

func datasource() common.DataSourceRef {
	return common.DataSourceRef{Type: new("prometheus"), Uid: new("${datasource}")}
}

// sized sets what every kind of panel has, for which the SDK's builders share no interface.
type sized struct {
	cog.Builder[dashboard.Panel]
	id       uint32
	position dashboard.GridPos
}

func (p sized) Build() (dashboard.Panel, error) {
	built, err := p.Builder.Build()
	built.Id, built.GridPos, built.Datasource = &p.id, &p.position, new(datasource())
	return built, err
}
