package input

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	kubeletRemedy = "check that the kubelet is running and not overloaded"
	// A fixed window spares the kubelet and us gRPC's ping after each reply.
	flowWindowBytes = 1 << 20
)

// Socket is a gRPC connection to one of the kubelet's Unix sockets, for one goroutine at a time.
type Socket struct {
	Path         string
	MaxReplySize int
	// With a Relay, the socket is the one that it offers under RelayName.
	Relay     Relay
	RelayName string

	conn *grpc.ClientConn
	file os.FileInfo
	// modTime is that of the newest socket that was met, dead or alive, in Unix nanoseconds.
	modTime atomic.Int64
}

// MadeAt returns when the newest socket that was met was made, or zero. It is safe from any goroutine.
func (s *Socket) MadeAt() time.Time {
	if made := s.modTime.Load(); made != 0 {
		return time.Unix(0, made).UTC()
	}
	return time.Time{}
}

// Connect returns a connection to the socket that is at Path now, reusing the last one while that is the same file.
func (s *Socket) Connect(ctx context.Context) (*grpc.ClientConn, *snapshot.Failure) {
	local := s.Path
	if s.Relay != "" {
		local = s.Relay.Path(s.RelayName)
	}
	file, err := os.Stat(local)
	if err == nil && s.Relay == "" {
		s.modTime.Store(file.ModTime().UnixNano())
	}
	if err == nil && s.conn != nil && os.SameFile(file, s.file) {
		return s.conn, nil
	}
	s.Close()
	// gRPC flattens a dial error to text, so dial once without it to learn the cause.
	probe, err := s.dial(ctx, "")
	if errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.EAGAIN) {
		return nil, &snapshot.Failure{Reason: snapshot.ReasonUnavailable, Message: s.Path + ": " + Cause(err).Error(), Remedy: kubeletRemedy}
	}
	if err != nil {
		return nil, PathFailure(s.Path, KubeletRootFlag, err)
	}
	_ = probe.Close()
	s.conn, err = grpc.NewClient("passthrough:///localhost",
		grpc.WithContextDialer(s.dial),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithStaticStreamWindowSize(flowWindowBytes),
		grpc.WithStaticConnWindowSize(flowWindowBytes),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(s.MaxReplySize)))
	if err != nil {
		return nil, PathFailure(s.Path, KubeletRootFlag, err)
	}
	s.file = file
	return s.conn, nil
}

func (s *Socket) dial(ctx context.Context, _ string) (net.Conn, error) {
	if s.Relay == "" {
		return new(net.Dialer).DialContext(ctx, "unix", s.Path)
	}
	relayed, failure := s.Relay.Open(ctx, s.RelayName)
	if failure != nil {
		return nil, failure
	}
	header, err := relayed.header()
	if header.ModTime != 0 {
		s.modTime.Store(header.ModTime)
	}
	if err != nil {
		relayed.Close()
		return nil, err
	}
	relayed.detach()
	return relayed.conn, nil
}

// Close drops the connection. The next Connect makes a new one.
func (s *Socket) Close() {
	if s.conn != nil {
		_ = s.conn.Close()
		s.conn = nil
	}
}

// Fail classifies the error of a call, and drops a connection that may be dead.
func (s *Socket) Fail(call string, err error) *snapshot.Failure {
	failure := func(reason snapshot.Reason, what, remedy string) *snapshot.Failure {
		return &snapshot.Failure{Reason: reason, Message: fmt.Sprintf("%s: %s %s", s.Path, call, what), Remedy: remedy}
	}
	code, text := status.Code(err), status.Convert(err).Message()
	switch {
	case code == codes.ResourceExhausted && strings.Contains(text, "larger than max"):
		return failure(snapshot.ReasonTooLarge, fmt.Sprintf("gave a reply over the limit of %d bytes", s.MaxReplySize),
			"raise --kubelet.max-reply-size")
	case code == codes.ResourceExhausted:
		return failure(snapshot.ReasonThrottled, "was rejected by the kubelet's rate limit",
			"slow down the node's other clients of this socket, which share that limit")
	case code == codes.Unimplemented, code == codes.Unknown && strings.HasSuffix(text, "disabled"):
		return failure(snapshot.ReasonAbsent, "is disabled or unknown on this kubelet",
			"turn its feature gate on, or upgrade the kubelet")
	case code == codes.PermissionDenied:
		return failure(snapshot.ReasonDenied, "was denied", "check what proxies this socket")
	case code == codes.DeadlineExceeded:
		s.Close()
		return Timeout(s.Path)
	default:
		s.Close()
		remedy := kubeletRemedy
		if s.Relay != "" {
			remedy += "; otherwise " + relayRemedy
		}
		return failure(snapshot.ReasonUnavailable, "failed with gRPC code "+code.String(), remedy)
	}
}

// Timeout is the failure of a target that did not answer within its deadline.
func Timeout(target string) *snapshot.Failure {
	return &snapshot.Failure{
		Reason:  snapshot.ReasonTimeout,
		Message: target + ": no answer in time",
		Remedy:  "check that it is not hung or overloaded, or raise --poll.timeout",
	}
}
