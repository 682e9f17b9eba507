//go:build e2e

package e2e

import (
	"cmp"
	"fmt"
	"os"

	corev1 "k8s.io/api/core/v1"
)

// workloadImage must be a busybox.
func workloadImage() string { return cmp.Or(os.Getenv("WORKLOAD_IMAGE"), "busybox") }

// startWorkload runs a Burstable pod that mounts a Secret of its own name.
func (c *cluster) startWorkload(name string, millicores int64) corev1.Pod {
	c.t.Helper()
	c.create(fmt.Sprintf(`
apiVersion: v1
kind: Secret
metadata: {name: %[1]s}
stringData: {password: made-up}
---
apiVersion: v1
kind: Pod
metadata: {name: %[1]s}
spec:
  nodeName: %[2]q
  automountServiceAccountToken: false
  terminationGracePeriodSeconds: 1
  volumes: [{name: secret, secret: {secretName: %[1]s}}]
  containers:
  - name: main
    image: %[3]q
    imagePullPolicy: IfNotPresent
    command: [sleep, "86400"]
    volumeMounts: [{name: secret, mountPath: /secret}]
    resources: {requests: {cpu: %[4]dm, memory: 16Mi}}
`, name, c.node.Name, workloadImage(), millicores))
	pod := c.awaitPod(name)
	c.note("pod %s runs, with a Secret volume and a request of %dm", name, millicores)
	return pod
}

func (c *cluster) awaitPod(name string) (pod corev1.Pod) {
	c.t.Helper()
	c.kubectl("wait", "pod", name, "--for=condition=Ready", "--timeout="+patience.String())
	c.get(&pod, "pod", name)
	return pod
}

// deletePod returns once the kubelet has stopped the pod and let its object go.
func (c *cluster) deletePod(name string) {
	c.t.Helper()
	c.kubectl("delete", "pod", name, "--timeout="+patience.String())
}

func (c *cluster) resize(name string, millicores int64) {
	c.t.Helper()
	c.kubectl("patch", "pod", name, "--subresource=resize",
		fmt.Sprintf(`--patch={"spec": {"containers": [{"name": "main", "resources": {"requests": {"cpu": "%dm"}}}]}}`, millicores))
}

// freeMillicores is rough: it leaves out overhead and ordinary init containers.
func (c *cluster) freeMillicores() int64 {
	c.t.Helper()
	var pods corev1.PodList
	c.get(&pods, "pods", "--all-namespaces",
		"--field-selector=status.phase!=Succeeded,status.phase!=Failed,spec.nodeName="+c.node.Name)
	free := c.node.Status.Allocatable.Cpu().MilliValue()
	for _, pod := range pods.Items {
		var requested int64
		for _, container := range pod.Spec.Containers {
			requested += container.Resources.Requests.Cpu().MilliValue()
		}
		for _, container := range pod.Spec.InitContainers {
			if container.RestartPolicy != nil {
				requested += container.Resources.Requests.Cpu().MilliValue()
			}
		}
		if pod.Spec.Resources != nil {
			requested = max(requested, pod.Spec.Resources.Requests.Cpu().MilliValue())
		}
		free -= requested
	}
	return free
}
