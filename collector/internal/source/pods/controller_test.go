package pods

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhichControllerSizesAPodsReplacement(t *testing.T) {
	const owner = "ownerReferences: [{apiVersion: %s, kind: %s, name: web, controller: %t}]"
	ofApps := fmt.Sprintf(owner, "apps/v1", "StatefulSet", true)
	for metadata, want := range map[string]string{
		ofApps: "web",
		fmt.Sprintf(owner, "apps/v1", "StatefulSet", false):                                 "",
		fmt.Sprintf(owner, "apps.kruise.io/v1beta1", "StatefulSet", true):                   "",
		fmt.Sprintf(owner, "batch/v1", "Job", true):                                         "",
		ofApps + `, annotations: {vpaUpdates: "container 0: memory request"}`:               "web",
		ofApps + `, annotations: {vpaUpdates: "container 0: memory request, memory limit"}`: "",
	} {
		if got := trimYAML(t, "metadata: {"+metadata+"}").Controller.Name; got != want {
			t.Errorf("%s: got %q, want %q", metadata, got, want)
		}
	}
}

const (
	memoryLimitField = `"f:resources":{"f:limits":{"f:memory":{}}}`
	ofContainer      = `{"f:spec":{"f:containers":{"k:{\"name\":\"app\"}":{` + memoryLimitField + `}}}}`
)

func TestManagedFieldsTellOfAResizedMemoryLimit(t *testing.T) {
	for name, test := range map[string]struct {
		manager, subresource, fields string
		want                         bool
	}{
		"a container's":  {"kubectl-patch", "resize", ofContainer, true},
		"a sidecar's":    {"kubectl-patch", "resize", strings.Replace(ofContainer, "f:containers", "f:initContainers", 1), true},
		"the pod's":      {"kubectl-patch", "resize", `{"f:spec":{` + memoryLimitField + `}}`, true},
		"a request":      {"kubectl-patch", "resize", strings.Replace(ofContainer, "f:limits", "f:requests", 1), false},
		"a CPU limit":    {"kubectl-patch", "resize", strings.Replace(ofContainer, "f:memory", "f:cpu", 1), false},
		"by the VPA":     {"updater", "resize", ofContainer, false},
		"as it was made": {"kube-controller-manager", "", ofContainer, false},
	} {
		pod := trimYAML(t, fmt.Sprintf(`metadata: {managedFields: [{manager: %s, subresource: %q, fieldsV1: %s}]}`, test.manager, test.subresource, test.fields))
		if pod.HasResizedMemoryLimit != test.want {
			t.Errorf("%s: got %t", name, pod.HasResizedMemoryLimit)
		}
	}
}

func FuzzOwnsMemoryLimit(f *testing.F) {
	f.Add(ofContainer)
	f.Fuzz(func(t *testing.T, fields string) {
		isSpelledOut := strings.Contains(strings.ToLower(fields), "f:memory") || strings.Contains(fields, `\u`)
		if ownsMemoryLimit(fields) && !isSpelledOut {
			t.Error("it names no memory")
		}
	})
}
