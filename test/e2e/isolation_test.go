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

const plantedToken = "podresources-e2e-token"

// twin is a copy of the exporter's pod with an image that has a shell. Its containers "exporter" and "relay" have the
// mounts and users of the real ones.
//
// The pod "node-shell" has the kubelet's root with no covers, and so shows that what is hidden is really there.
type twin struct {
	*cluster
	kubeletRoot string
}

func (c *cluster) startTwin(exporter corev1.Pod) twin {
	c.t.Helper()
	spec := *exporter.Spec.DeepCopy()
	spec.TerminationGracePeriodSeconds = new(int64(1))
	for i, original := range spec.Containers {
		spec.Containers[i] = corev1.Container{
			Name: original.Name, Image: workloadImage(), ImagePullPolicy: corev1.PullIfNotPresent, Command: []string{"sleep", "86400"},
			VolumeMounts: original.VolumeMounts, SecurityContext: original.SecurityContext,
		}
	}
	root := slices.IndexFunc(spec.Volumes, func(v corev1.Volume) bool { return v.Name == "set-by-kubelet-rootdir" })
	if root < 0 || len(spec.Containers) != 2 {
		c.t.Fatal("this test needs the relay and its mount of the kubelet's root")
	}
	w := twin{c, spec.Volumes[root].HostPath.Path}
	c.create(corev1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, ObjectMeta: metav1.ObjectMeta{Name: "twin"}, Spec: spec})
	c.awaitPod("twin")
	c.create(fmt.Sprintf(`
apiVersion: v1
kind: Pod
metadata: {name: node-shell}
spec:
  nodeName: %q
  hostPID: true
  automountServiceAccountToken: false
  terminationGracePeriodSeconds: 1
  volumes: [{name: root, hostPath: {path: %q}}]
  containers:
  - {name: main, image: %q, imagePullPolicy: IfNotPresent, command: [sleep, "86400"], volumeMounts: [{name: root, mountPath: %[2]q, mountPropagation: HostToContainer}]}
`, c.node.Name, w.kubeletRoot, workloadImage()))
	c.awaitPod("node-shell")
	w.onNode(`echo made-up >"$0"`, w.kubeletRoot+"/"+plantedToken)
	c.t.Cleanup(func() { w.onNode(`busybox rm "$0"`, w.kubeletRoot+"/"+plantedToken) })
	return w
}

func (w twin) onNode(script, argument string) string {
	w.t.Helper()
	return w.kubectl("exec", "node-shell", "--", "sh", "-c", script, argument)
}

// findOpenable lists the files, anywhere in a container, whose path matches $0 and that it can open. It reads none.
const findOpenable = `busybox find / \( -path /proc -o -path /sys -o -path /host/sys \) -prune -o -path "$0" -print 2>/dev/null |
while read -r file; do if (: <"$file") 2>/dev/null; then echo "$file"; fi; done`

func (w twin) openable(container, pattern string) string {
	w.t.Helper()
	return w.kubectl("exec", "twin", "--container="+container, "--", "sh", "-c", findOpenable, pattern)
}

func (w twin) expectHidden(what, pattern string, containers ...string) {
	w.t.Helper()
	if w.onNode(findOpenable, pattern) == "" {
		w.t.Fatalf("%s: the node has no %s, so nothing can be shown to be hidden", what, pattern)
	}
	for _, container := range containers {
		if exposed := w.openable(container, pattern); exposed != "" {
			w.t.Fatalf("%s: the %s can open %s", what, container, exposed)
		}
	}
	w.note("%s: hidden from the %s", what, strings.Join(containers, " and the "))
}

func (w twin) expectIsolation(workloads ...corev1.Pod) {
	w.t.Helper()
	for _, pod := range workloads {
		w.expectHidden("the Secret of "+pod.Name, "*/"+string(pod.UID)+"/*/secret/password", "exporter", "relay")
	}
	w.expectHidden("the kubelet's keys", "*/pki/*", "exporter")
	w.expectHidden("a token in the kubelet's root", "*/"+plantedToken, "exporter")
	if token := "*/serviceaccount/token"; w.openable("exporter", token) == "" || w.openable("relay", token) != "" {
		w.t.Fatal("want the exporter to have the pod's token, and the relay none")
	}
	w.note("the pod's token: only the exporter has it")
}

// signalRelay finds the relay's process by its container's ID, which leaves any other installation alone.
func (w twin) signalRelay(exporter corev1.Pod, signal string) {
	w.t.Helper()
	w.get(&exporter, "pod", exporter.Name)
	status := exporter.Status.ContainerStatuses[slices.IndexFunc(exporter.Status.ContainerStatuses, func(s corev1.ContainerStatus) bool { return s.Name == "relay" })]
	_, id, _ := strings.Cut(status.ContainerID, "://")
	w.onNode(`for pid in $(busybox pidof podresources-relay); do if busybox grep -q "$0" /proc/$pid/cgroup; then kill -`+signal+` $pid; fi; done`, id)
	w.note("sent %s to the relay", signal)
}

func (w twin) expectRelayOutagesShow(m monitoring, exporter corev1.Pod) {
	w.t.Helper()
	const relayed = `{source=~"podresources|allocatable|checkpoints"}`
	w.signalRelay(exporter, "STOP")
	m.prometheus.WaitFor(w.t, "max(podresources_source_up"+relayed+") == 0")
	w.signalRelay(exporter, "CONT")
	m.prometheus.WaitFor(w.t, "min(podresources_source_up) == 1")
	w.note("the three sources went down, and came back")

	// The relay may be back before the next scrape, so the counter is what shows the outage.
	failures := `sum(podresources_source_errors_total{source="checkpoints", reason="unavailable"})`
	before := m.prometheus.WaitFor(w.t, failures)[0].Value
	w.signalRelay(exporter, "KILL")
	m.prometheus.WaitFor(w.t, fmt.Sprintf("%s > %v and min(podresources_source_up) == 1", failures, before))
	w.note("the sources failed, and came back with a new relay")
}

// holdsVolumeOf reports whether a pod's volume is mounted beneath the covers, where it would keep a disk attached.
func (w twin) holdsVolumeOf(pod corev1.Pod) (bool, error) {
	mounts, err := w.tryKubectl("exec", "twin", "--container=relay", "--", "busybox", "cat", "/proc/self/mountinfo")
	return strings.Contains(mounts, string(pod.UID)+"/volumes/"), err
}

func (w twin) expectCleanEnd(pod corev1.Pod) {
	w.t.Helper()
	held, err := w.holdsVolumeOf(pod)
	harness.Must(w.t, err)
	if !held {
		w.t.Fatalf("the volume of %s is not among the relay's mounts, so its release cannot be seen", pod.Name)
	}
	w.deletePod(pod.Name)
	w.await(func() error {
		held, err := w.holdsVolumeOf(pod)
		if held {
			return fmt.Errorf("the relay's mounts still hold the volume of %s", pod.Name)
		}
		return err
	})
	w.note("pod %s ended, and the relay's mounts let go of its volume", pod.Name)
}
