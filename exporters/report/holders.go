package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/words"
)

const (
	maxIDsOfHolder   = 4
	maxIDsOfOnePod   = 32
	maxRowsOfHolding = 32
)

// holder is a container that holds something, or a pod that holds more than its containers do.
type holder struct {
	Pod       snapshot.PodRef
	Container string
	// Key stands for the holder in the CPU map. It is empty for one without CPUs.
	Key string
	// Hue tells neighbours in the CPU map apart.
	Hue int

	holding     snapshot.Holding
	unavailable []snapshot.UnavailableDevice
	misaligned  bool
}

// Name is for the page too.
func (h *holder) Name() string { return h.Pod.String() + " " + cmp.Or(h.Container, words.WholePod) }

// hues is the number of colours that the page defines.
const hues = 8

func holdersOf(pods []snapshot.Pod) (holders []*holder) {
	for i := range pods {
		pod := &pods[i]
		if holdsBeyondContainers(pod) {
			holders = append(holders, &holder{Pod: pod.PodRef, holding: snapshot.Holding{CPUs: pod.CPUs, Memory: pod.Memory}})
		}
		for j := range pod.Containers {
			if c := &pod.Containers[j]; !c.Holding.IsZero() {
				holders = append(holders, &holder{
					Pod: pod.PodRef, Container: c.Name,
					holding: c.Holding, unavailable: c.Unavailable, misaligned: c.NUMAAligned != nil && !*c.NUMAAligned,
				})
			}
		}
	}
	return holders
}

func holdsBeyondContainers(pod *snapshot.Pod) bool {
	cpus, bytes := pod.CPUs.CPUSet, totalBytes(pod.Memory)
	for i := range pod.Containers {
		cpus = cpus.Difference(pod.Containers[i].Holding.CPUs.CPUSet)
		bytes -= totalBytes(pod.Containers[i].Holding.Memory)
	}
	return !cpus.IsEmpty() || bytes > 0
}

func totalBytes(blocks []snapshot.MemoryBlock) (bytes int64) {
	for _, block := range blocks {
		bytes += block.Bytes
	}
	return bytes
}

// keyedHolders names the holders of CPUs A to Z, then AA and onward.
func keyedHolders(snap *snapshot.Snapshot) []*holder {
	holders, keyed := holdersOf(snap.Pods), 0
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

func noHoldersText(snap *snapshot.Snapshot) string {
	if knowsHolders(snap) {
		return "No devices, exclusive CPUs or pinned memory are held."
	}
	return "Unknown: the podresources source is down."
}

func holdersTable(snap *snapshot.Snapshot, holders []*holder) *table {
	t := newTable("", "Pod", "Container", "Resource", "NUMA", "Holds")
	for _, h := range holders {
		t.addGroup([]cell{{h.Key, toneStrong}, plain(h.Pod.String()), plain(cmp.Or(h.Container, words.WholePod))}, h.rows(snap.CPUs, maxIDsOfHolder))
	}
	return t
}

// misalignedText is empty if every holder is aligned.
func misalignedText(holders []*holder) string {
	var names []string
	for _, h := range holders {
		if h.misaligned {
			names = append(names, h.Name())
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "Not within one NUMA node: " + words.FirstOf(names, words.MaxNamesInSentence, words.Itself) + "."
}

// rows gives the resource, its NUMA nodes and what is held of it.
func (h *holder) rows(cpus []snapshot.CPU, maxIDs int) (rows [][]cell) {
	omitted := 0
	add := func(resourceName string, numa snapshot.IDSet, held string) {
		if len(rows) == maxRowsOfHolding {
			omitted++
			return
		}
		nodes := plain(numa.String())
		if numa.IsEmpty() {
			nodes = faint(words.Unknown)
		}
		rows = append(rows, []cell{plain(words.Clip(resourceName, words.MaxNameRunes)), nodes, plain(held)})
	}
	if held := h.holding.CPUs; !held.IsEmpty() {
		numa := nodesOf(cpus, func(cpu snapshot.CPU) (snapshot.IDSet, bool) { return cpu.NUMA, held.Contains(cpu.ID) })
		add(snapshot.ResourceCPU, numa, words.CPUs(held))
	}
	for _, block := range h.holding.Memory {
		add(block.Resource, block.NUMA, words.Bytes(block.Bytes))
	}
	for _, group := range h.holding.Devices {
		numa := nodesOf(group.Devices, func(d snapshot.Device) (snapshot.IDSet, bool) { return d.NUMA, true })
		add(group.Resource, numa, deviceIDs(group, maxIDs))
	}
	for rest := h.holding.DRA; len(rest) > 0; {
		end := 1
		for end < len(rest) && rest[end].Claim == rest[0].Claim {
			end++
		}
		add("claim "+rest[0].Claim, snapshot.IDSet{}, words.FirstOf(rest[:end], maxIDs, draName))
		rest = rest[end:]
	}
	if omitted > 0 {
		rows = append(rows, []cell{faint(fmt.Sprintf("and %d more", omitted))})
	}
	return rows
}

func nodesOf[T any](items []T, nodes func(T) (numa snapshot.IDSet, counts bool)) (all snapshot.IDSet) {
	for _, item := range items {
		if numa, counts := nodes(item); counts && !numa.IsSubsetOf(all.CPUSet) {
			all.CPUSet = all.Union(numa.CPUSet)
		}
	}
	return all
}

func draName(device snapshot.DRADevice) string {
	if device.Device == "" {
		return cmp.Or(device.CDIDevice, words.Unknown)
	}
	return strings.Join([]string{device.Driver, device.Pool, device.Device}, "/")
}

func deviceIDs(group snapshot.DeviceGroup, limit int) string {
	var ids []string
	for _, device := range group.Devices[:min(len(group.Devices), limit)] {
		ids = append(ids, words.Clip(device.ID, words.MaxNameRunes))
	}
	return words.AndMore(ids, group.Count())
}
