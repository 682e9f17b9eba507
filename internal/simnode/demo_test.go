package simnode

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/clientcmd"
	clocktesting "k8s.io/utils/clock/testing"
)

func TestDemoDefersOnlyWhatDoesNotFitAndAdmitsOnlyWhatDoes(t *testing.T) {
	clock := clocktesting.NewFakeClock(time.Now())
	demo, err := StartDemo(WithClock(clock))
	must(t, err)
	defer func() { must(t, demo.Close()) }()

	deferred := map[string]bool{}
	for second := range 5 * int(DemoRound.Seconds()) {
		clock.Step(time.Second)
		must(t, demo.CatchUp())
		pods, _ := demo.api.pods.list()
		free := int64(30_000)
		for _, pod := range pods {
			if pod.Status.Phase == corev1.PodRunning {
				free -= pod.Status.AllocatedResources.Cpu().MilliValue()
			}
		}
		if free < 0 {
			t.Fatalf("at %ds the node is overcommitted by %dm", second, -free)
		}
		for _, pod := range pods {
			if len(pod.Status.Conditions) == 0 || pod.Status.Conditions[0].Reason != corev1.PodReasonDeferred {
				continue
			}
			deferred[keyOf(pod)] = true
			var requested, used, capacity int64
			_, err := fmt.Sscanf(pod.Status.Conditions[0].Message, "Node didn't have enough resource: cpu, requested: %d, used: %d, capacity: %d", &requested, &used, &capacity)
			must(t, err)
			fitsNow := requested-pod.Status.AllocatedResources.Cpu().MilliValue() <= free
			if requested+used <= capacity || (keyOf(pod) == demoWeb && fitsNow) {
				t.Fatalf("at %ds %s is deferred with %dm free: %s", second, pod.Name, free, pod.Status.Conditions[0].Message)
			}
		}
	}
	if want := 3 + 5; len(deferred) != want {
		t.Errorf("deferred pods are %v, want %d: three that stay, and one a round", deferred, want)
	}
	if pods, _ := demo.api.pods.list(); len(pods) != len(demo.residents())+1 {
		t.Errorf("%d pods are left, want the residents and the rejected one", len(pods))
	}
}

func TestDemoPlaysByItselfAndLeavesNothingBehind(t *testing.T) {
	clock := clocktesting.NewFakeClock(time.Now())
	demo, err := StartDemo(WithClock(clock))
	must(t, err)
	clock.Step(5 * time.Second)
	must(t, wait.PollUntilContextTimeout(t.Context(), time.Millisecond, time.Minute, true, wait.ConditionFunc(func() (bool, error) {
		return demo.PodObject(demoCheckout).Status.Resources.Requests.Cpu().MilliValue() == 500, nil
	}).WithContext()))

	must(t, demo.Close())
	if _, err := os.Stat(demo.dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the demo's directory outlived it: %v", err)
	}
}

func TestDemoTakesAPatchAsAClusterWould(t *testing.T) {
	clock := clocktesting.NewFakeClock(time.Now())
	demo, err := StartDemo(WithClock(clock))
	must(t, err)
	defer func() { must(t, demo.Close()) }()
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	stop, err := demo.AcceptPatches(kubeconfig)
	must(t, err)
	if _, err := demo.AcceptPatches(kubeconfig); !errors.Is(err, fs.ErrExist) {
		t.Errorf("over an existing file, got %v", err)
	}
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	must(t, err)

	for _, c := range []struct{ pod, container, resources, want string }{
		{demoCache, "redis", `{"limits":{"memory":"2Gi"}}`, "done"},
		{demoSearch, "index", `{"requests":{"cpu":"25"},"limits":{"cpu":"25"}}`, "Deferred"},
		{demoTrainer, "train", `{"requests":{"cpu":"8"},"limits":{"cpu":"8"}}`, "done"},
		{demoTrainer, "train", `{"requests":{"cpu":"9"},"limits":{"cpu":"9"}}`, "Infeasible"},
		{demoWeb, "app", `{"requests":{"cpu":"7400m"}}`, "done"}, // this leaves no room for the script's job
		{demoCache, "redis", `{"requests":{"memory":"1Gi"},"limits":{"memory":"1Gi"}}`, "Error"},
		{demoCache, "redis", `{"requests":{"memory":"9Gi"}}`, "400"},
		{demoCache, "redis", `{"requests":{"cpu":"500m","memory":"1Gi"}}`, "400"},
		{demoCache, "other", `{}`, "400"},
	} {
		url := config.Host + "/api/v1/namespaces/" + strings.Replace(c.pod, "/", "/pods/", 1) + "/resize"
		body := fmt.Sprintf(`{"spec":{"containers":[{"name":%q,"resources":%s}]}}`, c.container, c.resources)
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPatch, url, strings.NewReader(body))
		must(t, err)
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		must(t, response.Body.Close())
		for range 2 {
			clock.Step(time.Second / 2)
			must(t, demo.CatchUp())
		}
		first := demo.PodObject(c.pod).Status.Conditions[0]
		got := cmp.Or(first.Reason, map[corev1.PodConditionType]string{corev1.PodInitialized: "done"}[first.Type])
		if response.StatusCode != http.StatusOK {
			got = strconv.Itoa(response.StatusCode)
		}
		if got != c.want {
			t.Errorf("%s with %s is %s (%s), want %s", c.pod, c.resources, got, first.Type, c.want)
		}
	}
	clock.Step(2 * DemoRound)
	must(t, errors.Join(demo.CatchUp(), stop()))
	if _, err := os.Stat(kubeconfig); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the kubeconfig outlived the demo: %v", err)
	}
}

func TestDemoHoldsBackALimitThatEqualsWhatIsInUse(t *testing.T) {
	const inUse = 64 * MiB
	for limit, isHeldBack := range map[int64]bool{inUse: true, inUse + 1: false} {
		node := startNode(t)
		app := Container{Name: "app", Size: Size{MemoryRequest: MiB, MemoryLimit: 2 * inUse}, Load: Load{Anonymous: inUse}}
		must(t, node.PutPod(Pod{Namespace: "shop", Name: "web", Containers: []Container{app}}))
		must(t, node.AskResize("shop/web", "app", Size{MemoryRequest: MiB, MemoryLimit: limit}))
		must(t, node.AdmitResize("shop/web"))
		must(t, node.actuateResize("shop/web"))
		if got := node.pods["shop/web"].inProgress; (got != nil) != isHeldBack {
			t.Errorf("a limit of %d left the condition %v", limit, got)
		}
	}
}
