package pods

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestOnlyAKilledMainProcessIsAnOOMKill(t *testing.T) {
	for ended, want := range map[string]string{
		"reason: OOMKilled, exitCode: 137": "some true, main true, published true",
		"reason: OOMKilled, exitCode: 143": "some true, main false, published false",
		"reason: Error, exitCode: 137":     "some false, main false, published false",
	} {
		container := trimYAML(t, `
spec: {containers: [{name: app}]}
status:
  containerStatuses: [{name: app, lastState: {terminated: {finishedAt: "2026-01-01T00:00:00Z", `+ended+`}}}]
`).Containers[0]
		end := container.Ends[0]
		if got := fmt.Sprintf("some %t, main %t, published %t", end.HadOOMKill, end.WasOOMKilled, !container.LastOOMKill.IsZero()); got != want {
			t.Errorf("%s: got %s, want %s", ended, got, want)
		}
	}
}

func TestWhereASignalRestartsAContainer(t *testing.T) {
	for spec, want := range map[string]bool{
		"restartPolicy: Always, containers: [{name: app}]":                              true,
		"restartPolicy: OnFailure, containers: [{name: app}]":                           false,
		"restartPolicy: Always, containers: [{name: app, restartPolicy: Never}]":        false,
		"restartPolicy: Always, containers: [{name: app}], hostPID: true":               false,
		"restartPolicy: Always, containers: [{name: app}], shareProcessNamespace: true": false,
		"restartPolicy: Always, initContainers: [{name: app}]":                          false,
		"restartPolicy: Never, initContainers: [{name: app, restartPolicy: Always}]":    true,
	} {
		if got := trimYAML(t, "spec: {"+spec+"}").Containers[0].RestartsOnSignal; got != want {
			t.Errorf("%s: got %t", spec, got)
		}
	}
}

func TestWhichContainersAreBoosted(t *testing.T) {
	for annotation, want := range map[string]bool{
		`vpaCpuStartupBoost/app: '{"requests":{"cpu":"20m"}}'`:                        true,
		`vpaCpuStartupBoost/proxy: '{"requests":{"cpu":"20m"}}'`:                      false,
		`autoscaling.x-k8s.io/startup-cpu-boost: '{"initCPURequests":{"app":"20m"}}'`: true,
		`autoscaling.x-k8s.io/startup-cpu-boost: '{"initCPULimits":{"app":"20m"}}'`:   true,
		`autoscaling.x-k8s.io/startup-cpu-boost: '{"initCPULimits":{"proxy":"20m"}}'`: false,
		`autoscaling.x-k8s.io/startup-cpu-boost: '{"initCPURequests":{"app":"20m"}'`:  false,
	} {
		pod := trimYAML(t, "metadata: {annotations: {"+annotation+"}}\nspec: {containers: [{name: app}]}")
		if got := pod.Containers[0].IsBoosted; got != want {
			t.Errorf("%s: got %t", annotation, got)
		}
	}
}

const (
	lowOnMemory = "The node was low on resource: memory. Threshold quantity: 100Mi, available: 80Mi. "
	appWasUsing = "Container app was using 3Ki, request is 1Ki, has larger consumption of memory. "
)

func TestTheUsesInAnEviction(t *testing.T) {
	for message, want := range map[string]string{
		lowOnMemory + appWasUsing: "[{app 3072 1024}]",
		lowOnMemory:               "[]",
		lowOnMemory + "Pod web.v2 was using 5Ki, request is 4Ki, has larger consumption of memory. " + appWasUsing: "[{ 5120 4096} {app 3072 1024}]",
		lowOnMemory + "Container proxy was using 2Ki, request is 0, has larger consumption of memory. ":            "[{proxy 2048 0}]",
		lowOnMemory + "Container app was using 1e999999999, request is 1Ki, has larger consumption of memory. ":    "[]",
		"The node was low on resource: ephemeral-storage. " + appWasUsing:                                          "none",
		lowOnMemory + strings.Repeat(appWasUsing, 1000):                                                            "none",
	} {
		stopping := corev1.PodCondition{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: "TerminationByKubelet", Message: message}
		for _, status := range []corev1.PodStatus{{Reason: "Evicted", Message: message}, {Conditions: []corev1.PodCondition{stopping}}} {
			got := "none"
			if eviction := Trim(&corev1.Pod{Status: status}).Eviction; eviction != nil {
				got = fmt.Sprint(eviction.Uses)
			}
			if got != want {
				t.Errorf("%.200s: got %s, want %s", message, got, want)
			}
		}
	}
}

func FuzzMemoryUse(f *testing.F) {
	f.Add(appWasUsing)
	f.Fuzz(func(t *testing.T, sentence string) {
		use, isUse := parseMemoryUse(sentence)
		if isUse && (min(use.Use, use.Request) < 0 || max(use.Use, use.Request) > 1<<50) {
			t.Errorf("got %+v", use)
		}
	})
}
