package aftermath

import (
	"strconv"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func TestOnlyTheNewestResizesAreRemembered(t *testing.T) {
	start := time.Unix(1000, 0)
	history, joined := NewHistory(start, func(snapshot.Event) {}), &polldata.Joined{State: &snapshot.State{}}
	var events []snapshot.Event
	for i := range maxRemembered + 10 {
		events = append(events, snapshot.ResizeClosed{Pod: snapshot.PodRef{Name: strconv.Itoa(i)}, Outcome: snapshot.Abandoned, End: start.Add(time.Duration(i) * time.Second)})
	}
	in := &polldata.Inputs{Now: start.Add(time.Hour)}
	in.Pods = polldata.Reading[polldata.Pods]{Value: &polldata.Pods{HasStatus: true}, Fresh: true}
	history.Update(in, joined, events)
	history.AddResizes(in.Now, joined)
	recent := joined.State.RecentResizes
	if len(recent) != maxRemembered || recent[0].Pod.Name != "265" || recent[maxRemembered-1].Pod.Name != "10" || joined.State.RecentSince.Unix() != 1009 || len(history.pods) > 0 {
		t.Errorf("it has %d resizes since %s, and keeps %d pods that have gone", len(recent), joined.State.RecentSince, len(history.pods))
	}
}
