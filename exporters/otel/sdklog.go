package otel

import (
	"log/slog"

	"github.com/go-logr/logr"
	otelapi "go.opentelemetry.io/otel"
)

// logSDKErrors sends the SDK's complaints about its variables to our log. It would print them with the values, and a
// malformed header's is a secret.
func logSDKErrors(logger *slog.Logger) {
	otelapi.SetLogger(logr.New(sdkLog{logger}))
	otelapi.SetErrorHandler(otelapi.ErrorHandlerFunc(func(err error) { logger.Warn(ignoredValue, "err", clip(err.Error())) }))
}

const ignoredValue = "Ignoring a value of an OTEL_* variable"

// sdkLog is a logr.LogSink that keeps only the fixed text of errors.
type sdkLog struct{ logger *slog.Logger }

func (l sdkLog) Error(_ error, message string, _ ...any) { l.logger.Warn(ignoredValue, "sdk", message) }

func (sdkLog) Init(logr.RuntimeInfo)            {}
func (sdkLog) Enabled(int) bool                 { return false }
func (sdkLog) Info(int, string, ...any)         {}
func (l sdkLog) WithValues(...any) logr.LogSink { return l }
func (l sdkLog) WithName(string) logr.LogSink   { return l }
