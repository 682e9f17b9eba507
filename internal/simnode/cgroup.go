package simnode

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// The node has cgroup v2, the systemd driver and containerd.
const kubepodsCgroup = CgroupRoot + "/kubepods.slice"

// SetCgroup changes a file in the cgroup of a container, or of WholePod, behind the kubelet's back and for good.
func (n *Node) SetCgroup(pod, container, file, line string) error {
	return n.change(pod, container, func(p *podState) {
		if p.cgroupOverrides[container] == nil {
			p.cgroupOverrides[container] = map[string]string{}
		}
		p.cgroupOverrides[container][file] = line
	})
}

func (p *podState) cgroupDir(container string) string {
	dir, prefix := kubepodsCgroup, "kubepods"
	if class := p.qosClass; class != corev1.PodQOSGuaranteed {
		prefix += "-" + strings.ToLower(string(class))
		dir += "/" + prefix + ".slice"
	}
	dir += "/" + prefix + "-pod" + strings.ReplaceAll(p.nodeUID, "-", "_") + ".slice"
	if container == WholePod {
		return dir
	}
	return dir + "/cri-containerd-" + p.containerID(container) + ".scope"
}

func (n *Node) writeCgroups(p *podState) error {
	if !p.running() {
		return os.RemoveAll(n.Path(p.cgroupDir(WholePod)))
	}
	whole := cgroup{Container: Container{Name: WholePod}, size: p.actuated.total(), cpuset: listForm(n.machine.allCPUs())}
	for _, c := range p.Containers {
		own := cgroup{Container: c, size: p.actuated.enforced(c.Name), cpuset: n.sharedPool}
		if len(c.CPUs) > 0 {
			own.cpuset = listForm(c.CPUs)
			own.isExclusive, whole.isExclusive = true, true
		}
		if err := n.writeCgroup(p, own); err != nil {
			return err
		}
		whole.Load.Anonymous += c.Load.Anonymous
		whole.Load.Cache += c.Load.Cache
		whole.oomKills += len(p.oomKilledAt[c.Name])
	}
	return n.writeCgroup(p, whole)
}

// cgroup is that of a container, or of WholePod.
type cgroup struct {
	Container
	size        Size
	cpuset      string
	isExclusive bool
	oomKills    int
}

func (n *Node) writeCgroup(p *podState, c cgroup) error {
	files := map[string]string{
		"cpu.max": "max 100000", "cpu.weight": cpuWeight(c.size), "cpu.stat": p.counters[c.Name].cpuStat(),
		"memory.max": "max", "memory.high": "max", "memory.events": fmt.Sprintf("oom %d\noom_kill %[1]d", c.oomKills),
		"cpuset.cpus": c.cpuset, "cpuset.cpus.effective": c.cpuset,
	}
	if c.size.CPULimit > 0 && !c.isExclusive {
		files["cpu.max"] = fmt.Sprintf("%d 100000", max(c.size.CPULimit*100, 1000))
	}
	if c.size.MemoryLimit > 0 {
		files["memory.max"] = strconv.FormatInt(c.size.MemoryLimit, 10)
	}
	if c.Load != (Load{}) {
		maps.Copy(files, n.machine.memoryFiles(c.Container))
	}
	maps.Copy(files, p.cgroupOverrides[c.Name])
	return n.ensureLines(p.cgroupDir(c.Name), files)
}

// cpuWeight is the kubelet's linear conversion of a request. A limit stands in for one that is not set.
func cpuWeight(size Size) string {
	shares := min(max(cmp.Or(size.CPURequest, size.CPULimit)*1024/1000, 2), 262144)
	return strconv.FormatInt(1+(shares-2)*9999/262142, 10)
}
