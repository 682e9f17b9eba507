// Package topology reads from sysfs which core and NUMA node each CPU belongs to, and what memory each node has.
package topology

import (
	"context"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const maxFileSize = 64 << 10

// Reader reads the topology on each poll. It remembers only where each CPU sits, while the same ones are online.
type Reader struct {
	system string
	last   *polldata.Topology
	files  *input.KernelFiles
	// sets has the lists that were parsed since the topology last changed, by their text.
	sets map[string]snapshot.IDSet
}

// NewReader returns a Reader of the sysfs mounted at the given path.
func NewReader(sysfs string) *Reader {
	return &Reader{
		system: filepath.Join(sysfs, "devices", "system"),
		last:   &polldata.Topology{},
		files:  input.NewKernelFiles(maxFileSize),
		sets:   map[string]snapshot.IDSet{},
	}
}

// Read returns the same pointer while nothing differs.
func (r *Reader) Read(context.Context) (*polldata.Topology, *snapshot.Failure) {
	online, failure := r.list("cpu/online")
	if failure != nil {
		return nil, failure
	}
	cpus, failure := r.cores(online)
	if failure != nil {
		return nil, failure
	}
	for i := range cpus {
		cpus[i].NUMA = snapshot.IDSet{}
		r.addSocketAndCache(&cpus[i])
	}
	nodes, failure := r.placeOnNodes(cpus)
	if failure != nil {
		return nil, failure
	}
	if slices.EqualFunc(cpus, r.last.CPUs, isSameCPU) {
		cpus = r.last.CPUs // which spares every later comparison a walk through them
	}
	read := &polldata.Topology{Online: online, Nodes: nodes, CPUs: cpus}
	read.TotalMemory, read.FreeHugePages = r.readMemory(nodes)
	if !reflect.DeepEqual(read, r.last) {
		r.last = read
		clear(r.sets)
	}
	return r.last, nil
}

// isSameCPU compares pointers, which are kept while the same CPUs are online.
func isSameCPU(a, b snapshot.CPU) bool {
	return a.ID == b.ID && a.Core == b.Core && a.L3 == b.L3 && a.Socket == b.Socket && a.NUMA.Same(b.NUMA)
}

// cores returns the online CPUs, each with its core.
func (r *Reader) cores(online snapshot.IDSet) ([]snapshot.CPU, *snapshot.Failure) {
	if online.Same(r.last.Online) {
		return slices.Clone(r.last.CPUs), nil
	}
	var cpus []snapshot.CPU
	for _, id := range online.List() {
		threads, failure := r.list(cpuFile(id, "topology/thread_siblings_list"))
		if failure != nil {
			return nil, failure
		}
		cpus = append(cpus, snapshot.CPU{ID: id, Core: slices.Min(append(threads.List(), id))})
	}
	return cpus, nil
}

// addSocketAndCache looks for those that are not known yet. The kernel adds their files after a CPU is online.
func (r *Reader) addSocketAndCache(cpu *snapshot.CPU) {
	if cpu.Socket == nil {
		if socket, known := r.figure(r.system, cpuFile(cpu.ID, "topology/physical_package_id"), "", 1); known {
			cpu.Socket = new(int(socket))
		}
	}
	if cpu.L3 == nil {
		if sharers, _ := r.list(cpuFile(cpu.ID, "cache/index3/shared_cpu_list")); !sharers.IsEmpty() {
			cpu.L3 = new(slices.Min(sharers.List()))
		}
	}
}

func cpuFile(id int, name string) string { return "cpu/cpu" + strconv.Itoa(id) + "/" + name }

func (r *Reader) list(name string) (snapshot.IDSet, *snapshot.Failure) {
	text, err := r.files.Read(r.system, name)
	set, isParsed := r.sets[string(text)]
	if err == nil && !isParsed {
		set, err = snapshot.ParseIDSet(string(text))
	}
	if err != nil {
		return snapshot.IDSet{}, input.PathFailure(filepath.Join(r.system, name), input.SysfsFlag, err)
	}
	if !isParsed {
		r.sets[string(text)] = set
	}
	return set, nil
}

// placeOnNodes gives each CPU its NUMA node, and returns those that are online.
func (r *Reader) placeOnNodes(cpus []snapshot.CPU) (snapshot.IDSet, *snapshot.Failure) {
	nodes, failure := r.list("node/online")
	if failure != nil && failure.Reason != snapshot.ReasonAbsent { // a kernel without NUMA has no such file
		return nodes, failure
	}
	for _, id := range nodes.List() {
		ofNode, failure := r.list("node/node" + strconv.Itoa(id) + "/cpulist")
		if failure != nil {
			return nodes, failure
		}
		node := snapshot.NewIDSet(id)
		for i := range cpus {
			if ofNode.Contains(cpus[i].ID) {
				cpus[i].NUMA = node
			}
		}
	}
	return nodes, nil
}
