package join

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// sizeFiles are the two checkpoints that hold sizes. Either may be nil.
type sizeFiles struct{ allocated, actuated *snapshot.CheckpointContents }

// sizedUpdates puts the joined pod, which has the checkpoints' sizes, in place of the newest version of each unfinished
// pod. Those sizes would be too new for the other versions.
func sizedUpdates(in *polldata.Inputs, joined []snapshot.Pod) []polldata.PodUpdate {
	updates, state := slices.Clone(in.PodUpdates), snapshot.State{Pods: joined}
	for i := range updates {
		pods := slices.Clone(updates[i].Pods)
		for j, pod := range pods {
			if sized := state.Pod(pod.PodRef); sized != nil && in.Pods.Value != nil && in.Pods.Value.ByNodeUID[sized.NodeUID] == pod {
				pods[j] = sized
			}
		}
		updates[i].Pods = pods
	}
	return updates
}

// addSizes gives a shallow copy of a pod its own containers and volumes, with their allocated and actuated sizes.
func addSizes(pod *snapshot.Pod, files sizeFiles) {
	pod.Containers, pod.Volumes = slices.Clone(pod.Containers), slices.Clone(pod.Volumes)
	if pod.NodeUID == "" {
		return
	}
	if entry := polldata.Entry(files.allocated, pod.NodeUID); entry != nil {
		fillStage(pod, entry, func(sizes *snapshot.Sizes) *snapshot.Size { return &sizes.Allocated })
	}
	if entry := polldata.Entry(files.actuated, pod.NodeUID); entry != nil {
		fillStage(pod, entry, func(sizes *snapshot.Sizes) *snapshot.Size { return &sizes.Actuated })
	}
	// From 1.38 every pod has an actuated pod-level size, whether or not its spec sets one.
	for _, field := range snapshot.Fields() {
		set := pod.Sizes.Desired[field]
		if pod.Status == nil {
			set = pod.Sizes.Allocated[field]
		}
		if !set.IsSet() {
			pod.Sizes.Allocated[field], pod.Sizes.Actuated[field] = snapshot.Unknown, snapshot.Unknown
		}
	}
}

// fillStage lays a checkpoint's values over what the status gave for the same stage.
func fillStage(pod *snapshot.Pod, entry *snapshot.CheckpointEntry, sizeOf func(*snapshot.Sizes) *snapshot.Size) {
	fill := func(sizes *snapshot.Sizes, from snapshot.Size) {
		size := sizeOf(sizes)
		for _, field := range snapshot.Fields() {
			size[field] = from[field].Or(size[field])
		}
	}
	fill(&pod.Sizes, entry.Size)
	for i := range pod.Containers {
		fill(&pod.Containers[i].Sizes, polldata.EntryNamed(entry.Containers, pod.Containers[i].Name).Size)
	}
	for i := range pod.Volumes {
		fill(&pod.Volumes[i].Sizes, polldata.EntryNamed(entry.Volumes, pod.Volumes[i].Name).Size)
	}
}
