package simnode

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
)

type apiServer struct {
	pods                                   *podStore
	lists, watches, listBytes, eventWrites atomic.Int64
	// silences counts the calls of SilenceWatches. A watch that has seen it change sends nothing more.
	silences    atomic.Int64
	node        atomic.Pointer[corev1.Node]
	adminClaims sync.Map
	// controllers are by their path.
	controllers sync.Map

	mu      sync.Mutex
	address string
	// stop is nil while it does not serve.
	stop    func() error
	conduct conduct
	// events has the one written last at the end.
	events []corev1.Event
}

// conduct is how the API server answers.
type conduct struct {
	refusal   int
	intercept func(http.ResponseWriter, *http.Request) bool
	dra       draObjects
	// watches is cancelled, by endWatches, to end the watches that are open.
	watches    context.Context
	endWatches context.CancelFunc
}

func (a *apiServer) currentConduct() conduct {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.conduct
}

func newAPIServer() *apiServer {
	usual := conduct{dra: draObjects{replaced: make(chan struct{})}}
	usual.watches, usual.endWatches = context.WithCancel(context.Background())
	return &apiServer{pods: newPodStore(), address: anyLoopbackPort, conduct: usual}
}

// StartAPIServer brings the API server back at its old address, with its history.
func (n *Node) StartAPIServer() error {
	a := n.api
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.stop != nil {
		return nil
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET "+podsPath, a.servePods)
	routes.HandleFunc("GET /api/v1/nodes/{name}", a.serveNode)
	routes.HandleFunc("GET /api/v1/namespaces/{namespace}/events/{name}", a.serveEvent)
	routes.HandleFunc("PATCH /api/v1/namespaces/{namespace}/events/{name}", a.serveEvent)
	routes.HandleFunc("POST /api/v1/namespaces/{namespace}/events", a.serveEvent)
	routes.HandleFunc("GET /apis/apps/v1/namespaces/{namespace}/{resource}/{name}", a.serveController)
	routes.HandleFunc("GET "+draPath+"{version}/resourceslices", a.serveSlices)
	routes.HandleFunc("GET "+draPath+"{version}/namespaces/{namespace}/resourceclaims/{name}", a.serveClaim)
	address, stop, err := serveHTTP(a.address, nil, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch c := a.currentConduct(); {
		case c.intercept != nil && c.intercept(w, r):
		case c.refusal != 0:
			answer(w, c.refusal, nil)
		default:
			ctx, cancel := context.WithCancel(r.Context())
			defer cancel()
			defer context.AfterFunc(c.watches, cancel)()
			routes.ServeHTTP(w, r.WithContext(ctx))
		}
	}))
	if err != nil {
		return fmt.Errorf("starting the stand-in API server: %w", err)
	}
	a.address = address
	a.stop = stop
	return nil
}

// StopAPIServer drops every connection and refuses new ones.
func (n *Node) StopAPIServer() error {
	a := n.api
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.stop == nil {
		return nil
	}
	err := a.stop()
	a.stop = nil
	return err
}

// APIServerURL returns where the API server listens.
func (n *Node) APIServerURL() string {
	n.api.mu.Lock()
	defer n.api.mu.Unlock()
	return "http://" + n.api.address
}

// RefuseAPIRequests ends the open watches, and answers every request with an HTTP status such as 403. Zero stops that.
func (n *Node) RefuseAPIRequests(code int) { n.api.interrupt(func() { n.api.conduct.refusal = code }) }

// InterceptAPIRequests ends the open watches, and offers each request to intercept, which reports whether it took it.
// It replaces any earlier one, and may be nil.
func (n *Node) InterceptAPIRequests(intercept func(http.ResponseWriter, *http.Request) bool) {
	n.api.interrupt(func() { n.api.conduct.intercept = intercept })
}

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
	a.conduct.endWatches()
	a.conduct.watches, a.conduct.endWatches = context.WithCancel(context.Background())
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
