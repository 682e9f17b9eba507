package collector

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/source/checkpoint"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// withCheckpoints returns a copy of a pod with its allocated and actuated sizes.
func withCheckpoints(source *snapshot.Pod, files checkpoint.Files) snapshot.Pod {
	pod := *source
	pod.Containers, pod.Volumes = slices.Clone(pod.Containers), slices.Clone(pod.Volumes)
	if pod.NodeUID == "" {
		return pod
	}
	if entry := checkpoint.Entry(files[checkpoint.Allocated], pod.NodeUID); entry != nil {
		fillStage(&pod, entry, func(sizes *snapshot.Sizes) *snapshot.Size { return &sizes.Allocated })
	}
	if entry := checkpoint.Entry(files[checkpoint.Actuated], pod.NodeUID); entry != nil {
		fillStage(&pod, entry, func(sizes *snapshot.Sizes) *snapshot.Size { return &sizes.Actuated })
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
	return pod
}

// fillStage lays a checkpoint's values over what the status gave for the same stage.
func fillStage(pod *snapshot.Pod, entry *snapshot.CheckpointEntry, stage func(*snapshot.Sizes) *snapshot.Size) {
	fill := func(sizes *snapshot.Sizes, from snapshot.Size) {
		size := stage(sizes)
		for _, field := range snapshot.Fields() {
			size[field] = from[field].Or(size[field])
		}
	}
	fill(&pod.Sizes, entry.Size)
	for i := range pod.Containers {
		fill(&pod.Containers[i].Sizes, entryNamed(entry.Containers, pod.Containers[i].Name).Size)
	}
	for i := range pod.Volumes {
		fill(&pod.Volumes[i].Sizes, entryNamed(entry.Volumes, pod.Volumes[i].Name).Size)
	}
}

// entryNamed returns an entry that knows nothing where none has the name.
func entryNamed(entries []snapshot.CheckpointEntry, name string) snapshot.CheckpointEntry {
	for i := range entries {
		if entries[i].Name == name {
			return entries[i]
		}
	}
	return snapshot.CheckpointEntry{}
}
