package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/table"
	"github.com/grafana/grafana-foundation-sdk/go/units"
)

// maxRows keeps a table of a large fleet from sending a browser more than anyone reads.
const maxRows = 1000

// list is a table with a row for each combination of its labels. Nodes and pods link to their dashboards, and findings to their runbooks.
type list struct {
	title, about string
	// empty says what it means that there is no row.
	empty   string
	labels  []string
	columns []column
	// sortBy is the title of a column whose largest value comes first.
	sortBy string
}

// column holds a query's values. One with no title gives rows only.
type column struct {
	title, unit, query string
}

// heading returns a label's title, and the pixels that its usual values need.
func heading(label string) (title string, width int) {
	titles := map[string]string{
		"kind": "Finding", "numa_node": "NUMA", "device_id": "Device ID", "parent_id": "Physical device", "pci_address": "PCI address", "uuid": "UUID",
		"cpuset": "CPU list", "manager": "Last resized by", "workload_type": "Workload type", "cpu_policy": "CPU policy", "cpu_options": "CPU options",
		"memory_policy": "Memory policy", "topology_policy": "Topology policy", "topology_scope": "Topology scope",
	}
	widths := map[string]int{
		"pod": 270, "device_id": 340, "parent_id": 330, "uuid": 330, "subject": 290, "resource": 180, "node": 150, "claim": 200, "driver": 170,
		"reason": 200, "file": 190, "cause": 150, "kind": 280, "numa_node": 85, "workload": 200, "manager": 150, "workload_type": 150, "what": 220, "product": 160,
		"cpu_options": 400, "memory_policy": 150, "topology_policy": 170, "topology_scope": 160,
	}
	return cmp.Or(titles[label], strings.ToUpper(label[:1])+label[1:]), cmp.Or(widths[label], 125)
}

// widths shares a panel's pixels, on a screen of 1,440, among its columns by what each needs. Grafana would share them
// equally. The widest gets no figure, and takes what is left on any screen.
func (l list) widths(gridColumns uint32) map[string]dashboard.DynamicConfigValue {
	const pixelsInGridColumn, border, letterWidth, margin, narrowest = 59, 28, 8, 28, 85
	needs, total, widest := map[string]int{}, 0, ""
	add := func(title string, pixels int) {
		needs[title] = pixels
		total += pixels
		if pixels > needs[widest] {
			widest = title
		}
	}
	for _, label := range l.labels {
		add(heading(label))
	}
	for _, c := range l.columns {
		if c.title != "" {
			add(c.title, max(letterWidth*len(c.title)+margin, narrowest))
		}
	}
	widths := map[string]dashboard.DynamicConfigValue{}
	for title, pixels := range needs {
		widths[title] = dashboard.DynamicConfigValue{Id: "custom.width", Value: max(pixels, pixels*(int(gridColumns)*pixelsInGridColumn-border)/total)}
	}
	widths[widest] = dashboard.DynamicConfigValue{Id: "custom.minWidth", Value: needs[widest]}
	return widths
}

func (l list) builder(s scope, gridColumns uint32) cog.Builder[dashboard.Panel] {
	builder := table.NewPanelBuilder().Title(l.title).Description(l.about).Unit(units.Short).NoValue(l.empty).Filterable(true)
	builder.OverrideByRegexp(".*", []dashboard.DynamicConfigValue{{Id: "noValue", Value: "-"}})
	hidden, titles, order := map[string]bool{"Time": true}, map[string]string{}, map[string]int{}
	widths := l.widths(gridColumns)
	for i, label := range l.labels {
		title, _ := heading(label)
		titles[label], order[label] = title, i+1
		builder.OverrideByName(title, append(l.labelProperties(label), widths[title]))
	}
	for i, c := range l.columns {
		// Grafana merges rows only where every query has the same labels.
		query, field := fmt.Sprintf("max by (%s) (%s)", strings.Join(l.labels, ", "), s.apply(c.query)), "Value #"+refID(i)
		if len(l.columns) == 1 {
			query, field = fmt.Sprintf("topk(%d, %s)", maxRows, query), "Value"
		}
		builder.WithTarget(target(i, query).Instant().Format(prometheus.PromQueryFormatTable))
		if c.title == "" {
			hidden[field] = true
			continue
		}
		titles[field], order[field] = c.title, len(l.labels)+i+1
		if c.title == severityTitle {
			order[field] = 0
		}
		builder.OverrideByName(c.title, append(c.properties(), widths[c.title]))
	}
	builder.SortBy(l.sorting())
	return builder.Transformations([]dashboard.DataTransformerConfig{
		{Id: "merge", Options: map[string]any{}},
		{Id: "organize", Options: map[string]any{"excludeByName": hidden, "renameByName": titles, "indexByName": order}},
	})
}

// sorting goes by the first labels after sortBy, since Prometheus gives no order.
func (l list) sorting() (by []cog.Builder[common.TableSortByFieldState]) {
	if l.sortBy != "" {
		by = append(by, common.NewTableSortByFieldStateBuilder().DisplayName(l.sortBy).Desc(true))
	}
	for _, label := range l.labels[:min(len(l.labels), 2)] {
		title, _ := heading(label)
		by = append(by, common.NewTableSortByFieldStateBuilder().DisplayName(title))
	}
	return by
}

// severityTitle names a column of 3, 2 and 1, which sorts by them and shows them as words in colour.
const severityTitle = "Severity"

func (c column) properties() []dashboard.DynamicConfigValue {
	properties := []dashboard.DynamicConfigValue{
		{Id: "unit", Value: cmp.Or(c.unit, units.Short)},
		{Id: "custom.filterable", Value: false},
	}
	if c.title != severityTitle {
		return properties
	}
	type object = map[string]any
	return append(properties,
		dashboard.DynamicConfigValue{Id: "custom.align", Value: "left"},
		dashboard.DynamicConfigValue{Id: "custom.cellOptions", Value: object{"type": "color-background", "mode": "basic"}},
		dashboard.DynamicConfigValue{Id: "mappings", Value: []object{{"type": "value", "options": object{
			"3": object{"text": "critical", "color": "red"}, "2": object{"text": "warning", "color": "orange"}, "1": object{"text": "info", "color": "blue"},
		}}}},
	)
}

func (l list) labelProperties(label string) []dashboard.DynamicConfigValue {
	name, parameters := "node", "var-node=${__data.fields.node}"
	switch {
	case label == "kind":
		return findingProperties()
	case label == "pod" && slices.Contains(l.labels, "namespace"):
		name, parameters = "workload", "var-namespace=${__data.fields.namespace}&var-pod=${__data.fields.pod}"
	case label == "pod":
		name, parameters = "workload", "var-namespace=${namespace}&var-pod=${__data.fields.pod}"
	case label != "node":
		return nil
	}
	return []dashboard.DynamicConfigValue{{Id: "links", Value: []map[string]string{{
		"title": "Open the " + name + " dashboard",
		"url":   fmt.Sprintf("/d/%s-%s?%s&${datasource:queryparam}&${cluster:queryparam}&${job:queryparam}&${__url_time_range}", tag, name, parameters),
	}}}}
}
