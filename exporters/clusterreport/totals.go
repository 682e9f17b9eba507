package clusterreport

import (
	"slices"
	"strconv"

	"k8s.io/utils/ptr"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/exporters/text"
)

// deviceTotal sums one resource or DRA driver over the nodes. A figure is nil where any node's is unknown.
type deviceTotal struct {
	Resource string `json:"resource"`
	DRA      bool   `json:"dra,omitempty"`
	Nodes    int    `json:"nodes"`
	Offered  *int64 `json:"offered"`
	Held     *int64 `json:"held"`
	Free     *int64 `json:"free"`
	// The rest are explained in faultColumns.
	Unhealthy     *int64 `json:"unhealthy"`
	Unavailable   int64  `json:"unavailable"`
	Tainted       int64  `json:"tainted"`
	Lost          int64  `json:"lost"`
	HeldElsewhere int64  `json:"heldElsewhere"`
	Unusable      int64  `json:"unusable"`
	Unpublished   int64  `json:"unpublished"`
	Resliced      int64  `json:"resliced"`
	lastNode      string
}

// faultColumn is a count that says why offered, held and free may not add up.
type faultColumn struct {
	name, meaning string
	count         func(*deviceTotal) *int64
}

func faultColumns() []faultColumn {
	return []faultColumn{
		{"Unhealthy", "held, and called unhealthy in their pod's status", func(t *deviceTotal) *int64 { return t.Unhealthy }},
		{"Unavailable", "held, and no longer offered, so they count as held but not as offered", func(t *deviceTotal) *int64 { return &t.Unavailable }},
		{"Tainted", "offered, but closed to new claims by their driver, so never free", func(t *deviceTotal) *int64 { return &t.Tainted }},
		{"Lost", "idle, and no longer offered, so they are in no other column", func(t *deviceTotal) *int64 { return &t.Lost }},
		{"Held elsewhere", "offered, but not free, since the same device is held under another name", func(t *deviceTotal) *int64 { return &t.HeldElsewhere }},
		{"Unusable", "offered, but in a DRA pool that the scheduler skips, so never free", func(t *deviceTotal) *int64 { return &t.Unusable }},
		{"Unpublished", "held, and in no ResourceSlice of their node, so not counted as offered. Network drivers do that on purpose", func(t *deviceTotal) *int64 { return &t.Unpublished }},
		{"Resliced", "held, and now offered under other IDs, as when time-slicing is turned on or off", func(t *deviceTotal) *int64 { return &t.Resliced }},
	}
}

func (c *clusterDevices) addTotals(snap *snapshot.Snapshot) {
	for _, account := range snap.NUMA {
		if snapshot.IsDevice(account.Resource) {
			total := c.total(account.Resource, false, snap)
			total.add(account.Allocatable, account.Assigned, account.Free)
			total.HeldElsewhere += account.HeldElsewhere
		}
	}
	for _, group := range snap.LostDevices {
		c.total(group.Resource, false, snap).Lost += int64(group.Count())
	}
	for _, group := range snap.Resliced {
		c.total(group.Resource, false, snap).Resliced += int64(group.Count())
	}
	for _, pool := range snap.DRAPools {
		total := c.total(pool.Driver, true, snap)
		total.add(widen(&pool.Published), widen(pool.Held), widen(pool.Free))
		total.Tainted += int64(pool.Tainted)
		total.Unpublished += int64(pool.Unpublished)
		if pool.Unusable != nil {
			total.Unusable += int64(pool.Published)
		}
		for _, device := range pool.Devices {
			if device.HeldElsewhere {
				total.HeldElsewhere++
			}
		}
	}
	c.addHeldFaults(snap)
}

// addHeldFaults counts each faulty device once, however many containers have it.
func (c *clusterDevices) addHeldFaults(snap *snapshot.Snapshot) {
	counted := map[snapshot.FaultyDevice]bool{}
	for pod, container := range snapshot.EachContainer(snap.Pods) {
		for _, device := range container.FaultyDevices() {
			if device.ID == "" { // one of this pod's, and no other's
				device.ID = pod.String()
			}
			total := c.byResource[device.Resource]
			if total == nil || counted[device] {
				continue
			}
			counted[device] = true
			if device.Fault == snapshot.FaultUnhealthy {
				total.Unhealthy = plus(total.Unhealthy, new(int64(1)))
			} else {
				total.Unavailable++
			}
		}
	}
}

// total returns a resource's total, with a node counted in it.
func (c *clusterDevices) total(resource string, isDRA bool, snap *snapshot.Snapshot) *deviceTotal {
	total := c.byResource[resource]
	if total == nil {
		total = &deviceTotal{Resource: resource, DRA: isDRA, Offered: new(int64), Held: new(int64), Free: new(int64), Unhealthy: new(int64)}
		if c.keep(total) {
			c.byResource[resource] = total
		}
	}
	if total.lastNode != snap.Node {
		total.Nodes++
		total.lastNode = snap.Node
	}
	if !snap.KnowsPodStatus() {
		total.Unhealthy = nil
	}
	return total
}

func (t *deviceTotal) add(offered, held, free *int64) {
	t.Offered = plus(t.Offered, offered)
	t.Held = plus(t.Held, held)
	t.Free = plus(t.Free, free)
}

func plus(sum, more *int64) *int64 {
	if sum == nil || more == nil {
		return nil
	}
	return new(*sum + *more)
}

func widen(count *int) *int64 {
	if count == nil {
		return nil
	}
	return new(int64(*count))
}

// writeTotals shows and explains only the columns of faults that have something to say.
func (c *clusterDevices) writeTotals(s *text.Screen) {
	columns := slices.DeleteFunc(faultColumns(), func(column faultColumn) bool {
		return !slices.ContainsFunc(c.Totals, func(total *deviceTotal) bool { return !ptr.Equal(column.count(total), new(int64)) })
	})
	t := text.NewTable("Resource", "Nodes", "Offered", "Held", "Free")
	var legend []string
	for _, column := range columns {
		t.Header = append(t.Header, column.name)
		legend = append(legend, column.name+": "+column.meaning+".")
	}
	for _, total := range c.Totals {
		row := []text.Cell{text.Plain(total.Resource), text.Plain(strconv.Itoa(total.Nodes))}
		if total.DRA {
			row[0].Text += " (DRA)"
		}
		for _, figure := range []*int64{total.Offered, total.Held, total.Free} {
			row = append(row, text.Plain(report.FigureText(total.Resource, figure)))
		}
		for _, column := range columns {
			row = append(row, faultCell(column.count(total)))
		}
		t.Add(row...)
	}
	s.Section(text.Section{Table: t, IfEmpty: c.noneText("None of them offers a device.")})
	s.NotesUnder("", legend...)
}

func faultCell(count *int64) text.Cell {
	switch {
	case count == nil:
		return text.Faint(words.Unknown)
	case *count == 0:
		return text.Faint("0")
	default:
		return text.Bad(strconv.FormatInt(*count, 10))
	}
}
