package simnode

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/cpuset"
)

// PutPod admits and starts pods. One that has the name of an earlier pod replaces it, with a new UID.
func (n *Node) PutPod(pods ...Pod) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	states := make([]*podState, len(pods))
	for i, pod := range pods {
		states[i] = n.newPodState(pod)
		for _, container := range pod.Containers {
			n.register(container.Devices)
		}
	}
	return n.put(states...)
}

// RejectPod adds a pod that the kubelet refused at admission, with a reason such as "TopologyAffinityError".
func (n *Node) RejectPod(pod Pod, reason, message string) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	p := n.newPodState(pod)
	p.phase = corev1.PodFailed
	p.rejection.reason, p.rejection.message = reason, "Pod was rejected: "+message
	return n.put(p)
}

// FinishPod makes a pod succeed, which frees what it held.
func (n *Node) FinishPod(pod string) error {
	return n.change(pod, WholePod, func(p *podState) {
		p.phase, p.finished, p.pending, p.inProgress = corev1.PodSucceeded, n.now(), nil, nil
	})
}

// RemovePod deletes a pod from the node and the API server.
func (n *Node) RemovePod(pod string) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	p, err := n.find(pod)
	if err != nil {
		return err
	}
	return errors.Join(n.forget(p), n.publish())
}

var errNoPod = errors.New("the stand-in node has no pod")

func (n *Node) find(pod string) (*podState, error) {
	p, found := n.pods[pod]
	if !found {
		return nil, fmt.Errorf("%w %s", errNoPod, pod)
	}
	return p, nil
}

func (n *Node) put(states ...*podState) error {
	for _, p := range states {
		if earlier, found := n.pods[p.Key()]; found {
			if err := n.forget(earlier); err != nil {
				return err
			}
		}
		n.pods[p.Key()] = p
	}
	return n.publish(states...)
}

func (n *Node) forget(p *podState) error {
	delete(n.pods, p.Key())
	n.DeletePodObject(p.Key())
	return errors.Join(os.RemoveAll(n.Path(p.cgroupDir(WholePod))), os.RemoveAll(n.Path(p.logDir())))
}

// change edits a pod that has the container, and publishes the result. Every pod has WholePod.
func (n *Node) change(pod, container string, edit func(*podState)) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	p, err := n.find(pod)
	if err != nil {
		return err
	}
	if err := p.mustHave(container); err != nil {
		return err
	}
	edit(p)
	return n.publish(p)
}

// publish brings every reply and file into line with the model. Pod objects go last, as a kubelet's status does.
func (n *Node) publish(changed ...*podState) error {
	n.publishReplies()
	withNewCgroups := changed
	if pool := n.unassignedCPUs().String(); pool != n.sharedPool {
		n.sharedPool, withNewCgroups = pool, slices.Collect(maps.Values(n.pods))
	}
	for _, p := range withNewCgroups {
		if err := errors.Join(n.writeCgroups(p), n.writeLogDirs(p)); err != nil {
			return err
		}
	}
	if err := n.writeCheckpoints(); err != nil {
		return err
	}
	for _, p := range changed {
		n.SendPod(p.object(n.name))
	}
	return nil
}

func (n *Node) runningPods() []*podState {
	var running []*podState
	for _, key := range slices.Sorted(maps.Keys(n.pods)) {
		if p := n.pods[key]; p.running() {
			running = append(running, p)
		}
	}
	return running
}

func (n *Node) unassignedCPUs() cpuset.CPUSet {
	var held []int
	for _, p := range n.runningPods() {
		for _, container := range slices.Concat(p.FinishedInit, p.Containers) {
			held = append(held, container.CPUs...)
		}
	}
	return cpuset.New(n.machine.allCPUs()...).Difference(cpuset.New(held...))
}

func (p *podState) logDir() string {
	return path.Join(PodLogs, p.Namespace+"_"+p.Name+"_"+p.nodeUID)
}

func (n *Node) writeLogDirs(p *podState) error {
	if p.rejected() {
		return nil
	}
	for _, container := range p.Containers {
		if err := n.makeDir(path.Join(p.logDir(), container.Name)); err != nil {
			return err
		}
	}
	return nil
}
