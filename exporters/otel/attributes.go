package otel

import (
	"cmp"
	"fmt"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// These bound the queue's memory, and keep a batch well under a collector's usual limit of 4 MiB.
const (
	maxTextBytes  = 1024
	maxListBytes  = 2048
	maxListItems  = 64
	maxSizeEvents = 16
)

// clip returns bounded, valid UTF-8: one invalid string would fail the encoding of its whole batch.
func clip(text string) string {
	if len(text) > maxTextBytes {
		return strings.ToValidUTF8(text[:maxTextBytes], "") + "…"
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// clipList keeps the first items that fit.
func clipList(items []string) (kept []string) {
	bytes := 0
	for _, item := range items {
		if len(kept) == maxListItems || bytes >= maxListBytes {
			break
		}
		item = clip(item)
		kept = append(kept, item)
		bytes += len(item)
	}
	return kept
}

func holderAttributes(pod snapshot.PodRef, workload snapshot.Workload, container string) []attribute.KeyValue {
	attributes := []attribute.KeyValue{semconv.K8SNamespaceName(clip(pod.Namespace)), semconv.K8SPodName(clip(pod.Name))}
	attributes = appendText(attributes, semconv.K8SPodUIDKey, pod.UID)
	switch workload.Type { // the conventions name no other kind
	case "deployment", "statefulset", "daemonset", "job", "replicaset", "replicationcontroller":
		attributes = appendText(attributes, attribute.Key("k8s."+workload.Type+".name"), workload.Name)
	}
	return appendText(attributes, semconv.K8SContainerNameKey, container)
}

func appendText(attributes []attribute.KeyValue, key attribute.Key, text string) []attribute.KeyValue {
	if text == "" {
		return attributes
	}
	return append(attributes, key.String(clip(text)))
}

func appendList(attributes []attribute.KeyValue, key attribute.Key, items []string) []attribute.KeyValue {
	if len(items) == 0 {
		return attributes
	}
	return append(attributes, key.StringSlice(clipList(items)))
}

func stateAttributes(state snapshot.ResizeState) []attribute.KeyValue {
	attributes := []attribute.KeyValue{attribute.String("podresources.resize.state", string(state.Name))}
	attributes = appendText(attributes, "podresources.resize.cause", string(state.Cause))
	attributes = appendText(attributes, "podresources.resize.message", state.Message)
	if lack := state.Shortfall; lack.Amount > 0 {
		attributes = append(attributes,
			attribute.String("podresources.resize.shortfall.resource", clip(lack.Resource)),
			attribute.Int64("podresources.resize.shortfall.amount", lack.Amount))
	}
	return attributes
}

// changesAttribute words the changes for a person; sizeAttributes has the same as numbers.
func changesAttribute(changes []snapshot.SizeChange) attribute.KeyValue {
	var lines []string
	for _, change := range changes {
		subject := cmp.Or(change.Container, "pod")
		if change.Volume != "" {
			subject = "volume " + change.Volume
		}
		for _, field := range snapshot.Fields() {
			if from, to := change.Old[field], change.New[field]; from != to && to != snapshot.Unknown {
				lines = append(lines, fmt.Sprintf("%s: %s %s to %s", subject, field, amountText(field, from), amountText(field, to)))
			}
		}
	}
	return attribute.StringSlice("podresources.resize.changes", clipList(lines))
}

func amountText(field snapshot.Field, amount snapshot.Amount) string {
	if amount == snapshot.Unknown {
		return "unknown"
	}
	return words.Amount(field, amount)
}

func sizeAttributes(change snapshot.SizeChange) []attribute.KeyValue {
	attributes := appendText(nil, semconv.K8SContainerNameKey, change.Container)
	attributes = appendText(attributes, semconv.K8SVolumeNameKey, change.Volume)
	for _, field := range snapshot.Fields() {
		name := field.String() + "_bytes"
		if field.Resource() == snapshot.ResourceCPU {
			name = field.String() + "_millicores"
		}
		if amount := change.Old[field]; amount.IsSet() {
			attributes = append(attributes, attribute.Int64("podresources.resize.old."+name, int64(amount)))
		}
		if amount := change.New[field]; amount.IsSet() {
			attributes = append(attributes, attribute.Int64("podresources.resize.new."+name, int64(amount)))
		}
	}
	return attributes
}

func holdingAttributes(holding snapshot.Holding, numa snapshot.IDSet) []attribute.KeyValue {
	var resources, devices, draDevices, memory []string
	deviceCount := 0
	for _, group := range holding.Devices {
		resources = append(resources, group.Resource)
		deviceCount += len(group.Devices)
		for _, device := range group.Devices[:min(len(group.Devices), maxListItems-len(devices))] {
			devices = append(devices, group.Resource+"="+device.ID)
		}
	}
	for _, device := range holding.DRA[:min(len(holding.DRA), maxListItems)] {
		name := device.CDIDevice
		if device.Device != "" {
			name = device.Driver + "/" + device.Pool + "/" + device.Device
		}
		draDevices = append(draDevices, device.Claim+"="+name)
	}
	for _, block := range holding.Memory {
		text := block.Resource + "=" + resource.NewQuantity(block.Bytes, resource.BinarySI).String()
		if !block.NUMA.IsEmpty() {
			text += " on " + block.NUMA.String()
		}
		memory = append(memory, text)
	}

	attributes := appendText(nil, "podresources.allocation.numa_nodes", numa.String())
	if deviceCount > 0 {
		attributes = append(attributes,
			attribute.StringSlice("podresources.allocation.device_resources", clipList(resources)),
			attribute.StringSlice("podresources.allocation.devices", clipList(devices)),
			attribute.Int("podresources.allocation.device_count", deviceCount))
	}
	if len(draDevices) > 0 {
		attributes = append(attributes,
			attribute.StringSlice("podresources.allocation.dra_devices", clipList(draDevices)),
			attribute.Int("podresources.allocation.dra_device_count", len(holding.DRA)))
	}
	if !holding.CPUs.IsEmpty() {
		attributes = append(attributes,
			attribute.String("podresources.allocation.cpuset", clip(holding.CPUs.String())),
			attribute.Int("podresources.allocation.cpu_count", holding.CPUs.Size()))
	}
	return appendList(attributes, "podresources.allocation.memory", memory)
}
