package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/text"
)

// How many devices are named: of one holder among many, and of one pod alone.
const (
	MaxIDsOfHolder   = 4
	MaxIDsOfOnePod   = 32
	maxRowsOfHolding = 32
)

// Holder is a container that holds something, or a pod that holds more than its containers do.
type Holder struct {
	Pod       snapshot.PodRef
	Container string
	// Key stands for the holder in the CPU map. It is empty for one without CPUs.
	Key string
	// Hue tells neighbours in the CPU map apart.
	Hue int

	holding snapshot.Holding
	// container is empty for a pod, and for an init container that the kubelet does not list.
	container *snapshot.Container
	// keptDevices are those of init containers, whose IDs are unknown.
	keptDevices snapshot.KeptResource
}

// Name is the pod and the container.
func (h *Holder) Name() string { return h.Pod.String() + " " + h.Container }

// hues is the number of colours that the page defines.
const hues = 8

func holdersOf(pods []snapshot.Pod) (holders []*Holder) {
	none := &snapshot.Container{}
	for i := range pods {
		pod := &pods[i]
		if pod.HoldsBeyondContainers() {
			holders = append(holders, &Holder{Pod: pod.PodRef, Container: words.WholePod, holding: snapshot.Holding{CPUs: pod.CPUs, Memory: pod.Memory}, container: none})
		}
		for j := range pod.Containers {
			if c := &pod.Containers[j]; !c.Holding.IsZero() || !c.KernelCPUs.IsEmpty() {
				holders = append(holders, &Holder{Pod: pod.PodRef, Container: cmp.Or(c.Name, words.WholePod), holding: c.Holding, container: c})
			}
		}
		for _, kept := range pod.KeptByInit {
			h := &Holder{Pod: pod.PodRef, Container: strings.TrimSpace(kept.Container + " (init)"), holding: snapshot.Holding{CPUs: kept.CPUs}, container: none}
			if kept.Resource != snapshot.ResourceCPU {
				h.keptDevices = kept
			}
			holders = append(holders, h)
		}
	}
	return holders
}

// keyedHolders names the holders of CPUs A to Z, then AA and onward.
func keyedHolders(snap *snapshot.Snapshot) []*Holder {
	holders := holdersOf(snap.Pods)
	keyed := 0
	for _, h := range holders {
		if h.holding.CPUs.IsEmpty() {
			continue
		}
		for n := keyed; n >= 0; n = n/26 - 1 {
			h.Key = string(rune('A'+n%26)) + h.Key
		}
		h.Hue = keyed % hues
		keyed++
	}
	return holders
}

// holdingSection leaves out a table of holders that is known to be empty.
func holdingSection(snap *snapshot.Snapshot, title string, t *text.Table, holders []*Holder) text.Section {
	section := text.Section{Title: title, Table: t, Notes: append(misalignedText(holders), lastReadText(snap, snapshot.SourcePodResources))}
	if !snap.KnowsHolders() {
		section.IfEmpty = "Unknown: the podresources source is down."
	}
	return section
}

func holdersSection(snap *snapshot.Snapshot, holders []*Holder) text.Section {
	t := text.NewTable("", "Pod", "Container", "Resource", "NUMA", "Holds")
	for _, h := range holders {
		t.AddGroup([]text.Cell{text.Strong(h.Key), text.Plain(h.Pod.String()), text.Plain(h.Container)}, h.rows(snap.CPUs, MaxIDsOfHolder))
	}
	return holdingSection(snap, "Holders", t, holders)
}

// heldSection is holdersSection for one pod.
func heldSection(snap *snapshot.Snapshot, pod *snapshot.Pod) text.Section {
	t := text.NewTable("Container", "Resource", "NUMA", "Holds")
	holders := holdersOf([]snapshot.Pod{*pod})
	for _, h := range holders {
		t.AddGroup([]text.Cell{text.Plain(h.Container)}, h.rows(snap.CPUs, MaxIDsOfOnePod))
	}
	return holdingSection(snap, "Holds", t, holders)
}

// rows gives the resource, its NUMA nodes and what is held of it.
func (h *Holder) rows(cpus []snapshot.CPU, maxIDs int) (rows [][]text.Cell) {
	add := func(resourceName string, numa snapshot.IDSet, held string) {
		nodes := text.Plain(numa.String())
		if numa.IsEmpty() {
			nodes = text.Faint(words.Unknown)
		}
		rows = append(rows, []text.Cell{text.Plain(words.Name(resourceName)), nodes, text.Plain(held)})
	}
	addCPUs := func(held snapshot.IDSet, remark string) {
		if !held.IsEmpty() {
			add(snapshot.ResourceCPU, snapshot.Holding{CPUs: held}.NUMANodes(cpus), words.CPUs(held)+remark)
		}
	}
	addCPUs(h.holding.CPUs, "")
	addCPUs(h.container.KernelCPUs, ", pinned by something other than the kubelet")
	if kept := h.keptDevices; kept.Count > 0 {
		add(kept.Resource, snapshot.IDSet{}, words.Counted(int(kept.Count), "device")+", kept until the pod ends")
	}
	for _, block := range h.holding.Memory {
		add(block.Resource, block.NUMA, words.Bytes(block.Bytes))
	}
	for _, group := range h.holding.Devices {
		numa := snapshot.Holding{Devices: []snapshot.DeviceGroup{group}}.NUMANodes(nil)
		add(group.Resource, numa, deviceIDs(group, maxIDs)+sharesText(h.container.Shares, group.Resource, maxIDs))
	}
	for rest := h.holding.DRA; len(rest) > 0; {
		end := 1
		for end < len(rest) && rest[end].Claim == rest[0].Claim {
			end++
		}
		add("claim "+rest[0].Claim, snapshot.IDSet{}, words.FirstOf(rest[:end], maxIDs, draName)+sharesText(h.container.Shares, rest[0].Driver, maxIDs))
		rest = rest[end:]
	}
	if omitted := len(rows) - maxRowsOfHolding; omitted > 0 {
		rows = append(rows[:maxRowsOfHolding], []text.Cell{text.Faint(fmt.Sprintf("and %d more", omitted))})
	}
	return rows
}

// sharesText names the devices of a resource of which a container has only a part, as in " (50% of GPU-a0)".
func sharesText(shares []snapshot.DeviceShare, resourceName string, limit int) string {
	parts := slices.DeleteFunc(slices.Clone(shares), func(share snapshot.DeviceShare) bool { return share.Resource != resourceName || share.Share == 1 })
	if len(parts) == 0 {
		return ""
	}
	return " (" + words.FirstOf(parts, limit, func(share snapshot.DeviceShare) string {
		return fmt.Sprintf("%.3g%% of %s", 100*share.Share, share.ParentID)
	}) + ")"
}

func draName(device snapshot.DRADevice) string {
	if device.Device == "" {
		return cmp.Or(device.CDIDevice, words.Unknown)
	}
	return device.Driver + "/" + device.Pool + "/" + device.Device
}

func deviceIDs(group snapshot.DeviceGroup, limit int) string {
	var ids []string
	for _, device := range group.Devices[:min(len(group.Devices), limit)] {
		ids = append(ids, words.Name(device.ID))
	}
	return words.AndMore(ids, group.Count())
}
