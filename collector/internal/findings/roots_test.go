package findings

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// rootsAt is findAt for the root findings.
func rootsAt(finder *Finder, second int, changes ...func(*node)) string {
	n := nodeAt(second, changes...)
	finder.Update(n.Inputs, n.Inventory, n.Joined)
	var roots []string
	for _, root := range n.State.RootFindings {
		roots = append(roots, fmt.Sprint(root.Kind, " ", root.About))
	}
	return strings.Join(roots, ", ")
}

// failing takes sources down that have never answered. All are on the node.
func failing(reason snapshot.Reason, names ...snapshot.SourceName) func(*node) {
	return func(n *node) {
		for _, name := range names {
			n.Health = append(n.Health, snapshot.Source{Name: name, Target: "/var/lib/kubelet", Failure: &snapshot.Failure{Reason: reason}})
		}
	}
}

func apiServerDown(n *node) {
	for _, name := range []snapshot.SourceName{snapshot.SourcePods, snapshot.SourceNode, snapshot.SourceSlices} {
		n.Health = append(n.Health, snapshot.Source{Name: name, Target: "https://10.0.0.1", Failure: &snapshot.Failure{Reason: snapshot.ReasonUnavailable}})
	}
}

func kubeletDown(n *node) {
	failing(snapshot.ReasonUnavailable, snapshot.SourcePodResources, snapshot.SourceAllocatable)(n)
}

func offersNothing(n *node) { n.State.Allocatable.Devices = nil }

