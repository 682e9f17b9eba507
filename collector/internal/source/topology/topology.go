// Package topology reads from sysfs which core and NUMA node each CPU belongs to, and what memory each node has.
package topology

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const maxFileSize = 64 << 10

// Reader reads the topology, and reads it again when CPUs go on or off line.
type Reader struct {
	system string
	online string
	memory []memoryPool
	last   *polldata.Topology
}

// NewReader returns a Reader of the sysfs mounted at the given path.
func NewReader(sysfs string) *Reader {
	return &Reader{system: filepath.Join(sysfs, "devices", "system")}
}

// Read returns the same pointer while the same CPUs are online and the figures of memory are the same.
func (r *Reader) Read(context.Context) (*polldata.Topology, *snapshot.Failure) {
	path := filepath.Join(r.system, "cpu", "online")
	online, err := input.ReadFile(path, maxFileSize)
	if err != nil {
		return nil, input.PathFailure(path, input.SysfsFlag, err)
	}
	if r.last == nil || string(online) != r.online {
		topology, failure := r.readAll()
		if failure != nil {
			return nil, failure
		}
		r.online, r.last, r.memory = string(online), topology, r.findMemory(topology.Nodes)
	}
	if total, free := readMemory(r.memory); !slices.EqualFunc(total, r.last.TotalMemory, sameBlock) || !slices.EqualFunc(free, r.last.FreeHugePages, sameBlock) {
		r.last = new(*r.last)
		r.last.TotalMemory, r.last.FreeHugePages = total, free
	}
	return r.last, nil
}

func (r *Reader) readAll() (*polldata.Topology, *snapshot.Failure) {
	online, failure := r.list("cpu/online")
	if failure != nil {
		return nil, failure
	}
	nodes, nodeOf, failure := r.nodes()
	if failure != nil {
		return nil, failure
	}
	topology := &polldata.Topology{Online: online, Nodes: nodes}
	for _, id := range online.List() {
		threads, failure := r.list("cpu/cpu" + strconv.Itoa(id) + "/topology/thread_siblings_list")
		if failure != nil {
			return nil, failure
		}
		core := id
		for _, thread := range threads.List() {
			core = min(core, thread)
		}
		cpu := snapshot.CPU{ID: id, Core: core, NUMA: nodeOf[id]}
		if socket, known := readFigure(filepath.Join(r.system, "cpu", "cpu"+strconv.Itoa(id), "topology", "physical_package_id"), "", 1); known {
			cpu.Socket = new(int(socket))
		}
		if sharers, _ := r.list("cpu/cpu" + strconv.Itoa(id) + "/cache/index3/shared_cpu_list"); !sharers.IsEmpty() {
			cpu.L3 = new(slices.Min(sharers.List()))
		}
		topology.CPUs = append(topology.CPUs, cpu)
	}
	return topology, nil
}

func (r *Reader) list(name string) (snapshot.IDSet, *snapshot.Failure) {
	path := filepath.Join(r.system, name)
	var set snapshot.IDSet
	text, err := input.ReadFile(path, maxFileSize)
	if err == nil {
		set, err = snapshot.ParseIDSet(string(text))
	}
	if err != nil {
		return set, input.PathFailure(path, input.SysfsFlag, err)
	}
	return set, nil
}

func (r *Reader) nodes() (snapshot.IDSet, map[int]snapshot.IDSet, *snapshot.Failure) {
	nodeOf := map[int]snapshot.IDSet{}
	nodes, failure := r.list("node/online")
	if failure != nil && failure.Reason != snapshot.ReasonAbsent { // a kernel without NUMA has no such file
		return nodes, nil, failure
	}
	for _, id := range nodes.List() {
		cpus, failure := r.list("node/node" + strconv.Itoa(id) + "/cpulist")
		if failure != nil {
			return nodes, nil, failure
		}
		node := snapshot.NewIDSet(id)
		for _, cpu := range cpus.List() {
			nodeOf[cpu] = node
		}
	}
	return nodes, nodeOf, nil
}
