package clusterreport

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/exporters/text"
)

const (
	// maxRecentResizes is how many of the worst are kept, of the million that a large cluster can remember.
	maxRecentResizes = 10_000
	// A table that is not wide has at most these many resizes, and exporters.
	maxRecentRows  = 50
	maxLookingRows = 10
)

// RecentResizes reports the resizes that have ended, worst first, and since when each exporter has been looking.
// Unless within is 0, it has only those that ended within that time.
func RecentResizes(options Options, within time.Duration) Cluster {
	return &recentResizes{options: options, within: within, Recent: []*closedResize{}, Looking: []looking{}}
}

type recentResizes struct {
	options Options
	within  time.Duration
	coverage
	// Total also counts those that Recent leaves out.
	Total   int             `json:"total"`
	Recent  []*closedResize `json:"recent"`
	Looking []looking       `json:"looking"`
	harmful int
}

type closedResize struct {
	Node string `json:"node"`
	snapshot.ClosedResize
	takenAt time.Time
}

// looking says from when on an exporter has all of its node's closed resizes.
type looking struct {
	Node    string    `json:"node"`
	Since   time.Time `json:"since"`
	takenAt time.Time
}

func (*recentResizes) Topic() snapshot.Topic { return snapshot.TopicResizes }

func (c *recentResizes) Add(snap *snapshot.Snapshot) {
	if c.within > 0 {
		snap = snap.WithResizesWithin(c.within)
	}
	c.recordResizeSources(snap)
	if row := (looking{snap.Node, snap.RecentSince, snap.TakenAt}); c.keep(row) {
		c.Looking = append(c.Looking, row)
	}
	for i := range snap.RecentResizes {
		row := &closedResize{snap.Node, snap.RecentResizes[i], snap.TakenAt}
		if !c.options.includes(row.Pod) || !c.keep(row) {
			continue
		}
		c.Total++
		if row.didHarm() {
			c.harmful++
		}
		c.Recent = append(c.Recent, row)
		if len(c.Recent) == 2*maxRecentResizes {
			c.keepWorst()
		}
	}
}

// keepWorst sorts by what followed, then by whether pods had to go, then by the outcome, and then puts the newest first.
func (c *recentResizes) keepWorst() {
	outcomes := []snapshot.Outcome{snapshot.Abandoned, snapshot.Reverted, snapshot.Completed}
	slices.SortFunc(c.Recent, func(a, b *closedResize) int {
		return cmp.Or(
			cmp.Compare(a.severityRank(), b.severityRank()),
			cmp.Compare(b.podsLost(), a.podsLost()),
			cmp.Compare(slices.Index(outcomes, a.Outcome), slices.Index(outcomes, b.Outcome)),
			b.End.Compare(a.End), a.Pod.Compare(b.Pod), cmp.Compare(a.Node, b.Node),
		)
	})
	kept := min(len(c.Recent), maxRecentResizes)
	for _, dropped := range c.Recent[kept:] {
		c.release(dropped)
	}
	c.Recent = slices.Delete(c.Recent, kept, len(c.Recent))
}

// severityRank is lowest for the worst that followed, and highest where nothing did.
func (r *closedResize) severityRank() int {
	rank := len(snapshot.Severities())
	for _, then := range r.Aftermath {
		rank = min(rank, slices.Index(snapshot.Severities(), then.Severity))
	}
	return rank
}

// podsLost counts the pods that were evicted or preempted while it waited.
func (r *closedResize) podsLost() int {
	if r.EndedBy == snapshot.PodEvicted {
		return len(r.Preempted) + 1
	}
	return len(r.Preempted)
}

func (r *closedResize) didHarm() bool {
	return slices.ContainsFunc(r.Aftermath, func(then snapshot.Consequence) bool { return then.Severity != snapshot.Info })
}

func (c *recentResizes) Write(w io.Writer, unseen []Unseen) (int, error) {
	c.finish(unseen)
	c.keepWorst()
	slices.SortFunc(c.Looking, func(a, b looking) int { return cmp.Or(b.Since.Compare(a.Since), cmp.Compare(a.Node, b.Node)) })
	return writeCluster(w, c.options, c, &c.coverage, c.exitCode(), func(s *text.Screen) {
		var harm text.Cell
		if c.harmful > 0 {
			harm = text.Bad(fmt.Sprintf("; harm followed %d", c.harmful))
		}
		s.Line(text.Strong(words.Counted(c.Total, "recent resize")+" "+c.summary()), harm)
		if shown := firstUnlessWide(c.options, c.Recent, maxRecentRows); len(shown) > 0 {
			s.Section(text.Section{Table: c.resizesTable(shown)})
			s.Blank()
			if len(shown) < c.Total {
				s.Note(fmt.Sprintf("These are the worst %d. With -o wide, json or yaml there are up to %d, and -n or --since narrows them.",
					len(shown), maxRecentResizes))
			}
			s.Note("For one pod's story and its next step, run `kubectl podresources inspect NAMESPACE/POD`.")
		}
		c.writeLooking(s)
	})
}

func (c *recentResizes) resizesTable(shown []*closedResize) *text.Table {
	t := text.NewTable("Pod", "Node", "Ended", "Took", "Outcome", "Asked by", "Change", "What followed")
	for _, r := range shown {
		leading := text.PlainCells([]string{
			r.Pod.String(), r.Node, words.Age(r.End, r.takenAt) + " ago", report.DurationText(&r.ClosedResize), string(r.Outcome),
		})
		changes := text.PlainCells(report.ChangeLines(r.Changes))
		t.AddGroup(append(leading, c.options.ifWide(r.AskedBy)), text.SideBySide(changes, r.followedCells()))
	}
	return t
}

func (r *closedResize) followedCells() (cells []text.Cell) {
	for _, then := range r.Aftermath[:min(len(r.Aftermath), words.MaxNamesInSentence)] {
		cells = append(cells, report.ConsequenceCell(then))
	}
	for _, phrase := range words.Ending(r.Ending) {
		cells = append(cells, text.Plain(phrase))
	}
	if len(r.Restarted) > 0 {
		cells = append(cells, text.Faint(words.Names(r.Restarted)+": restarted by its resizePolicy"))
	}
	return cells
}

func (c *recentResizes) writeLooking(s *text.Screen) {
	shown := firstUnlessWide(c.options, c.Looking, maxLookingRows)
	t := text.NewTable("Node", "Looking since", "For")
	for _, row := range shown {
		t.Add(text.Plain(row.Node), text.Plain(row.Since.UTC().Format(time.DateTime+" MST")), text.Plain(words.Age(row.Since, row.takenAt)))
	}
	s.Section(text.Section{Title: "How far back each exporter's list goes", Table: t})
	if others := len(c.Looking) - len(shown); others > 0 {
		s.Note("The exporters of " + words.Counted(others, "other node") + " have been looking at least as long. To list them, add -o wide.")
	}
}
