package startup

import (
	"maps"
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const gib = 1 << 30

func ids(list string) snapshot.IDSet {
	set, err := snapshot.ParseIDSet(list)
	if err != nil {
		panic(err)
	}
	return set
}

func memoryOn(node int, bytes int64) snapshot.MemoryBlock {
	return snapshot.MemoryBlock{Resource: snapshot.ResourceMemory, Bytes: bytes, NUMA: snapshot.NewIDSet(node)}
}

// soundNode has CPUs 0-7 on two NUMA nodes, of which 0-1 are reserved and 2-3 pinned. CPUs 2n and 2n+1 share a core.
func soundNode() Node {
	totals := []snapshot.MemoryBlock{memoryOn(0, 8*gib), memoryOn(1, 8*gib)}
	machine := &Machine{Online: ids("0-7"), Nodes: ids("0-1"), TotalMemory: totals}
	for id := range 8 {
		machine.CPUs = append(machine.CPUs, snapshot.CPU{ID: id, Core: id / 2, NUMA: snapshot.NewIDSet(id / 4)})
	}
	settings := Settings{CPUPolicy: "static", ReservedCPUs: "0-1", MemoryPolicy: "Static", KubeMemory: "968884224"}
	settings.SetReservedMemory([]snapshot.MemoryBlock{memoryOn(0, gib)})
	running := DefaultSettings()
	maps.Copy(running, settings)
	return Node{
		CPUState: &snapshot.CheckpointContents{
			Checkpoint: snapshot.Checkpoint{File: "cpu"}, Policy: "static", SharedPool: new(ids("0-1,4-7")),
			Pods: []snapshot.CheckpointEntry{{CPUs: ids("2-3")}},
		},
		MemoryState: &snapshot.CheckpointContents{
			Checkpoint: snapshot.Checkpoint{File: "memory"}, Policy: "Static", TotalByNode: totals,
			ReservedByNode: []snapshot.MemoryBlock{memoryOn(0, gib)},
		},
		Machine: machine, AllocatableCPUs: ids("2-7"), KubeletAnswers: true, Running: running,
		Config: ConfigVersions{Settings: maps.Clone(settings), AtStart: maps.Clone(settings), EverSet: settings},
	}
}

func TestCPUFileRefusal(t *testing.T) {
	for _, c := range []struct{ pool, assigned, want string }{
		{"0-1", "2-3", ""},
		{"", "", ""},
		{"0-2", "2-3", "CPUs 2 are both pinned and in the shared pool"},
		{"", "2-3", "the shared pool is empty"},
	} {
		if got := CPUFileRefusal(ids(c.pool), ids(c.assigned)); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestCPUStateRefusal(t *testing.T) {
	kubeletDown := func(n *Node) {
		n.KubeletAnswers = false
		n.AllocatableCPUs = snapshot.IDSet{}
	}
	for name, c := range map[string]struct {
		pool   string
		change func(*Node)
		want   string
	}{
		"sound":                    {"0-1,4-7", nil, ""},
		"a new file":               {"", nil, ""},
		"a CPU has gone":           {"0-1,4-8", nil, "it has CPUs 8, which are not online on this machine"},
		"an unknown machine":       {"0-1,4-8", func(n *Node) { n.Machine = nil }, ""},
		"strict reservation":       {"4-7", nil, ""},
		"half of the reserved":     {"0,4-7", nil, "it lacks CPUs 1 of this machine"},
		"a leak, which is its own": {"0-1,4-6", nil, ""},
		"a larger machine":         {"0-1,4-5", kubeletDown, "it lacks CPUs 6-7 of this machine, which is right only if they are strictly reserved"},
		"the first are missing":    {"4-7", kubeletDown, ""},
		"the last are reserved": {"0-1,4-5", func(n *Node) {
			kubeletDown(n)
			n.Config.Settings = Settings{StrictCPUs: "true", ReservedCPUs: "6-7"}
		}, ""},
	} {
		n := soundNode()
		n.CPUState.SharedPool = new(ids(c.pool))
		if c.change != nil {
			c.change(&n)
		}
		if got := n.CPUStateRefusal(); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestMemoryFileRefusal(t *testing.T) {
	const unbalanced = "the NUMA nodes' accounts do not match the containers' entries"
	account := func(assignments int, group string, bytes uint64) MemoryAccount {
		return MemoryAccount{Assignments: assignments, Group: ids(group), Pinned: map[string]uint64{"memory": bytes}}
	}
	on := func(nodes ...int) MemoryBlock { return MemoryBlock{NUMA: nodes, Resource: "memory", Bytes: gib} }
	type blocks = []MemoryBlock
	for name, c := range map[string]struct {
		first, second MemoryAccount
		blocks        blocks
		hasPodEntries bool
		want          string
	}{
		"sound":            {account(1, "0", gib), account(0, "1", 0), blocks{on(0)}, false, ""},
		"a group":          {account(1, "0-1", gib), account(1, "0-1", 0), blocks{on(0, 1)}, false, ""},
		"other bytes":      {account(1, "0", 2*gib), account(0, "1", 0), blocks{on(0)}, false, unbalanced},
		"another count":    {account(2, "0", gib), account(0, "1", 0), blocks{on(0)}, false, unbalanced},
		"another group":    {account(1, "0", gib), account(0, "0-1", 0), blocks{on(0)}, false, unbalanced},
		"a pod's own":      {account(2, "0", gib), account(0, "1", 0), blocks{on(0)}, true, ""},
		"an unlisted node": {account(0, "0", 0), account(0, "1", 0), blocks{on(2)}, false, "a container has memory on NUMA node 2 that the file does not list"},
		"an overlap":       {account(2, "0-1", gib), account(1, "0-1", gib), blocks{on(0), on(0, 1)}, false, "memory is pinned to the overlapping groups of NUMA nodes 0 and 0-1"},
	} {
		file := MemoryFile{Accounts: map[int]MemoryAccount{0: c.first, 1: c.second}, Blocks: c.blocks, HasPodEntries: c.hasPodEntries}
		if got, mayPass := file.Refusal(); got != c.want || mayPass != (c.want == unbalanced) {
			t.Errorf("%s: got %q, %t, want %q", name, got, mayPass, c.want)
		}
	}
}

func TestMemoryStateRefusal(t *testing.T) {
	type blocks = []snapshot.MemoryBlock
	for name, c := range map[string]struct {
		inFile blocks
		want   string
	}{
		"sound":           {blocks{memoryOn(0, 8*gib), memoryOn(1, 8*gib)}, ""},
		"a new file":      {nil, ""},
		"another size":    {blocks{memoryOn(0, 8*gib), memoryOn(1, 4*gib)}, "it gives NUMA node 1 4Gi of memory, and the kernel now has 8Gi"},
		"a node is new":   {blocks{memoryOn(0, 8*gib)}, "it has NUMA nodes 0, and this machine has 0-1"},
		"a node has gone": {blocks{memoryOn(0, 8*gib), memoryOn(1, 8*gib), memoryOn(2, gib)}, "it has NUMA nodes 0-2, and this machine has 0-1"},
	} {
		n := soundNode()
		n.MemoryState.TotalByNode = c.inFile
		if got := n.MemoryStateRefusal(); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func describeFaults(n Node) string {
	var all []string
	for _, fault := range n.ConfigFaults() {
		verb := " conflicts: "
		if fault.IsInSettings {
			verb = " is not read: "
		}
		all = append(all, fault.StateFile+verb+fault.Because+fault.Caveat)
	}
	return strings.Join(all, "; ")
}

func TestConfigFaultsOfAnEdit(t *testing.T) {
	for _, c := range []struct {
		edit Settings
		want string
	}{
		{Settings{}, ""},
		{Settings{CPUPolicy: "none"}, "cpu conflicts: cpuManagerPolicy will be none, and the file was written under another policy"},
		{Settings{CPUPolicy: OtherValue}, "cpu is not read: cpuManagerPolicy is neither none nor static"},
		{Settings{ReservedCPUs: "0,4"}, ""},
		{Settings{ReservedCPUs: "0-2"}, "cpu conflicts: the reserved CPUs will be 0-2, and the file has 2 pinned"},
		{Settings{ReservedCPUs: "0,8"}, "cpu is not read: reservedSystemCPUs has CPUs 8, which are not online on this machine"},
		{Settings{ReservedCPUs: ""}, "cpu is not read: the static CPU policy needs some reserved CPU, and there is none"},
		{Settings{ReservedCPUs: "", KubeCPU: "2000"}, ""},
		{Settings{ReservedCPUs: "", KubeCPU: "2000", SystemCPU: "1"}, "cpu conflicts: the reserved CPUs will be 0-2, and the file has 2 pinned"},
		{Settings{ReservedCPUs: "", KubeCPU: "3000", PacksCPUs: "false"}, ""},
		{Settings{StrictCPUs: "true"}, "cpu conflicts: strict-cpu-reservation will be true, and the file was written with it false"},
		{Settings{MemoryPolicy: "None"}, "memory conflicts: memoryManagerPolicy will be None, and the file was written under another policy"},
		{Settings{MemoryPolicy: OtherValue}, "memory is not read: memoryManagerPolicy is neither None nor Static"},
		{Settings{ReservedMemory: "1:memory=1073741824"}, "memory conflicts: reservedMemory will differ from the reservations that the file was written with"},
		{Settings{SystemMemory: "1"}, "memory is not read: reservedMemory adds up to 1024Mi, and must equal the 1073741825 bytes of kubeReserved, systemReserved and evictionHard"},
		{Settings{EvictionMemory: OtherValue}, ""},
	} {
		n := soundNode()
		maps.Copy(n.Config.Settings, c.edit)
		if got := describeFaults(n); got != c.want {
			t.Errorf("%v: got %q, want %q", c.edit, got, c.want)
		}
	}
}

func TestAnAmountOfCPUIsReservedOnOneSocketFirst(t *testing.T) {
	n := soundNode()
	for id := range n.Machine.CPUs {
		n.Machine.CPUs[id].NUMA = snapshot.NewIDSet(id / 2)
		n.Machine.CPUs[id].Socket = new(id / 2 % 2)
	}
	n.MemoryState = nil
	// The first socket has CPUs 0-1 and 4-5, so those that are pinned stay clear of the reservation.
	maps.Copy(n.Config.Settings, Settings{ReservedCPUs: "", KubeCPU: "3000"})
	if got := describeFaults(n); got != "" {
		t.Errorf("got %q", got)
	}
}

func TestTheFileDecidesASettingUnlessSomethingOverridesIt(t *testing.T) {
	none, static := Settings{CPUPolicy: "none"}, Settings{CPUPolicy: "static"}
	for name, c := range map[string]struct {
		file ConfigVersions
		want string
	}{
		"edited since the start":           {ConfigVersions{Settings: none, AtStart: static}, "none"},
		"taken out since the start":        {ConfigVersions{Settings: Settings{}, AtStart: static}, "none"},
		"overridden at the start":          {ConfigVersions{Settings: none, AtStart: none}, "static"},
		"set, with the start unseen":       {ConfigVersions{Settings: none, EverSet: none}, "none"},
		"never set, with the start unseen": {ConfigVersions{Settings: Settings{}, EverSet: Settings{}}, "static"},
	} {
		if got := predictNextStart(c.file, static).settings[CPUPolicy]; got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
