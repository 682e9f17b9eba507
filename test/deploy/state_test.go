package deploy

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

const stateMount = "/var/lib/podresources-exporter"

func stateVolume(t *testing.T, pod corev1.PodSpec) corev1.VolumeSource {
	t.Helper()
	at := slices.IndexFunc(pod.Volumes, func(volume corev1.Volume) bool { return volume.Name == "set-by-state-hostpath" })
	if at < 0 {
		t.Fatal("there is no state volume")
	}
	return pod.Volumes[at].VolumeSource
}

func TestTheStateDirectoryIsOpenedToTheExportersGroupWithNoCapability(t *testing.T) {
	for values, group := range map[string]int64{
		"": 65534,
		"containerSecurityContext: {runAsGroup: 7}":                                             7,
		"{containerSecurityContext: {runAsUser: 5}, securityContext: {runAsGroup: 1000660000}}": 1000660000,
	} {
		pod := podOf(t, render(t, values))
		init, want := pod.InitContainers[0], confined(0)
		want.RunAsGroup = &group
		expect(t, values+": its security context", init.SecurityContext, want)
		expect(t, values+": its arguments", init.Args, []string{"-make-state-dir=" + variables(pod)["PODRESOURCES_EXPORTER_STATE_DIR"].Value})
		expect(t, values+": its mounts", init.VolumeMounts, []corev1.VolumeMount{{Name: "set-by-state-hostpath", MountPath: stateMount}})
		expect(t, values+": its requests", init.Resources, pod.Containers[1].Resources)
		expect(t, values+": the relay has the state", slices.Contains(mountPaths(pod.Containers[1]), stateMount), false)
	}
}

func TestWhereTheStateIsKept(t *testing.T) {
	onHost := func(path string) corev1.VolumeSource {
		return corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: path, Type: new(corev1.HostPathDirectoryOrCreate)}}
	}
	inPod := corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
	for values, want := range map[string]struct {
		volume         corev1.VolumeSource
		initContainers int
	}{
		"":                                 {onHost(stateMount), 1},
		"state: {hostPath: /data/kept/}":   {onHost("/data/kept"), 1},
		"state: {hostPath: /var/lib/kube}": {onHost("/var/lib/kube"), 1},
		"relay: {enabled: false}":          {onHost(stateMount), 0},
		`state: {hostPath: ""}`:            {inPod, 0},
		"kubelet: {socketOnly: true}":      {inPod, 0},
	} {
		pod := podOf(t, render(t, values))
		expect(t, values+": the volume", stateVolume(t, pod), want.volume)
		expect(t, values+": init containers", len(pod.InitContainers), want.initContainers)
		expect(t, values+": the flag", variables(pod)["PODRESOURCES_EXPORTER_STATE_DIR"].Value, stateMount+"/state")
		writable := slices.DeleteFunc(pod.Containers[0].VolumeMounts, func(mount corev1.VolumeMount) bool { return mount.ReadOnly })
		expect(t, values+": what the exporter may write to", writable, []corev1.VolumeMount{{Name: "set-by-state-hostpath", MountPath: stateMount}})
	}
}
