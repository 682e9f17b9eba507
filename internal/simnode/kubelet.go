package simnode

import (
	"context"
	"errors"
	"net"
	"os"
	"path"
	"path/filepath"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	podresourcesv1 "k8s.io/kubelet/pkg/apis/podresources/v1"
	podsv1alpha1 "k8s.io/kubelet/pkg/apis/pods/v1alpha1"
)

// Method is one of the kubelet's gRPC calls.
type Method string

// The methods that are counted, or given a Fault.
const (
	List                    Method = "List"
	GetAllocatableResources Method = "GetAllocatableResources"
	Get                     Method = "Get"
	WatchPods               Method = "WatchPods"
)

// Fault runs before a call is answered. An error from it is the answer.
type Fault func(ctx context.Context) error

// Hang is the Fault of a kubelet that never answers.
func Hang(ctx context.Context) error {
	<-ctx.Done()
	return status.FromContextError(ctx.Err()).Err()
}

// Throttle is the Fault of a kubelet whose rate limit other clients have used up.
func Throttle(context.Context) error {
	return status.Error(codes.ResourceExhausted, "rejected by rate limit")
}

// SetFault puts a fault before later calls of the given methods. Nil takes it away.
func (n *Node) SetFault(fault Fault, methods ...Method) {
	n.kubelet.mu.Lock()
	defer n.kubelet.mu.Unlock()
	for _, method := range methods {
		n.kubelet.faults[method] = fault
	}
}

// StartKubelet serves both sockets. On a running kubelet, it renames new sockets over the old and then drops the old
// connections, so that the paths are never missing.
func (n *Node) StartKubelet() error {
	k := n.kubelet
	k.lifecycle.Lock()
	defer k.lifecycle.Unlock()
	defer stopAll(k.stops)
	k.stops = nil
	return errors.Join(
		k.serve(n.Path(PodResourcesSocket), func(s *grpc.Server) { podresourcesv1.RegisterPodResourcesListerServer(s, k) }),
		k.serve(n.Path(PodsSocket), func(s *grpc.Server) { podsv1alpha1.RegisterPodsServer(s, k) }),
	)
}

// CrashKubelet stops serving, and leaves sockets that refuse connections.
func (n *Node) CrashKubelet() {
	k := n.kubelet
	k.lifecycle.Lock()
	defer k.lifecycle.Unlock()
	stopAll(k.stops)
	k.stops = nil
}

// StopKubelet stops serving, and takes the sockets away.
func (n *Node) StopKubelet() error {
	defer n.CrashKubelet()
	return errors.Join(os.RemoveAll(n.Path(PodResourcesSocket)), os.RemoveAll(n.Path(PodsSocket)))
}

// kubelet implements the gRPC services of both sockets.
type kubelet struct {
	podresourcesv1.UnimplementedPodResourcesListerServer
	podsv1alpha1.UnimplementedPodsServer
	modelled, fixed replies
	pods            *podStore

	lifecycle sync.Mutex
	// stops, in order, end the servers and wait for them.
	stops []func()

	mu     sync.Mutex
	faults map[Method]Fault
	calls  map[Method]int
}

func stopAll(stops []func()) {
	for _, stop := range stops {
		stop()
	}
}

func (k *kubelet) serve(socket string, register func(*grpc.Server)) error {
	if err := os.MkdirAll(filepath.Dir(socket), directoryMode); err != nil {
		return err
	}
	temporary := filepath.Join(filepath.Dir(socket), ".new")
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: temporary})
	if err != nil {
		return err
	}
	listener.SetUnlinkOnClose(false)
	if err := os.Rename(temporary, socket); err != nil {
		return errors.Join(err, listener.Close())
	}
	server := grpc.NewServer(grpc.WaitForHandlers(true), grpc.UnaryInterceptor(k.interceptUnary), grpc.StreamInterceptor(k.interceptStream))
	register(server)
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) }) // it ends when the server is stopped, and closes the listener
	k.stops = append(k.stops, server.Stop, serving.Wait)
	return nil
}

func (k *kubelet) interceptUnary(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
	if err := k.admit(ctx, info.FullMethod); err != nil {
		return nil, err
	}
	return handle(ctx, request)
}

func (k *kubelet) interceptStream(server any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
	if err := k.admit(stream.Context(), info.FullMethod); err != nil {
		return err
	}
	return handle(server, stream)
}

func (k *kubelet) admit(ctx context.Context, fullMethod string) error {
	method := Method(path.Base(fullMethod))
	k.mu.Lock()
	k.calls[method]++
	fault := k.faults[method]
	k.mu.Unlock()
	if fault == nil {
		return nil
	}
	return fault(ctx)
}
