// Package apiserver makes small clients of the API server, bounds what they read, and words their failures.
package apiserver

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Server is a connection to the API server that all of its clients share.
type Server struct {
	// Address has no password in it.
	Address string
	config  *rest.Config
	http    *http.Client
	// raw decodes nothing.
	raw *rest.RESTClient
}

// New dials nothing yet. An empty kubeconfig means the credentials of the pod that this runs in.
func New(kubeconfig string) (*Server, error) {
	config, err := restConfig(kubeconfig)
	if err != nil {
		return nil, err
	}
	config.UserAgent = "podresources-exporter"
	config.WarningHandler = rest.NoWarnings{}
	config.Wrap(func(inner http.RoundTripper) http.RoundTripper { return limitedTransport{inner} })
	server := &Server{Address: config.Host, config: config}
	if parsed, err := url.Parse(config.Host); err == nil {
		server.Address = parsed.Redacted()
	}
	if server.http, err = rest.HTTPClientFor(config); err != nil {
		return nil, fmt.Errorf("using the API server's credentials: %w", err)
	}
	raw := *config
	raw.NegotiatedSerializer = serializer.NewCodecFactory(runtime.NewScheme()).WithoutConversion()
	if server.raw, err = rest.UnversionedRESTClientForConfigAndClient(&raw, server.http); err != nil {
		return nil, fmt.Errorf("using the API server's address: %w", err)
	}
	return server, nil
}

func restConfig(kubeconfig string) (*rest.Config, error) {
	if kubeconfig == "" {
		config, err := rest.InClusterConfig()
		if err != nil {
			return nil, fmt.Errorf("no credentials for the API server: %w; pass --kubeconfig, or choose another --pods.source", err)
		}
		return config, nil
	}
	rules := &clientcmd.ClientConfigLoadingRules{ExplicitPath: kubeconfig}
	if paths := filepath.SplitList(kubeconfig); len(paths) > 1 {
		rules = &clientcmd.ClientConfigLoadingRules{Precedence: paths}
	}
	loaded, err := rules.Load()
	var config *rest.Config
	if err == nil {
		config, err = clientcmd.NewNonInteractiveClientConfig(*loaded, "", &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	}
	if err != nil {
		return nil, fmt.Errorf("reading kubeconfig %s: %w; correct --kubeconfig or $KUBECONFIG", kubeconfig, err)
	}
	return config, nil
}

// Client returns a client that decodes one kind into objects like example. The full clientset would register every
// API type in memory on every node.
func (s *Server) Client(kind schema.GroupVersionKind, example runtime.Object) *rest.RESTClient {
	scheme := runtime.NewScheme()
	scheme.AddKnownTypeWithName(kind, example)
	metav1.AddToGroupVersion(scheme, kind.GroupVersion())
	config := *s.config
	config.APIPath, config.GroupVersion = "/apis", new(kind.GroupVersion())
	config.NegotiatedSerializer = limitedCodecs{serializer.NewCodecFactory(scheme).WithoutConversion()}
	if kind.Group == "" {
		config.APIPath, config.AcceptContentTypes = "/api", runtime.ContentTypeProtobuf+","+runtime.ContentTypeJSON
	}
	client, _ := rest.RESTClientForConfigAndClient(&config, s.http) // only the address can fail it, and New has checked that
	return client
}

// Get returns one object as JSON, from an API version such as "apps/v1". Its callers ask for one at a time, which needs
// no rate limit besides.
func (s *Server) Get(ctx context.Context, apiVersion, resource, namespace, name string) ([]byte, error) {
	request := s.raw.Get().AbsPath("/apis", apiVersion).Namespace(namespace).Resource(resource).Name(name)
	return request.MaxRetries(0).Throttle(nil).DoRaw(Quiet(ctx))
}

// Failure describes an error in asking for a resource, such as "pods". It uses its own words, because client-go's can quote the reply.
func (s *Server) Failure(resource string, err error) *snapshot.Failure {
	if failure, ok := errors.AsType[*snapshot.Failure](err); ok {
		return failure
	}
	// The text is all that client-go passes on of an error in a watch.
	for _, limit := range []error{sizeLimit(maxProtobufMiB), sizeLimit(maxJSONMiB), entriesLimit()} {
		if strings.Contains(err.Error(), limit.Error()) {
			return s.TooLarge(resource, limit.Error())
		}
	}
	failure := &snapshot.Failure{
		Reason:  snapshot.ReasonUnavailable,
		Message: s.Address + ": the reply was cut short, or is not a list of " + resource,
		Remedy:  "check that the API server is up and can be reached from this node",
	}
	if transport, ok := errors.AsType[*url.Error](err); ok {
		failure.Message = s.Address + ": " + transport.Err.Error()
	}
	if refusal, ok := errors.AsType[*apierrors.StatusError](err); ok {
		code := int(refusal.ErrStatus.Code)
		failure.Message = fmt.Sprintf("%s: asking for %s gave %d %s", s.Address, resource, code, http.StatusText(code))
		switch code {
		case http.StatusUnauthorized, http.StatusForbidden:
			failure.Reason, failure.Remedy = snapshot.ReasonDenied, "check the credentials, and that RBAC lets them get, list and watch "+resource
		case http.StatusTooManyRequests:
			failure.Reason, failure.Remedy = snapshot.ReasonThrottled, "check the API server's load and its priority and fairness rules"
		}
	}
	return failure
}

// OptionalFailure is Failure for a resource that a server need not have.
func (s *Server) OptionalFailure(resource string, err error) *snapshot.Failure {
	failure := s.Failure(resource, err)
	if apierrors.IsNotFound(err) {
		failure.Reason, failure.Remedy = snapshot.ReasonAbsent, "check that the API server serves "+resource
	}
	return failure
}

// Quiet keeps client-go from logging, since its messages can quote a reply.
func Quiet(ctx context.Context) context.Context { return logr.NewContext(ctx, logr.Discard()) }

// Credentials returns a copy of how the server is reached, for the kubelet's port, which takes the same credentials.
func (s *Server) Credentials() rest.Config { return *rest.CopyConfig(s.config) }

// EndEarly ends a series of requests before the deadline of a poll, so that the answers so far can still be returned.
func EndEarly(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, found := ctx.Deadline()
	if !found {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, time.Until(deadline)*4/5)
}
