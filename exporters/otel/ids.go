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

// ids identifies a span.
type ids struct {
	trace trace.TraceID
	span  trace.SpanID
}

// parseIDs returns invalid IDs for an empty or malformed reference.
func parseIDs(ref snapshot.SpanRef) (id ids) {
	id.trace, _ = trace.TraceIDFromHex(ref.TraceID)
	id.span, _ = trace.SpanIDFromHex(ref.SpanID)
	return id
}

func randomIDs() (id ids) {
	_, _ = rand.Read(id.trace[:]) // documented never to fail
	_, _ = rand.Read(id.span[:])
	return id
}

func (id ids) isValid() bool { return id.trace.IsValid() && id.span.IsValid() }

func (id ids) orRandom() ids {
	if id.isValid() {
		return id
	}
	return randomIDs()
}

// child derives an ID from the parent's, so that every run of the exporter gives the same span the same ID.
func (id ids) child(name string, times ...time.Time) ids {
	key := fmt.Appendf(nil, "%s/%s/%s", id.trace, id.span, name)
	for _, t := range times {
		key = fmt.Appendf(key, "/%d", t.UnixNano())
	}
	sum := sha256.Sum256(key)
	return ids{id.trace, trace.SpanID(sum[:len(id.span)])}
}

func (id ids) spanContext() trace.SpanContext {
	return trace.NewSpanContext(trace.SpanContextConfig{TraceID: id.trace, SpanID: id.span})
}

// givenIDs is the only way to tell the SDK a span's IDs: it hands back those in the context that starts the span.
type givenIDs struct{}

func withIDs(ctx context.Context, id ids) context.Context {
	return context.WithValue(ctx, givenIDs{}, id)
}

func (givenIDs) NewIDs(ctx context.Context) (trace.TraceID, trace.SpanID) {
	id, _ := ctx.Value(givenIDs{}).(ids)
	return id.trace, id.span
}

func (g givenIDs) NewSpanID(ctx context.Context, _ trace.TraceID) trace.SpanID {
	_, id := g.NewIDs(ctx)
	return id
}
