package aftermath

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func TestAPublishedListNeverChanges(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var list closedList
	var published, copies [][]snapshot.ClosedResize
	for i := range 3 * spareResizes {
		end := time.Unix(int64(10*i), 0)
		if random.IntN(80) == 0 {
			end = end.Add(-time.Minute) // it goes behind some that were published
		}
		list.add([]snapshot.ClosedResize{{End: end.Add(time.Second)}, {End: end.Add(2 * time.Second)}})
		if random.IntN(80) == 0 {
			list.edit(len(list.resizes) - 1).Start = end
		}
		var state snapshot.State
		list.publish(&state)
		published = append(published, state.RecentResizes)
		copies = append(copies, slices.Clone(state.RecentResizes))
	}
	haveSameTimes := func(a, b snapshot.ClosedResize) bool { return a.Start.Equal(b.Start) && a.End.Equal(b.End) }
	for i, resizes := range published {
		if len(resizes) != 2*(i+1) || !slices.IsSortedFunc(resizes, newestFirst) || !slices.EqualFunc(resizes, copies[i], haveSameTimes) {
			t.Fatalf("the list of poll %d has %d resizes, and is out of order or has changed", i, len(resizes))
		}
	}
}
