package advice_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/podresources/podresources-exporter/collector/advice"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// brief returns a line's patch without its punctuation, and then the sentences beside it.
func brief(given *snapshot.ResizeAdvice) string {
	if given == nil {
		return ""
	}
	_, patch, _ := strings.Cut(given.Patch, `"spec"`)
	fields := strings.FieldsFunc(strings.NewReplacer(`"name"`, "", `"resources"`, "").Replace(patch), func(r rune) bool { return strings.ContainsRune(`{}[]":,'`, r) })
	return strings.Join(append(fields, words.LineNotes(given)...), " ")
}

func restarting(spec *corev1.PodSpec) *corev1.PodSpec {
	spec.Containers[0].ResizePolicy = []corev1.ContainerResizePolicy{{ResourceName: memory, RestartPolicy: corev1.RestartContainer}}
	return spec
}

func withProxy(spec *corev1.PodSpec) *corev1.PodSpec {
	spec.Containers = append(spec.Containers, corev1.Container{Name: "proxy", Resources: corev1.ResourceRequirements{Requests: cpus(1000), Limits: cpus(3000)}})
	return spec
}

// besideInit has a sidecar, and then an init container of 4 CPUs.
func besideInit(proxy, app int64) *corev1.PodSpec {
	spec := specOf(cpus(app), nil)
	spec.InitContainers = []corev1.Container{
		{Name: "proxy", RestartPolicy: new(corev1.ContainerRestartPolicyAlways), Resources: corev1.ResourceRequirements{Requests: cpus(proxy)}},
		{Name: "migrate", Resources: corev1.ResourceRequirements{Requests: cpus(4000)}},
	}
	return spec
}

