package aftermath

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	maxRemembered = 1024
	rememberedFor = 7 * 24 * time.Hour
	// maxConsequences bounds what is kept of one resize.
	maxConsequences = 16
	// spareResizes is how many can close before the list is copied again.
	spareResizes = 128
)

// closedList is the closed resizes. Snapshots and records share its slice, so the first edit in a poll makes a new one.
type closedList struct {
	// resizes is newest first. It has every resize that was seen to end after since.
	resizes []snapshot.ClosedResize
	since   time.Time
	// spare is the unused start of the array that holds resizes. Nothing shares it, so newer ones go there with no copy.
	spare []snapshot.ClosedResize
	// isOwn is set while nothing else has the slice.
	isOwn bool
}

// publish gives the list to a state.
func (l *closedList) publish(state *snapshot.State) {
	state.RecentResizes = l.resizes
	state.RecentSince = l.since
	l.isOwn = false
}

// add takes resizes in the order in which they closed.
func (l *closedList) add(resizes []snapshot.ClosedResize) {
	for _, resize := range resizes {
		l.prepend(resize)
	}
	if !slices.IsSortedFunc(l.resizes[:min(len(resizes)+1, len(l.resizes))], newestFirst) {
		l.own()
		slices.SortStableFunc(l.resizes, newestFirst)
	}
}

func (l *closedList) prepend(resize snapshot.ClosedResize) {
	if len(l.spare) == 0 {
		l.reallocate()
	}
	last := len(l.spare) - 1
	l.spare[last] = resize
	l.resizes = l.spare[last : last+1+len(l.resizes)]
	l.spare = l.spare[:last]
}

// own makes the list one that may be changed.
func (l *closedList) own() {
	if !l.isOwn {
		l.reallocate()
	}
}

func (l *closedList) reallocate() {
	all := make([]snapshot.ClosedResize, spareResizes+len(l.resizes))
	copy(all[spareResizes:], l.resizes)
	l.spare = all[:spareResizes]
	l.resizes = all[spareResizes:]
	l.isOwn = true
}

func newestFirst(a, b snapshot.ClosedResize) int {
	return cmp.Or(b.End.Compare(a.End), b.Pod.Compare(a.Pod))
}

func (l *closedList) forgetOld(now time.Time) {
	for len(l.resizes) > 0 {
		oldest := len(l.resizes) - 1
		end := l.resizes[oldest].End
		if len(l.resizes) <= maxRemembered && now.Sub(end) < rememberedFor {
			return
		}
		if end.After(l.since) {
			l.since = end
		}
		l.resizes = l.resizes[:oldest]
	}
}

func (l *closedList) deadline() time.Time {
	if len(l.resizes) == 0 {
		return time.Time{}
	}
	return l.resizes[len(l.resizes)-1].End.Add(rememberedFor)
}

// index returns -1 for a resize that has been forgotten.
func (l *closedList) index(trace snapshot.SpanRef, end time.Time) int {
	first := sort.Search(len(l.resizes), func(i int) bool { return !l.resizes[i].End.After(end) })
	for i := first; i < len(l.resizes) && l.resizes[i].End.Equal(end); i++ {
		if l.resizes[i].Trace == trace {
			return i
		}
	}
	return -1
}

// edit returns a resize that no snapshot shares. Its own slices still are shared.
func (l *closedList) edit(i int) *snapshot.ClosedResize {
	l.own()
	return &l.resizes[i]
}

// addConsequence returns the finding's resize if that did not have the finding yet, and otherwise nil.
func (l *closedList) addConsequence(now time.Time, finding *snapshot.Finding) *snapshot.ClosedResize {
	i := slices.IndexFunc(l.resizes, func(resize snapshot.ClosedResize) bool { return resize.Trace == finding.Trace })
	if i < 0 {
		return nil
	}
	known := l.resizes[i].Aftermath
	isKnown := slices.ContainsFunc(known, func(other snapshot.Consequence) bool { return other.FindingID == finding.ID })
	if isKnown || len(known) >= maxConsequences {
		return nil
	}
	resize := l.edit(i)
	resize.Aftermath = append(slices.Clip(known), snapshot.Consequence{
		FindingID: finding.ID,
		Kind:      finding.Kind,
		Severity:  finding.Severity,
		Container: finding.Container,
		Title:     finding.Title,
		At:        cmp.Or(finding.Since, now),
	})
	return resize
}

func (l *closedList) addBlindSpot(cause *records.Cause, spot snapshot.BlindSpot) {
	i := l.index(cause.Trace, cause.End)
	if i < 0 || slices.Contains(l.resizes[i].BlindSpots, spot) {
		return
	}
	resize := l.edit(i)
	resize.BlindSpots = append(slices.Clip(resize.BlindSpots), spot)
}
