package deploy

import (
	"os/exec"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/podresources/podresources-exporter/test/harness"
)

// release is the rendered chart's documents, by kind.
type release map[string][]string

func helmTemplate(t *testing.T, values string) *exec.Cmd {
	t.Helper()
	helm := command(t, harness.Program(t, "helm"), "template", "podresources-exporter", root+"deploy/chart",
		"--namespace=podresources", "--kube-version=1.34.0", "--values=-")
	helm.Stdin = strings.NewReader(values)
	return helm
}

func render(t *testing.T, values string) release {
	t.Helper()
	rendered := release{}
	for document := range strings.SplitSeq(output(t, helmTemplate(t, values)), "\n---\n") {
		var header metav1.TypeMeta
		harness.Must(t, yaml.Unmarshal([]byte(document), &header))
		rendered[header.Kind] = append(rendered[header.Kind], document)
	}
	return rendered
}

// only decodes the one object of a kind, and fails on a field that its type lacks.
func only[T any](t *testing.T, r release, kind string) (object T) {
	t.Helper()
	if len(r[kind]) != 1 {
		t.Fatalf("the chart gave %d of %s, want 1", len(r[kind]), kind)
	}
	harness.Must(t, yaml.UnmarshalStrict([]byte(r[kind][0]), &object))
	return object
}

func podOf(t *testing.T, r release) corev1.PodSpec {
	t.Helper()
	return only[appsv1.DaemonSet](t, r, "DaemonSet").Spec.Template.Spec
}

func hostPaths(pod corev1.PodSpec) (paths []string) {
	for _, volume := range pod.Volumes {
		if volume.HostPath != nil {
			paths = append(paths, volume.HostPath.Path)
		}
	}
	return paths
}

func variables(pod corev1.PodSpec) map[string]corev1.EnvVar {
	byName := map[string]corev1.EnvVar{}
	for _, variable := range pod.Containers[0].Env {
		byName[variable.Name] = variable
	}
	return byName
}
