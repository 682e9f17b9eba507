package clusterreport

import (
	"cmp"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"

	"k8s.io/utils/ptr"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/exporters/text"
)

// Devices reports the totals of each device resource and DRA driver, and then who holds what or, with
// onlyFree, what is idle and where.
func Devices(options Options, onlyFree bool) Cluster {
	return &clusterDevices{options: options, onlyFree: onlyFree, byResource: map[string]*deviceTotal{}}
}

type clusterDevices struct {
	options    Options
	onlyFree   bool
	byResource map[string]*deviceTotal
	coverage
	Totals  []*deviceTotal `json:"totals"`
	Holders []deviceHolder `json:"holders,omitzero"`
	Free    []freeDevices  `json:"free,omitzero"`
}

type freeDevices struct {
	Resource string `json:"resource"`
	Node     string `json:"node"`
	// Place is NUMA nodes, or a DRA pool. Count is nil where it is unknown.
	Place string   `json:"place"`
	Count *int64   `json:"count"`
	IDs   []string `json:"ids"`
}

func (*clusterDevices) Topic() snapshot.Topic { return snapshot.TopicDevices }

func (c *clusterDevices) Add(snap *snapshot.Snapshot) {
	if !c.recordNode(snap, snapshot.SourcePodResources, snapshot.SourceAllocatable) {
		return
	}
	c.recordOutages(snap, snapshot.SourceCheckpoints, snapshot.SourcePods, snapshot.SourceNode, snapshot.SourceSlices)
	c.addTotals(snap)
	for _, account := range snap.NUMA {
		if snapshot.IsDevice(account.Resource) {
			ids := snap.FreeDeviceIDs(account, report.MaxIDsOfOnePod)
			c.addFree(freeDevices{account.Resource, snap.Node, report.NodeName(account.NUMA), account.Free, ids})
		}
	}
	for _, pool := range snap.DRAPools {
		free := freeDevices{pool.Driver, snap.Node, "pool " + pool.Name, widen(pool.Free), []string{}}
		for _, device := range pool.Devices {
			if device.Free && len(free.IDs) < report.MaxIDsOfOnePod {
				free.IDs = append(free.IDs, device.Name)
			}
		}
		c.addFree(free)
	}
	for i := 0; !c.onlyFree && i < len(snap.Pods); i++ {
		if pod := &snap.Pods[i]; c.options.includes(pod.PodRef) {
			if holders := deviceHoldersOf(snap, pod); c.keep(holders) {
				c.Holders = append(c.Holders, holders...)
			}
		}
	}
}

func (c *clusterDevices) addFree(free freeDevices) {
	if c.onlyFree && (free.Count == nil || *free.Count > 0) && c.keep(free) {
		c.Free = append(c.Free, free)
	}
}

func (c *clusterDevices) Write(w io.Writer, unseen []Unseen) (int, error) {
	c.finish(unseen)
	c.Totals = slices.AppendSeq([]*deviceTotal{}, maps.Values(c.byResource))
	slices.SortFunc(c.Totals, func(a, b *deviceTotal) int { return cmp.Compare(a.Resource, b.Resource) })
	if c.onlyFree {
		c.Free = append([]freeDevices{}, c.Free...)
	} else if c.Holders == nil {
		c.Holders = []deviceHolder{}
	}
	slices.SortStableFunc(c.Free, func(a, b freeDevices) int {
		return cmp.Or(cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Node, b.Node))
	})
	slices.SortStableFunc(c.Holders, func(a, b deviceHolder) int { return cmp.Or(cmp.Compare(a.Resource, b.Resource), a.Pod.Compare(b.Pod)) })
	return writeCluster(w, c.options, c, &c.coverage, c.exitCode(), func(s *text.Screen) {
		s.Line(text.Strong("Devices " + c.summary()))
		c.writeTotals(s)
		if c.onlyFree {
			s.Section(text.Section{Title: "Free", Table: c.freeTable(), IfEmpty: c.noneText("No device is free.")})
		} else {
			s.Section(text.Section{Title: "Holders", Table: c.holdersTable(), IfEmpty: c.noneText("No device is held.")})
		}
	})
}

func (c *clusterDevices) idsText(ids []string, count int) string {
	if len(ids) == 0 {
		return ""
	}
	return words.AndMore(firstUnlessWide(c.options, ids, report.MaxIDsOfHolder), count)
}

func (c *clusterDevices) freeTable() *text.Table {
	t := text.NewTable("Resource", "Node", "Where", "Free", "Devices")
	for _, free := range c.Free {
		count := report.FigureText(free.Resource, free.Count)
		ids := c.idsText(free.IDs, int(ptr.Deref(free.Count, 0)))
		t.Add(text.PlainCells([]string{free.Resource, free.Node, free.Place, count, ids})...)
	}
	return t
}

func (c *clusterDevices) holdersTable() *text.Table {
	t := text.NewTable("Resource", "Pod", "Container", "Node", "Count", "Share", "Fault", "Devices")
	for _, h := range c.Holders {
		share := text.Faint(words.Unknown)
		if h.Share > 0 {
			share = text.Plain(strconv.FormatFloat(math.Round(h.Share*1e4)/1e4, 'f', -1, 64))
		}
		row := text.PlainCells([]string{h.Resource, h.Pod.String(), h.Container, h.Node, strconv.Itoa(h.Count)})
		t.Add(append(row, share, text.Bad(h.Fault), text.Plain(c.idsText(h.IDs, h.Count)))...)
	}
	return t
}
