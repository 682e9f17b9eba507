package aftermath

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func TestOnlyTheNewestResizesAreRemembered(t *testing.T) {
	s := newScene(t)
	begin := s.now
	for i := range 1034 {
		end := begin.Add(time.Duration(i) * time.Second)
		s.events = append(s.events, snapshot.ResizeClosed{ClosedResize: snapshot.ClosedResize{Pod: snapshot.PodRef{Name: strconv.Itoa(i)}, Outcome: snapshot.Abandoned, End: end}})
	}
	s.do(wait(time.Hour), withoutExporter())
	state := s.joined.State
	if recent := state.RecentResizes; len(recent) != 1024 || recent[0].Pod.Name != "1033" || recent[1023].Pod.Name != "10" {
		t.Fatalf("it has %d resizes", len(recent))
	}
	if state.RecentSince.Sub(begin) != 9*time.Second || len(s.history.pods) > 0 {
		t.Errorf("it has all resizes since %s, and keeps %d pods that have gone", state.RecentSince, len(s.history.pods))
	}
	s.now = begin.Add(7*24*time.Hour + 1032*time.Second)
	s.poll()
	if recent := s.joined.State.RecentResizes; len(recent) != 1 || !s.history.Deadline().Equal(s.now.Add(time.Second)) {
		t.Errorf("after seven days it has %d resizes, and the deadline %s", len(recent), s.history.Deadline())
	}
}

func TestAResizeGetsEachConsequenceOnce(t *testing.T) {
	s := newScene(t)
	s.do(limit(200), limit(160))
	published := s.joined.State.RecentResizes
	s.do(kill, withoutExporter(), limit(180), kill)
	var got []int
	for _, resize := range s.joined.State.RecentResizes {
		got = append(got, len(resize.Aftermath))
	}
	if fmt.Sprint(got) != "[0 1 0]" || len(s.emitted) != 1 {
		t.Errorf("the resizes have %v consequences, and %d were told", got, len(s.emitted))
	}
	if published[0].Aftermath != nil {
		t.Error("a published snapshot has changed")
	}
}

func TestAResizeSaysWhereItsHarmCouldNotBeSeen(t *testing.T) {
	for name, test := range map[string]timeline{
		"all was seen":                   after("[]", shrink, wait(time.Minute)),
		"no cgroups":                     after("[cgroups]", withoutCgroups, resizeTo(amounts{memoryLimit: 250})),
		"a raise needs none":             after("[]", withoutCgroups, limit(512)),
		"no pressure":                    after("[pressure]", withoutPressure, shrink),
		"a small cut needs none":         after("[]", withoutPressure, limit(250)),
		"no exporter":                    after("[outage]", shrink, withoutExporter()),
		"no exporter, at the resize":     after("[outage]", withoutExporter(ask(amounts{memoryLimit: 192}, snapshot.InProgress), apply), settle),
		"no exporter, after the hour":    after("[]", shrink, wait(time.Hour), withoutExporter()),
		"no status":                      after("[outage]", shrink, outage(time.Minute)),
		"kills that it had before, too":  after("[killed_before]", kill, shrink, kill),
		"kills that it had before, only": after("[]", kill, shrink),
	} {
		s := newScene(t)
		s.do(test.steps...)
		if got := fmt.Sprint(s.joined.State.RecentResizes[0].BlindSpots); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestOnlyTheCountersOfWhatIsWatchedAreAskedFor(t *testing.T) {
	for name, test := range map[string]struct {
		steps []step
		want  polldata.Resources
	}{
		"a quiet pod":            {[]step{kill}, polldata.Resources{}},
		"a raise":                {[]step{limit(512)}, polldata.Resources{}},
		"a lower memory limit":   {[]step{shrink}, polldata.Resources{Memory: true}},
		"a lower CPU request":    {[]step{resizeTo(amounts{cpuRequest: 900})}, polldata.Resources{CPU: true}},
		"an hour later":          {[]step{shrink, wait(time.Hour)}, polldata.Resources{}},
		"put back":               {[]step{shrink, limit(256)}, polldata.Resources{}},
		"a blocked raise of CPU": {[]step{ask(amounts{cpuRequest: 2000}, snapshot.Deferred)}, polldata.Resources{}},
	} {
		s := newScene(t)
		s.do(test.steps...)
		if got := s.history.Watched()[podID]; got != test.want {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}

func TestRecordsStayTheSameWhileHarmGoesOn(t *testing.T) {
	s := newScene(t)
	s.do(resizeTo(amounts{cpuLimit: 1000, memoryLimit: 128}), kill, work(100, 90), stall(memory(), 0.44))
	before := s.history.Records()
	s.do(work(100, 88), stall(memory(), 0.46), wait(time.Minute))
	if got := s.harms(); got != killed+", starved memory_limit 256, "+throttled {
		t.Fatalf("got %q", got)
	}
	if got := s.history.Records(); !reflect.DeepEqual(got, before) {
		t.Errorf("the records went from\n%+v to\n%+v", before, got)
	}
}

func TestLaterPollsLeaveRecordsAlone(t *testing.T) {
	s := newScene(t)
	s.do(withVariable(memoryLimit, 1), limit(200), killChild)
	saved := s.history.Records()
	want := fmt.Sprintf("%+v", saved)
	s.do(limit(160), killChild, limit(220), kill, limit(256))
	if got := fmt.Sprintf("%+v", saved); got != want {
		t.Errorf("they went from\n%s to\n%s", want, got)
	}
}

func TestTheDeadlineIsWhenAHarmEnds(t *testing.T) {
	for name, test := range map[string]struct {
		steps []step
		want  time.Duration
	}{
		"throttling":  {[]step{throttledAt(1000)}, 5 * time.Minute},
		"a kill":      {[]step{shrink, wait(50 * time.Minute), killChild, wait(20 * time.Minute)}, 40 * time.Minute},
		"an eviction": {[]step{resizeTo(amounts{memoryRequest: 32}), deletePod, evict(using("app", 100, 32))}, 15 * time.Minute},
	} {
		s := newScene(t)
		s.do(test.steps...)
		got := s.history.Deadline().Sub(s.now)
		s.do(wait(got))
		if got != test.want || s.harms() != "" {
			t.Errorf("%s: the deadline is in %s, want %s, and then there is %q", name, got, test.want, s.harms())
		}
	}
}

// Whatever the records say, no harm outlasts a quiet week.
func FuzzRestore(f *testing.F) {
	s := newScene(f)
	s.do(resizeTo(amounts{cpuLimit: 1000, memoryRequest: 32, memoryLimit: 128}), kill, work(100, 90), stall(memory(), 0.5))
	seed, err := json.Marshal(s.history.Records())
	if err != nil {
		f.Fatal(err)
	}
	f.Add(seed)
	f.Fuzz(func(t *testing.T, text []byte) {
		var saved records.Aftermath
		if json.Unmarshal(text, &saved) != nil {
			return
		}
		s := newScene(t)
		s.now = s.now.Add(time.Hour)
		s.history.Restore(saved, s.now)
		s.do(wait(time.Second), wait(8*24*time.Hour))
		if got := s.harms(); got != "" || len(s.joined.State.RecentResizes) > 0 {
			t.Errorf("got %q, and %d resizes", got, len(s.joined.State.RecentResizes))
		}
	})
}
