package resize

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	mi    = 1 << 20
	unset = snapshot.Unset
)

// scene is a node of 10 CPUs and 8000Mi. The pod web has 500m and 256Mi with limits of twice that, and uses 100m and
// 100Mi. The pod other has 6 CPUs and 4000Mi.
type scene struct {
	*snapshot.State
	web, other *snapshot.Pod
	app        *snapshot.Container
	question   Question
}

func settledPod(name string, size snapshot.Size) snapshot.Pod {
	pod := snapshot.Pod{
		PodRef: snapshot.PodRef{Namespace: "shop", Name: name}, Requests: &snapshot.Requests{},
		Status:     &snapshot.PodStatus{Phase: "Running", StartedAt: time.Unix(1, 0)},
		Containers: []snapshot.Container{{Name: "app", Running: true}},
	}
	settle(&pod, size)
	return pod
}

// settle gives a pod's first container a size at every stage.
func settle(pod *snapshot.Pod, size snapshot.Size) {
	pod.Containers[0].Sizes = snapshot.Sizes{Desired: size, Allocated: size, Actuated: size, Actual: size}
	pod.Requests.Desired = amounts(int64(size[snapshot.CPURequest]), int64(size[snapshot.MemoryRequest]))
	pod.Requests.Counted = pod.Requests.Desired
}

func amounts(millicores, bytes int64) snapshot.Quantities {
	return snapshot.Quantities{{Resource: "cpu", Amount: max(millicores, 0)}, {Resource: "memory", Amount: max(bytes, 0)}}
}

func newScene(minor int) *scene {
	s := &scene{State: &snapshot.State{
		Pods:         []snapshot.Pod{settledPod("other", snapshot.Size{6000, unset, 4000 * mi, unset}), settledPod("web", snapshot.Size{500, 1000, 256 * mi, 512 * mi})},
		HasPodStatus: true, KubeletVersion: fmt.Sprintf("v1.%d.2", minor),
		NodeAllocatable: amounts(10_000, 8000*mi), NodeCapacity: amounts(12_000, 9000*mi), NodeSpec: &snapshot.NodeSpec{},
		Config: &snapshot.KubeletConfig{CPUPolicy: "none", MemoryPolicy: "None", ReservedBytes: 500 * mi, FeatureGates: map[string]bool{}},
	}}
	s.other, s.web = &s.Pods[0], &s.Pods[1]
	s.app = &s.web.Containers[0]
	uses(snapshot.MemoryUse{Total: 100 * mi, Anonymous: 100 * mi, Peak: 100 * mi})(s)
	return s
}

type edit = func(*scene)

// uses is for the container and for the pod.
func uses(memory snapshot.MemoryUse) edit {
	return func(s *scene) {
		s.question.Usage = []snapshot.Usage{
			{Pod: s.web.PodRef, Memory: new(memory), Millicores: new(int64(100))},
			{Pod: s.web.PodRef, Container: "app", Memory: new(memory), Millicores: new(int64(100))},
		}
	}
}

func gate(name string, isOn bool) edit { return func(s *scene) { s.Config.FeatureGates[name] = isOn } }

func taint(key, effect string) edit {
	return func(s *scene) { s.NodeSpec.Taints = []snapshot.Taint{{Key: key, Effect: effect}} }
}

func restartsOn(resources ...string) edit { return func(s *scene) { s.app.RestartsOn = resources } }

func variable(resource string, divisor, atStart snapshot.Amount) edit {
	return func(s *scene) {
		s.app.LimitVariables = []snapshot.LimitVariable{{Name: "LIMIT", Container: "app", Resource: resource, Divisor: divisor, AtStart: atStart}}
	}
}

func guaranteed(s *scene)   { settle(s.web, snapshot.Size{500, 500, 256 * mi, 256 * mi}) }
func staticCPU(s *scene)    { s.Config.CPUPolicy = "static" }
func staticMemory(s *scene) { s.Config.MemoryPolicy = "Static" }
func limitedSwap(s *scene)  { s.Config.SwapBehavior = "LimitedSwap" }
func noConfig(s *scene)     { s.Config = nil }
func unmeasured(s *scene)   { s.question.Usage = nil }
func accepted(s *scene)     { s.question.IsAccepted = true }
func critical(s *scene)     { s.web.Status.Priority = 2_000_001_000 }
func nodeHasSwap(s *scene)  { s.NodeSpec.HasSwap = true }

