package simnode

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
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