func TestOneFaultHasOneRoot(t *testing.T) {
	const list, offers, files = snapshot.SourcePodResources, snapshot.SourceAllocatable, snapshot.SourceCheckpoints
	unsupportedFile := func(n *node) {
		n.State.Checkpoints = []snapshot.Checkpoint{{File: "a", State: snapshot.CheckpointUnsupported}}
	}
	unhealthyClaim := func(n *node) {
		n.State.Pods[0].Containers[0].Unhealthy = []snapshot.UnhealthyDevice{{Resource: "claim:a", ID: "a/b/c"}}
	}
	filesFail := failing(snapshot.ReasonInvalid, files)
	type changes = []func(*node)
	for name, c := range map[string]struct {
		changes changes
		want    string
	}{
		"a stopped kubelet":         {changes{kubeletDown}, "source_down [podresources]"},
		"a dead relay":              {changes{failing(snapshot.ReasonUnavailable, list, offers, files, snapshot.SourcePods)}, "source_down [podresources]"},
		"the API server":            {changes{apiServerDown}, "source_down [pods]"},
		"both":                      {changes{kubeletDown, apiServerDown}, "source_down [podresources], source_down [pods]"},
		"a corrupt file":            {changes{corruptFile, filesFail, kubeletDown}, "checkpoint [a]"},
		"an unsupported file":       {changes{unsupportedFile, filesFail}, "source_down [checkpoints]"},
		"a refused file":            {changes{refusedFile, kubeletDown}, "state_refused [cpu_manager_state]"},
		"that, and a slow kubelet":  {changes{refusedFile, failing(snapshot.ReasonTimeout, list)}, "source_down [podresources], state_refused [cpu_manager_state]"},
		"that, and its leak":        {changes{leakedCPU, refusedFile}, "state_refused [cpu_manager_state]"},
		"a kubelet in a loop":       {changes{notStarting, refusedFile, corruptFile, filesFail, kubeletDown, deletedLongAgo}, "kubelet_not_starting [kubelet]"},
		"a dead device plugin":      {changes{offersNothing, lost("GPU-c"), unhealthyGPU}, "device_lost [GPU-c]"},
		"two failed devices":        {changes{withoutGPU, lost("GPU-c")}, "device_unavailable [GPU-a], device_lost [GPU-c]"},
		"an unhealthy device":       {changes{withoutGPU, unhealthyGPU}, "device_unhealthy [GPU-a]"},
		"a tainted, unhealthy one":  {changes{taintedDevice, unhealthyClaim}, "device_unhealthy [a/b/c]"},
		"a resize that is not late": {changes{resizing(true, snapshot.Deferred)}, ""},
	} {
		var finder Finder
		rootsAt(&finder, 0, c.changes...)
		if got := rootsAt(&finder, 60, c.changes...); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestACauseTakesOverOnlyUntilItsEffectMayHaveAlerted(t *testing.T) {
	const effect, cause = "source_down [podresources]", "kubelet_not_starting [kubelet]"
	for begins, want := range map[int]string{299: cause, 300: effect + ", " + cause} {
		var finder Finder
		rootsAt(&finder, 0, kubeletDown)
		rootsAt(&finder, begins, kubeletDown, notStarting)
		if got := rootsAt(&finder, begins+60, kubeletDown, notStarting); got != want {
			t.Errorf("with a cause from %ds on, got %q, want %q", begins, got, want)
		}
		if got := rootsAt(&finder, 1000, kubeletDown); got != effect {
			t.Errorf("once the cause has gone, got %q", got)
		}
	}
}

func TestAnOutageMakesNoRootOfWhatWasExplained(t *testing.T) {
	var finder Finder
	deadPlugin := []func(*node){offersNothing, lost("GPU-c")}
	rootsAt(&finder, 0, deadPlugin...)
	rootsAt(&finder, 60, deadPlugin...)
	got := rootsAt(&finder, 600, takingDown(snapshot.SourceAllocatable), func(n *node) { n.State.Allocatable = nil })
	if got != "device_lost [GPU-c]" {
		t.Errorf("got %q", got)
	}
}

// openResize gives the first pod a resize that began at one second, and has been in its states since another.
func openResize(began, since int64, states ...snapshot.StateName) func(*node) {
	return func(n *node) {
		n.WatchesPods = true
		open := &snapshot.Resize{Start: time.Unix(1000+began, 0)}
		for _, name := range states {
			open.States = append(open.States, snapshot.ResizeState{Name: name, Since: time.Unix(1000+since, 0)})
		}
		n.State.Pods[0].Resize = open
	}
}

func alertingFinder() *Finder {
	return &Finder{AlertAfter: map[snapshot.StateName]time.Duration{
		snapshot.Deferred: 3 * time.Minute, snapshot.Infeasible: time.Minute, snapshot.InProgress: 10 * time.Minute,
	}}
}

func TestAResizeIsARootOnceAStateHasLastedItsTime(t *testing.T) {
	for _, c := range []struct {
		state   snapshot.StateName
		askedBy string
		due     int
	}{
		{snapshot.Deferred, "kubectl-patch", 180}, {snapshot.Infeasible, "", 60}, {snapshot.InProgress, "", 600},
		{snapshot.Deferred, "updater", 420}, {snapshot.Infeasible, "updater", 420}, {snapshot.InProgress, "updater", 600},
	} {
		finder := alertingFinder()
		askedBy := func(n *node) { n.State.Pods[0].Status.ResizeAskedBy = c.askedBy }
		if got := rootsAt(finder, c.due-1, openResize(-900, 0, c.state), askedBy); got != "" || finder.Deadline().Unix() != int64(1000+c.due) {
			t.Errorf("%+v: a second early, got %q with the deadline %s", c, got, finder.Deadline())
		}
		if got := rootsAt(finder, c.due, openResize(-900, 0, c.state), askedBy); got != "resize []" {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestKillsUnderABlockedRaiseAlertAtOnce(t *testing.T) {
	killed := func(n *node) {
		n.State.Pods[0].Resize.Killed = []string{"main"}
		n.State.Pods[0].Status.ResizeAskedBy = "updater"
	}
	if got := rootsAt(alertingFinder(), 1, openResize(0, 0, snapshot.Deferred), killed); got != "resize []" {
		t.Errorf("got %q", got)
	}
}

func TestAnOverdueResizeIsHeldUntilItCloses(t *testing.T) {
	watched := func(n *node) { n.WatchesPods = true }
	for name, c := range map[string]struct {
		next func(*node)
		want string
	}{
		"in another state": {openResize(0, 190, snapshot.InProgress), "resize []"},
		"in none":          {openResize(0, 0), "resize []"},
		"without pods":     {takingDown(snapshot.SourcePods), "resize []"},
		"closed":           {watched, ""},
		"the pod's next":   {openResize(190, 190, snapshot.Deferred), ""},
	} {
		finder := alertingFinder()
		rootsAt(finder, 180, openResize(0, 0, snapshot.Deferred))
		next := restarted(t, finder)
		for _, finder := range []*Finder{finder, next} {
			if got := rootsAt(finder, 200, watched, c.next); got != c.want {
				t.Errorf("%s: got %q, want %q", name, got, c.want)
			}
		}
	}
}