func down(s *scene) {
	s.app.Running = false
	s.question.Usage = s.question.Usage[:1]
}

func podLevel(s *scene) {
	whole := snapshot.Size{1000, 2000, 512 * mi, 1024 * mi}
	s.web.Sizes = snapshot.Sizes{Desired: whole, Allocated: whole, Actuated: whole, Actual: whole}
}

// otherWaits has the other pod deferred at some CPU request.
func otherWaits(millicores int64) edit {
	return func(s *scene) {
		s.other.Requests.Desired = amounts(millicores, 4000*mi)
		s.other.Resize = &snapshot.Resize{States: []snapshot.ResizeState{{Name: snapshot.Deferred, Cause: snapshot.CauseCPU}}}
	}
}

func (s *scene) judge(patch snapshot.Size, edits []edit) Judgement {
	for _, edit := range edits {
		edit(s)
	}
	s.question.Asked = Patched(s.web, []snapshot.AdvisedSize{{Container: "app", Size: patch}})
	return Judge(s.State, s.question)
}

func cpu(request, limit snapshot.Amount) snapshot.Size { return snapshot.Size{request, limit} }

func memory(request, limit snapshot.Amount) snapshot.Size {
	return snapshot.Size{snapshot.MemoryRequest: request * mi, snapshot.MemoryLimit: limit * mi}
}

