// Package podresources reads the kubelet's pod-resources API.
package podresources

import (
	"context"
	"hash/maphash"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	api "k8s.io/kubelet/pkg/apis/podresources/v1"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/relay"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Client makes the calls of one kubelet's API.
type Client struct {
	socket input.Socket
	// decodeMu is held while a reply is read and decoded, which takes several times its size in memory.
	decodeMu *sync.Mutex
}

// NewClient returns the Client of a kubelet's root directory. It dials nothing yet.
func NewClient(kubeletRoot string, through input.Relay, maxReplySize int) Client {
	return Client{
		socket:   input.Socket{Path: filepath.Join(kubeletRoot, "pod-resources", "kubelet.sock"), MaxReplySize: maxReplySize, Relay: through, RelayName: relay.PodResources},
		decodeMu: &sync.Mutex{},
	}
}

// Path returns the path of the socket.
func (c Client) Path() string { return c.socket.Path }

// Call is one method of the API on a connection of its own, so that it fails alone.
type Call[T any] struct {
	client         Client
	method         string
	request, reply proto.Message
	decode         func(*decoder, []byte) *T

	seed        maphash.Seed
	fingerprint uint64
	last        *T
	socketTime  atomic.Int64
}

// List asks what every pod holds.
func (c Client) List() *Call[polldata.Listing] {
	return &Call[polldata.Listing]{
		client: c, seed: maphash.MakeSeed(), decode: (*decoder).listing,
		method:  api.PodResourcesLister_List_FullMethodName,
		request: &api.ListPodResourcesRequest{}, reply: &api.ListPodResourcesResponse{},
	}
}

// Allocatable asks what the node can hand out.
func (c Client) Allocatable() *Call[snapshot.Holding] {
	return &Call[snapshot.Holding]{
		client: c, seed: maphash.MakeSeed(), decode: (*decoder).allocatable,
		method:  api.PodResourcesLister_GetAllocatableResources_FullMethodName,
		request: &api.AllocatableResourcesRequest{}, reply: &api.AllocatableResourcesResponse{},
	}
}

// Read makes the call. It returns the same pointer for as long as the kubelet's answer means the same.
func (c *Call[T]) Read(ctx context.Context) (*T, *snapshot.Failure) {
	socket := &c.client.socket
	socket.ModTime = &c.socketTime
	conn, failure := socket.Connect(ctx)
	if failure != nil {
		return nil, failure
	}
	stream, err := c.ask(ctx, conn)
	if err != nil {
		return nil, socket.Fail(filepath.Base(c.method), err)
	}
	// The lock is taken only once the kubelet answers, so a call that hangs holds up no other.
	c.client.decodeMu.Lock()
	defer c.client.decodeMu.Unlock()
	var reply []byte
	if err := stream.RecvMsg(&reply); err != nil {
		return nil, socket.Fail(filepath.Base(c.method), err)
	}
	return c.interpret(reply)
}

// ask sends the request and waits for the reply to begin. Flow control keeps the rest in the kubelet until it is read.
func (c *Call[T]) ask(ctx context.Context, conn *grpc.ClientConn) (grpc.ClientStream, error) {
	stream, err := conn.NewStream(ctx, &grpc.StreamDesc{}, c.method, grpc.ForceCodec(rawReplyCodec{}))
	if err != nil {
		return nil, err
	}
	if err := stream.SendMsg(c.request); err != nil {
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
			Message: c.client.Path() + ": " + filepath.Base(c.method) + " gave a bad reply: " + decoder.Err.Error(),
			Remedy:  "check that this is the kubelet's own socket, and what its device plugins report",
		}
	}
	c.fingerprint = sum
	c.last = value
	return value, nil
}

// SocketTime returns when the newest socket that a call has met was made, or zero. It is safe beside Read.
func (c *Call[T]) SocketTime() time.Time {
	if made := c.socketTime.Load(); made != 0 {
		return time.Unix(0, made).UTC()
	}
	return time.Time{}
}

// Close drops the connection.
func (c *Call[T]) Close() { c.client.socket.Close() }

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
