// Package topology reads from sysfs which core and NUMA node each CPU belongs to, and what memory each node has.
package topology

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const maxFileSize = 64 << 10

// onlineNodes is a file that a kernel without NUMA does not have.
const onlineNodes = "node/online"

// Reader reads the topology on each poll. It remembers only where each CPU sits, while the same ones are online.
type Reader struct {
	system string
	last   *polldata.Topology
	files  *input.KernelFiles
	// failure is the first of this poll.
	failure *snapshot.Failure
}

// NewReader returns a Reader of the sysfs mounted at the given path.
func NewReader(sysfs string) *Reader {
	return &Reader{
		system: filepath.Join(sysfs, "devices", "system"),
		last:   &polldata.Topology{},
		files:  input.NewKernelFiles(maxFileSize),
	}
}

// Read returns the same pointer while nothing differs.
func (r *Reader) Read(context.Context) (*polldata.Topology, *snapshot.Failure) {
	r.failure = nil
	online := r.list("cpu/online")
	cpus := r.cores(online)
	for i := range cpus {
		cpus[i].NUMA = snapshot.IDSet{}
		r.addSocketAndCache(&cpus[i])
	}
	nodes := r.list(onlineNodes)
	r.placeOnNodes(cpus, nodes)
	if r.failure != nil {
		return nil, r.failure
	}
	if slices.EqualFunc(cpus, r.last.CPUs, isSameCPU) {
		cpus = r.last.CPUs // which spares every later comparison a walk through them
	}
	read := &polldata.Topology{Online: online, Nodes: nodes, CPUs: cpus}
	read.TotalMemory, read.FreeHugePages = r.readMemory(nodes)
	if !reflect.DeepEqual(read, r.last) {
		r.last = read
		r.files.ForgetSets()
	}
	return r.last, nil
}

// isSameCPU compares pointers, which are kept while the same CPUs are online.
func isSameCPU(a, b snapshot.CPU) bool {
	return a.ID == b.ID && a.Core == b.Core && a.L3 == b.L3 && a.Socket == b.Socket && a.NUMA.Same(b.NUMA)
}

// cores returns the online CPUs, each with its core.
func (r *Reader) cores(online snapshot.IDSet) (cpus []snapshot.CPU) {
	if online.Same(r.last.Online) {
		return slices.Clone(r.last.CPUs)
	}
	for _, id := range online.List() {
		threads := r.list(cpuFile(id, "topology/thread_siblings_list"))
		cpus = append(cpus, snapshot.CPU{ID: id, Core: slices.Min(append(threads.List(), id))})
	}
	return cpus
}

// addSocketAndCache looks for those that are not known yet. The kernel adds their files after a CPU is online.
func (r *Reader) addSocketAndCache(cpu *snapshot.CPU) {
	if cpu.Socket == nil {
		if socket, known := r.figure(r.system, cpuFile(cpu.ID, "topology/physical_package_id"), "", 1); known {
			cpu.Socket = new(int(socket))
		}
	}
	if cpu.L3 == nil {
		if sharers, _ := r.files.IDSet(r.system, cpuFile(cpu.ID, "cache/index3/shared_cpu_list")); !sharers.IsEmpty() {
			cpu.L3 = new(slices.Min(sharers.List()))
		}
	}
}

func cpuFile(id int, name string) string { return "cpu/cpu" + strconv.Itoa(id) + "/" + name }

// list is empty where it cannot be read, which fails the poll.
func (r *Reader) list(name string) snapshot.IDSet {
	set, err := r.files.IDSet(r.system, name)
	lacksNUMA := name == onlineNodes && errors.Is(err, fs.ErrNotExist)
	if err != nil && !lacksNUMA && r.failure == nil {
		r.failure = input.PathFailure(filepath.Join(r.system, name), input.SysfsFlag, err)
	}
	return set
}

// placeOnNodes gives each CPU its NUMA node.
func (r *Reader) placeOnNodes(cpus []snapshot.CPU, nodes snapshot.IDSet) {
	for _, id := range nodes.List() {
		ofNode := r.list("node/node" + strconv.Itoa(id) + "/cpulist")
		node := snapshot.NewIDSet(id)
		for i := range cpus {
			if ofNode.Contains(cpus[i].ID) {
				cpus[i].NUMA = node
			}
		}
	}
}
