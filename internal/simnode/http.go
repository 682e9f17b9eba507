package simnode

import (
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"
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
