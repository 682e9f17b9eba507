package tracing_test

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	commonpb "go.opentelemetry.io/proto/otlp/common/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/podresources/podresources-exporter/test/harness"
)

const (
	overGRPC = "grpc"
	overHTTP = "http/protobuf"
)

func forBothProtocols(t *testing.T, test func(t *testing.T, protocol string)) {
	t.Helper()
	t.Run("grpc", func(t *testing.T) { test(t, overGRPC) })
	t.Run("http", func(t *testing.T) { test(t, overHTTP) })
}

// mood is how the server answers.
type mood int32

const (
	accepting mood = iota
	refusing
	hanging
	// rejectingOne takes all but the first span of each batch, and says so.
	rejectingOne
	// warning takes every span, and sends a partial success all the same.
	warning
	// down drops each connection unanswered. It keeps its port, so that no other program can be sent spans.
	down
)

// server is an OTLP receiver on loopback.
type server struct {
	collectorpb.UnimplementedTraceServiceServer
	// env points an exporter at it.
	env                   []string
	mood                  atomic.Int32
	connections, requests atomic.Int64

	mu    sync.Mutex
	spans []receivedSpan
}

type receivedSpan struct {
	*tracepb.Span
	resource      []*commonpb.KeyValue
	authorization string
}

// attribute looks in the span and then in its resource.
func (s receivedSpan) attribute(key string) string {
	for _, attribute := range slices.Concat(s.GetAttributes(), s.resource) {
		if attribute.GetKey() == key {
			return attribute.GetValue().GetStringValue()
		}
	}
	return ""
}

// startServer serves plain text if secure is nil.
func startServer(t *testing.T, protocol string, secure *tls.Config) *server {
	t.Helper()
	socket, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	harness.Must(t, err)
	s := &server{}
	listener, scheme := moodyListener{socket, s}, "http"
	if secure != nil {
		scheme = "https"
	}
	s.env = []string{
		"OTEL_EXPORTER_OTLP_ENDPOINT=" + scheme + "://" + socket.Addr().String(),
		"OTEL_EXPORTER_OTLP_PROTOCOL=" + protocol,
		"OTEL_BSP_SCHEDULE_DELAY=20",
	}

	if protocol == overGRPC {
		var options []grpc.ServerOption
		if secure != nil {
			options = append(options, grpc.Creds(credentials.NewTLS(secure)))
		}
		grpcServer := grpc.NewServer(options...)
		collectorpb.RegisterTraceServiceServer(grpcServer, s)
		go func() { _ = grpcServer.Serve(listener) }()
		t.Cleanup(grpcServer.Stop)
		return s
	}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/traces", s)
	httpServer := &httptest.Server{
		Listener: listener, TLS: secure,
		Config: &http.Server{Handler: mux, ReadHeaderTimeout: harness.Patience, ErrorLog: log.New(io.Discard, "", 0)},
	}
	if secure != nil {
		httpServer.StartTLS()
	} else {
		httpServer.Start()
	}
	t.Cleanup(httpServer.Close)
	return s
}

type moodyListener struct {
	net.Listener
	server *server
}

func (l moodyListener) Accept() (net.Conn, error) {
	for {
		connection, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		l.server.connections.Add(1)
		if mood(l.server.mood.Load()) != down {
			return connection, nil
		}
		// net/http takes a close before its request for that of an idle connection, which the SDK does not retry.
		_ = connection.SetReadDeadline(time.Now().Add(harness.Patience))
		_, _ = connection.Read(make([]byte, 1))
		_ = connection.Close()
	}
}

func (s *server) become(m mood) { s.mood.Store(int32(m)) }

func (s *server) Export(ctx context.Context, request *collectorpb.ExportTraceServiceRequest) (*collectorpb.ExportTraceServiceResponse, error) {
	return s.receive(ctx, request, metadata.ValueFromIncomingContext(ctx, "authorization"))
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request := &collectorpb.ExportTraceServiceRequest{}
	body, err := io.ReadAll(r.Body)
	if err != nil || proto.Unmarshal(body, request) != nil {
		http.Error(w, "not OTLP", http.StatusBadRequest)
		return
	}
	response, err := s.receive(r.Context(), request, r.Header.Values("Authorization"))
	if err == nil {
		body, err = proto.Marshal(response)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusUnauthorized)
		return
	}
	w.Header().Set("Content-Type", "application/x-protobuf")
	_, _ = w.Write(body)
}

func (s *server) receive(ctx context.Context, request *collectorpb.ExportTraceServiceRequest, authorization []string) (*collectorpb.ExportTraceServiceResponse, error) {
	s.requests.Add(1)
	var spans []receivedSpan
	for _, resource := range request.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			for _, span := range scope.GetSpans() {
				spans = append(spans, receivedSpan{span, resource.GetResource().GetAttributes(), fmt.Sprint(authorization)})
			}
		}
	}
	response := &collectorpb.ExportTraceServiceResponse{}
	switch mood(s.mood.Load()) {
	case refusing, down:
		return nil, status.Error(codes.Unauthenticated, "who are you")
	case hanging:
		<-ctx.Done()
		return nil, ctx.Err()
	case rejectingOne:
		spans = spans[1:]
		response.PartialSuccess = &collectorpb.ExportTracePartialSuccess{RejectedSpans: 1, ErrorMessage: "too old (7 spans rejected) before"}
	case warning:
		response.PartialSuccess = &collectorpb.ExportTracePartialSuccess{ErrorMessage: "please upgrade"}
	case accepting:
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.spans = append(s.spans, spans...)
	return response, nil
}

// named returns the spans received so far that have a name, or all for "".
func (s *server) named(name string) []receivedSpan {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.spans), func(span receivedSpan) bool { return name != "" && span.GetName() != name })
}

func (s *server) waitFor(t *testing.T, count int, name string) (spans []receivedSpan) {
	t.Helper()
	harness.Eventually(t, func() error {
		if spans = s.named(name); len(spans) < count {
			return fmt.Errorf("%d of %d spans named %q have arrived", len(spans), count, name)
		}
		return nil
	})
	return spans
}

// mutualTLS makes one self-signed certificate that both sides present and trust, and the variables that give it to an exporter.
func mutualTLS(t *testing.T) (config *tls.Config, env []string) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	harness.Must(t, err)
	template := &x509.Certificate{
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	certificateDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	harness.Must(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	harness.Must(t, err)
	write := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		harness.Must(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	certificateFile, keyFile := write("CERTIFICATE", certificateDER), write("PRIVATE KEY", keyDER)
	pair, err := tls.LoadX509KeyPair(certificateFile, keyFile)
	harness.Must(t, err)
	trusted := x509.NewCertPool()
	trusted.AddCert(pair.Leaf)
	return &tls.Config{Certificates: []tls.Certificate{pair}, ClientCAs: trusted, ClientAuth: tls.RequireAndVerifyClientCert}, []string{
		"OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE=" + certificateFile,
		"OTEL_EXPORTER_OTLP_CLIENT_KEY=" + keyFile,
		"OTEL_EXPORTER_OTLP_CERTIFICATE=" + certificateFile,
	}
}
