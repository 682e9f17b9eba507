package otel

import (
	"context"
	"io"
	"time"

	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/exporters/stdout/stdouttrace"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
)

// transport is the way that spans leave the process. The OTLP ones are spelled as in OTEL_EXPORTER_OTLP_PROTOCOL.
type transport string

const (
	transportNone     transport = "none"
	transportConsole  transport = "console"
	transportGRPC     transport = "grpc"
	transportProtobuf transport = "http/protobuf"
	transportJSON     transport = "http/json"
)

// The libraries wait 5s to retry and up to 2m to redial, so a collector's short restart would outlast an export's 10s.
const (
	firstRetry     = 500 * time.Millisecond
	longestRetry   = 3 * time.Second
	retryFor       = time.Minute
	connectTimeout = 20 * time.Second
)

// newSender builds the SDK's exporter, which reads the endpoint, headers, TLS files and encoding for itself.
func newSender(ctx context.Context, via transport, console io.Writer) (sdktrace.SpanExporter, error) {
	retry := otlptracehttp.RetryConfig{Enabled: true, InitialInterval: firstRetry, MaxInterval: longestRetry, MaxElapsedTime: retryFor}
	switch via {
	case transportConsole:
		return stdouttrace.New(stdouttrace.WithWriter(console))
	case transportGRPC:
		redial := backoff.DefaultConfig
		redial.MaxDelay = longestRetry
		return otlptracegrpc.New(ctx,
			otlptracegrpc.WithDialOption(grpc.WithConnectParams(grpc.ConnectParams{Backoff: redial, MinConnectTimeout: connectTimeout})),
			otlptracegrpc.WithRetry(otlptracegrpc.RetryConfig(retry)))
	default:
		return otlptracehttp.New(ctx, otlptracehttp.WithRetry(retry))
	}
}
