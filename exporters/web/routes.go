// Package web serves the exporter's routes, with TLS and authentication from exporter-toolkit.
package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// maxRenderings bounds the memory of the status page and the JSON, which are made for each request.
const maxRenderings = 2

// Routes is what the server answers with.
type Routes struct {
	MetricsPath string
	Metrics     http.Handler
	// MaxScrapes is how many scrapes may run at once. With 0 there is no limit.
	MaxScrapes int
	// Snapshot returns the newest snapshot, or nil before the first.
	Snapshot func() *snapshot.Snapshot
	// Measure returns what some pods use now.
	Measure func(ctx context.Context, chosen snapshot.Selection) []snapshot.Usage
	Alive   func() bool
	Page    func(w io.Writer, snap *snapshot.Snapshot, metricsPath string) error
	JSON    func(w io.Writer, snap *snapshot.Snapshot) error
	Logger  *slog.Logger
}

// Handler returns the routes, or an error if the metrics path cannot be one of them.
func (r Routes) Handler() (http.Handler, error) {
	mux := http.NewServeMux()
	slots := make(chan struct{}, maxRenderings)
	routes := map[string]http.Handler{
		"/":              r.rendering(slots, "text/html; charset=utf-8", whole, func(w io.Writer, snap *snapshot.Snapshot) error { return r.Page(w, snap, r.MetricsPath) }),
		"/snapshot.json": r.rendering(slots, "application/json", excerpt, r.JSON),
		"/preview.json":  r.preview(slots),
		"/healthz":       probe(r.Alive, "the poll loop has stopped"),
		"/readyz":        probe(func() bool { return r.Snapshot() != nil }, notReady),
	}
	if !path.IsAbs(r.MetricsPath) || path.Clean(r.MetricsPath) != r.MetricsPath || strings.ContainsAny(r.MetricsPath, "{}%?# \t") || routes[r.MetricsPath] != nil {
		return nil, fmt.Errorf("--web.telemetry-path=%q is not a plain path, or is another route's; use one such as /metrics", r.MetricsPath)
	}
	routes[r.MetricsPath] = limited(r.MaxScrapes, r.Metrics)
	for route, handler := range routes {
		if route == "/" {
			route = "/{$}"
		}
		mux.Handle("GET "+route, handler)
	}
	return mux, nil
}

const notReady = "the first poll has not ended"

func probe(passes func() bool, complaint string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !passes() {
			http.Error(w, complaint, http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, "ok\n")
	})
}

func limited(most int, next http.Handler) http.Handler {
	if most <= 0 {
		return next
	}
	running := make(chan struct{}, most)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case running <- struct{}{}:
			defer func() { <-running }()
			next.ServeHTTP(w, r)
		default:
			http.Error(w, fmt.Sprintf("%d scrapes are running already; try again, or raise --web.max-requests", most), http.StatusServiceUnavailable)
		}
	})
}

// partFunc returns as much of a snapshot as a query asks for, or what is wrong with the query.
type partFunc func(*snapshot.Snapshot, url.Values) (*snapshot.Snapshot, error)

func whole(snap *snapshot.Snapshot, _ url.Values) (*snapshot.Snapshot, error) { return snap, nil }

func excerpt(snap *snapshot.Snapshot, query url.Values) (*snapshot.Snapshot, error) {
	if since := query.Get("since"); since != "" {
		within, err := model.ParseDuration(since)
		if err != nil {
			return nil, errors.New("since is no duration; give one such as 30m or 2d")
		}
		snap = snap.WithResizesWithin(time.Duration(within))
	}
	snap = snap.Excerpt(snapshot.Topic(query.Get("topic")), query.Get("pod"))
	if snap == nil {
		return nil, errors.New("unknown topic; use findings, resizes, devices, fit or pod, or leave it out")
	}
	return snap, nil
}

func (r Routes) rendering(slots chan struct{}, contentType string, part partFunc, render func(io.Writer, *snapshot.Snapshot) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		select {
		case slots <- struct{}{}:
			defer func() { <-slots }()
		case <-request.Context().Done():
			return
		}
		snap := r.Snapshot()
		if snap == nil {
			http.Error(w, notReady, http.StatusServiceUnavailable)
			return
		}
		snap, err := part(snap, request.URL.Query())
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		if err := render(w, snap); err != nil {
			r.Logger.Debug("A response was cut short", "path", request.URL.Path, "err", err)
		}
	})
}
