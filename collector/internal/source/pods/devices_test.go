package pods

import (
	"fmt"
	"testing"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func annotated(annotation string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{hamiAnnotation: annotation}},
		Spec:       corev1.PodSpec{InitContainers: []corev1.Container{{Name: "init"}}, Containers: []corev1.Container{{Name: "a"}, {Name: "b"}}},
	}
}

func TestHAMisAnnotationNamesEachContainersGPUs(t *testing.T) {
	for annotation, want := range map[string]string{
		";GPU-a,NVIDIA,4096,30:;":                     "[] [] [{GPU-a 30}]",
		"GPU-a,NVIDIA,1,0:GPU-b,NVIDIA,1,200:;;":      "[] [{GPU-a 0} {GPU-b 100}] []",
		"GPU-i,NVIDIA,1,5:;;GPU-b[0-1],NVIDIA,1,50:;": "[{GPU-i 5}] [] [{GPU-b 0}]",
		"GPU-a,NVIDIA;nonsense":                       "[] [] []",
	} {
		containers := Trim(annotated(annotation)).Containers
		if got := fmt.Sprint(containers[0].ChosenGPUs, containers[1].ChosenGPUs, containers[2].ChosenGPUs); got != want {
			t.Errorf("%s: got %s, want %s", annotation, got, want)
		}
	}
}

func FuzzChosenGPUs(f *testing.F) {
	f.Add("GPU-a,NVIDIA,1,0:GPU-b[0-1],NVIDIA,1,200:;;")
	f.Fuzz(func(t *testing.T, annotation string) {
		for _, gpu := range chosenGPUs(annotated(annotation))[1] {
			if !utf8.ValidString(gpu.UUID) || gpu.CorePercent < 0 || gpu.CorePercent > 100 {
				t.Errorf("got %+v", gpu)
			}
		}
	})
}

func TestAPodsWorkload(t *testing.T) {
	for _, test := range []struct{ kind, name, hash, want string }{
		{"ReplicaSet", "web-6d8f", "6d8f", "{deployment web}"},
		{"ReplicaSet", "web-6d8f", "", "{replicaset web-6d8f}"},
		{"StatefulSet", "db-6d8f", "6d8f", "{statefulset db-6d8f}"},
		{"Job", "report-28", "", "{job report-28}"},
	} {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
			Labels:          map[string]string{"pod-template-hash": test.hash},
			OwnerReferences: []metav1.OwnerReference{{Kind: "ConfigMap", Name: "other"}, {Kind: test.kind, Name: test.name, Controller: new(true)}},
		}}
		if got := fmt.Sprint(workloadOf(pod)); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}
