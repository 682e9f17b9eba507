package words

import (
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func TestHowAResizeEnded(t *testing.T) {
	victims := []snapshot.PodRef{{Namespace: "batch", Name: "a"}, {Namespace: "ml", Name: "b"}}
	for want, ending := range map[string]snapshot.Ending{
		"": {},
		"its pod was evicted; it had been deferred (cpu)": {
			EndedBy: snapshot.PodEvicted, BlockedBy: snapshot.Blockage{State: snapshot.Deferred, Cause: snapshot.CauseCPU},
		},
		"its pod finished; it had been failing (memory_in_use)": {
			EndedBy: snapshot.PodFinished, BlockedBy: snapshot.Blockage{State: snapshot.Error, Cause: snapshot.CauseMemoryInUse},
		},
		"it had been infeasible":                                 {BlockedBy: snapshot.Blockage{State: snapshot.Infeasible, Cause: snapshot.CauseUnknown}},
		"while it waited, the scheduler preempted batch/a, ml/b": {Preempted: victims},
	} {
		if got := strings.Join(Ending(ending), "; "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	want := "while it waited, the scheduler preempted 2 pods of lower priority"
	if got := strings.Join(EndingInNamespace(snapshot.Ending{Preempted: victims}), "; "); got != want {
		t.Errorf("for a tenant: got %q, want %q", got, want)
	}
}
