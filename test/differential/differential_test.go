package differential

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	pluginapi "k8s.io/kubelet/pkg/apis/deviceplugin/v1beta1"
	"k8s.io/kubernetes/pkg/kubelet/lifecycle"

	"github.com/podresources/podresources-exporter/collector/kubelet/admission"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

var (
	wantedVerdicts = flag.Int("verdicts", 100_000, "how many of the kubelet's verdicts to compare with")
	firstSeed      = flag.Uint64("seed", 1, "the seed of the first machine; each next one has the next")
)

const (
	drawsOnAMachine = 30
	maxFailures     = 20
)

func TestFitAgreesWithTheKubeletsOwnCode(t *testing.T) {
	counts := map[string]int{}
	for seed := *firstSeed; counts["verdicts"] < *wantedVerdicts && counts["wrong"] < maxFailures; seed++ {
		d := dice{rand.New(rand.NewPCG(seed, 0))}
		r := &run{T: t, kubelet: startKubelet(t, d.setup()), dice: d, seed: seed, counts: counts}
		counts[fmt.Sprintf("machines with %d NUMA nodes", len(r.machine.Topology))]++
		for range drawsOnAMachine {
			r.step()
		}
	}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%7d %s", counts[name], name)
	}
	if unknown := counts["configuration known: unknown"]; unknown*100 >= counts["verdicts"] {
		t.Errorf("%d of %d verdicts are unknown with the configuration known, which is 1%% or more", unknown, counts["verdicts"])
	}
}

// run is a sequence of pods on one machine. The kubelet picks devices in the order of a map, so a seed repeats a run
// only up to that.
type run struct {
	*testing.T
	*kubelet
	dice
	seed     uint64
	counts   map[string]int
	rejected []snapshot.Pod
	offered  int
}

func (r *run) step() {
	for len(r.pods) > 0 && r.chance(10*min(len(r.pods), 6)) {
		r.remove(oneOf(r.dice, r.pods...).Name)
	}
	if r.chance(1) {
		r.failADevice()
	}
	pod := r.pod(r.kubelet.setup, "")
	if r.chance(5) {
		r.offerReplicas(pod)
		return
	}
	if !r.offer(pod) && r.chance(20) {
		r.evictFor(r.named(pod))
	}
}

// evictFor asks anew who must leave, since the kubelet's groups of memory can change when it refuses a pod.
func (r *run) evictFor(pod *corev1.Pod) {
	snap, asked := r.snapshot(nil), admission.NewPod(&pod.Spec)
	verdict := admission.Fit(snap, &asked, admission.Settings{})
	if verdict.MustLeave == nil {
		return
	}
	for _, leaver := range verdict.MustLeave {
		r.remove(leaver.Name)
	}
	r.counts["checks of who must leave"]++
	after := r.snapshot(nil)
	if truth := r.admit(r.Context(), pod); !truth.Admit {
		r.fail(fmt.Sprintf("without those that must leave, the kubelet said %+v, with %s", truth, asJSON(r.T, after.State)), snap, pod, verdict)
	}
}

// failADevice leaves the first of each resource healthy, as an exporter sees nothing of a resource that has none.
func (r *run) failADevice() {
	name := oneOf(r.dice, gpu, gpu, nic)
	if i := r.IntN(len(r.devices[name])); i > 0 {
		r.devices[name][i].Health = pluginapi.Unhealthy
		r.reportDevices(name)
	}
}

func (r *run) named(template *corev1.Pod) *corev1.Pod {
	pod := template.DeepCopy()
	r.offered++
	pod.Name = fmt.Sprint("pod-", r.offered)
	pod.UID = types.UID(pod.Name)
	return pod
}

// offer compares one verdict, with the configuration known and withheld.
func (r *run) offer(template *corev1.Pod) (admitted bool) {
	pod, snap := r.named(template), r.snapshot(r.rejected)
	asked := admission.NewPod(&pod.Spec)
	known := admission.Fit(snap, &asked, admission.Settings{})
	truth := r.admit(r.Context(), pod)
	r.counts["verdicts"]++
	r.counts[strings.TrimSuffix("the kubelet: "+map[bool]string{true: "admitted", false: "refused, "}[truth.Admit]+truth.Reason, ", ")]++
	r.compare("configuration known", snap, pod, known, truth)
	if truth.Admit && known.PlacedOn != nil {
		r.comparePlacement(snap, pod, known)
	}
	if !r.hasOptionWithoutFlag() {
		snap.Config = nil
		r.compare("configuration withheld", snap, pod, admission.Fit(snap, &asked, admission.Settings{}), truth)
	}
	if !truth.Admit && r.chance(10) { // most rejected pods are soon deleted
		r.rejected = append(r.rejected, snapshot.Pod{PodRef: refOf(pod), Status: &snapshot.PodStatus{Rejection: &snapshot.Rejection{Reason: truth.Reason}}})
	}
	return truth.Admit
}

func (r *run) compare(mode string, snap *snapshot.Snapshot, pod *corev1.Pod, ours admission.Verdict, truth lifecycle.PodAdmitResult) {
	switch {
	case ours.Result != admission.Fits && len(ours.Obstacles) == 0:
		r.fail(mode+": no obstacle is named", snap, pod, ours)
	case ours.Result == admission.Unknown:
		r.counts[mode+": unknown"]++
	case (ours.Result == admission.Fits) == truth.Admit:
		r.counts[mode+": right"]++
	default:
		r.fail(fmt.Sprintf("%s: the kubelet said %+v", mode, truth), snap, pod, ours)
	}
}

// comparePlacement checks that the pod's CPUs and memory are on the NUMA nodes that were foretold.
func (r *run) comparePlacement(snap *snapshot.Snapshot, pod *corev1.Pod, ours admission.Verdict) {
	listed := r.listPod(pod)
	got := snapshot.Holding{CPUs: listed.CPUs, Memory: listed.Memory}.NUMANodes(snap.CPUs)
	if r.counts["checks of the placement"]++; !got.IsSubsetOf(snapshot.NewIDSet(ours.PlacedOn...)) {
		r.fail("the kubelet placed it on NUMA "+got.String(), snap, pod, ours)
	}
}

func (r *run) offerReplicas(template *corev1.Pod) {
	snap, asked := r.snapshot(nil), admission.NewPod(&template.Spec)
	asked.Replicas = 2 + r.IntN(6)
	ours, admitted := admission.Fit(snap, &asked, admission.Settings{}), 0
	for ; admitted < asked.Replicas; admitted++ {
		if !r.offer(template) {
			break
		}
	}
	if r.counts["checks of replicas"]++; ours.Replicas.Admitted == ours.Replicas.AtMost {
		r.counts["checks of replicas that had one figure"]++
	}
	if admitted < ours.Replicas.Admitted || admitted > ours.Replicas.AtMost {
		r.fail(fmt.Sprintf("the kubelet admitted %d replicas", admitted), snap, template, ours)
	}
}

func (r *run) fail(what string, snap *snapshot.Snapshot, pod *corev1.Pod, ours admission.Verdict) {
	r.counts["wrong"]++
	r.Errorf("seed %d: %s\n%s", r.seed, what, asJSON(r.T, map[string]any{"state": snap.State, "spec": pod.Spec, "verdict": ours}))
}

func asJSON(t *testing.T, value any) []byte {
	t.Helper()
	text, err := json.Marshal(value)
	must(t, err)
	return text
}