func TestTheVerdictOfEachRelease(t *testing.T) {
	const (
		applies, doubt  = "applies", "unknown"
		noCPU, noMemory = "deferred cpu", "deferred memory"
		tooLarge        = "infeasible node_capacity"
		refusedAsLarge  = "refused node_capacity"
		byCPUPolicy     = "infeasible static_cpu_policy"
		byMemoryPolicy  = "infeasible static_memory_policy"
		inUse           = "error memory_in_use"
	)
	always := func(verdict string) [6]string { return [6]string(slices.Repeat([]string{verdict}, 6)) }
	from34 := func(on33, verdict string) [6]string {
		return [6]string{on33, verdict, verdict, verdict, verdict, verdict}
	}
	from36 := func(before, verdict string) [6]string {
		return [6]string{before, before, before, verdict, verdict, verdict}
	}
	offers := func(holding snapshot.Holding) edit { return func(s *scene) { s.Allocatable = &holding } }
	for name, test := range map[string]struct {
		patch snapshot.Size
		edits []edit
		// want is for 1.33 to 1.38.
		want [6]string
	}{
		"all the CPU that is free":                     {cpu(4000, 8000), nil, always(applies)},
		"a millicore more":                             {cpu(4001, 8000), nil, always(noCPU)},
		"all the memory that is free":                  {memory(4000, 8000), nil, always(applies)},
		"more memory":                                  {memory(4001, 8000), nil, always(noMemory)},
		"too much of both":                             {snapshot.Size{5000, 8000, 5000 * mi, 8000 * mi}, nil, always(noCPU)},
		"a limit above the node's size":                {cpu(0, 64_000), nil, always(applies)},
		"more CPU than the node has":                   {cpu(10_001, 20_000), nil, from36(tooLarge, refusedAsLarge)},
		"the same, accepted all the same":              {cpu(10_001, 20_000), []edit{accepted}, from36(tooLarge, noCPU)},
		"memory within the reservations":               {memory(8500, 9000), nil, [6]string{tooLarge, noMemory, noMemory, refusedAsLarge, refusedAsLarge, refusedAsLarge}},
		"memory beyond them":                           {memory(8501, 9000), nil, from36(tooLarge, refusedAsLarge)},
		"which cannot be seen":                         {memory(8501, 9000), []edit{noConfig}, [6]string{tooLarge, doubt, doubt, refusedAsLarge, refusedAsLarge, refusedAsLarge}},
		"memory beyond the capacity":                   {memory(9001, 9500), []edit{noConfig}, from36(tooLarge, refusedAsLarge)},
		"a smaller request on a node that is too full": {cpu(400, 0), []edit{func(s *scene) { s.NodeAllocatable = amounts(6300, 8000*mi) }}, always(noCPU)},
		"no change on such a node":                     {cpu(500, 0), []edit{func(s *scene) { s.NodeAllocatable = amounts(6300, 8000*mi) }}, always(applies)},
		"the pod's overhead":                           {cpu(4000, 8000), []edit{func(s *scene) { s.web.Requests.Overhead = amounts(1, 0) }}, always(noCPU)},
		"another pod's, which 1.37 counts twice": {
			cpu(4000, 8000), []edit{func(s *scene) { s.other.Requests.Overhead = amounts(1, 0) }}, [6]string{applies, applies, applies, applies, noCPU, applies},
		},
		"a critical pod with no room":   {cpu(5000, 8000), []edit{critical}, [6]string{doubt, doubt, doubt, doubt, doubt, noCPU}},
		"behind one that does not fit":  {cpu(4000, 8000), []edit{otherWaits(9501)}, always(applies)},
		"behind one that fits by now":   {cpu(4000, 8000), []edit{otherWaits(9500)}, always(doubt)},
		"with room for both":            {cpu(1000, 2000), []edit{otherWaits(9000)}, always(applies)},
		"a change of QoS class":         {snapshot.Size{1000, 1000, 512 * mi, 512 * mi}, nil, always("refused")},
		"a pod with spec.resources":     {cpu(600, 0), []edit{podLevel}, from36("refused", applies)},
		"Guaranteed, default policies":  {cpu(700, 700), []edit{guaranteed}, always(applies)},
		"Burstable, static policies":    {cpu(700, 0), []edit{staticCPU, staticMemory}, always(applies)},
		"static CPU policy, CPU":        {cpu(700, 700), []edit{guaranteed, staticCPU}, always(byCPUPolicy)},
		"static CPU policy, memory":     {memory(300, 300), []edit{guaranteed, staticCPU}, from34(byCPUPolicy, applies)},
		"static memory policy, memory":  {memory(300, 300), []edit{guaranteed, staticMemory}, always(byMemoryPolicy)},
		"both policies, both resources": {snapshot.Size{700, 700, 300 * mi, 300 * mi}, []edit{guaranteed, staticCPU, staticMemory}, always(byCPUPolicy)},
		"both policies, no change":      {cpu(500, 500), []edit{guaranteed, staticCPU, staticMemory}, always(applies)},
		"a policy that cannot be seen":  {cpu(700, 700), []edit{guaranteed, noConfig}, always(doubt)},
		"a policy that offers CPUs":     {cpu(700, 700), []edit{guaranteed, noConfig, offers(snapshot.Holding{CPUs: snapshot.NewIDSet(2)})}, always(byCPUPolicy)},
		"policies that offer nothing":   {cpu(700, 700), []edit{guaranteed, noConfig, offers(snapshot.Holding{})}, always(applies)},
		"a gate that lifts the policy":  {cpu(700, 700), []edit{guaranteed, staticCPU, gate(gateExclusiveCPUs, true)}, always(doubt)},
		"that gate, for another pod":    {cpu(700, 0), []edit{staticCPU, gate(gateExclusiveCPUs, true)}, always(applies)},
		"a gate that is not known":      {cpu(700, 0), []edit{gate("InPlaceSomethingNew", true)}, always(doubt)},
		"every alpha gate":              {cpu(700, 0), []edit{gate("AllAlpha", true)}, always(doubt)},
		"resizes turned off":            {cpu(700, 0), []edit{gate(gateResize, false)}, always("infeasible unsupported")},
		"swap, a request":               {memory(300, 0), []edit{limitedSwap}, always("infeasible swap")},
		"swap, a limit":                 {memory(0, 600), []edit{limitedSwap}, always(applies)},
		"swap, with a restart":          {memory(300, 0), []edit{limitedSwap, restartsOn("memory")}, always(applies)},
		"swap, Guaranteed":              {memory(300, 300), []edit{limitedSwap, guaranteed}, always(applies)},
		"swap that may be allowed":      {memory(300, 0), []edit{nodeHasSwap, noConfig}, always(doubt)},
		"disk pressure":                 {cpu(700, 0), []edit{taint(corev1.TaintNodeDiskPressure, "NoSchedule")}, always("deferred other")},
		"memory pressure":               {cpu(700, 0), []edit{taint(corev1.TaintNodeMemoryPressure, "NoSchedule")}, always(applies)},
		"a node that is unreachable":    {cpu(700, 0), []edit{taint(corev1.TaintNodeUnreachable, "NoExecute")}, always(doubt)},
		"a label that has gone": {
			cpu(700, 0), []edit{func(s *scene) { s.question.Placement = &corev1.PodSpec{NodeSelector: map[string]string{"pool": "a"}} }}, always("deferred other"),
		},
		"a taint that is not tolerated": {
			cpu(700, 0), []edit{taint("leave", "NoExecute"), func(s *scene) { s.question.Placement = &corev1.PodSpec{} }}, always("deferred other"),
		},
		"a pod with no status on the node": {cpu(700, 0), []edit{func(s *scene) { s.other.Status = nil }}, always(doubt)},
		"a limit above what is in use":     {memory(64, 200), nil, from34("refused", applies)},
		"a limit that it is rounded up to": {memory(64, 100), nil, from34("refused", doubt)},
		"the same for the pod's use alone": {memory(64, 200), []edit{func(s *scene) { s.question.Usage[0].Memory.Total = 200 * mi }}, from34("refused", doubt)},
		"equal to files that outlast a restart": {
			memory(64, 100), []edit{restartsOn("memory"), uses(snapshot.MemoryUse{Total: 100 * mi, Shared: 100 * mi})}, always(doubt),
		},
		"a limit below it":           {memory(64, 99), nil, from34("refused", inUse)},
		"below it by the page cache": {memory(64, 99), []edit{uses(snapshot.MemoryUse{Total: 100 * mi, Cache: 99 * mi})}, from34("refused", inUse)},
		"below it, with a restart":   {memory(64, 99), []edit{restartsOn("memory")}, always(applies)},
		"below files that outlast a restart": {
			memory(64, 99), []edit{restartsOn("memory"), uses(snapshot.MemoryUse{Total: 100 * mi, Shared: 100 * mi})}, always(doubt),
		},
		"below what only the pod uses":     {memory(64, 200), []edit{func(s *scene) { s.question.Usage[0].Memory.Total = 201 * mi }}, from34("refused", inUse)},
		"a first limit, below it":          {memory(64, 99), []edit{func(s *scene) { settle(s.web, snapshot.Size{500, unset, 64 * mi, unset}) }}, from34("refused", inUse)},
		"a lower memory limit, unmeasured": {memory(64, 200), []edit{unmeasured}, from34("refused", doubt)},
		"one for a container that is down": {memory(64, 200), []edit{down}, from34("refused", doubt)},
		"a lower CPU limit, unmeasured":    {cpu(0, 600), []edit{unmeasured}, always(doubt)},
		"higher limits, unmeasured":        {snapshot.Size{0, 2000, 0, 600 * mi}, []edit{unmeasured}, always(applies)},
	} {
		var got [6]string
		for i := range got {
			judgement := newScene(33+i).judge(test.patch, test.edits)
			got[i] = strings.TrimSpace(string(judgement.Verdict) + " " + string(judgement.Cause))
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAReleaseWhoseRulesWereNotReadIsNotJudged(t *testing.T) {
	for _, minor := range []int{29, 32, 39} {
		got := newScene(minor).judge(cpu(600, 0), []edit{restartsOn("cpu")})
		if got.Verdict != Unknown || !slices.Equal(got.Restarts, []string{"app"}) {
			t.Errorf("1.%d: got %+v", minor, got)
		}
	}
}

func TestTheAnswerIsOneSentenceWhoseFiguresShowTheLack(t *testing.T) {
	for _, test := range []struct {
		patch snapshot.Size
		edits []edit
		want  string
	}{
		{cpu(700, 0), nil, "This would apply with no restart."},
		{cpu(700, 0), []edit{restartsOn("cpu")}, "This would apply, and restart app."},
		{cpu(50, 50), nil, "This would apply with no restart, but it has 1 risk."},
		{cpu(4500, 9000), nil, "This would be deferred: the node has 3.5 CPUs free, and it needs 4 more."},
		{snapshot.Size{0, 0, 4000*mi + 1, 5000 * mi}, nil, "This would be deferred: the node has 3744Mi of memory free, and it needs 3745Mi more."},
		{cpu(11_000, 11_000), nil, "This would be infeasible: the pod would request 11 CPUs, and the whole node has 10 CPUs for pods."},
		{memory(64, 99), nil, "This would be held back with an error: the container app uses 100Mi of memory, which is above the new limit of 99Mi."},
	} {
		judgement := newScene(34).judge(test.patch, test.edits)
		if got := judgement.Summary(); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

func TestRisks(t *testing.T) {
	const oom, throttled, stale = "oom_after_resize", "throttled_after_resize", "stale_limit"
	for name, test := range map[string]struct {
		patch snapshot.Size
		edits []edit
		want  string
	}{
		"over a tenth to spare":            {memory(64, 111), nil, ""},
		"a tenth to spare":                 {memory(64, 110), nil, oom},
		"below the peak":                   {memory(64, 200), []edit{uses(snapshot.MemoryUse{Total: mi, Anonymous: mi, Peak: 201 * mi})}, oom},
		"below a peak of page cache":       {memory(64, 200), []edit{uses(snapshot.MemoryUse{Total: 90 * mi, Cache: 89 * mi, Peak: 201 * mi})}, ""},
		"memory-backed files are its own":  {memory(64, 105), []edit{uses(snapshot.MemoryUse{Total: 100 * mi, Shared: 100 * mi})}, oom},
		"too little after a restart":       {memory(64, 64), []edit{restartsOn("memory")}, oom},
		"a higher limit that is too tight": {memory(0, 520), []edit{uses(snapshot.MemoryUse{Total: 510 * mi, Anonymous: 510 * mi})}, ""},
		"the CPU that it uses":             {cpu(50, 100), nil, ""},
		"less CPU":                         {cpu(50, 99), nil, throttled},
		"a variable":                       {memory(0, 600), []edit{variable("memory", 1, 0)}, stale},
		"one that a restart renews":        {memory(0, 600), []edit{variable("memory", 1, 0), restartsOn("memory")}, ""},
		"one that another restart renews":  {snapshot.Size{600, 0, 0, 600 * mi}, []edit{variable("memory", 1, 0), restartsOn("cpu")}, ""},
		"one of the other resource":        {memory(0, 600), []edit{variable("cpu", 1000, 0)}, ""},
		"one that rounds the same":         {cpu(0, 900), []edit{variable("cpu", 1000, 0)}, ""},
		"one that comes true again":        {memory(0, 600), []edit{variable("memory", 1, 600*mi)}, ""},
		"one that is stale already":        {cpu(600, 0), []edit{variable("memory", 1, 600*mi)}, ""},
		"none for what is infeasible":      {memory(9001, 9500), []edit{variable("memory", 1, 0)}, ""},
	} {
		var got []string
		for _, risk := range newScene(34).judge(test.patch, test.edits).Risks {
			got = append(got, string(risk.Kind))
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestARaiseWhileAContainerIsDownComesWithACaveat(t *testing.T) {
	got := newScene(34).judge(memory(0, 600), []edit{down, restartsOn("memory")})
	if !got.IsSafe() || len(got.Restarts) > 0 || len(got.Assumptions) != 1 || !strings.Contains(got.Assumptions[0], "may not reach the pod's cgroup") {
		t.Errorf("got %+v", got)
	}
}

func TestAPodLevelLimitIsThatOfAContainerWithNone(t *testing.T) {
	s := newScene(36)
	settle(s.web, snapshot.Size{unset, unset, unset, unset})
	podLevel(s)
	s.question.Asked = Patched(s.web, []snapshot.AdvisedSize{{Size: memory(64, 99)}})
	if got := Judge(s.State, s.question); got.Cause != snapshot.CauseMemoryInUse {
		t.Errorf("got %+v", got)
	}
}

func TestAPatchIsMergedAsTheAPIServerWould(t *testing.T) {
	pod := settledPod("web", snapshot.Size{500, 1000, unset, unset})
	got := Patched(&pod, []snapshot.AdvisedSize{{Container: "app", Size: snapshot.Size{unset, 0, 0, 64 * mi}}, {Container: "finished", Size: cpu(1, 1)}})
	want := []snapshot.SizeChange{{Container: "app", Old: snapshot.Size{500, 0, unset, unset}, New: snapshot.Size{1000, 0, 64 * mi, 64 * mi}}}
	if diff := cmp.Diff(want, Changes(got)); diff != "" || !sizes.Desired(&pod).Equal(Patched(&pod, nil)) {
		t.Error(diff)
	}
}

func TestObstacles(t *testing.T) {
	for name, test := range map[string]struct {
		edits []edit
		want  string
	}{
		"none":                     {nil, "in_place"},
		"both static policies":     {[]edit{guaranteed, staticCPU, staticMemory}, "never static_cpu_policy static_memory_policy"},
		"one of them":              {[]edit{guaranteed, staticCPU}, "partly static_cpu_policy"},
		"one of them, on 1.33":     {[]edit{guaranteed, staticCPU, func(s *scene) { s.KubeletVersion = "v1.33.1" }}, "never static_cpu_policy static_cpu_policy"},
		"policies that are unseen": {[]edit{guaranteed, noConfig}, "unknown"},
		"swap":                     {[]edit{limitedSwap}, "partly swap"},
		"a resizePolicy":           {[]edit{restartsOn("memory"), variable("memory", 1, 0)}, "with_restart restart"},
		"a variable":               {[]edit{variable("memory", 1, 0)}, "with_restart stale_limit"},
		"no sizes":                 {[]edit{func(s *scene) { settle(s.web, snapshot.Size{unset, unset, unset, unset}) }}, "never best_effort"},
		"a static pod":             {[]edit{func(s *scene) { s.web.Status.Workload.Type = snapshot.WorkloadStaticPod }}, "never unsupported"},
		"spec.resources on 1.34":   {[]edit{podLevel}, "never unsupported"},
		"an old kubelet":           {[]edit{func(s *scene) { s.KubeletVersion = "v1.31.1" }}, "unknown"},
	} {
		s := newScene(34)
		for _, edit := range test.edits {
			edit(s)
		}
		obstacles, doubt := Obstacles(s.State, s.web)
		got := string(ResizabilityOf(obstacles, doubt))
		for _, obstacle := range obstacles {
			got += " " + string(obstacle.Kind)
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestWhatIsNotAppliedYet(t *testing.T) {
	limits := func(millicores, bytes snapshot.Amount) *snapshot.Cgroup {
		return &snapshot.Cgroup{Limits: snapshot.Size{snapshot.CPULimit: millicores, snapshot.MemoryLimit: bytes}}
	}
	for name, test := range map[string]struct {
		edit               edit
		inStatus, inKernel string
	}{
		"settled":               {func(*scene) {}, "", ""},
		"a newer generation":    {func(s *scene) { s.web.Status.Generation, s.web.Status.ObservedGeneration = 3, 2 }, "has not seen", ""},
		"one that is untracked": {func(s *scene) { s.web.Status.Generation = 3 }, "", ""},
		"a condition":           {func(s *scene) { s.web.Status.Reported = []snapshot.ResizeState{{Name: snapshot.InProgress}} }, "is applying", ""},
		"a request":             {func(s *scene) { s.app.Sizes.Desired[snapshot.CPURequest] = 600 }, "is still 500m, and not 600m", ""},
		"rounding":              {func(s *scene) { s.app.Sizes = snapshot.Sizes{Desired: cpu(1, 995), Actual: cpu(2, 1000)} }, "", ""},
		"a status with no size": {func(s *scene) { s.app.Sizes = snapshot.Sizes{Desired: cpu(1, 1000)} }, "gives no size", ""},
		"the container's limit": {func(s *scene) { s.app.Cgroup = limits(500, 512*mi) }, "", "cpu limit for the container app is 500m, and not 1"},
		"the pod's limit":       {func(s *scene) { s.web.Cgroup = limits(1000, 64*mi) }, "", "memory limit for the pod is 64Mi, and not 512Mi"},
		"no quota":              {func(s *scene) { s.app.Cgroup = limits(unset, 512*mi) }, "", ""},
	} {
		s := newScene(34)
		s.app.Cgroup = limits(1000, 512*mi)
		test.edit(s)
		inStatus := NotApplied(s.web)
		inKernel, isSeen := NotInKernel(s.web)
		matches := func(got, want string) bool { return strings.Contains(got, want) && (got == "") == (want == "") }
		if !matches(inStatus, test.inStatus) || !matches(inKernel, test.inKernel) || !isSeen {
			t.Errorf("%s: got %q and %q", name, inStatus, inKernel)
		}
	}
}
