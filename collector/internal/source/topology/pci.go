package topology

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// maxLocated bounds the reads for a plugin with very many IDs. No machine has so many PCI functions.
const maxLocated = 8192

// Locator finds the PCI address and the NUMA node of the devices whose IDs lead to them.
type Locator struct {
	sysfs string
	// wanted has the devices to look up, of this listing and these offers.
	wanted      map[deviceID]bool
	listing     *polldata.Listing
	allocatable *snapshot.Holding
	last        *polldata.Locations
}

// deviceID is a PCI address, or the number of an IOMMU group.
type deviceID struct {
	resource, id string
	isGroup      bool
}

// NewLocator returns a Locator that reads the sysfs mounted at the given path.
func NewLocator(sysfs string) *Locator { return &Locator{sysfs: sysfs, last: &polldata.Locations{}} }

// Read returns the same pointer while nothing differs. Either argument may be nil.
//
// It looks each device up anew, since a function or a group can be made again under the ID that it had.
func (l *Locator) Read(listing *polldata.Listing, allocatable *snapshot.Holding) *polldata.Locations {
	if listing != l.listing || allocatable != l.allocatable {
		l.listing = listing
		l.allocatable = allocatable
		l.wanted = devicesToLocate(listing, ptr.Deref(allocatable, snapshot.Holding{}))
	}
	var found []snapshot.DeviceLocation
	for device := range l.wanted {
		if location := l.locate(device); location.PCIAddress != "" {
			found = append(found, location)
		}
	}
	slices.SortFunc(found, snapshot.DeviceLocation.Compare)
	if !reflect.DeepEqual(found, l.last.Devices) {
		l.last = &polldata.Locations{Devices: found}
	}
	return l.last
}

func devicesToLocate(listing *polldata.Listing, offered snapshot.Holding) map[deviceID]bool {
	wanted := map[deviceID]bool{}
	addDevices(wanted, offered, offered)
	for i := 0; listing != nil && i < len(listing.Pods); i++ {
		for _, container := range listing.Pods[i].Containers() {
			addDevices(wanted, container.Holding, offered)
		}
	}
	return wanted
}

func addDevices(wanted map[deviceID]bool, devices, offered snapshot.Holding) {
	for _, group := range devices.Devices {
		// Indexes and places count from 0, and IOMMU group 0 is never a device to pass through.
		isCounted := snapshot.HasDevice(offered.DevicesOf(group.Resource), snapshot.Device{ID: "0"}) || group.Resource == "nvidia.com/gpu"
		for _, device := range group.Devices {
			parent, form := device.Parent(group.Resource)
			isGroup := !isCounted && form == snapshot.WholeDevice && snapshot.MayBeIOMMUGroup(parent)
			lacksNode := device.NUMA.IsEmpty() && snapshot.IsPCIAddress(parent)
			if (isGroup || lacksNode) && len(wanted) < maxLocated {
				wanted[deviceID{group.Resource, parent, isGroup}] = true
			}
		}
	}
}

func (l *Locator) locate(device deviceID) snapshot.DeviceLocation {
	location := snapshot.DeviceLocation{Resource: device.resource, ParentID: device.id, PCIAddress: device.id}
	if device.isGroup {
		location.PCIAddress = l.passedThrough(device.id)
	}
	if location.PCIAddress == "" {
		return location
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
