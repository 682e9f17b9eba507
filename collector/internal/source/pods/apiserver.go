package pods

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// WatchAPIServer follows one node's pods. An empty kubeconfig means the credentials of the pod that this runs in.
func WatchAPIServer(kubeconfig, node string, timeout time.Duration) (*Watch, error) {
	config, err := restConfig(kubeconfig)
	if err != nil {
		return nil, err
	}
	// The full clientset would register every API type in memory on every node.
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(corev1.SchemeGroupVersion, &corev1.Pod{}, &corev1.PodList{})
	metav1.AddToGroupVersion(scheme, corev1.SchemeGroupVersion)
	config.APIPath, config.GroupVersion = "/api", &corev1.SchemeGroupVersion
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	config.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
	config.UserAgent = "podresources-exporter"
	config.WarningHandler = rest.NoWarnings{}
	client, err := rest.RESTClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("using the API server's credentials: %w", err)
	}
	server := &apiServer{client: client, node: node, address: config.Host}
	if parsed, err := url.Parse(config.Host); err == nil {
		server.address = parsed.Redacted()
	}
	return &Watch{Target: server.address, timeout: timeout, maxRetry: 30 * time.Second, follow: server.follow}, nil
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

type apiServer struct {
	client  *rest.RESTClient
	node    string
	address string
}

func (s *apiServer) follow(attempt *attempt) *snapshot.Failure {
	defer utilnet.CloseIdleConnectionsFor(s.client.Client.Transport)
	store := &forwardingStore{attempt: attempt}
	request := func(options *metav1.ListOptions) *rest.Request {
		options.FieldSelector = fields.OneTermEqualSelector("spec.nodeName", s.node).String()
		return s.client.Get().Resource("pods").SpecificallyVersionedParams(options, metav1.ParameterCodec, metav1.SchemeGroupVersion).MaxRetries(0)
	}
	// Errors go back as failures, which the reflector does not retry out of sight.
	listWatch := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			store.streaming = false // the server may have refused to stream the list
			list := &corev1.PodList{}
			if err := request(&options).Do(ctx).Into(list); err != nil {
				return nil, s.failure(err)
			}
			return list, nil
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.Watch = true
			streamsList := options.SendInitialEvents != nil
			attempt.deadline.Reset(attempt.timeout)
			events, err := request(&options).Watch(ctx)
			if apierrors.IsResourceExpired(err) && !streamsList {
				return watch.NewEmptyWatch(), nil // ends the attempt quietly, and the next one lists again
			}
			if err != nil {
				return nil, s.failure(err)
			}
			store.watchOpened(streamsList)
			return events, nil
		},
	}
	quiet := logr.Discard()
	reflector := cache.NewReflectorWithOptions(listWatch, &corev1.Pod{}, store, cache.ReflectorOptions{Name: "pods", Logger: &quiet})
	if err := reflector.ListAndWatchWithContext(logr.NewContext(attempt, quiet)); err != nil {
		return s.failure(err)
	}
	return nil
}

// failure describes an error in its own words, because client-go's can quote the reply.
func (s *apiServer) failure(err error) *snapshot.Failure {
	if failure, ok := errors.AsType[*snapshot.Failure](err); ok {
		return failure
	}
	failure := &snapshot.Failure{
		Reason:  snapshot.ReasonUnavailable,
		Message: s.address + ": the reply was cut short, or is not a list of pods",
		Remedy:  "check that the API server is up and can be reached from this node",
	}
	if transport, ok := errors.AsType[*url.Error](err); ok {
		failure.Message = s.address + ": " + transport.Err.Error()
	}
	if refusal, ok := errors.AsType[*apierrors.StatusError](err); ok {
		code := int(refusal.ErrStatus.Code)
		failure.Message = fmt.Sprintf("%s: asking for pods gave %d %s", s.address, code, http.StatusText(code))
		switch code {
		case http.StatusUnauthorized, http.StatusForbidden:
			failure.Reason, failure.Remedy = snapshot.ReasonDenied, "check the credentials, and that RBAC lets them get, list and watch pods"
		case http.StatusTooManyRequests:
			failure.Reason, failure.Remedy = snapshot.ReasonThrottled, "check the API server's load and its priority and fairness rules"
		}
	}
	return failure
}
