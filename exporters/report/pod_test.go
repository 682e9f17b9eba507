package report_test

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/report"
)

// through returns a pod with one field set at the desired, allocated, actuated, actual and kernel stages.
func through(field snapshot.Field, amounts ...snapshot.Amount) snapshot.Pod {
	c := snapshot.Container{Cgroup: &snapshot.Cgroup{}}
	for i, size := range []*snapshot.Size{&c.Sizes.Desired, &c.Sizes.Allocated, &c.Sizes.Actuated, &c.Sizes.Actual, &c.Cgroup.Limits} {
		size[field] = amounts[i]
	}
	return podOf(c)
}

func TestWhereTheStagesDiffer(t *testing.T) {
	const cpuRequest, cpuLimit, memoryRequest, memoryLimit = snapshot.CPURequest, snapshot.CPULimit, snapshot.MemoryRequest, snapshot.MemoryLimit
	applying := func(p *snapshot.Pod) {
		p.Resize = &snapshot.Resize{States: []snapshot.ResizeState{{Name: snapshot.InProgress}}}
	}
	for name, c := range map[string]struct {
		pod            snapshot.Pod
		change         func(*snapshot.Pod)
		row, differing string
	}{
		"deferred":        {through(cpuLimit, 5000, 800, 800, 800, 800), nil, "cpu limit 5 800m * 800m 800m 800m", "allocated"},
		"two resizes":     {through(cpuLimit, 3000, 2000, 1000, 1000, 1000), applying, "cpu limit 3 2 * 1 * 1 1", "allocated actuated"},
		"a limit added":   {through(memoryLimit, mi, mi, unset, unset, unset), applying, "memory limit 1Mi 1Mi none * none none", "actuated"},
		"unknown stages":  {through(cpuLimit, 2000, 0, 0, 1000, 0), nil, "cpu limit 2 ? ? 1 * ?", "actual"},
		"a status behind": {through(cpuLimit, 2000, 2000, 2000, 1000, 2000), applying, "cpu limit 2 2 2 1 * 2", "actual"},
		"a kernel behind": {through(cpuLimit, 2000, 2000, 2000, 2000, 1000), applying, "cpu limit 2 2 2 2 1 *", "kernel"},
		"drift": {through(memoryLimit, mi, mi, mi, mi, 2*mi), func(p *snapshot.Pod) {
			p.Containers[0].Drift = []snapshot.Drift{{Setting: "memory_limit"}}
		}, "memory limit 1Mi 1Mi 1Mi 1Mi 2Mi *", "kernel"},
		"a resize within rounding": {through(cpuLimit, 417, 420, 420, 420, 420), nil, "cpu limit 417m 420m * 420m", "allocated"},

		"a rounded quota":   {through(cpuLimit, 417, 417, 417, 420, 420), applying, "cpu limit 417m 417m 417m 420m 420m rounded", ""},
		"a rounded request": {through(cpuRequest, 1, 1, 0, 2, 0), nil, "cpu request 1m 1m ? 2m rounded", ""},
		"a rounded page":    {through(memoryLimit, mi+1, mi+1, mi+1, mi+1, mi), applying, "1048577 1Mi rounded", ""},
		"an inherited limit": {through(cpuLimit, unset, unset, 417, 420, 420), func(p *snapshot.Pod) {
			p.Sizes.Desired[cpuLimit] = 417
		}, "cpu limit none none 417m 420m 420m inherited from the pod", ""},
		"exclusive CPUs": {through(cpuLimit, 2000, 2000, 2000, unset, unset), func(p *snapshot.Pod) {
			p.Containers[0].Holding.CPUs = ids(1, 3)
		}, "cpu limit 2 2 2 none none no quota on exclusive CPUs", ""},
		"a claim": {through(memoryLimit, mi, mi, mi, 2*mi, 2*mi), func(p *snapshot.Pod) { p.Status.HasClaims = true }, "2Mi 2Mi raised by a claim", ""},
		"a stopped container": {through(cpuLimit, 2000, 2000, 1000, 2000, 0), func(p *snapshot.Pod) {
			p.Containers[0].Running = false
		}, "cpu limit 2 2 1 2 ? not running", ""},
		"an old status's memory request": {through(memoryRequest, mi, mi, 2*mi, mi, 0), applying, "memory request 1Mi 1Mi 2Mi * 1Mi", "actuated"},
	} {
		t.Run(name, func(t *testing.T) {
			if c.change != nil {
				c.change(&c.pod)
			}
			snap := nodeWith(c.pod)
			says(t, podText(t, snap), c.row)

			var document struct{ Differences []struct{ Stage string } }
			text := render(t, func(w io.Writer) error { return report.Pod(w, snap, "shop", "web", report.Options{JSON: true}) })
			if err := json.Unmarshal([]byte(text), &document); err != nil {
				t.Fatal(err)
			}
			var differing []string
			for _, difference := range document.Differences {
				differing = append(differing, difference.Stage)
			}
			if got := strings.Join(differing, " "); got != c.differing {
				t.Errorf("the stages differ at %q, want %q", got, c.differing)
			}
		})
	}
}

