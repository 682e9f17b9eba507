package simnode

import (
	"errors"
	"net/http"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/runtime/serializer/streaming"
	"k8s.io/apimachinery/pkg/watch"
)

const podsPath = "/api/v1/pods"

// BreakWatches intercepts each new watch of pods, and ends it with an error inside its stream, such as 504. With 200
// they end with no error, and zero stops that. Lists still work.
func (n *Node) BreakWatches(code int) {
	n.InterceptAPIRequests(func(w http.ResponseWriter, r *http.Request) bool {
		if code == 0 || r.URL.Path != podsPath || !isWatch(r) {
			return false
		}
		if send := startWatch(w, r); code != http.StatusOK {
			_ = send(watch.Error, failure(code, http.StatusText(code)))
		}
		return true
	})
}

// SilenceWatches leaves the open watches open, and sends nothing more on them.
func (n *Node) SilenceWatches() { n.api.silences.Add(1) }

// servePods lists and watches. An error in writing a response means that the client has gone, so it is dropped.
func (a *apiServer) servePods(w http.ResponseWriter, r *http.Request) {
	selector, err := fields.ParseSelector(r.URL.Query().Get("fieldSelector"))
	switch {
	case err != nil:
		answer(w, http.StatusBadRequest, nil)
	case isWatch(r):
		a.watchPods(w, r, selector)
	default:
		a.listPods(w, r, selector)
	}
}

func isWatch(r *http.Request) bool { return r.URL.Query().Has("watch") }

func selects(selector fields.Selector, pod *corev1.Pod) bool {
	return selector.Matches(fields.Set{"spec.nodeName": pod.Spec.NodeName})
}

func (a *apiServer) listPods(w http.ResponseWriter, r *http.Request, selector fields.Selector) {
	a.lists.Add(1)
	pods, version := a.pods.list()
	list := &corev1.PodList{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "PodList"},
		ListMeta: metav1.ListMeta{ResourceVersion: strconv.Itoa(version)},
		Items:    []corev1.Pod{},
	}
	for _, pod := range pods {
		if selects(selector, pod) {
			list.Items = append(list.Items, *pod)
		}
	}
	format := formatFor(r)
	encoded := []byte(runtime.EncodeOrDie(format.Serializer, list))
	a.listBytes.Add(int64(len(encoded)))
	w.Header().Set("Content-Type", format.MediaType)
	_, _ = w.Write(encoded)
}

// watchPods needs the version of a list or an event. A watch without one expires at once.
func (a *apiServer) watchPods(w http.ResponseWriter, r *http.Request, selector fields.Selector) {
	a.watches.Add(1)
	silences := a.silences.Load()
	send := startWatch(w, r)
	version, _ := strconv.Atoi(r.URL.Query().Get("resourceVersion"))
	err := a.pods.follow(r.Context(), version, func(event podEvent) error {
		if !selects(selector, event.pod) || silences != a.silences.Load() {
			return nil
		}
		return send(event.kind, event.pod)
	})
	if errors.Is(err, errExpired) {
		_ = send(watch.Error, failure(http.StatusGone, err.Error()))
	}
}

// startWatch sends the head of a watch's response, and returns the function that sends an event.
func startWatch(w http.ResponseWriter, r *http.Request) func(watch.EventType, runtime.Object) error {
	format, response := formatFor(r), http.NewResponseController(w)
	w.Header().Set("Content-Type", format.MediaType+";stream=watch")
	_ = response.Flush()
	stream := streaming.NewEncoder(format.StreamSerializer.NewFrameWriter(w), format.StreamSerializer)
	return func(kind watch.EventType, object runtime.Object) error {
		encoded := []byte(runtime.EncodeOrDie(format.Serializer, object))
		err := stream.Encode(&metav1.WatchEvent{Type: string(kind), Object: runtime.RawExtension{Raw: encoded}})
		return errors.Join(err, response.Flush())
	}
}

// formatFor returns protobuf where the client asks for that first, and otherwise JSON. Encoding takes the kind from the
// object, so it needs no scheme.
func formatFor(r *http.Request) runtime.SerializerInfo {
	mediaType := runtime.ContentTypeJSON
	if strings.HasPrefix(r.Header.Get("Accept"), runtime.ContentTypeProtobuf) {
		mediaType = runtime.ContentTypeProtobuf
	}
	format, _ := runtime.SerializerInfoForMediaType(serializer.NewCodecFactory(runtime.NewScheme()).SupportedMediaTypes(), mediaType)
	return format
}
