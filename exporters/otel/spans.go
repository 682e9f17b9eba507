package otel

import (
	"context"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// span describes something that is already over.
type span struct {
	name             string
	id, parent, link trace.SpanContext
	start, end       time.Time
	attributes       []attribute.KeyValue
	events           []spanEvent
	// failure, if set, describes an Error status.
	failure string
}

type spanEvent struct {
	name       string
	at         time.Time
	attributes []attribute.KeyValue
}

func (s span) record(tracer trace.Tracer) {
	ctx := context.WithValue(context.Background(), givenIDs{}, s.id)
	ctx = trace.ContextWithSpanContext(ctx, s.parent)
	// The SDK reads a zero time as now, which would be after the end.
	if s.start.IsZero() {
		s.start = s.end
	}
	// Jaeger warns of a span with no length. A child keeps its own, so as to stay within its root.
	if !s.parent.IsValid() && !s.end.After(s.start) {
		s.end = s.start.Add(time.Microsecond)
	}
	_, recorded := tracer.Start(ctx, s.name, trace.WithTimestamp(s.start), trace.WithAttributes(s.attributes...))
	if s.link.IsValid() {
		recorded.AddLink(trace.Link{SpanContext: s.link})
	}
	for _, event := range s.events {
		recorded.AddEvent(event.name, trace.WithTimestamp(event.at), trace.WithAttributes(event.attributes...))
	}
	if s.failure != "" {
		recorded.SetStatus(codes.Error, clip(s.failure))
	}
	recorded.End(trace.WithTimestamp(s.end))
}

func recordEvent(tracer trace.Tracer, event snapshot.Event) {
	switch e := event.(type) {
	case snapshot.ResizeStateEnded:
		stateSpan(e).record(tracer)
	case snapshot.ResizeStuck:
		stuckSpan(e).record(tracer)
	case snapshot.ResizeClosed:
		resizeSpan(e).record(tracer)
	case snapshot.ResizeAftermath:
		aftermathSpan(e).record(tracer)
	case snapshot.Assigned:
		span{
			name: "allocation.assign", id: parsedOrRandomIDs(e.Span), start: e.At, end: e.At,
			attributes: slices.Concat(holderAttributes(e.Pod, e.Workload, e.Container), holdingAttributes(e.Holding, e.NUMA)),
		}.record(tracer)
	case snapshot.Released:
		span{
			name: "allocation.release", id: randomIDs(), link: parseIDs(e.Assign), start: e.Since, end: e.At,
			attributes: slices.Concat(holderAttributes(e.Pod, e.Workload, e.Container), holdingAttributes(e.Holding, e.NUMA)),
		}.record(tracer)
	case snapshot.HealthChanged:
		recordPoll(tracer, e)
	}
}

func resizeSpan(e snapshot.ResizeClosed) span {
	s := span{
		name: "resize", id: parsedOrRandomIDs(e.Trace), start: e.Start, end: e.End,
		attributes: append(holderAttributes(e.Pod, e.Workload, ""),
			attribute.String("podresources.resize.outcome", string(e.Outcome)),
			attribute.Bool("podresources.resize.stuck", e.WasStuck),
			changesAttribute(e.Changes),
		),
	}
	s.attributes = appendList(s.attributes, "podresources.resize.restarted", e.Restarted)
	s.attributes = append(s.attributes, endingAttributes(e.Ending)...)
	for _, change := range e.Changes[:min(len(e.Changes), maxSizeEvents)] {
		s.events = append(s.events, spanEvent{"resize.size", e.Start, sizeAttributes(change)})
	}
	for _, at := range e.SpecChanges {
		s.events = append(s.events, spanEvent{name: "resize.spec_changed", at: at})
	}
	return s
}

func endingAttributes(ending snapshot.Ending) []attribute.KeyValue {
	attributes := appendText(nil, "podresources.resize.ended_by", string(ending.EndedBy))
	attributes = appendText(attributes, "podresources.resize.blocked_by.state", string(ending.BlockedBy.State))
	attributes = appendText(attributes, "podresources.resize.blocked_by.cause", string(ending.BlockedBy.Cause))
	var preempted []string
	for _, pod := range ending.Preempted {
		preempted = append(preempted, pod.String())
	}
	attributes = appendList(attributes, "podresources.resize.preempted", preempted)
	if ending.EndUnseen {
		attributes = append(attributes, attribute.Bool("podresources.resize.end_unseen", true))
	}
	return attributes
}

// aftermathSpan runs from the end of its resize to the confirmation of the finding.
func aftermathSpan(e snapshot.ResizeAftermath) span {
	const name = "resize.aftermath"
	root := parsedOrRandomIDs(e.Resize.Trace)
	return span{
		name: name, id: childIDs(root, name+e.Finding.ID), parent: root, start: e.Resize.End, end: e.Resize.End.Add(max(e.At.Sub(e.Resize.End), 0)),
		attributes: append(holderAttributes(e.Resize.Pod, e.Resize.Workload, e.Finding.Container),
			attribute.String("podresources.finding.kind", string(e.Finding.Kind)),
			attribute.String("podresources.finding.severity", string(e.Finding.Severity)),
			attribute.String("podresources.finding.summary", clip(e.Finding.Summary))),
		failure: e.Finding.Title,
	}
}

func stateSpan(e snapshot.ResizeStateEnded) span {
	root, name := parsedOrRandomIDs(e.Trace), "resize."+string(e.State.Name)
	s := span{
		name: name, id: childIDs(root, name, e.State.Since, e.End), parent: root, start: e.State.Since, end: e.End,
		attributes: slices.Concat(holderAttributes(e.Pod, e.Workload, ""), stateAttributes(e.State)),
	}
	if e.State.Name == snapshot.Error {
		s.failure = "the kubelet could not apply the resize"
	}
	return s
}

func stuckSpan(e snapshot.ResizeStuck) span {
	const name = "resize.stuck"
	root := parsedOrRandomIDs(e.Resize.Trace)
	s := span{
		// No time goes into the ID: a restarted exporter finds the resize stuck again, at another moment.
		name: name, id: childIDs(root, name), parent: root, start: e.Resize.Start, end: e.At,
		attributes: append(holderAttributes(e.Pod, e.Workload, ""), changesAttribute(e.Resize.Changes)),
		failure:    "the resize is stuck",
	}
	if len(e.Resize.States) == 0 {
		return s
	}
	// Of two states, the one with a cause explains the wait.
	explaining := max(0, slices.IndexFunc(e.Resize.States, func(state snapshot.ResizeState) bool { return state.Cause != "" }))
	s.attributes = append(s.attributes, stateAttributes(e.Resize.States[explaining])...)
	var names []string
	for _, state := range e.Resize.States {
		names = append(names, string(state.Name))
	}
	s.failure += ": " + strings.Join(names, " and ")
	return s
}

func recordPoll(tracer trace.Tracer, e snapshot.HealthChanged) {
	root := span{name: "poll", id: randomIDs(), start: e.Start, end: e.End}
	var changed, down []string
	for _, read := range e.Reads {
		source := string(read.Source.Name)
		child := span{
			name: "poll." + source, id: childIDs(root.id, source), parent: root.id, start: read.Start, end: read.End,
			attributes: []attribute.KeyValue{
				attribute.String("podresources.source.name", source),
				attribute.String("podresources.source.target", clip(read.Source.Target)),
				attribute.Bool("podresources.source.up", read.Source.Up),
				attribute.Bool("podresources.source.changed", read.Changed),
			},
		}
		if failure := read.Source.Failure; failure != nil {
			child.failure = failure.Message
			child.attributes = append(child.attributes,
				semconv.ErrorTypeKey.String(string(failure.Reason)),
				attribute.String("podresources.source.remedy", clip(failure.Remedy)))
			down = append(down, source)
		}
		if read.Changed {
			changed = append(changed, source)
		}
		child.record(tracer)
	}
	root.attributes = []attribute.KeyValue{attribute.StringSlice("podresources.poll.changed", changed)}
	if len(down) > 0 {
		root.failure = "down: " + strings.Join(down, ", ")
	}
	root.record(tracer)
}