func TestEveryStateAndCauseHasItsOwnSentenceAndANextStep(t *testing.T) {
	seen := map[string]snapshot.ResizeState{}
	for name, causes := range map[snapshot.StateName][]snapshot.Cause{
		snapshot.Proposed:   {""},
		snapshot.InProgress: {""},
		snapshot.Deferred:   {snapshot.CauseCPU, snapshot.CauseMemory, snapshot.CauseOther, snapshot.CauseUnknown},
		snapshot.Error:      {snapshot.CauseMemoryInUse, snapshot.CauseOther},
		snapshot.Infeasible: {
			snapshot.CauseNodeCapacity, snapshot.CauseStaticCPUPolicy, snapshot.CauseStaticMemoryPolicy, snapshot.CauseSwap,
			snapshot.CauseUnsupported, snapshot.CauseOther, snapshot.CauseUnknown,
		},
	} {
		for _, cause := range causes {
			state, pod := snapshot.ResizeState{Name: name, Cause: cause}, podOf(snapshot.Container{})
			pod.Resize = &snapshot.Resize{States: []snapshot.ResizeState{state}}
			var document struct {
				Explanations []struct{ Summary, NextStep string }
			}
			text := render(t, func(w io.Writer) error {
				return report.Pod(w, nodeWith(pod), "shop", "web", report.Options{JSON: true})
			})
			if err := json.Unmarshal([]byte(text), &document); err != nil {
				t.Fatal(err)
			}
			e := document.Explanations[0]
			if other, repeated := seen[e.Summary]; repeated || e.Summary == "" || e.NextStep == "" {
				t.Errorf("%v gets %+v, which is empty or that of %v", state, e, other)
			}
			seen[e.Summary] = state
			says(t, podText(t, nodeWith(pod)), e.Summary, "Next: "+e.NextStep)
		}
	}
}

func TestAResizeShowsItsAgesShortfallAndMessage(t *testing.T) {
	pod := podOf(snapshot.Container{})
	pod.Resize = &snapshot.Resize{
		Start: ago(20 * time.Minute), Stuck: true,
		Changes: []snapshot.SizeChange{{Container: "app", Old: snapshot.Size{400, unset, mi}, New: snapshot.Size{5000, 6000, mi}}},
		States: []snapshot.ResizeState{{
			Name: snapshot.Deferred, Cause: snapshot.CauseCPU, Message: "no room", Since: ago(90 * time.Second),
			Shortfall: snapshot.Quantity{Resource: "cpu", Amount: 1200},
		}},
	}
	says(t, podText(t, nodeWith(pod)),
		"open for 20m, stuck", "app: cpu request 400m → 5, limit none → 6 deferred: cpu (for 90s)", "short by 1200m", "Kubelet: no room")
}

func TestAnUnknownPodIsOneLine(t *testing.T) {
	for want, snap := range map[string]*snapshot.Snapshot{
		"is not on node node-1":        nodeWith(),
		"a rejected pod does not show": takeDown(nodeWith(), snapshot.SourcePods),
		"cannot look for pod":          takeDown(nodeWith(), snapshot.SourcePods, snapshot.SourcePodResources),
	} {
		var out bytes.Buffer
		err := report.Pod(&out, snap, "shop", "a\nb", report.Options{})
		if err == nil || out.Len() > 0 || strings.Contains(err.Error(), "\n") {
			t.Fatalf("got the error %q and the output %q", err, &out)
		}
		says(t, err.Error(), want, `shop/a\nb`)
	}
}

func TestAPodAloneSaysNothingOfItsNode(t *testing.T) {
	snap := takeDown(nodeWith(podOf(snapshot.Container{})), snapshot.SourcePodResources)
	alone := func(options report.Options) string {
		options.PodAlone = true
		return render(t, func(w io.Writer) error { return report.Pod(w, snap, "shop", "web", options) })
	}
	says(t, podText(t, snap), "no findings", "Holds")
	neverSays(t, alone(report.Options{}), "no findings", "Holds", "Recent")
	says(t, alone(report.Options{JSON: true}), `"podAlone": true`)
}
