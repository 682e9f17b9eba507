package topology

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// maxLocated bounds the reads for a plugin with very many IDs. No machine has so many PCI functions.
const maxLocated = 8192

// Locator finds the PCI address and the NUMA node of the devices whose IDs lead to them.
type Locator struct {
	sysfs string
	// listing and allocatable are what last was made from.
	listing     *polldata.Listing
	allocatable *snapshot.Holding
	last        *polldata.Locations
	// known has each ID that was looked up. One that sysfs does not have has no address.
	known map[[2]string]snapshot.DeviceLocation
}

// NewLocator returns a Locator that reads the sysfs mounted at the given path.
func NewLocator(sysfs string) *Locator { return &Locator{sysfs: sysfs, last: &polldata.Locations{}} }

// Read returns the same pointer while the same devices are offered or held. Either argument may be nil.
func (l *Locator) Read(listing *polldata.Listing, allocatable *snapshot.Holding) *polldata.Locations {
	if listing == l.listing && allocatable == l.allocatable {
		return l.last
	}
	before := l.known
	l.listing, l.allocatable, l.known = listing, allocatable, map[[2]string]snapshot.DeviceLocation{}
	var offered snapshot.Holding
	if allocatable != nil {
		offered = *allocatable
	}
	l.add(offered, offered, before)
	for i := 0; listing != nil && i < len(listing.Pods); i++ {
		for _, container := range listing.Pods[i].Containers() {
			l.add(container.Holding, offered, before)
		}
	}
	found := slices.DeleteFunc(slices.SortedFunc(maps.Values(l.known), snapshot.DeviceLocation.Compare), func(location snapshot.DeviceLocation) bool {
		return location.PCIAddress == ""
	})
	if !reflect.DeepEqual(found, l.last.Devices) {
		l.last = &polldata.Locations{Devices: found}
	}
	return l.last
}

func (l *Locator) add(devices, offered snapshot.Holding, before map[[2]string]snapshot.DeviceLocation) {
	for _, group := range devices.Devices {
		// Indexes and places count from 0, and IOMMU group 0 is never a device to pass through.
		isCounted := polldata.HasDevice(offered.DevicesOf(group.Resource), snapshot.Device{ID: "0"}) || group.Resource == "nvidia.com/gpu"
		for _, device := range group.Devices {
			parent, form := device.Parent(group.Resource)
			isGroup := !isCounted && form == snapshot.WholeDevice && snapshot.MayBeIOMMUGroup(parent)
			if (!isGroup && (!snapshot.IsPCIAddress(parent) || !device.NUMA.IsEmpty())) || len(l.known) == maxLocated {
				continue
			}
			key := [2]string{group.Resource, parent}
			if _, done := l.known[key]; done {
				continue
			}
			location, found := before[key]
			if !found {
				location = l.locate(group.Resource, parent, isGroup)
			}
			l.known[key] = location
		}
	}
}

func (l *Locator) locate(resource, id string, isGroup bool) snapshot.DeviceLocation {
	location := snapshot.DeviceLocation{Resource: resource, ParentID: id, PCIAddress: id}
	if isGroup {
		location.PCIAddress = l.passedThrough(id)
	}
	text, _ := input.ReadFile(filepath.Join(l.sysfs, "bus", "pci", "devices", strings.ToLower(location.PCIAddress), "numa_node"), maxFileSize)
	location.NUMA, _ = snapshot.ParseIDSet(string(text)) // the kernel's -1 is no list, and means none
	return location
}

// passedThrough returns the first function of an IOMMU group that no driver of the host's has taken.
func (l *Locator) passedThrough(group string) string {
	dir := filepath.Join(l.sysfs, "kernel", "iommu_groups", group, "devices")
	functions, _ := os.ReadDir(dir)
	for _, function := range functions {
		driver, err := os.Readlink(filepath.Join(dir, function.Name(), "driver"))
		if snapshot.IsPCIAddress(function.Name()) && (err != nil || strings.Contains(filepath.Base(driver), "vfio")) {
			return function.Name()
		}
	}
	return ""
}
