package aftermath

import (
	"testing"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// withPodLimits gives the pod as a whole 4 CPUs and 1Gi.
func withPodLimits(s *scene) {
	size := snapshot.Size{cpuLimit: 4000, memoryLimit: 1024 * mebibyte}
	s.pod.Sizes = snapshot.Sizes{Desired: size, Actual: size}
	s.limits[podID] = size
}

// withSidecar adds a container with no limits, which can fill the pod.
func withSidecar(s *scene) {
	s.pod.Containers = append(s.pod.Containers, polldata.Container{Name: "proxy", Running: true, RuntimeID: "proxy-0"})
	s.app = &s.pod.Containers[0]
}

func inheritingLimits(s *scene) {
	s.app.Sizes.Desired[cpuLimit], s.app.Sizes.Desired[memoryLimit] = snapshot.Unset, snapshot.Unset
}

// askOfPod opens a resize of a pod-level limit.
func askOfPod(limit snapshot.Field, amount snapshot.Amount, state snapshot.StateName) step {
	return func(s *scene) {
		ask(nil, state)(s)
		old := s.pod.Sizes.Desired
		s.pod.Sizes.Desired[limit] = amount * unitOf(limit)
		s.open.Changes = []snapshot.SizeChange{{Old: old, New: s.pod.Sizes.Desired}}
		s.poll()
	}
}

func cutPod(limit snapshot.Field, amount snapshot.Amount) step {
	applyToPod := func(s *scene) {
		s.pod.Sizes.Actual = s.pod.Sizes.Desired
		s.limits[podID] = s.pod.Sizes.Desired
		s.open.States = nil
	}
	return all(askOfPod(limit, amount, snapshot.InProgress), applyToPod, settle)
}

// podLimitHits has the pod's cgroup say how often its own limit was reached.
func podLimitHits(count int64) step {
	return func(s *scene) {
		counters := s.counters[podID]
		counters.OwnLimitHits, counters.HasOwnLimitHits = count, true
		s.counters[podID] = counters
	}
}

func TestAPodsLimitIsNotBlamedForWhatAContainersOwnDoes(t *testing.T) {
	const killedInPod = "oom memory_limit 1024"
	cut, cutCPU := all(withPodLimits, cutPod(memoryLimit, 512)), all(withPodLimits, cutPod(cpuLimit, 3000))
	runTimelines(t, map[string]timeline{
		"the containers' limits fit the pod's": after("", cut, kill),
		"the same, without cgroups":            after("", withoutCgroups, cut, kill),
		"a child reaches the container's":      after("", withSidecar, cut, killChild),
		"the pod's was not reached":            after("", withSidecar, podLimitHits(0), cut, kill),
		"the pod's was reached":                after(killedInPod, withSidecar, cut, podLimitHits(1), kill),
		"the container's, and then the pod's":  after(killedInPod, withSidecar, podLimitHits(0), cut, kill, podLimitHits(1), kill),
		"it cannot be told":                    after(killedInPod, withSidecar, cut, kill),
		"the container has the pod's limit":    after(killedInPod, inheritingLimits, podLimitHits(0), cut, killChild),
		"throttled at its own limit":           after("", cutCPU, throttleApp),
		"throttled at the one it inherits":     after("throttled cpu_limit 4000", inheritingLimits, cutCPU, throttleApp),
	})
}

// throttleApp leaves the pod's cgroup unthrottled.
func throttleApp(s *scene) {
	ofPod := s.counters[podID]
	delete(s.counters, podID)
	work(100, 90)(s)
	s.counters[podID] = ofPod
}

func TestAKillAtAContainersOwnLimitDoesNotMakeThePodsRaiseUrgent(t *testing.T) {
	s := newScene(t)
	s.do(withPodLimits, askOfPod(memoryLimit, 8192, snapshot.Deferred), kill)
	if got := s.joined.State.Pods[0].Resize.Killed; got != nil {
		t.Errorf("got %q", got)
	}
}

// killAtPodLimit leaves the container's own limit unreached.
func killAtPodLimit(s *scene) {
	countKill(false)(s)
	ofPod := s.counters[podID]
	ofPod.LimitHits++
	ofPod.OwnLimitHits++
	s.counters[podID] = ofPod
	s.do(stopAsOOMKilled(), start)
}

func TestAContainersLimitIsNotBlamedForWhatThePodsDoes(t *testing.T) {
	const killedInApp = "oom memory_limit 256"
	cut := all(withPodLimits, withSidecar, resizeTo(amounts{memoryLimit: 200}))
	runTimelines(t, map[string]timeline{
		"only the pod's was reached":          after("", podLimitHits(0), cut, killAtPodLimit),
		"only the container's":                after(killedInApp, podLimitHits(0), cut, kill),
		"the pod's, and then the container's": after(killedInApp, podLimitHits(0), cut, killAtPodLimit, kill),
		"the same, once cgroups are lost":     after(killedInApp, podLimitHits(0), cut, killAtPodLimit, withoutCgroups, kill),
		"both in one reading":                 after(killedInApp, podLimitHits(0), cut, countKill(true), killAtPodLimit),
		"it cannot be told":                   after(killedInApp, cut, kill),
	})
}
