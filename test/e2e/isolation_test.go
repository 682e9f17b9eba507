//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podresources/podresources-exporter/test/harness"
)

// twin is a copy of the exporter's pod with an image that has a shell. Its container "same" has the exporter's mounts
// and security context. Its container "uncovered" lacks the covers, and so shows that what they hide is really there.
type twin struct {
	*cluster
	kubeletRoot string
}

func (c *cluster) startTwin(exporter corev1.Pod) twin {
	c.t.Helper()
	original := exporter.Spec.Containers[0]
	same := corev1.Container{
		Name: "same", Image: workloadImage(), ImagePullPolicy: corev1.PullIfNotPresent, Command: []string{"sleep", "86400"},
		VolumeMounts: original.VolumeMounts, SecurityContext: original.SecurityContext,
	}
	root := slices.IndexFunc(same.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == "set-by-kubelet-rootdir" })
	if root < 0 {
		c.t.Fatal("the exporter does not mount the kubelet's root; this test does not cover socket-only mode")
	}
	uncovered := same
	uncovered.Name, uncovered.VolumeMounts = "uncovered", same.VolumeMounts[root:root+1]

	spec := exporter.Spec
	spec.Containers, spec.TerminationGracePeriodSeconds = []corev1.Container{same, uncovered}, new(int64(1))
	c.create(corev1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, ObjectMeta: metav1.ObjectMeta{Name: "twin"}, Spec: spec})
	c.awaitPod("twin")
	return twin{c, same.VolumeMounts[root].MountPath}
}

// openable lists the files that match a pattern in the kubelet's root and that a container can open. It reads none.
func (w twin) openable(container, pattern string) []string {
	w.t.Helper()
	script := fmt.Sprintf(`cd "$0" && for file in %s; do if (: <"$file") 2>/dev/null; then echo "$file"; fi; done`, pattern)
	return strings.Fields(w.kubectl("exec", "twin", "--container="+container, "--", "sh", "-c", script, w.kubeletRoot))
}

func (w twin) expectHidden(what, pattern string) {
	w.t.Helper()
	present := w.openable("uncovered", pattern)
	if len(present) == 0 {
		w.t.Fatalf("%s: the node has no %s, so nothing can be shown to be hidden", what, pattern)
	}
	if exposed := w.openable("same", strings.Join(present, " ")); len(exposed) > 0 {
		w.t.Fatalf("%s: the exporter's mounts expose %v", what, exposed)
	}
	w.note("%s: hidden from the exporter's mounts (%d of %[2]d files)", what, len(present))
}

func (w twin) expectSecretHidden(pod corev1.Pod) {
	w.t.Helper()
	w.expectHidden("the Secret of "+pod.Name, "pods/"+string(pod.UID)+"/volumes/*secret/secret/password")
}

// holdsVolumeOf reports whether a pod's volume is mounted beneath the covers, where it would keep a disk attached.
func (w twin) holdsVolumeOf(pod corev1.Pod) (bool, error) {
	mounts, err := w.tryKubectl("exec", "twin", "--container=same", "--", "sh", "-c",
		`while read -r line; do echo "$line"; done </proc/self/mountinfo`)
	return strings.Contains(mounts, string(pod.UID)+"/volumes/"), err
}

func (w twin) expectCleanEnd(pod corev1.Pod) {
	w.t.Helper()
	held, err := w.holdsVolumeOf(pod)
	harness.Must(w.t, err)
	if !held {
		w.t.Fatalf("the volume of %s is not among the exporter's mounts, so its release cannot be seen", pod.Name)
	}
	w.deletePod(pod.Name)
	w.await(func() error {
		held, err := w.holdsVolumeOf(pod)
		if held {
			return fmt.Errorf("the exporter's mounts still hold the volume of %s", pod.Name)
		}
		return err
	})
	w.note("pod %s ended, and the exporter's mounts let go of its volume", pod.Name)
}
