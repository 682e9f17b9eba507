package web

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	toolkit "github.com/prometheus/exporter-toolkit/web"
)

const (
	// requestTimeout is Prometheus's default scrape timeout. It frees the slot of a client that reads slowly.
	requestTimeout = 10 * time.Second
	// idleTimeout keeps a connection from one scrape to the next.
	idleTimeout     = 5 * time.Minute
	shutdownTimeout = time.Second
	maxHeaderBytes  = 32 << 10
)

// Serve answers until ctx ends, and then gives running requests a moment to finish.
func Serve(ctx context.Context, handler http.Handler, flags *toolkit.FlagConfig, logger *slog.Logger) error {
	if err := toolkit.Validate(*flags.WebConfigFile); err != nil {
		return fmt.Errorf("reading --web.config.file: %w", err)
	}
	server := newServer(handler)
	stopped := make(chan error, 1)
	go func() { stopped <- toolkit.ListenAndServe(server, flags, logger) }()
	select {
	case err := <-stopped:
		return fmt.Errorf("%w; check --web.listen-address", err)
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if server.Shutdown(grace) != nil {
		_ = server.Close()
	}
	<-stopped
	return nil
}

func newServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler: handler, MaxHeaderBytes: maxHeaderBytes, ConnState: new(connectionLimit).track,
		ReadTimeout: requestTimeout, WriteTimeout: requestTimeout, IdleTimeout: idleTimeout,
	}
}
