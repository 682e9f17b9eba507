package faults

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	podresourcesv1 "k8s.io/kubelet/pkg/apis/podresources/v1"

	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

// noFalseBalance lets a figure be unknown, but not differ from the first snapshot's.
func (s *simulation) noFalseBalance(now *snapshot.Snapshot) error {
	differ := func(before, after *int64) bool { return after != nil && (before == nil || *before != *after) }
	for _, before := range s.healthy.NUMA {
		for _, after := range now.NUMA {
			if after.Resource == before.Resource && after.NUMA.Same(before.NUMA) &&
				(differ(before.Allocatable, after.Allocatable) || differ(before.Assigned, after.Assigned) || differ(before.Free, after.Free)) {
				return fmt.Errorf("the balance of %s on NUMA node %s changed", after.Resource, after.NUMA)
			}
		}
	}
	return nil
}

func TestAnOutageBeyondTheMaxAge(t *testing.T) {
	// hasData reports whether a snapshot still shows what a source gave.
	hasData := map[string]func(*snapshot.Snapshot) bool{
		"allocatable": func(now *snapshot.Snapshot) bool { return now.Allocatable != nil },
		"podresources": func(now *snapshot.Snapshot) bool {
			return !podNamed(now, "trainer").Containers[0].Holding.IsZero()
		},
		"pods": func(now *snapshot.Snapshot) bool {
			return podNamed(now, "trainer").Containers[0].Sizes.Desired != snapshot.Size{}
		},
	}
	for _, u := range outages() {
		// Deadlines run in real time, so each poll of a hung kubelet would too.
		if u.reason == "timeout" {
			continue
		}
		t.Run(u.name, func(t *testing.T) {
			s := simulate(t, collector.PodsAPIServer)
			harness.Must(t, u.begin(s.node))
			s.pollUntil(t, sourcesAre(false, u.sources...))
			s.pass(t, 90*time.Second, s.asBefore)
			s.pass(t, 3*time.Minute, func(now *snapshot.Snapshot) error {
				if web := podNamed(now, "web"); web == nil || web.Resize == nil || !s.Alive() {
					return fmt.Errorf("the loop is alive: %t, and the resizing pod is %+v", s.Alive(), web)
				}
				return errors.Join(s.nothingHappened(now), s.noFalseBalance(now))
			})
			for _, source := range u.sources {
				if hasData[source](s.Snapshot()) {
					t.Errorf("the data of %s outlived its max age", source)
				}
			}

			harness.Must(t, u.end(s.node))
			s.pollUntil(t, sourcesAre(true, u.sources...))
			s.pass(t, 90*time.Second, s.asBefore)
		})
	}
}

// forgetEverything makes the kubelet answer as it does just after a restart.
func forgetEverything(node *simnode.Node) {
	node.SetListReply(&podresourcesv1.ListPodResourcesResponse{})
	allocatable := &podresourcesv1.AllocatableResourcesResponse{}
	machine := simnode.DefaultMachine()
	for cpu := machine.ReservedCPUs; cpu < machine.CPUs; cpu++ {
		allocatable.CpuIds = append(allocatable.CpuIds, int64(cpu))
	}
	for id := range int64(machine.NUMANodes) {
		on := &podresourcesv1.TopologyInfo{Nodes: []*podresourcesv1.NUMANode{{ID: id}}}
		allocatable.Memory = append(allocatable.Memory,
			&podresourcesv1.ContainerMemory{MemoryType: simnode.Memory, Size: uint64(machine.MemoryPerNode), Topology: on},
			&podresourcesv1.ContainerMemory{MemoryType: simnode.HugePages, Size: uint64(machine.HugePagesPerNode), Topology: on})
	}
	node.SetAllocatableReply(allocatable)
}

func TestAKubeletThatRestartsInALoop(t *testing.T) {
	for _, podSource := range []collector.PodsSource{collector.PodsAPIServer, collector.PodsLogs, collector.PodsNone} {
		t.Run(string(podSource), func(t *testing.T) {
			s := simulate(t, podSource)
			for range 6 {
				s.node.CrashKubelet()
				s.pass(t, 10*time.Second, s.asBefore)

				// It comes back with no pods, devices or resize conditions.
				forgetEverything(s.node)
				web := s.node.PodObject("shop/web")
				web.Status.Conditions = slices.DeleteFunc(web.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodResizePending })
				s.node.SendPod(web)
				harness.Must(t, s.node.StartKubelet())
				s.pass(t, 20*time.Second, s.asBefore)

				// Then it has them again, and dates the condition anew.
				s.node.SetListReply(nil)
				s.node.SetAllocatableReply(nil)
				web = web.DeepCopy()
				web.Status.Conditions = append(web.Status.Conditions, corev1.PodCondition{
					Type: corev1.PodResizePending, Status: corev1.ConditionTrue, Reason: corev1.PodReasonDeferred,
					Message: webShortfall(), LastTransitionTime: metav1.NewTime(s.clock.Now()),
				})
				s.node.SendPod(web)
				s.pollUntil(t, func(now *snapshot.Snapshot) error {
					if status := podNamed(now, "web").Status; status != nil && len(status.Reported) == 0 {
						return errors.New("the condition has not arrived")
					}
					return nil
				})
				s.pass(t, 10*time.Second, s.asBefore)
			}
		})
	}
}

