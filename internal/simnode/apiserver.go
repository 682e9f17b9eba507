package simnode

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
)

type apiServer struct {
	pods                  *podStore
	lists, watches, bytes atomic.Int64
	// silences counts the calls of SilenceWatches. A watch that has seen it change sends nothing more.
	silences    atomic.Int64
	node        atomic.Pointer[corev1.Node]
	events      eventStore
	intercept   atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
	adminClaims sync.Map
	// controllers are by their path.
	controllers sync.Map

	mu                sync.Mutex
	address           string
	server            *http.Server
	done              chan struct{}
	refusal, breakage int
	dra               draObjects
	// interrupted is closed to end the watches that are open, and slicesChanged those of slices.
	interrupted, slicesChanged chan struct{}
}

func newAPIServer() *apiServer {
	return &apiServer{pods: newPodStore(), address: "127.0.0.1:0", interrupted: make(chan struct{}), slicesChanged: make(chan struct{})}
}

// StartAPIServer brings the API server back at its old address, with its history.
func (n *Node) StartAPIServer() error {
	a := n.api
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.server != nil {
		return nil
	}
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", a.address)
	if err != nil {
		return fmt.Errorf("starting the stand-in API server: %w", err)
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /api/v1/pods", a.servePods)
	routes.HandleFunc("GET /api/v1/nodes/{name}", a.serveNode)
	routes.HandleFunc("GET /api/v1/namespaces/{namespace}/events/{name}", a.serveEvent)
	routes.HandleFunc("PATCH /api/v1/namespaces/{namespace}/events/{name}", a.serveEvent)
	routes.HandleFunc("POST /api/v1/namespaces/{namespace}/events", a.serveEvent)
	routes.HandleFunc("GET /apis/apps/v1/namespaces/{namespace}/{resource}/{name}", a.serveController)
	routes.HandleFunc("GET "+draPath+"{version}/resourceslices", a.serveSlices)
	routes.HandleFunc("GET "+draPath+"{version}/namespaces/{namespace}/resourceclaims/{name}", a.serveClaim)
	handler := func(w http.ResponseWriter, r *http.Request) {
		if intercept := a.intercept.Load(); intercept == nil || !(*intercept)(w, r) {
			routes.ServeHTTP(w, r)
		}
	}
	server, done := &http.Server{Handler: http.HandlerFunc(handler), ReadHeaderTimeout: time.Minute}, make(chan struct{})
	a.address, a.server, a.done = listener.Addr().String(), server, done
	go func() {
		defer close(done)
		// Serve ends when the server is closed.
		_ = server.Serve(listener)
	}()
	return nil
}

// StopAPIServer drops every connection and refuses new ones.
func (n *Node) StopAPIServer() error {
	a := n.api
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.server == nil {
		return nil
	}
	err := a.server.Close()
	<-a.done
	a.server = nil
	return err
}

// APIServerURL returns where the API server listens.
func (n *Node) APIServerURL() string {
	n.api.mu.Lock()
	defer n.api.mu.Unlock()
	return "http://" + n.api.address
}

// RefuseAPIRequests ends the open watches, and answers every request with an HTTP status such as 403. Zero stops that.
func (n *Node) RefuseAPIRequests(code int) { n.api.interrupt(func() { n.api.refusal = code }) }

// BreakWatches ends the open watches, and ends each new one with an error inside its stream, such as 504. With 200 they
// end with no error, and zero stops that. Lists still work.
func (n *Node) BreakWatches(code int) { n.api.interrupt(func() { n.api.breakage = code }) }

// InterceptAPIRequests ends the open watches, and offers each request to answer, which reports whether it took it.
func (n *Node) InterceptAPIRequests(answer func(http.ResponseWriter, *http.Request) bool) {
	n.api.interrupt(func() { n.api.intercept.Store(&answer) })
}

// SilenceWatches leaves the open watches open, and sends nothing more on them.
func (n *Node) SilenceWatches() { n.api.silences.Add(1) }

// CompactHistory forgets the pods' past events, the kubelet's too. A watch that has been sent them all goes on.
func (n *Node) CompactHistory() {
	for _, store := range []*podStore{n.api.pods, n.kubelet.pods} {
		store.mu.Lock()
		store.history = nil
		store.mu.Unlock()
	}
}

func (a *apiServer) interrupt(change func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change()
	close(a.interrupted)
	a.interrupted = make(chan struct{})
}

func kubeconfigFor(url string) []byte {
	return fmt.Appendf(nil, `apiVersion: v1
kind: Config
current-context: simnode
contexts:
- name: simnode
  context: {cluster: simnode}
clusters:
- name: simnode
  cluster: {server: %q}
`, url)
}
