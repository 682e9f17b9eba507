package join

import (
	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// sizeFiles are the two checkpoints that hold sizes. Either may be nil.
type sizeFiles struct{ allocated, actuated *snapshot.CheckpointContents }

// sizedUpdates gives the newest version of each unfinished pod the checkpoints' sizes, which would be too new for its
// other versions.
func sizedUpdates(in *polldata.Inputs, joined []snapshot.Pod) (updates []polldata.Update[snapshot.Pod]) {
	state := snapshot.State{Pods: joined}
	for _, update := range in.PodUpdates {
		pods := make([]*snapshot.Pod, len(update.Items))
		for i, pod := range update.Items {
			pods[i] = state.Pod(pod.PodRef)
			if pods[i] == nil || in.SourcePod(pods[i].NodeUID) != pod {
				pods[i] = new(pod.Publish())
			}
		}
		updates = append(updates, polldata.Update[snapshot.Pod]{Kind: update.Kind, Items: pods, Failure: update.Failure, Arrival: update.Arrival})
	}
	return updates
}

// addSizes gives a pod, its containers and its volumes their allocated and actuated sizes.
func addSizes(pod *snapshot.Pod, files sizeFiles) {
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
			pod.Sizes.Allocated[field] = snapshot.Unknown
			pod.Sizes.Actuated[field] = snapshot.Unknown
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
