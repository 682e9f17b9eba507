package resize

import (
	"slices"

	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Patched returns a pod's desired sizes after a patch, in which Unset removes an amount. It passes over a container
// that the pod does not have, such as an init container that has finished.
func Patched(pod *snapshot.Pod, patch []snapshot.AdvisedSize) sizes.Spec {
	spec := sizes.Desired(pod)
	for _, change := range patch {
		if change.Container == "" {
			spec.Whole = merged(spec.Whole, change.Size)
			continue
		}
		i := slices.IndexFunc(pod.Containers, func(container snapshot.Container) bool { return container.Name == change.Container })
		if i >= 0 {
			spec.Containers[i] = withDefaultRequests(merged(spec.Containers[i], change.Size))
		}
	}
	return spec
}

func merged(size, patch snapshot.Size) snapshot.Size {
	for _, field := range snapshot.Fields() {
		if Differ(size[field], patch[field].Or(size[field])) {
			size[field] = patch[field]
		}
	}
	return size
}

// withDefaultRequests follows SetDefaults_Pod in pkg/apis/core/v1, which also runs on an update.
func withDefaultRequests(size snapshot.Size) snapshot.Size {
	for _, r := range snapshot.Resizables() {
		if size[r.Limit()].IsSet() && !size[r.Request()].IsSet() {
			size[r.Request()] = size[r.Limit()]
		}
	}
	return size
}

// Changes lists how some sizes differ from those in their pod's spec.
func Changes(asked sizes.Spec) (all []snapshot.SizeChange) {
	add := func(container string, from, to snapshot.Size) {
		if !isSame(from, to) {
			all = append(all, snapshot.SizeChange{Container: container, Old: ChangedAmounts(to, from), New: ChangedAmounts(from, to)})
		}
	}
	add("", asked.Pod.Sizes.Desired, asked.Whole)
	for i, size := range asked.Containers {
		add(asked.Pod.Containers[i].Name, asked.Pod.Containers[i].Sizes.Desired, size)
	}
	return all
}
