// Package podresources reads the kubelet's pod-resources API.
package podresources

import (
	"context"
	"hash/maphash"
	"path/filepath"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	api "k8s.io/kubelet/pkg/apis/podresources/v1"

	"github.com/podresources/podresources-exporter/collector/internal/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Listing is the pods that the kubelet lists, by namespace and name. They have names and holdings only, and
// CPUs and Memory only for a pod-level assignment.
type Listing struct{ Pods []snapshot.Pod }

// Call is one method of the API on a connection of its own, so that it fails alone.
type Call[T any] struct {
	socket         input.Socket
	method         string
	request, reply proto.Message
	decode         func(*decoder, []byte) *T

	seed        maphash.Seed
	fingerprint uint64
	last        *T
}

// SocketPath returns where a kubelet with this root directory serves the API.
func SocketPath(kubeletRoot string) string {
	return filepath.Join(kubeletRoot, "pod-resources", "kubelet.sock")
}

// List asks what every pod holds.
func List(socket input.Socket) *Call[Listing] {
	return &Call[Listing]{
		socket: socket, seed: maphash.MakeSeed(), decode: (*decoder).listing,
		method:  api.PodResourcesLister_List_FullMethodName,
		request: &api.ListPodResourcesRequest{}, reply: &api.ListPodResourcesResponse{},
	}
}

// Get asks what one pod holds.
func Get(socket input.Socket, namespace, name string) *Call[Listing] {
	// On the wire, its reply is that of List with one pod.
	call := List(socket)
	call.method = api.PodResourcesLister_Get_FullMethodName
	call.request = &api.GetPodResourcesRequest{PodNamespace: namespace, PodName: name}
	return call
}

// Allocatable asks what the node can hand out.
func Allocatable(socket input.Socket) *Call[snapshot.Holding] {
	return &Call[snapshot.Holding]{
		socket: socket, seed: maphash.MakeSeed(), decode: (*decoder).allocatable,
		method:  api.PodResourcesLister_GetAllocatableResources_FullMethodName,
		request: &api.AllocatableResourcesRequest{}, reply: &api.AllocatableResourcesResponse{},
	}
}

// Read makes the call. It returns the same pointer for as long as the kubelet's answer means the same.
func (c *Call[T]) Read(ctx context.Context) (*T, *snapshot.Failure) {
	conn, failure := c.socket.Connect(ctx)
	if failure != nil {
		return nil, failure
	}
	var reply []byte
	if err := conn.Invoke(ctx, c.method, c.request, &reply, grpc.ForceCodec(rawReplyCodec{})); err != nil {
		return nil, c.socket.Fail(filepath.Base(c.method), err)
	}
	decoder := newDecoder()
	sum := fingerprint(&decoder.Wire, c.seed, c.reply.ProtoReflect().Descriptor(), reply)
	value := c.last
	if value == nil || sum != c.fingerprint {
		value = c.decode(decoder, reply)
	}
	if decoder.Err != nil {
		return nil, &snapshot.Failure{
			Reason:  snapshot.ReasonInvalid,
			Message: c.socket.Path + ": " + filepath.Base(c.method) + " gave a bad reply: " + decoder.Err.Error(),
			Remedy:  "check that this is the kubelet's own socket, and what its device plugins report",
		}
	}
	c.fingerprint, c.last = sum, value
	return value, nil
}

// Close drops the connection.
func (c *Call[T]) Close() { c.socket.Close() }

// rawReplyCodec sends generated messages and leaves replies as bytes.
type rawReplyCodec struct{}

func (rawReplyCodec) Name() string { return "proto" }

func (rawReplyCodec) Marshal(request any) ([]byte, error) {
	return proto.Marshal(request.(proto.Message))
}

func (rawReplyCodec) Unmarshal(data []byte, reply any) error {
	*reply.(*[]byte) = data
	return nil
}
