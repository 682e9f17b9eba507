package aftermath

import (
	"slices"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const killed = "oom memory_limit 256"

func shrink(s *scene) { resizeTo(amounts{memoryLimit: 192})(s) }

func restartsForMemory(s *scene) { s.app.RestartsOn = []string{snapshot.ResourceMemory} }

func TestWhichKillsAResizeIsBlamedFor(t *testing.T) {
	stopWithOldReason := stop(polldata.ContainerEnd{HadOOMKill: true})
	asked := ask(amounts{memoryLimit: 192}, snapshot.InProgress)
	runTimelines(t, map[string]timeline{
		"none":                                 after("", shrink, wait(time.Minute)),
		"the main process":                     after(killed, shrink, kill),
		"the main process, without cgroups":    after(killed, withoutCgroups, shrink, kill),
		"a child":                              after(killed, shrink, killChild),
		"a child, on cgroup v1":                after(killed, onCgroupV1, shrink, killChild),
		"one that only the pod's cgroup keeps": after(killed, shrink, countKill(true), crash),
		"one before the resize has closed":     after(killed, asked, apply, kill, settle),
		"one after a lower request alone":      after("", resizeTo(amounts{memoryRequest: 64}), kill),
		"one after a raise":                    after("", resizeTo(amounts{memoryLimit: 512}), kill),
		"one after the hour":                   after("", shrink, wait(time.Hour), kill),

		"the node's":                               after("", shrink, killByTheNode),
		"the node's, of a child":                   after("", shrink, countKill(false), wait(time.Second)),
		"the node's, long after one at the limit":  after("", kill, wait(2*time.Hour), shrink, killByTheNode),
		"one at the limit, after the node's":       after(killed, shrink, killByTheNode, kill),
		"one at the limit, with the node's before": after(killed, killByTheNode, shrink, kill),

		"killed in the hour before":                   after("", kill, shrink, kill),
		"killed longer before":                        after(killed, kill, wait(61*time.Minute), shrink, kill),
		"a child was killed at an unknown time":       after("", killChild, shrink, killChild),
		"a child was killed between two resizes":      after("", resizeTo(amounts{cpuRequest: 1500}), wait(time.Minute), killChild, shrink, wait(time.Minute)),
		"a child was killed before the kernel had it": after("", asked, killChild, apply, settle),
		"killed while the resize was held back":       after("", ask(amounts{memoryLimit: 192}, snapshot.Error), wait(time.Minute), kill, apply, settle),
		"killed only under an earlier, lower limit":   after("oom memory_limit 512", kill, resizeTo(amounts{memoryLimit: 512}), shrink, kill),
		"a child is killed again after a mend":        after(killed, shrink, killChild, resizeTo(amounts{memoryLimit: 256}), wait(time.Minute), shrink, killChild),

		"an old reason, at an exit of its own":    after("", withoutCgroups, shrink, stopWithOldReason, start),
		"the same reason, from a run since":       after(killed, withoutCgroups, shrink, crash, stopWithOldReason, start),
		"an old reason, at its policy's SIGKILL":  after("", withoutCgroups, restartsForMemory, asked, stopAsOOMKilled(), start, apply, settle),
		"a kill after its policy's restart":       after(killed, restartsForMemory, asked, crash, apply, settle, kill),
		"an old reason, at a SIGKILL after a fix": after("", shrink, killChild, resizeTo(amounts{memoryLimit: 200}), wait(5*time.Minute), stopAsOOMKilled(), start),

		"while no exporter ran":             after(killed, shrink, withoutExporter(kill, wait(3*time.Hour))),
		"of a child, while no exporter ran": after(killed, shrink, withoutExporter(killChild)),
		"with the resize, while none ran":   after(killed, withoutExporter(asked, apply, kill), settle),
		"before the resize, while none ran": after("", resizeTo(amounts{memoryRequest: 64}), withoutExporter(killChild, asked, apply), settle),
		"held back under the last exporter": after("", ask(amounts{memoryLimit: 192}, snapshot.Error), wait(time.Minute), kill, withoutExporter(apply), settle),
	})
}

func TestASizeIsBackOnlyWhenTheKernelHasIt(t *testing.T) {
	putBack := resizeTo(amounts{memoryLimit: 256})
	putBackWhileDown := all(shrink, killAndStayDown, putBack)
	runTimelines(t, map[string]timeline{
		"put back while it runs":           after("", shrink, kill, putBack),
		"asked for, and not applied":       after(killed, shrink, kill, ask(amounts{memoryLimit: 256}, snapshot.Deferred)),
		"put back while it is down":        after(killed, putBackWhileDown),
		"and it runs in the old cgroup":    after(killed, putBackWhileDown, start),
		"and it is killed for an hour":     after(killed, putBackWhileDown, start, wait(50*time.Minute), kill, wait(50*time.Minute)),
		"and resized again while down":     after(killed, putBackWhileDown, resizeTo(amounts{memoryLimit: 257}), start),
		"and resized again while it runs":  after("", putBackWhileDown, start, resizeTo(amounts{memoryLimit: 257})),
		"without cgroups, while down":      after(killed, withoutCgroups, putBackWhileDown),
		"without cgroups, once it runs":    after("", withoutCgroups, putBackWhileDown, start),
		"down for another cause, and then": after(killed, shrink, stop(polldata.ContainerEnd{}), putBack, start, kill),
		"put back while no exporter ran":   after("", shrink, kill, withoutExporter(ask(amounts{memoryLimit: 256}, snapshot.InProgress), apply)),
	})
}

func TestKillsWhileARaiseIsBlocked(t *testing.T) {
	blocked := ask(amounts{memoryLimit: 8192}, snapshot.Deferred)
	deferredLater := all(ask(amounts{memoryLimit: 8192}, snapshot.Proposed), func(s *scene) {
		s.open.States = []snapshot.ResizeState{{Name: snapshot.Deferred}}
	})
	for name, test := range map[string]struct {
		steps []step
		want  []string
	}{
		"none":                      {[]step{blocked}, nil},
		"since the request":         {[]step{blocked, kill}, []string{"app"}},
		"with a policy to restart":  {[]step{withoutCgroups, restartsForMemory, deferredLater, kill}, []string{"app"}},
		"of a child":                {[]step{blocked, wait(time.Minute), killChild}, []string{"app"}},
		"just before it":            {[]step{killAndStayDown, blocked}, []string{"app"}},
		"long before it":            {[]step{kill, wait(10 * time.Minute), blocked}, nil},
		"at an unknown time":        {[]step{killChild, blocked}, nil},
		"over an hour ago":          {[]step{blocked, kill, wait(time.Hour)}, nil},
		"by the node":               {[]step{blocked, killByTheNode}, nil},
		"while a raise of CPU does": {[]step{ask(amounts{cpuLimit: 4000}, snapshot.Deferred), kill}, nil},
	} {
		s := newScene(t)
		s.do(test.steps...)
		if got := s.joined.State.Pods[0].Resize.Killed; !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