// The pod is alone on a node of 5 CPUs and 500Mi.
func TestTheLineOfADeferredResize(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		from, to      *corev1.PodSpec
		release, want string
	}{
		"a limit keeps its ratio":  {specOf(cpus(1000), cpus(2000)), specOf(cpus(8000), cpus(16000)), "", "containers app limits cpu 10 requests cpu 5"},
		"a limit that was not cut": {specOf(cpus(1000), cpus(9000)), specOf(cpus(8000), cpus(9000)), "", "containers app requests cpu 1 This sets the size back."},
		"beside an init container": {besideInit(100, 100), besideInit(2000, 3000), "", "initContainers proxy requests cpu 1"},
		"the whole pod keeps its ratio": {
			withProxy(specOf(cpus(1000), cpus(1000))), withProxy(specOf(cpus(9000), cpus(18000))), "", "containers app limits cpu 7500m requests cpu 4",
		},
		"a restart": {
			restarting(mebibytes(100, 0)), restarting(mebibytes(600, 0)), "", "containers app requests memory 500Mi This restarts the container app.",
		},
		"a limit that the resize lowers": {
			specOf(list(1000, mi), list(0, 90*mi)), specOf(list(8000, mi), list(0, 50*mi)), "",
			"containers app requests cpu 5 The resize also lowers a limit of app, and this lets that take effect.",
		},
		"a limit that the resize adds": {mebibytes(100, 0), mebibytes(600, 600), "", ""},
		"1.33 lowers no memory limit":  {mebibytes(100, 100), mebibytes(600, 600), "v1.33.4", ""},
		"1.34 does":                    {mebibytes(100, 100), mebibytes(600, 600), "v1.34.3", "containers app limits memory 500Mi requests memory 500Mi"},
	} {
		state := stateOf(5000, 500*mi, deferred(podOf("web", test.to, test.from, test.from), 1, ""))
		state.KubeletVersion = test.release
		if got := brief(adviceForFirst(state)); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestOneLineMendsAnInfeasibleResizeAndMemoryInUse(t *testing.T) {
	t.Parallel()
	size := func(millicores, limit int64) *corev1.PodSpec {
		return specOf(list(millicores, 10*mi), list(0, limit*mi))
	}
	pod := heldBack(podOf("web", size(99000, 20), size(1000, 20), size(1000, 200)))
	withCondition(pod, corev1.PodResizePending, corev1.PodReasonInfeasible, "Node didn't have enough capacity: cpu, requested: 99000, capacity: 5000", 1)
	if got, want := brief(adviceForFirst(stateOf(5000, 500*mi, pod))), "containers app limits memory 200Mi requests cpu 1 This sets the size back."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatIsInUseIsTold(t *testing.T) {
	t.Parallel()
	const cacheAlone = " Only the page cache is in the way"
	for want, use := range map[string]snapshot.MemoryUse{
		"The container app uses 82Mi against a new limit of 48Mi: 1Mi of anonymous memory, no memory-backed files and 80Mi of page cache. Its peak was 90Mi." + cacheAlone: {
			Total: 82 * mi, Anonymous: mi, Cache: 80 * mi, Peak: 90 * mi,
		},
		"1Mi of anonymous memory, 60Mi of memory-backed files and 20Mi of page cache.": {Total: 82 * mi, Anonymous: mi, Shared: 60 * mi, Cache: 20 * mi},
	} {
		small, large := specOf(list(0, mi), list(0, 48*mi)), specOf(list(0, mi), list(0, 256*mi))
		state := stateOf(1000, 500*mi, heldBack(podOf("web", small, small, large)))
		state.Pods[0].Containers[0].Cgroup = &snapshot.Cgroup{Memory: &use}
		advice.Add(state)
		got := words.ExplainResize(state.Pods[0].Resize)[0]
		if !strings.Contains(got.Summary, want) || strings.Contains(got.Summary, cacheAlone) != strings.Contains(want, cacheAlone) || !strings.Contains(got.NextStep, "back to 256Mi") {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestAPodHasNoLimitToHoldBackWhereAnInitContainerHasNone(t *testing.T) {
	t.Parallel()
	for initLimit, want := range map[int64]int{0: 0, 16 * mi: 1} {
		small, large := specOf(list(0, mi), list(0, 48*mi)), specOf(list(0, mi), list(0, 256*mi))
		small.InitContainers = []corev1.Container{{Name: "init", Resources: corev1.ResourceRequirements{Limits: list(0, initLimit)}}}
		large.InitContainers = small.InitContainers
		state := stateOf(1000, 500*mi, heldBack(podOf("web", small, small, large)))
		state.Pods[0].Cgroup = &snapshot.Cgroup{Memory: &snapshot.MemoryUse{Total: 82 * mi}}
		if got := adviceForFirst(state).InUse; len(got) != want {
			t.Errorf("with an init container's limit of %d: got %+v", initLimit, got)
		}
	}
}

func TestWithoutCgroupsTheKubeletsFigureIsTold(t *testing.T) {
	t.Parallel()
	small, large := specOf(list(0, mi), list(0, 48*mi)), specOf(list(0, mi), list(0, 256*mi))
	state := stateOf(1000, 500*mi, heldBack(podOf("web", small, small, large)))
	if advice.Add(state); !strings.Contains(words.ExplainResize(state.Pods[0].Resize)[0].Summary, "last try 80Mi was in use") {
		t.Errorf("got %+v", words.ExplainResize(state.Pods[0].Resize))
	}
}

const limitAlone = "This raises the limit alone, as the request cannot go back now. A higher limit needs no room on the node."

// The pod has 1 CPU with a limit of 2, and 50Mi with a limit of 60Mi. It is alone on a node of 5 CPUs and 500Mi.
func TestRestore(t *testing.T) {
	t.Parallel()
	const memoryBack = "containers app limits memory 200Mi requests memory 100Mi This sets the size back."
	for name, test := range map[string]struct {
		old  snapshot.Size
		want string
	}{
		"memory":                             {snapshot.Size{1000, 2000, 100 * mi, 200 * mi}, memoryBack},
		"CPU was raised, and stays":          {snapshot.Size{500, 1000, 100 * mi, 200 * mi}, memoryBack},
		"a lone request that no longer fits": {snapshot.Size{snapshot.CPURequest: 6000, snapshot.MemoryRequest: 100 * mi, snapshot.MemoryLimit: 200 * mi}, memoryBack},
		"a lone request that fits":           {snapshot.Size{1500, 2000, 50 * mi, 60 * mi}, "containers app requests cpu 1500m This sets the size back."},
		"a limit's request no longer fits":   {snapshot.Size{1000, 2000, 600 * mi, 700 * mi}, "containers app limits memory 700Mi " + limitAlone},
		"there was no limit":                 {snapshot.Size{1000, 2000, 50 * mi, snapshot.Unset}, ""},
		"nothing was lowered":                {snapshot.Size{500, 1000, 50 * mi, 60 * mi}, ""},
	} {
		now := specOf(list(1000, 50*mi), list(2000, 60*mi))
		state := stateOf(5000, 500*mi, podOf("web", now, now, now))
		if got := brief(advice.NewNode(state).Restore(&state.Pods[0], []snapshot.SizeChange{{Container: "app", Old: test.old}})); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAGuaranteedPodGetsNoLimitWithoutItsRequest(t *testing.T) {
	t.Parallel()
	now := specOf(list(1000, 50*mi), list(1000, 50*mi))
	state := stateOf(5000, 500*mi, podOf("web", now, now, now))
	old := snapshot.Size{snapshot.MemoryRequest: 600 * mi, snapshot.MemoryLimit: 600 * mi}
	if got := advice.NewNode(state).Restore(&state.Pods[0], []snapshot.SizeChange{{Container: "app", Old: old}}); got != nil {
		t.Errorf("got %s, which changes the QoS class or does not fit", got.Patch)
	}
}

func TestARestoringLineTakesBackAnotherContainersBlockedResize(t *testing.T) {
	t.Parallel()
	now := withProxy(specOf(cpus(1000), nil))
	asked := withProxy(specOf(cpus(99000), nil))
	for _, reason := range []string{corev1.PodReasonInfeasible, corev1.PodReasonDeferred} {
		state := stateOf(5000, 500*mi, withCondition(podOf("web", asked, now, now), corev1.PodResizePending, reason, "", 1))
		changes := []snapshot.SizeChange{{Container: "proxy", Old: snapshot.Size{snapshot.CPULimit: 4000}}}
		got := brief(advice.NewNode(state).Restore(&state.Pods[0], changes))
		if !strings.HasPrefix(got, "containers app requests cpu 1 proxy limits cpu 4 ") || !strings.Contains(got, "takes back the resize that is blocked") {
			t.Errorf("%s: got %q", reason, got)
		}
	}
}

func TestARestoringLineRaisesThePodsLimitToCoverItsSidecar(t *testing.T) {
	t.Parallel()
	now := specOf(list(0, 10*mi), nil)
	now.Resources = &corev1.ResourceRequirements{Requests: list(0, 96*mi), Limits: list(0, 256*mi)}
	now.InitContainers = []corev1.Container{{
		Name: "proxy", RestartPolicy: new(corev1.ContainerRestartPolicyAlways),
		Resources: corev1.ResourceRequirements{Requests: list(0, 32*mi), Limits: list(0, 64*mi)},
	}}
	state := stateOf(5000, 500*mi, podOf("web", now, now, now))
	changes := []snapshot.SizeChange{{Container: "proxy", Old: snapshot.Size{snapshot.MemoryLimit: 512 * mi}}}
	if got := brief(advice.NewNode(state).Restore(&state.Pods[0], changes)); !strings.HasPrefix(got, "initContainers proxy limits memory 512Mi limits memory 512Mi") {
		t.Errorf("got %q", got)
	}
}

func TestWithoutTheNodeAReturnSaysThatItMayBeDeferred(t *testing.T) {
	t.Parallel()
	now := specOf(list(0, 50*mi), list(0, 60*mi))
	state := stateOf(0, 0, podOf("web", now, now, now))
	for request, want := range map[snapshot.Amount]bool{50 * mi: false, 100 * mi: true} {
		old := snapshot.Size{snapshot.MemoryRequest: request, snapshot.MemoryLimit: 200 * mi}
		got := brief(advice.NewNode(state).Restore(&state.Pods[0], []snapshot.SizeChange{{Container: "app", Old: old}}))
		if !strings.Contains(got, "limits memory 200Mi") || strings.Contains(got, "cannot be told") != want {
			t.Errorf("for an old request of %d: %s", request, got)
		}
	}
}

func TestAResizeByHandIsToldOfItsTemplate(t *testing.T) {
	t.Parallel()
	for manager, want := range map[string]bool{"kubectl-patch": true, "updater": false} {
		got := words.DescribeOwners(&snapshot.PodStatus{ResizeAskedBy: manager, Workload: snapshot.Workload{Type: "deployment", Name: "web"}})
		if strings.Contains(got, "gets its template's size") != want {
			t.Errorf("%s: %s", manager, got)
		}
	}
}
