package advice_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podresources/podresources-exporter/collector/advice"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

func cpus(millicores int64) corev1.ResourceList { return list(millicores, 0) }

func with(pod *corev1.Pod, edit func(*corev1.Pod)) *corev1.Pod {
	edit(pod)
	return pod
}

func priority(value int32) func(*corev1.Pod) {
	return func(pod *corev1.Pod) { pod.Spec.Priority = &value }
}

func ownedBy(kind string) func(*corev1.Pod) {
	return func(pod *corev1.Pod) { pod.OwnerReferences[0].Kind = kind }
}

func deleting(pod *corev1.Pod) { pod.DeletionTimestamp = new(metav1.Unix(2, 0)) }

func nextStep(state *snapshot.State) string {
	advice.Add(state)
	return words.ExplainResize(state.Pods[0].Resize)[0].NextStep
}

// The node has 10 CPUs, and web would grow from 1 to 4.
func TestTheNextStepOfADeferredResize(t *testing.T) {
	t.Parallel()
	web := func(figures string) *corev1.Pod {
		return deferred(podOf("web", specOf(cpus(4000), nil), specOf(cpus(1000), nil), specOf(cpus(1000), nil)), 5, figures)
	}
	kata := func(pod *corev1.Pod) { pod.Spec.Overhead = cpus(500) }
	system := func(millicores int64) *corev1.Pod {
		return with(running("system", cpus(millicores)), ownedBy("DaemonSet"))
	}
	for want, pods := range map[string][]*corev1.Pod{
		"Ask for at most 2 of CPU for app, or evict shop/a (priority -1), shop/b (priority -1). The": {
			web(""), system(3000), running("big", cpus(3000)), with(running("a", cpus(1000)), priority(-1)), with(running("b", cpus(1000)), priority(-1)),
		},
		"evict shop/a (priority 0), shop/b (priority 0). The": {
			web(""), system(3000), with(running("db", cpus(3000)), ownedBy("StatefulSet")), running("a", cpus(1000)), running("b", cpus(1000)),
		},
		"evict shop/bare (priority 0; nothing would recreate it). The": {
			web(""), system(5000), with(running("bare", cpus(3000)), func(pod *corev1.Pod) { pod.OwnerReferences = nil }),
		},
		"on a node with room. Evicting every pod that may leave would not free enough.": {web(""), system(5000), with(running("db", cpus(3000)), priority(1))},
		"Go back to 1 of CPU for app, or evict shop/a":                                  {web(""), system(5000), running("a", cpus(4000))},
		"Wait for the room that the deletion of shop/a will make, or ask for at most 2 of CPU for app. The": {
			web(""), running("b", cpus(5000)), with(running("a", cpus(3000)), deleting),
		},
		"evict shop/b (priority 0). The deletion of shop/a will free only a part of it.": {
			web(""), system(3000), running("big", cpus(3000)), running("b", cpus(1000)), with(running("a", cpus(1000)), deleting),
		},
		"Wait: it tries again within three minutes. If the resize stays deferred, the kubelet counts 3 of CPU more than the pods' requests show, and the whole pod can have 2 of CPU.": {
			web(figures(4000, 8000, 10000)), system(5000),
		},
		"Ask for at most 1700m of CPU for app, or evict shop/a (priority 0), shop/b (priority 0).": {
			web(figures(4000, 8300, 10000)), system(5000), running("a", cpus(2000)), running("b", cpus(1000)),
		},
		"Ask for at most 3500m of CPU for app, or evict shop/kata": {web(figures(4000, 6500, 10000)), system(5000), with(running("kata", cpus(500)), kata)},
		// The 3 CPUs that are free would do, but they go to the pod that has waited longer.
		"Ask for at most 2 of CPU for app, or evict shop/a (priority 0). The kubelet offers any room first to shop/early, also deferred.": {
			web(""), system(3000), running("a", cpus(2000)), growing("early", cpus(1000), cpus(3000), 1),
		},
		// Evicting a would be enough, but for the pod of higher priority.
		"evict shop/a (priority 0), shop/b (priority 0). The kubelet offers any room first to shop/vip": {
			web(""), system(3000), running("a", cpus(2000)), running("b", cpus(2000)), with(growing("vip", cpus(1000), cpus(3000), 9), priority(1)),
		},
		// One that does not fit even then holds up nobody.
		"evict shop/a (priority 0). The kubelet offers any room first to shop/huge": {
			web(""), system(3000), running("a", cpus(2000)), running("b", cpus(2000)), growing("huge", cpus(1000), cpus(9000), 1),
		},
	} {
		if got := nextStep(stateOf(10000, mi, pods...)); !strings.Contains(got, want) {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

// The kubelet's message tells of CPU only, so the release must tell that memory is counted twice too.
func TestOverheadCountsTwiceOn137(t *testing.T) {
	t.Parallel()
	for release, want := range map[string]string{"v1.37.2": "700Mi of memory", "v1.38.0-rc.0": "800Mi of memory"} {
		kata := with(running("kata", list(0, 100*mi)), func(pod *corev1.Pod) { pod.Spec.Overhead = list(0, 100*mi) })
		state := stateOf(1000, 1000*mi, growing("web", list(0, mi), list(0, 900*mi), 1), kata)
		if state.KubeletVersion = release; !strings.Contains(nextStep(state), want) {
			t.Errorf("%s: got %s, want %s", release, nextStep(state), want)
		}
	}
}

func TestAnEventNamesNoPodOfAnotherNamespace(t *testing.T) {
	t.Parallel()
	secret := func(pod *corev1.Pod) { pod.Namespace = "secret" }
	state := stateOf(5100, mi, growing("web", cpus(1000), cpus(3500), 5), running("a", cpus(1500)), with(running("b", cpus(1500)), secret),
		with(with(running("c", cpus(100)), secret), deleting), with(with(growing("d", cpus(1000), cpus(9000), 1), secret), priority(1)))
	given := adviceForFirst(state)
	finding := &snapshot.Finding{Pod: &state.Pods[0].PodRef, About: []string{"deferred"}, Advice: given, Explanation: words.ExplainResize(state.Pods[0].Resize)[0]}
	inNamespace := words.ExplainInNamespace(state, finding, "shop")
	told := inNamespace.Summary + inNamespace.NextStep
	if strings.Count(finding.NextStep, "secret/") != 3 || strings.Contains(told, "secret") || !strings.Contains(told, "evict shop/a (priority 0) and 1 more") {
		t.Errorf("the finding says %q, and its Event %q", finding.NextStep, told)
	}
}

// goesThrough plays the kubelet's retries, without some pods. The pods are in its order.
func goesThrough(capacity corev1.ResourceList, pods []*corev1.Pod, target *corev1.Pod, gone []snapshot.Leaver) bool {
	free := map[corev1.ResourceName]int64{cpu: amount(capacity, cpu), memory: amount(capacity, memory)}
	pods = slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool {
		return slices.ContainsFunc(gone, func(leaver snapshot.Leaver) bool { return leaver.Name == pod.Name })
	})
	has := func(pod *corev1.Pod, name corev1.ResourceName) int64 {
		return amount(pod.Status.ContainerStatuses[0].AllocatedResources, name)
	}
	for _, pod := range pods {
		free[cpu], free[memory] = free[cpu]-has(pod, cpu), free[memory]-has(pod, memory)
	}
	for _, pod := range pods {
		rise := func(name corev1.ResourceName) int64 { return amount(requestsOf(&pod.Spec), name) - has(pod, name) }
		fits := rise(cpu) <= free[cpu] && rise(memory) <= free[memory]
		if pod == target {
			return fits
		}
		if fits {
			free[cpu], free[memory] = free[cpu]-rise(cpu), free[memory]-rise(memory)
		}
	}
	return false
}

// crowd returns a full node whose pods have falling priorities, and of which one in some number would grow.
func (d dice) crowd(count, growingOneIn int, mostRise int64) (capacity corev1.ResourceList, pods []*corev1.Pod) {
	var millicores, bytes int64
	for i := range count {
		has := list(d.some(cpu, 10), d.some(memory, 10))
		pod := running(fmt.Sprint("p", i), has)
		if d.oneIn(growingOneIn) {
			pod = growing(pod.Name, has, list(amount(has, cpu)+d.some(cpu, mostRise), amount(has, memory)+d.Int64N(2)*d.some(memory, mostRise)), int64(i+1))
		}
		if d.oneIn(4) {
			ownedBy("StatefulSet")(pod)
		}
		pods, millicores, bytes = append(pods, with(pod, priority(int32(-3*i/count)))), millicores+amount(has, cpu), bytes+amount(has, memory)
	}
	return list(millicores+d.some(cpu, 2), bytes+d.some(memory, 2)), pods
}

func TestThoseWhoMustLeaveAreEnoughAndNoneIsNeedless(t *testing.T) {
	t.Parallel()
	d, behindOthers := dice{rand.New(rand.NewPCG(18, 4))}, 0
	for round := range 150 {
		capacity, pods := d.crowd(12, 3, 12)
		state := stateOf(amount(capacity, cpu), amount(capacity, memory), pods...)
		advice.Add(state)
		for i, pod := range state.Pods {
			if pod.Resize == nil || pod.Resize.Advice.MustLeave == nil {
				continue
			}
			leavers := pod.Resize.Advice.MustLeave
			if behindOthers += min(pod.Resize.Advice.Ahead.Count, 1); !goesThrough(capacity, pods, pods[i], leavers) {
				t.Fatalf("round %d: %s stays deferred without %v", round, pod.Name, leavers)
			}
			for j, leaver := range leavers {
				if leaver.Priority > pod.Status.Priority || goesThrough(capacity, pods, pods[i], slices.Delete(slices.Clone(leavers), j, j+1)) {
					t.Fatalf("round %d: of %v, %s should stay for %s", round, leavers, leaver.Name, pod.Name)
				}
			}
		}
	}
	if behindOthers < 150 {
		t.Errorf("only %d resizes were behind another", behindOthers)
	}
}
