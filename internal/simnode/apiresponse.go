package simnode

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strings"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/watch"
)

// apiResponse writes objects as protobuf where the client asks for that first, and otherwise as JSON.
type apiResponse struct {
	http.ResponseWriter
	isProtobuf bool
	written    *atomic.Int64
}

func newAPIResponse(w http.ResponseWriter, r *http.Request, written *atomic.Int64) apiResponse {
	return apiResponse{w, strings.HasPrefix(r.Header.Get("Accept"), runtime.ContentTypeProtobuf), written}
}

// Write counts first, so that a client never holds bytes that are not yet counted.
func (r apiResponse) Write(data []byte) (int, error) {
	r.written.Add(int64(len(data)))
	return r.ResponseWriter.Write(data)
}

func (r apiResponse) encode(object runtime.Object) ([]byte, error) {
	if !r.isProtobuf {
		return json.Marshal(object)
	}
	var encoded bytes.Buffer
	// Encoding takes the kind from the object, so it needs no scheme.
	err := protobuf.NewSerializer(nil, nil).Encode(object, &encoded)
	return encoded.Bytes(), err
}

func (r apiResponse) start(code int, protobufParameters string) {
	r.Header().Set("Content-Type", runtime.ContentTypeJSON)
	if r.isProtobuf {
		r.Header().Set("Content-Type", runtime.ContentTypeProtobuf+protobufParameters)
	}
	r.WriteHeader(code)
}

func (r apiResponse) object(code int, object runtime.Object) error {
	encoded, err := r.encode(object)
	if err != nil {
		return err
	}
	r.start(code, "")
	_, err = r.Write(encoded)
	return err
}

func (r apiResponse) startStream() error {
	r.start(http.StatusOK, ";stream=watch")
	return r.flush()
}

func (r apiResponse) event(kind watch.EventType, object runtime.Object) error {
	encoded, err := r.encode(object)
	if err != nil {
		return err
	}
	if err := r.frame(&metav1.WatchEvent{Type: string(kind), Object: runtime.RawExtension{Raw: encoded}}); err != nil {
		return err
	}
	return r.flush()
}

func (r apiResponse) frame(event *metav1.WatchEvent) error {
	if !r.isProtobuf {
		return json.NewEncoder(r).Encode(event)
	}
	encoded, err := event.Marshal()
	if err != nil {
		return err
	}
	_, err = protobuf.LengthDelimitedFramer.NewFrameWriter(r).Write(encoded)
	return err
}

func (r apiResponse) flush() error { return http.NewResponseController(r.ResponseWriter).Flush() }
