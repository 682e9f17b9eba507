package simnode

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// The node has cgroup v2, the systemd driver and containerd.
const kubepodsCgroup = CgroupRoot + "/kubepods.slice"

// SetCgroup changes a file in the cgroup of a container, or of WholePod, behind the kubelet's back and for good.
func (n *Node) SetCgroup(pod, container, file, line string) error {
	return n.change(pod, func(p *podState) error {
		if err := p.mustHave(container); err != nil {
			return err
		}
		if p.cgroupOverrides[container] == nil {
			p.cgroupOverrides[container] = map[string]string{}
		}
		p.cgroupOverrides[container][file] = line
		return nil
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
	write := func(container string, size Size, cpus string, exclusive bool) error {
		files := map[string]string{"cpu.max": "max 100000", "cpu.weight": cpuWeight(size), "memory.max": "max", "memory.high": "max", "cpuset.cpus": cpus, "cpuset.cpus.effective": cpus}
		maps.Copy(files, p.counters[container].files())
		if size.CPULimit > 0 && !exclusive {
			files["cpu.max"] = fmt.Sprintf("%d 100000", max(size.CPULimit*100, 1000))
		}
		if size.MemoryLimit > 0 {
			files["memory.max"] = strconv.FormatInt(size.MemoryLimit, 10)
		}
		maps.Copy(files, p.cgroupOverrides[container])
		return n.ensureLines(p.cgroupDir(container), files)
	}
	isExclusive := func(c Container) bool { return len(c.CPUs) > 0 }
	for _, container := range p.Containers {
		cpus := n.sharedPool
		if isExclusive(container) {
			cpus = listForm(container.CPUs)
		}
		if err := write(container.Name, p.actuated.enforced(container.Name), cpus, isExclusive(container)); err != nil {
			return err
		}
		if container.Load != (Load{}) {
			if err := n.ensureLines(p.cgroupDir(container.Name), n.machine.memoryFiles(container)); err != nil {
				return err
			}
		}
	}
	if err := n.writePodMemory(p); err != nil {
		return err
	}
	return write(WholePod, p.actuated.total(), listForm(n.machine.allCPUs()), slices.ContainsFunc(p.Containers, isExclusive))
}

// writePodMemory adds up what a pod's containers use, if any has a Load.
func (n *Node) writePodMemory(p *podState) error {
	var whole Container
	for _, container := range p.Containers {
		whole.Load.Anonymous += container.Load.Anonymous
		whole.Load.Cache += container.Load.Cache
	}
	if whole.Load == (Load{}) {
		return nil
	}
	return n.ensureLines(p.cgroupDir(WholePod), n.machine.memoryFiles(whole))
}

// cpuWeight is the kubelet's linear conversion of a request. A limit stands in for one that is not set.
func cpuWeight(size Size) string {
	shares := min(max(cmp.Or(size.CPURequest, size.CPULimit)*1024/1000, 2), 262144)
	return strconv.FormatInt(1+(shares-2)*9999/262142, 10)
}
