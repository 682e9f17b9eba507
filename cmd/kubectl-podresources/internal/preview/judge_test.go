package preview

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podresources/podresources-exporter/cmd/kubectl-podresources/internal/newsize"
	"github.com/podresources/podresources-exporter/collector/podsonly"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func runningPod(name, cpu string) snapshot.Pod {
	size := corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu)}}
	running := corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}
	return podsonly.Pod(&corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Resources: size}}},
		Status: corev1.PodStatus{
			Phase: corev1.PodRunning, QOSClass: corev1.PodQOSBurstable, StartTime: new(metav1.Now()),
			ContainerStatuses: []corev1.ContainerStatus{{Name: "app", State: running, Resources: &size, AllocatedResources: size.Requests}},
		},
	})
}

// commandsFor asks for 6 CPUs for each pod of a node with some millicores, apart from the others. It returns each verdict,
// with the millicores of its command.
func commandsFor(t *testing.T, millicores int64, requests []string, others ...snapshot.Pod) (answers []string) {
	t.Helper()
	question, err := newsize.Flags{Requests: []string{"cpu=6"}}.Read()
	if err != nil {
		t.Fatal(err)
	}
	snap := &snapshot.Snapshot{Sources: []snapshot.Source{{Name: snapshot.SourcePods, Up: true}}, State: &snapshot.State{
		HasPodStatus: true, KubeletVersion: "v1.34.3",
		NodeAllocatable: snapshot.Quantities{{Resource: snapshot.ResourceCPU, Amount: millicores}, {Resource: snapshot.ResourceMemory, Amount: 8 << 30}},
	}}
	var pods []*Pod
	for i, cpu := range requests {
		snap.Pods = append(snap.Pods, runningPod(fmt.Sprint("web-", i), cpu))
		pod, err := FromExporter(&snap.Pods[i], "n", question)
		if err != nil {
			t.Fatal(err)
		}
		pods = append(pods, pod)
	}
	snap.Pods = append(snap.Pods, others...)
	for _, preview := range OnNode(snap, pods) {
		answer := string(preview.Verdict)
		if preview.Patch != "" {
			answer += " 6000"
		}
		if preview.Advice != nil && preview.Advice.Patch != "" {
			answer += fmt.Sprint(" ", int64(preview.Advice.Sizes[0].Size[snapshot.CPURequest]))
		}
		answers = append(answers, answer)
	}
	return answers
}

func TestTheCommandsForOneNodeFitTogether(t *testing.T) {
	for name, test := range map[string]struct{ requests, want []string }{
		"each would get the same room":      {[]string{"3", "3", "2"}, []string{"deferred 5000", "deferred", "deferred"}},
		"a later pod's resize would apply":  {[]string{"1", "5", "1"}, []string{"deferred 3000", "applies 6000", "deferred"}},
		"an earlier pod's resize would too": {[]string{"5", "1", "1"}, []string{"applies 6000", "deferred 3000", "deferred"}},
	} {
		if got := commandsFor(t, 10_000, test.requests); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestADeferredResizeThatFitsMayGoBeforeEachPod(t *testing.T) {
	// The node has 1.5 CPUs free, and this waits for 1.4 of them.
	waiting := runningPod("waiting", "100m")
	waiting.Requests.Desired = withRequests(nil, 1500, 0)
	waiting.Resize = &snapshot.Resize{States: []snapshot.ResizeState{{Name: snapshot.Deferred, Cause: snapshot.CauseCPU}}}
	want := []string{"unknown", "unknown"}
	if got := commandsFor(t, 12_600, []string{"5.5", "5.5"}, waiting); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
