// Package podresources reads the kubelet's pod-resources API.
package podresources

import (
	"context"
	"hash/maphash"
	"path/filepath"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	api "k8s.io/kubelet/pkg/apis/podresources/v1"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/relay"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Call is one method of the API on a connection of its own, so that it fails alone.
type Call[T any] struct {
	Socket *input.Socket
	method string
	reply  proto.Message
	decode func(*decoder, []byte) *T
	// decodeMu is held while either call's reply is read and decoded, which takes several times its size in memory.
	decodeMu *sync.Mutex

	seed        maphash.Seed
	fingerprint uint64
	last        *T
}

// NewCalls returns the calls for what every pod holds, and for what the node can hand out. It dials nothing yet.
func NewCalls(kubeletRoot string, through input.Relay, maxReplySize int) (*Call[polldata.Listing], *Call[snapshot.Holding]) {
	newSocket := func() *input.Socket {
		path := filepath.Join(kubeletRoot, "pod-resources", "kubelet.sock")
		return &input.Socket{Path: path, MaxReplySize: maxReplySize, Relay: through, RelayName: relay.PodResources}
	}
	decodeMu := &sync.Mutex{}
	list := &Call[polldata.Listing]{
		Socket: newSocket(), decodeMu: decodeMu, seed: maphash.MakeSeed(), decode: (*decoder).listing,
		method: api.PodResourcesLister_List_FullMethodName, reply: &api.ListPodResourcesResponse{},
	}
	allocatable := &Call[snapshot.Holding]{
		Socket: newSocket(), decodeMu: decodeMu, seed: maphash.MakeSeed(), decode: (*decoder).allocatable,
		method: api.PodResourcesLister_GetAllocatableResources_FullMethodName, reply: &api.AllocatableResourcesResponse{},
	}
	return list, allocatable
}

// Read makes the call. It returns the same pointer for as long as the kubelet's answer means the same.
func (c *Call[T]) Read(ctx context.Context) (*T, *snapshot.Failure) {
	conn, failure := c.Socket.Connect(ctx)
	if failure != nil {
		return nil, failure
	}
	stream, err := c.ask(ctx, conn)
	if err != nil {
		return nil, c.Socket.Fail(filepath.Base(c.method), err)
	}
	// The lock is taken only once the kubelet answers, so a call that hangs holds up no other.
	c.decodeMu.Lock()
	defer c.decodeMu.Unlock()
	var reply []byte
	if err := stream.RecvMsg(&reply); err != nil {
		return nil, c.Socket.Fail(filepath.Base(c.method), err)
	}
	return c.interpret(reply)
}

// ask sends the request and waits for the reply to begin. Flow control keeps the rest in the kubelet until it is read.
func (c *Call[T]) ask(ctx context.Context, conn *grpc.ClientConn) (grpc.ClientStream, error) {
	stream, err := conn.NewStream(ctx, &grpc.StreamDesc{}, c.method, grpc.ForceCodec(rawReplyCodec{}))
	if err != nil {
		return nil, err
	}
	if err := stream.SendMsg(struct{}{}); err != nil {
		return nil, err
	}
	_, err = stream.Header()
	return stream, err
}

func (c *Call[T]) interpret(reply []byte) (*T, *snapshot.Failure) {
	decoder := newDecoder()
	sum := fingerprint(&decoder.Wire, c.seed, c.reply.ProtoReflect().Descriptor(), reply)
	value := c.last
	if value == nil || sum != c.fingerprint {
		value = c.decode(decoder, reply)
	}
	if decoder.Err != nil {
		return nil, &snapshot.Failure{
			Reason:  snapshot.ReasonInvalid,
			Message: c.Socket.Path + ": " + filepath.Base(c.method) + " gave a bad reply: " + decoder.Err.Error(),
			Remedy:  "check that this is the kubelet's own socket, and what its device plugins report",
		}
	}
	c.fingerprint = sum
	c.last = value
	return value, nil
}

// rawReplyCodec sends the empty message, which each request is, and leaves replies as bytes.
type rawReplyCodec struct{}

func (rawReplyCodec) Name() string { return "proto" }

func (rawReplyCodec) Marshal(any) ([]byte, error) { return nil, nil }

func (rawReplyCodec) Unmarshal(data []byte, reply any) error {
	*reply.(*[]byte) = data
	return nil
}
