package otel

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// parseIDs returns invalid IDs for an empty or malformed reference.
func parseIDs(ref snapshot.SpanRef) trace.SpanContext {
	var ids trace.SpanContextConfig
	ids.TraceID, _ = trace.TraceIDFromHex(ref.TraceID)
	ids.SpanID, _ = trace.SpanIDFromHex(ref.SpanID)
	return trace.NewSpanContext(ids)
}

func randomIDs() trace.SpanContext {
	var ids trace.SpanContextConfig
	_, _ = rand.Read(ids.TraceID[:]) // documented never to fail
	_, _ = rand.Read(ids.SpanID[:])
	return trace.NewSpanContext(ids)
}

func parsedOrRandomIDs(ref snapshot.SpanRef) trace.SpanContext {
	if ids := parseIDs(ref); ids.IsValid() {
		return ids
	}
	return randomIDs()
}

// childIDs derives an ID from the parent's, so that every run of the exporter gives the same span the same ID.
func childIDs(parent trace.SpanContext, name string, times ...time.Time) trace.SpanContext {
	key := fmt.Appendf(nil, "%s/%s/%s", parent.TraceID(), parent.SpanID(), name)
	for _, t := range times {
		key = fmt.Appendf(key, "/%d", t.UnixNano())
	}
	sum := sha256.Sum256(key)
	return parent.WithSpanID(trace.SpanID(sum[:]))
}

// givenIDs is the only way to tell the SDK a span's IDs: it hands back those in the context that starts the span.
type givenIDs struct{}

func (givenIDs) NewIDs(ctx context.Context) (trace.TraceID, trace.SpanID) {
	ids, _ := ctx.Value(givenIDs{}).(trace.SpanContext)
	return ids.TraceID(), ids.SpanID()
}

func (g givenIDs) NewSpanID(ctx context.Context, _ trace.TraceID) trace.SpanID {
	_, id := g.NewIDs(ctx)
	return id
}
