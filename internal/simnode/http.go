package simnode

import (
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const anyLoopbackPort = "127.0.0.1:0"

// serveHTTP serves until stop is called, which drops every connection and frees the address. The secure configuration may be nil.
func serveHTTP(address string, secure *tls.Config, handler http.Handler) (listensOn string, stop func() error, err error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return "", nil, err
	}
	if secure != nil {
		listener = tls.NewListener(listener, secure)
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) }) // it ends when the server is closed
	return listener.Addr().String(), func() error {
		defer serving.Wait()
		return server.Close()
	}, nil
}

// answer writes an object as JSON. With a nil object, the code is that of an error.
func answer(w http.ResponseWriter, code int, object any) {
	if object == nil {
		object = failure(code, http.StatusText(code))
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_, _ = w.Write(mustJSON(object))
}

func failure(code int, message string) *metav1.Status {
	reasons := map[int]metav1.StatusReason{
		http.StatusBadRequest:      metav1.StatusReasonBadRequest,
		http.StatusUnauthorized:    metav1.StatusReasonUnauthorized,
		http.StatusForbidden:       metav1.StatusReasonForbidden,
		http.StatusNotFound:        metav1.StatusReasonNotFound,
		http.StatusConflict:        metav1.StatusReasonAlreadyExists,
		http.StatusGone:            metav1.StatusReasonExpired,
		http.StatusTooManyRequests: metav1.StatusReasonTooManyRequests,
	}
	return &metav1.Status{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
		Status:   metav1.StatusFailure, Code: int32(code), Reason: reasons[code], Message: message,
	}
}
