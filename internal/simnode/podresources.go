package simnode

import (
	"cmp"
	"context"
	"sync/atomic"

	podresourcesv1 "k8s.io/kubelet/pkg/apis/podresources/v1"
)

// SetListReply makes List answer from reply, which must not change afterwards. Nil goes back to the model.
func (n *Node) SetListReply(reply *podresourcesv1.ListPodResourcesResponse) {
	n.kubelet.fixed.list.Store(reply)
}

// SetListBytes makes List answer with these bytes, such as a message that no protobuf library would write.
func (n *Node) SetListBytes(wire []byte) {
	reply := &podresourcesv1.ListPodResourcesResponse{}
	reply.ProtoReflect().SetUnknown(wire)
	n.SetListReply(reply)
}

// SetAllocatableReply is SetListReply for GetAllocatableResources.
func (n *Node) SetAllocatableReply(reply *podresourcesv1.AllocatableResourcesResponse) {
	n.kubelet.fixed.allocatable.Store(reply)
}

// SetAllocatableBytes is SetListBytes for GetAllocatableResources.
func (n *Node) SetAllocatableBytes(wire []byte) {
	reply := &podresourcesv1.AllocatableResourcesResponse{}
	reply.ProtoReflect().SetUnknown(wire)
	n.SetAllocatableReply(reply)
}

// replies are those of the pod-resources service.
type replies struct {
	list        atomic.Pointer[podresourcesv1.ListPodResourcesResponse]
	allocatable atomic.Pointer[podresourcesv1.AllocatableResourcesResponse]
}

func (k *kubelet) List(context.Context, *podresourcesv1.ListPodResourcesRequest) (*podresourcesv1.ListPodResourcesResponse, error) {
	current := cmp.Or(k.fixed.list.Load(), k.modelled.list.Load())
	reply := &podresourcesv1.ListPodResourcesResponse{PodResources: shuffled(current.GetPodResources())}
	for i, pod := range reply.GetPodResources() {
		reply.PodResources[i] = shuffledPod(pod)
	}
	reply.ProtoReflect().SetUnknown(current.ProtoReflect().GetUnknown())
	return reply, nil
}

func (k *kubelet) GetAllocatableResources(context.Context, *podresourcesv1.AllocatableResourcesRequest) (*podresourcesv1.AllocatableResourcesResponse, error) {
	current := cmp.Or(k.fixed.allocatable.Load(), k.modelled.allocatable.Load())
	reply := &podresourcesv1.AllocatableResourcesResponse{
		Devices: shuffled(current.GetDevices()), CpuIds: shuffled(current.GetCpuIds()), Memory: shuffled(current.GetMemory()),
	}
	reply.ProtoReflect().SetUnknown(current.ProtoReflect().GetUnknown())
	return reply, nil
}
