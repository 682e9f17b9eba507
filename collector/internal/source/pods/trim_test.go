package pods

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness"
)

func trimYAML(t *testing.T, text string) *polldata.Pod {
	t.Helper()
	var pod corev1.Pod
	harness.Must(t, yaml.UnmarshalStrict([]byte(text), &pod))
	return Trim(&pod)
}

func TestPodLevelSizesAreThoseOfTheSpecLessOverhead(t *testing.T) {
	got := trimYAML(t, `
spec:
  overhead: {cpu: 250m, memory: 100}
  resources: {requests: {cpu: 1}, limits: {memory: 1000}}
status:
  allocatedResources: {cpu: 1250m, memory: 600}
  resources: {requests: {cpu: 1250m, memory: 600}, limits: {cpu: 2250m, memory: 1100}}
`).Sizes
	want := snapshot.Sizes{Desired: snapshot.Size{0: 1000, 3: 1000}, Allocated: snapshot.Size{0: 1000}, Actual: snapshot.Size{0: 1000, 3: 1000}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestOnlyAnInitContainerThatSucceededIsLeftOut(t *testing.T) {
	pod := trimYAML(t, `
spec:
  initContainers: [{name: done}, {name: failing}, {name: sidecar, restartPolicy: Always}]
  containers: [{name: app}]
status:
  initContainerStatuses:
  - {name: done, state: {terminated: {exitCode: 0}}}
  - {name: failing, state: {terminated: {exitCode: 1}}}
  - {name: sidecar, state: {terminated: {exitCode: 0}}}
  containerStatuses: [{name: app, containerID: "cri-o://abc", state: {running: {}}}, {name: removed}]
`)
	var got []string
	for _, container := range pod.Containers {
		got = append(got, container.Name+":"+container.RuntimeID)
	}
	if diff := cmp.Diff([]string{"failing:", "sidecar:", "app:abc"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAMirrorPodHasTwoUIDsAndOnlyResizesDateIt(t *testing.T) {
	pod := trimYAML(t, `
metadata:
  uid: in-the-api
  annotations: {kubernetes.io/config.mirror: on-the-node}
  managedFields:
  - {subresource: resize, time: "2026-03-01T10:02:00Z"}
  - {subresource: resize, time: "2026-03-01T10:01:00Z"}
  - {subresource: status, time: "2026-03-01T10:03:00Z"}
`)
	if asked := pod.Status.ResizeAskedAt.Format("15:04"); pod.UID != "in-the-api" || pod.NodeUID != "on-the-node" || asked != "10:02" {
		t.Errorf("got the UIDs %s and %s, and a resize asked for at %s", pod.UID, pod.NodeUID, asked)
	}
}

func TestAnAbsurdQuantityCostsOnlyItself(t *testing.T) {
	got := trimYAML(t, `spec: {containers: [{name: app, resources: {limits: {cpu: "1e999999999", memory: 1Ki}}}]}`).Containers[0].Sizes.Desired
	if want := (snapshot.Size{snapshot.Unset, snapshot.Unknown, snapshot.Unset, 1024}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
