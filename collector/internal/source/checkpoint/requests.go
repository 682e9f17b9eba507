package checkpoint

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/dump"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// requestEntries is requests by pod UID, container and resource.
type requestEntries map[string]map[string]map[string]string

// resizeStatuses is by pod UID. The checksum covers the name of this type.
type resizeStatuses = map[string]corev1.PodResizeStatus //nolint:staticcheck // deprecated since these kubelets

// decodeRequests reads the layout of Kubernetes 1.27 to 1.31, which has resize statuses and no limits.
func (d *decoder) decodeRequests(file object) error {
	d.Layout = polldata.LayoutWithResizeStatus
	entries, statuses := requestEntries{}, resizeStatuses{}
	var stored uint64
	if file.get("allocationEntries", &entries) != nil || file.get("resizeStatusEntries", &statuses) != nil || file.get("checksum", &stored) != nil {
		return errShape
	}
	if entriesIn(entries) > maxEntries {
		return errBudget
	}
	if stored != requestsChecksum(entries, statuses) {
		d.markUnverified()
	}
	for uid, containers := range entries {
		sizes := podSizes{ContainerResources: map[string]requirements{}}
		for name, requests := range containers {
			sizes.ContainerResources[name] = requirements{Requests: requests}
		}
		if err := d.addPod(snapshot.CheckpointEntry{UID: uid, ResizeStatus: string(statuses[uid])}, sizes); err != nil {
			return err
		}
	}
	for _, pod := range d.Pods {
		for i := range pod.Containers {
			pod.Containers[i].Size[snapshot.CPULimit] = snapshot.Unknown
			pod.Containers[i].Size[snapshot.MemoryLimit] = snapshot.Unknown
		}
	}
	return nil
}

// requestsChecksum hashes the private fields of each quantity, as the kubelet does. They need not survive JSON, so
// an intact file can fail.
func requestsChecksum(entries requestEntries, statuses resizeStatuses) uint64 {
	parsed := map[string]map[string]corev1.ResourceList{}
	for uid, containers := range entries {
		parsed[uid] = map[string]corev1.ResourceList{}
		for name, requests := range containers {
			var list corev1.ResourceList
			if requests != nil {
				list = corev1.ResourceList{}
			}
			for resource, text := range requests {
				list[corev1.ResourceName(resource)], _ = sizes.ParseQuantity(text)
			}
			parsed[uid][name] = list
		}
	}
	return checksum("(*state.PodResourceAllocationCheckpoint){AllocationEntries:" + dump.ForHash(parsed) +
		" ResizeStatusEntries:" + dump.ForHash(statuses) + " Checksum:(checksum.Checksum)0}")
}
