package checkpoint

import (
	"cmp"

	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Field numbers in k8s.io/api/core/v1. The tests encode with the generated code, which holds these to it.
const (
	listItems            = 2
	podMetadata, podSpec = 1, 2

	metadataName, metadataNamespace, metadataUID = 1, 3, 5

	specVolumes, specContainers, specInitContainers, specResources = 1, 2, 20, 40

	containerName, containerResources  = 1, 8
	resourcesLimits, resourcesRequests = 1, 2
	mapKey, mapValue, quantityText     = 1, 2, 1

	volumeName, volumeSource, sourceEmptyDir = 1, 2, 2
	emptyDirMedium, emptyDirSizeLimit        = 1, 2
)

// decodePodList reads the layout of Kubernetes 1.38. It ignores "entries", the copy for rollback that is due to go.
func (d *decoder) decodePodList(file object) error {
	var version string
	if file.get("version", &version) != nil || version != "v2" {
		return errVersion
	}
	d.Layout = "1.38"
	var document object
	if err := d.unwrap(file, "checksum", &document); err != nil {
		return err
	}
	var podList []byte
	if document.get("podList", &podList) != nil || (len(document) > 0 && !document.has("podList")) {
		return errLayout
	}
	var wire specWire
	for item := range wire.Each(podList, listItems) {
		metadata := wire.Last(item.Bytes, podMetadata).Bytes
		pod := snapshot.CheckpointEntry{
			UID:       wire.Last(metadata, metadataUID).Text(),
			Namespace: wire.Last(metadata, metadataNamespace).Text(),
			Name:      wire.Last(metadata, metadataName).Text(),
		}
		if err := d.addOnce(pod.UID, item.Bytes, func() error {
			return cmp.Or(d.addPod(pod, wire.sizes(wire.Last(item.Bytes, podSpec).Bytes)), wire.Err)
		}); err != nil {
			return err
		}
	}
	return wire.Err
}

// specWire picks the sizes out of a pod's spec, and never builds the rest.
type specWire struct{ input.Wire }

func (w *specWire) sizes(spec []byte) podSizes {
	sizes := podSizes{ContainerResources: map[string]requirements{}, EmptyDirVolumeLimits: map[string]string{}}
	for field := range w.Fields(spec) {
		if sizes.parts() > maxEntries { // addPod refuses it
			break
		}
		switch field.Number {
		case specContainers, specInitContainers:
			sizes.ContainerResources[w.Last(field.Bytes, containerName).Text()] = w.requirements(w.Last(field.Bytes, containerResources).Bytes)
		case specResources:
			sizes.PodLevelResources = new(w.requirements(field.Bytes))
		case specVolumes:
			emptyDir := w.Last(w.Last(field.Bytes, volumeSource).Bytes, sourceEmptyDir).Bytes
			limit := w.Last(w.Last(emptyDir, emptyDirSizeLimit).Bytes, quantityText).Text()
			if limit != "" && w.Last(emptyDir, emptyDirMedium).Text() == "Memory" {
				sizes.EmptyDirVolumeLimits[w.Last(field.Bytes, volumeName).Text()] = limit
			}
		}
	}
	return sizes
}

func (w *specWire) requirements(message []byte) requirements {
	found := requirements{Requests: map[string]string{}, Limits: map[string]string{}}
	for field := range w.Fields(message) {
		var list map[string]string
		switch field.Number {
		case resourcesRequests:
			list = found.Requests
		case resourcesLimits:
			list = found.Limits
		default:
			continue
		}
		if resource := string(w.Last(field.Bytes, mapKey).Bytes); resource == snapshot.ResourceCPU || resource == snapshot.ResourceMemory {
			list[resource] = w.Last(w.Last(field.Bytes, mapValue).Bytes, quantityText).Text()
		}
	}
	return found
}
