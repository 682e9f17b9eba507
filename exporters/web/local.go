package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// ServeLocal answers on a Unix socket until ctx ends. It is for commands in the exporter's own pod, which need neither
// TLS nor the password.
func ServeLocal(ctx context.Context, handler http.Handler, socket string) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", socket)
	if err != nil {
		return err
	}
	server := newServer(handler)
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// AskLocal returns the snapshot of the exporter that serves a Unix socket, unless its poll loop has stopped.
func AskLocal(ctx context.Context, socket string) (*snapshot.Snapshot, error) {
	client := &http.Client{Timeout: requestTimeout, Transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", socket)
		},
	}}
	get := func(route string, read func(io.Reader) error) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://exporter"+route, http.NoBody)
		if err != nil {
			return err
		}
		response, err := client.Do(request)
		if err != nil {
			return errors.Unwrap(err) // the URL means nothing to the reader
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("%s gave %s", route, response.Status)
		}
		return read(response.Body)
	}
	snap := &snapshot.Snapshot{State: &snapshot.State{}}
	if err := get("/healthz", func(io.Reader) error { return nil }); err != nil {
		return nil, err
	}
	return snap, get("/snapshot.json", func(body io.Reader) error { return json.NewDecoder(body).Decode(snap) })
}
