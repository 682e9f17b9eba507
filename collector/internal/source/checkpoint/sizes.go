package checkpoint

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// sizesLayout stands until the document tells which of these releases wrote it.
const sizesLayout = "1.32-1.37"

// requirements is a v1.ResourceRequirements whose quantities are still text, as parsing one needs care.
type requirements struct {
	Requests map[string]string `json:"requests"`
	Limits   map[string]string `json:"limits"`
}

// podSizes is one pod in any layout.
type podSizes struct {
	ContainerResources   map[string]requirements
	PodLevelResources    *requirements
	EmptyDirVolumeLimits map[string]string
}

func (p *podSizes) parts() int { return len(p.ContainerResources) + len(p.EmptyDirVolumeLimits) }

// decodeSizes reads the layouts of Kubernetes 1.32 to 1.37. Once the checksum holds, whatever cannot be decoded is
// what the kubelet meant to write.
func (d *decoder) decodeSizes(file object) error {
	d.Layout = sizesLayout
	var document struct {
		Entries    map[string]jsontext.Value `json:"entries"`
		OldEntries map[string]jsontext.Value `json:"allocationEntries"`
		Others     object                    `json:",embed"` //nolint:staticcheck // an option of this JSON library, which the linter does not know
	}
	if err := d.unwrap(file, "checksum", &document); err != nil {
		return err
	}
	entries := document.Entries
	switch {
	case document.Entries != nil:
		d.Layout = "1.33-1.37"
	case document.OldEntries != nil:
		d.Layout = "1.32"
		entries = document.OldEntries
	case len(document.Others) > 0:
		return errLayout
	}
	d.Pods = slices.Grow(d.Pods, min(len(entries), maxEntries))
	for _, uid := range slices.Sorted(maps.Keys(entries)) {
		decodePod := func() error { return d.decodePodSizes(uid, entries[uid]) }
		if err := d.addOnce(uid, entries[uid], decodePod); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) decodePodSizes(uid string, encoded []byte) error {
	var sizes podSizes
	var into any = &sizes
	if d.Layout == "1.32" {
		into = &sizes.ContainerResources
	}
	if json.Unmarshal(encoded, into) != nil {
		return errLayout
	}
	return d.addPod(snapshot.CheckpointEntry{UID: uid}, sizes)
}

// addOnce appends the pod that these bytes hold. Unless the last version had it, decode must append it. A known pod is
// spent too, so that the cache changes no result.
func (d *decoder) addOnce(uid string, encoded []byte, decode func() error) error {
	sum := d.cache.sumOf(uid, encoded)
	if pod := d.before[sum]; pod != nil {
		d.Pods = append(d.Pods, *pod)
		d.cache.pods[sum] = pod
		return d.spend(entriesOf(pod))
	}
	if err := decode(); err != nil {
		return err
	}
	pod := new(d.Pods[len(d.Pods)-1])
	if d.Problem == "" { // a pod with a problem must report it each time
		d.cache.pods[sum] = pod
	}
	return d.spend(entriesOf(pod))
}

// addPod appends a pod. A quantity that is out of range costs only itself, since any user can put one in a pod.
func (d *decoder) addPod(pod snapshot.CheckpointEntry, written podSizes) error {
	if written.parts() > maxEntries {
		return errBudget
	}
	var malformed error
	amount := func(resource, text string) snapshot.Amount {
		if text == "" {
			return snapshot.Unset
		}
		amount, err := sizes.ParseAmount(resource, text)
		if errors.Is(err, sizes.ErrQuantitySyntax) {
			malformed = err
		} else if err != nil {
			d.Problem = fmt.Sprintf("%v, and is left out (%s of pod %.36q)", err, resource, pod.UID)
		}
		return amount
	}
	size := func(from requirements) (size snapshot.Size) {
		for _, field := range snapshot.Fields() {
			list := from.Requests
			if field.IsLimit() {
				list = from.Limits
			}
			size[field] = amount(field.Resource(), list[field.Resource()])
		}
		return size
	}
	if written.PodLevelResources != nil {
		pod.Size = size(*written.PodLevelResources)
	}
	pod.Containers = make([]snapshot.CheckpointEntry, 0, len(written.ContainerResources))
	for name, container := range written.ContainerResources {
		pod.Containers = append(pod.Containers, snapshot.CheckpointEntry{Name: name, Size: size(container)})
	}
	for name, limit := range written.EmptyDirVolumeLimits {
		pod.Volumes = append(pod.Volumes, snapshot.CheckpointEntry{Name: name, Size: snapshot.Size{snapshot.MemoryLimit: amount(snapshot.ResourceMemory, limit)}})
	}
	sortByName(pod.Containers)
	sortByName(pod.Volumes)
	d.Pods = append(d.Pods, pod)
	return malformed
}
