package findings

import (
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// hurtNode has a pod whose size has fallen from 2 CPUs and 256Mi to 1 and 64Mi, on a node of 8 CPUs.
func hurtNode(kind snapshot.FindingKind, field snapshot.Field) *node {
	was := snapshot.Size{snapshot.CPURequest: 2000, snapshot.CPULimit: 4000, snapshot.MemoryRequest: 64 << 20, snapshot.MemoryLimit: 256 << 20}
	now := snapshot.Size{snapshot.CPURequest: 1000, snapshot.CPULimit: 4000, snapshot.MemoryRequest: 32 << 20, snapshot.MemoryLimit: 64 << 20}
	n := nodeAt(0)
	n.State.Pods = n.State.Pods[:1]
	n.State.NodeAllocatable = snapshot.Quantities{{Resource: "cpu", Amount: 8000}, {Resource: "memory", Amount: 8 << 30}}
	n.State.HasPodStatus = true
	pod := &n.State.Pods[0]
	pod.Status.QOSClass = "Burstable"
	pod.Requests = &snapshot.Requests{}
	pod.Cgroup = &snapshot.Cgroup{Limits: now}
	setSize(n, now)
	var baseline snapshot.Size
	baseline[field] = was[field]
	n.Harms = []polldata.Harm{{
		Kind: kind, Pod: pod, Container: "main", Field: field, End: n.Now, Since: n.Now,
		Change:    snapshot.SizeChange{Container: "main", Old: was, New: now},
		Baselines: []snapshot.SizeChange{{Container: "main", Old: baseline, New: now}},
	}}
	n.Pods.Value.ByNodeUID = map[string]*polldata.Pod{"a": {Containers: []polldata.Container{{Name: "main", RestartsOnSignal: true}}}}
	return n
}

func setSize(n *node, size snapshot.Size) {
	n.State.Pods[0].Containers[0].Sizes = snapshot.Sizes{Desired: size, Allocated: size, Actuated: size, Actual: size}
}

func isDownNow(n *node) { n.State.Pods[0].Containers[0].Running = false }

func putBack(n *node) {
	size := n.State.Pods[0].Containers[0].Sizes.Desired
	size[snapshot.MemoryLimit] = 256 << 20
	setSize(n, size)
}

func named(variable string) func(*node) {
	return func(n *node) { n.Harms[0].Variable = variable }
}

func TestWhatEachHarmSaysToDo(t *testing.T) {
	const (
		oom, starved, stale = snapshot.KindOOMAfterResize, snapshot.KindStarvedAfterResize, snapshot.KindStaleLimit
		memoryLimit         = snapshot.MemoryLimit
		oldLimit, nudged    = `{"limits":{"memory":"256Mi"}}`, `{"limits":{"memory":"257Mi"}}`
	)
	type changes = []func(*node)
	podCgroupFollows := func(n *node) { n.State.Pods[0].Cgroup.Limits[memoryLimit] = 256 << 20 }
	for name, test := range map[string]struct {
		kind    snapshot.FindingKind
		field   snapshot.Field
		changes changes
		// says is a part of its words, and resources is what its line asks for.
		says, resources string
	}{
		"a kill":                        {oom, memoryLimit, nil, "Put the limit of 256Mi back. Then correct", oldLimit},
		"the autoscaler asked":          {oom, memoryLimit, changes{func(n *node) { n.Harms[0].AskedBy = "updater" }}, "later. First raise minAllowed for memory", oldLimit},
		"the container is down":         {oom, memoryLimit, changes{isDownNow}, "A second resize is then needed once it runs", oldLimit},
		"its pod's cgroup has no limit": {oom, memoryLimit, changes{isDownNow, func(n *node) { n.State.Pods[0].Cgroup.Limits[memoryLimit] = snapshot.Unset }}, "back. Then correct", oldLimit},
		"put back while it was down":    {oom, memoryLimit, changes{putBack}, "the pod's own cgroup still has 64Mi", nudged},
		"put back, and yet to start":    {oom, memoryLimit, changes{putBack, isDownNow, podCgroupFollows}, "gets it when it next starts", ""},
		"put back, with no cgroups":     {oom, memoryLimit, changes{putBack, isDownNow, func(n *node) { n.State.Pods[0].Cgroup = nil }}, "cannot be read", nudged},
		"there was no limit":            {oom, memoryLimit, changes{func(n *node) { n.Harms[0].Baselines[0].Old[memoryLimit] = snapshot.Unset }}, "cannot be removed in place", ""},
		"the pod has ended":             {oom, memoryLimit, changes{func(n *node) { n.State.Pods[0].Status.Phase = "Failed" }}, "The pod has ended", ""},
		"the baseline is further back":  {oom, memoryLimit, changes{func(n *node) { n.Harms[0].Change.Old[memoryLimit] = 80 << 20 }}, "from 80Mi to 64Mi. Earlier that was 256Mi.", oldLimit},
		"starved":                       {starved, snapshot.CPURequest, nil, "took its CPU request from 2 to 1", `{"requests":{"cpu":"2"}}`},
		"starved on a full node":        {starved, snapshot.CPURequest, changes{func(n *node) { n.State.NodeAllocatable[0].Amount = 1500 }}, "no room to put its request of 2 back", ""},
		"restarting":                    {snapshot.KindRestartingAfterResize, memoryLimit, nil, "restarted three times or more", oldLimit},
		"evicted":                       {snapshot.KindEvictedAfterResize, snapshot.MemoryRequest, nil, "Run it again with a memory request of 64Mi", ""},
		"a variable's limit fell":       {stale, memoryLimit, changes{named("GOMEMLIMIT")}, "`kubectl -n ml exec a -c main -- kill 1`", oldLimit},
		"a variable's limit rose":       {stale, snapshot.CPULimit, changes{named("GOMAXPROCS"), func(n *node) { n.Harms[0].Baselines = nil }}, "From Go 1.25", ""},
		"the autoscaler lowered a variable's limit": {stale, memoryLimit, changes{named("GOMEMLIMIT"), func(n *node) {
			n.Harms[0].AskedBy = "updater"
		}}, "256Mi back. First raise minAllowed for memory", oldLimit},
		"a signal would not do": {stale, memoryLimit, changes{named("HEAP"), func(n *node) {
			n.Pods.Value.ByNodeUID["a"].Containers[0].RestartsOnSignal = false
		}}, "restart the container. That takes a new pod", oldLimit},
	} {
		n := hurtNode(test.kind, test.field)
		for _, change := range test.changes {
			change(n)
		}
		found := n.HarmAfterResizes()[0]
		if said := found.Summary + " " + found.NextStep; !strings.Contains(said, test.says) {
			t.Errorf("%s: it says %q, want %q", name, said, test.says)
		}
		var resources string
		if found.Advice != nil {
			_, resources, _ = strings.Cut(strings.TrimSuffix(found.Advice.Patch, "}]}}'"), `"resources":`)
		}
		if resources != test.resources {
			t.Errorf("%s: the line asks for %q, want %q", name, resources, test.resources)
		}
	}
}

func TestKillsMakeABlockedRaiseUrgentAtOnce(t *testing.T) {
	deferred := openResize(0, 0, snapshot.Deferred)
	isKilled := func(n *node) { n.State.Pods[0].Resize.Killed = []string{"main"} }
	if got := findAt(&Finder{}, 1, deferred, isKilled); got != "warning resize [deferred]" {
		t.Errorf("got %q", got)
	}
	if got := rootsAt(alertingFinder(), 1, deferred, isKilled); got != "resize []" {
		t.Errorf("the roots are %q", got)
	}
	if got := nodeAt(1, deferred, isKilled).Resizes()[0].Summary; !strings.HasPrefix(got, "This is urgent: main is being OOM-killed") {
		t.Errorf("it says %q", got)
	}
}