// A list of no pods is never believed while some run: that is a kubelet which does not start.
func TestTooShortAnAnswerIsBelievedOnlyOnceItLasts(t *testing.T) {
	for name, reply := range map[string]*podresourcesv1.ListPodResourcesResponse{
		"no pods":     {},
		"no holdings": listing(&podresourcesv1.ContainerResources{Name: "train"}),
	} {
		t.Run(name, func(t *testing.T) {
			s := simulate(t, collector.PodsAPIServer)
			s.node.SetListReply(reply)
			s.pass(t, 55*time.Second, func(now *snapshot.Snapshot) error { return errors.Join(s.asBefore(now), s.noFalseBalance(now)) })
			s.poll(t, 15*time.Second)
			released := slices.ContainsFunc(s.TakeEvents(), func(event snapshot.Event) bool {
				release, isRelease := event.(snapshot.Released)
				return isRelease && release.Pod.Name == "trainer"
			})
			if want := len(reply.GetPodResources()) > 0; released != want {
				t.Errorf("after a minute, released is %t, want %t", released, want)
			}
		})
	}
}

func TestDamagedCheckpointsInventNoResizeHoweverLong(t *testing.T) {
	// Without pod status, allocated and actuated sizes that differ are what opens a resize.
	s := simulate(t, collector.PodsLogs)
	harness.Must(t, s.node.Resize("shop/cart", "api", cartSize(500)))
	harness.Must(t, s.node.WriteFile(simnode.ActuatedCheckpoint, make([]byte, 512)))
	s.pass(t, 4*time.Minute, func(now *snapshot.Snapshot) error {
		if resize := podNamed(now, "cart").Resize; resize != nil {
			return fmt.Errorf("the last good actuated size gave rise to %+v", resize)
		}
		return s.nothingHappened(now)
	})
	if sizes := podNamed(s.Snapshot(), "cart").Containers[0].Sizes; sizes.Actuated != (snapshot.Size{}) || sizes.Allocated[snapshot.CPURequest] != 500 {
		t.Errorf("got %+v, want the new allocated size and no actuated one", sizes)
	}
}

func TestTheWallClockStepsBack(t *testing.T) {
	s := simulate(t, collector.PodsAPIServer)
	harness.Must(t, s.node.AskResize("shop/cart", "api", cartSize(500)))
	harness.Must(t, s.node.AdmitResize("shop/cart"))
	s.pollUntil(t, func(now *snapshot.Snapshot) error {
		if resize := podNamed(now, "cart").Resize; resize == nil || len(resize.States) == 0 || resize.States[0].Name != snapshot.InProgress {
			return fmt.Errorf("the resize is %+v, want it in progress", resize)
		}
		return nil
	})
	s.healthy = s.Snapshot()
	s.TakeEvents()

	s.clock.setBack.Store(int64(time.Hour))
	s.pass(t, 30*time.Second, s.asBefore)
	if before, after := s.healthy.TakenAt, s.Snapshot().TakenAt; after.Unix() >= before.Unix() || !after.After(before) {
		t.Fatalf("the clock went from %s to %s, want it earlier on the wall and later in truth", before, after)
	}
	harness.Must(t, s.node.ApplyResize("shop/cart"))
	harness.Must(t, s.node.RemovePod("ml/trainer"))
	var resizes, holdings []time.Duration
	s.pollUntil(t, func(*snapshot.Snapshot) error {
		for _, event := range s.TakeEvents() {
			switch event := event.(type) {
			case snapshot.ResizeClosed:
				resizes = append(resizes, event.End.Sub(event.Start))
			case snapshot.Released:
				holdings = append(holdings, event.At.Sub(event.Since))
			}
		}
		if len(resizes) != 1 || len(holdings) != 1 {
			return fmt.Errorf("%d resizes closed and %d holdings were released, want one of each", len(resizes), len(holdings))
		}
		return nil
	})
	for _, length := range append(resizes, holdings...) {
		if length < 20*time.Second || length > 30*time.Minute {
			t.Errorf("the resize took %s and the GPU was held for %s, want the time that really passed", resizes[0], holdings[0])
		}
	}
	if !s.Alive() {
		t.Error("the loop is taken for dead")
	}
}

func TestEventsThatComeInOneBatchInventNoOutcome(t *testing.T) {
	s := simulate(t, collector.PodsAPIServer)
	harness.Must(t, s.node.Resize("shop/cart", "api", cartSize(500)))
	harness.Must(t, s.node.Resize("shop/cart", "api", cartSize(250)))
	var outcomes []snapshot.Outcome
	s.pollUntil(t, func(*snapshot.Snapshot) error {
		for _, event := range s.TakeEvents() {
			if closed, isClosed := event.(snapshot.ResizeClosed); isClosed {
				outcomes = append(outcomes, closed.Outcome)
			}
		}
		if !slices.Equal(outcomes, []snapshot.Outcome{snapshot.Completed, snapshot.Completed}) {
			return fmt.Errorf("the outcomes are %v", outcomes)
		}
		return nil
	})
}
