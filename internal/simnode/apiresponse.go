package simnode

import (
	"bytes"
	"net/http"
	"strings"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/runtime/serializer/streaming"
	"k8s.io/apimachinery/pkg/watch"
)

// apiResponse writes objects and watch events. Encoding takes the kind from the object, so it needs no scheme.
type apiResponse struct {
	http.ResponseWriter
	format  runtime.SerializerInfo
	written *atomic.Int64
}

// formatFor returns protobuf where the client asks for that first, and otherwise JSON.
func formatFor(r *http.Request) runtime.SerializerInfo {
	mediaType := runtime.ContentTypeJSON
	if strings.HasPrefix(r.Header.Get("Accept"), runtime.ContentTypeProtobuf) {
		mediaType = runtime.ContentTypeProtobuf
	}
	format, _ := runtime.SerializerInfoForMediaType(serializer.NewCodecFactory(runtime.NewScheme()).SupportedMediaTypes(), mediaType)
	return format
}

// Write counts first, so that a client never holds bytes that are not yet counted.
func (r apiResponse) Write(data []byte) (int, error) {
	r.written.Add(int64(len(data)))
	return r.ResponseWriter.Write(data)
}

func (r apiResponse) object(code int, object runtime.Object) error {
	r.Header().Set("Content-Type", r.format.MediaType)
	r.WriteHeader(code)
	return r.format.Serializer.Encode(object, r)
}

func (r apiResponse) startStream() error {
	r.Header().Set("Content-Type", r.format.MediaType+";stream=watch")
	return r.flush()
}

func (r apiResponse) event(kind watch.EventType, object runtime.Object) error {
	var encoded bytes.Buffer
	if err := r.format.Serializer.Encode(object, &encoded); err != nil {
		return err
	}
	stream := streaming.NewEncoder(r.format.StreamSerializer.NewFrameWriter(r), r.format.StreamSerializer)
	if err := stream.Encode(&metav1.WatchEvent{Type: string(kind), Object: runtime.RawExtension{Raw: encoded.Bytes()}}); err != nil {
		return err
	}
	return r.flush()
}

func (r apiResponse) flush() error { return http.NewResponseController(r.ResponseWriter).Flush() }
