package simnode

import (
	"context"
	"fmt"
	"sync/atomic"

	podresourcesv1 "k8s.io/kubelet/pkg/apis/podresources/v1"
)

// SetListReply makes List and Get answer from reply, which must not change afterwards. Nil goes back to the model.
func (n *Node) SetListReply(reply *podresourcesv1.ListPodResourcesResponse) {
	n.kubelet.resources.fixed.list.Store(reply)
}

// SetListBytes makes List answer with these bytes, such as a message that no protobuf library would write.
func (n *Node) SetListBytes(wire []byte) {
	reply := &podresourcesv1.ListPodResourcesResponse{}
	reply.ProtoReflect().SetUnknown(wire)
	n.SetListReply(reply)
}

// SetAllocatableReply is SetListReply for GetAllocatableResources.
func (n *Node) SetAllocatableReply(reply *podresourcesv1.AllocatableResourcesResponse) {
	n.kubelet.resources.fixed.allocatable.Store(reply)
}

// SetAllocatableBytes is SetListBytes for GetAllocatableResources.
func (n *Node) SetAllocatableBytes(wire []byte) {
	reply := &podresourcesv1.AllocatableResourcesResponse{}
	reply.ProtoReflect().SetUnknown(wire)
	n.SetAllocatableReply(reply)
}

type replies struct {
	list        atomic.Pointer[podresourcesv1.ListPodResourcesResponse]
	allocatable atomic.Pointer[podresourcesv1.AllocatableResourcesResponse]
}

type podResourcesServer struct {
	podresourcesv1.UnimplementedPodResourcesListerServer
	modelled, fixed replies
}

func (s *podResourcesServer) currentList() *podresourcesv1.ListPodResourcesResponse {
	if fixed := s.fixed.list.Load(); fixed != nil {
		return fixed
	}
	return s.modelled.list.Load()
}

func (s *podResourcesServer) List(context.Context, *podresourcesv1.ListPodResourcesRequest) (*podresourcesv1.ListPodResourcesResponse, error) {
	current := s.currentList()
	reply := &podresourcesv1.ListPodResourcesResponse{PodResources: shuffled(current.GetPodResources())}
	for i, pod := range reply.GetPodResources() {
		reply.PodResources[i] = shuffledPod(pod)
	}
	reply.ProtoReflect().SetUnknown(current.ProtoReflect().GetUnknown())
	return reply, nil
}

func (s *podResourcesServer) GetAllocatableResources(context.Context, *podresourcesv1.AllocatableResourcesRequest) (*podresourcesv1.AllocatableResourcesResponse, error) {
	current := s.fixed.allocatable.Load()
	if current == nil {
		current = s.modelled.allocatable.Load()
	}
	reply := &podresourcesv1.AllocatableResourcesResponse{
		Devices: shuffled(current.GetDevices()), CpuIds: shuffled(current.GetCpuIds()), Memory: shuffled(current.GetMemory()),
	}
	reply.ProtoReflect().SetUnknown(current.ProtoReflect().GetUnknown())
	return reply, nil
}

func (s *podResourcesServer) Get(_ context.Context, request *podresourcesv1.GetPodResourcesRequest) (*podresourcesv1.GetPodResourcesResponse, error) {
	for _, pod := range s.currentList().GetPodResources() {
		if pod.GetNamespace() == request.GetPodNamespace() && pod.GetName() == request.GetPodName() {
			return &podresourcesv1.GetPodResourcesResponse{PodResources: shuffledPod(pod)}, nil
		}
	}
	// The kubelet's error has no gRPC code either.
	return nil, fmt.Errorf("pod %s in namespace %s not found", request.GetPodName(), request.GetPodNamespace())
}
