package topology

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness"
)

type files = map[string]string

func write(t *testing.T, dir string, written files) {
	t.Helper()
	for name, text := range written {
		path := filepath.Join(dir, name)
		harness.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		harness.Must(t, os.WriteFile(path, []byte(text+"\n"), 0o600))
	}
}

func TestAnOldReaderAgreesWithANewOne(t *testing.T) {
	for name, change := range map[string]files{
		"a NUMA node with no CPU comes online": {"node/online": "0-1", "node/node1/cpulist": ""},
		"a CPU moves to another NUMA node":     {"node/node0/cpulist": "0"},
		"a CPU goes offline":                   {"cpu/online": "1", "cpu/cpu1/topology/thread_siblings_list": "1"},
		"a socket shows":                       {"cpu/cpu1/topology/physical_package_id": "3"},
		"a cache shows":                        {"cpu/cpu1/cache/index3/shared_cpu_list": "0-1"},
		"memory shows":                         {"node/node0/meminfo": "Node 0 MemTotal: 4 kB"},
		"a size of huge pages shows":           {"node/node0/hugepages/hugepages-2048kB/nr_hugepages": "2"},
	} {
		sysfs := t.TempDir()
		system := filepath.Join(sysfs, "devices", "system")
		write(t, system, files{
			"cpu/online": "0-1", "node/online": "0", "node/node0/cpulist": "0-1",
			"cpu/cpu0/topology/thread_siblings_list": "0-1", "cpu/cpu1/topology/thread_siblings_list": "0-1",
		})
		old := NewReader(sysfs)
		before, _ := old.Read(t.Context())
		if again, _ := old.Read(t.Context()); again != before {
			t.Fatal("an unchanged machine was read as changed")
		}
		write(t, system, change)
		got, failure := old.Read(t.Context())
		want, _ := NewReader(sysfs).Read(t.Context())
		if failure != nil || reflect.DeepEqual(got, before) || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v and the failure %v, want %+v", name, got, failure, want)
		}
	}
}

func TestADeviceIsLookedUpAgain(t *testing.T) {
	const address, other = "0000:3b:02.0", "0000:3b:02.1"
	sysfs := t.TempDir()
	locator := NewLocator(sysfs)
	offered := &snapshot.Holding{Devices: []snapshot.DeviceGroup{{Resource: "a/group", Devices: []snapshot.Device{{ID: "17"}}}, {Resource: "a/vf", Devices: []snapshot.Device{{ID: address}}}}}
	for _, step := range []struct {
		written files
		want    string
	}{
		{nil, address + " on ;"},
		{files{"bus/pci/devices/" + address + "/numa_node": "1"}, address + " on 1;"},
		{files{"bus/pci/devices/" + address + "/numa_node": "0"}, address + " on 0;"},
		{files{"kernel/iommu_groups/17/devices/" + other + "/class": ""}, other + " on ;" + address + " on 0;"},
	} {
		write(t, sysfs, step.written)
		read, got := locator.Read(nil, offered), ""
		for _, device := range read.Devices {
			got += device.PCIAddress + " on " + device.NUMA.String() + ";"
		}
		if got != step.want || locator.Read(nil, offered) != read {
			t.Errorf("got %q, want %q in a reading that stays the same", got, step.want)
		}
	}
}
