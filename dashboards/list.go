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

// list is a table with a row for each combination of its labels. Nodes and pods link to their dashboards.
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
		"numa_node": "NUMA", "device_id": "Device ID", "parent_id": "Physical device", "pci_address": "PCI address", "uuid": "UUID",
		"cpuset": "CPU list", "manager": "Last resized by", "workload_type": "Workload type",
	}
	widths := map[string]int{
		"pod": 270, "device_id": 340, "parent_id": 330, "uuid": 330, "subject": 290, "resource": 180, "node": 150, "claim": 200, "driver": 170,
		"reason": 200, "file": 190, "cause": 150, "kind": 150, "numa_node": 85, "workload": 200, "manager": 150, "workload_type": 150, "what": 220, "product": 160,
	}
	return cmp.Or(titles[label], strings.ToUpper(label[:1])+label[1:]), cmp.Or(widths[label], 125)
}

func (l list) builder(s scope) cog.Builder[dashboard.Panel] {
	builder := table.NewPanelBuilder().Title(l.title).Description(l.about).Unit(units.Short).NoValue(l.empty).Filterable(true)
	builder.OverrideByRegexp(".*", []dashboard.DynamicConfigValue{{Id: "noValue", Value: "-"}})
	hidden, titles, order := map[string]bool{"Time": true}, map[string]string{}, map[string]int{}
	for i, label := range l.labels {
		title, width := heading(label)
		titles[label], order[label] = title, i+1
		builder.OverrideByName(title, append(l.link(label), dashboard.DynamicConfigValue{Id: "custom.minWidth", Value: width}))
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
		if titles[field], order[field] = c.title, len(l.labels)+i+1; c.title == severityTitle {
			order[field] = 0
		}
		builder.OverrideByName(c.title, c.properties())
	}
	if l.sortBy != "" {
		builder.SortBy([]cog.Builder[common.TableSortByFieldState]{common.NewTableSortByFieldStateBuilder().DisplayName(l.sortBy).Desc(true)})
	}
	return builder.Transformations([]dashboard.DataTransformerConfig{
		{Id: "merge", Options: map[string]any{}},
		{Id: "organize", Options: map[string]any{"excludeByName": hidden, "renameByName": titles, "indexByName": order}},
	})
}

// severityTitle names a column of 3, 2 and 1, which sorts by them and shows them as words in colour.
const severityTitle = "Severity"

func (c column) properties() []dashboard.DynamicConfigValue {
	const letterWidth, margin, narrowest = 8, 36, 95
	properties := []dashboard.DynamicConfigValue{
		{Id: "unit", Value: cmp.Or(c.unit, units.Short)},
		{Id: "custom.minWidth", Value: max(letterWidth*len(c.title)+margin, narrowest)},
		{Id: "custom.filterable", Value: false},
	}
	if c.title != severityTitle {
		return properties
	}
	type object = map[string]any
	return append(properties,
		dashboard.DynamicConfigValue{Id: "custom.width", Value: 110},
		dashboard.DynamicConfigValue{Id: "custom.align", Value: "left"},
		dashboard.DynamicConfigValue{Id: "custom.cellOptions", Value: object{"type": "color-background", "mode": "basic"}},
		dashboard.DynamicConfigValue{Id: "mappings", Value: []object{{"type": "value", "options": object{
			"3": object{"text": "critical", "color": "red"}, "2": object{"text": "warning", "color": "orange"}, "1": object{"text": "info", "color": "blue"},
		}}}},
	)
}

func (l list) link(label string) []dashboard.DynamicConfigValue {
	name, parameters := "node", "var-node=${__data.fields.node}"
	switch {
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
