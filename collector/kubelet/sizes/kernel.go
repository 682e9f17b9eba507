package sizes

import "github.com/podresources/podresources-exporter/collector/snapshot"

// AllowsLess reports whether a cgroup is known to have a lower limit than an amount. The cgroup may be nil.
func AllowsLess(cgroup *snapshot.Cgroup, limit snapshot.Field, amount snapshot.Amount) bool {
	if cgroup == nil {
		return false
	}
	kernel := cgroup.Limits[limit]
	return kernel.IsSet() && kernel < amount && !RunsAs(limit, amount, kernel)
}

// PodCgroupLags reports whether a pod's own cgroup allows less than the kubelet has given the pod. The kubelet writes it
// only when it resizes a running container (doPodResizeAction in pkg/kubelet/kuberuntime/kuberuntime_manager.go), so a
// limit that is raised while its container is down does not reach it.
func PodCgroupLags(pod *snapshot.Pod, limit snapshot.Field) bool {
	return AllowsLess(pod.Cgroup, limit, PodCgroupLimit(pod, limit))
}
