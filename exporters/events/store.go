package events

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/podresources/podresources-exporter/collector/apiserver"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const writeTimeout = 10 * time.Second

// store writes Events to the API server.
type store struct {
	server  *apiserver.Server
	client  *rest.RESTClient
	timeout time.Duration
}

type writeFailure struct {
	*snapshot.Failure
	// isRefusal is set where somebody must change something first, as against a server that is failing or busy.
	isRefusal bool
	// mayBeStored is set where no answer came.
	mayBeStored bool
	// retryAfter is the pause that the server asked for.
	retryAfter time.Duration
}

// put creates an Event, or rewrites the one of that name. Either starts the API server's hour anew.
// Given a time, it leaves alone one that was written since. It returns the Event that the server then has.
func (s *store) put(ctx context.Context, event *corev1.Event, unlessWrittenSince time.Time) (*corev1.Event, *writeFailure) {
	ctx, cancel := context.WithTimeout(apiserver.Quiet(ctx), s.timeout)
	defer cancel()
	stored, err := s.createOrPatch(ctx, *event, unlessWrittenSince)
	if err == nil {
		return stored, nil
	}
	seconds, _ := apierrors.SuggestsClientDelay(err)
	failure := &writeFailure{Failure: s.server.Failure("events", err), retryAfter: time.Duration(seconds) * time.Second}
	failure.isRefusal = apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err)
	_, isAnswer := errors.AsType[*apierrors.StatusError](err)
	failure.mayBeStored = !isAnswer || apierrors.IsTimeout(err)
	if failure.isRefusal || failure.Reason == snapshot.ReasonDenied {
		failure.Remedy = "check the credentials, and that RBAC lets the exporter get, create and patch events"
	}
	return nil, failure
}

func (s *store) createOrPatch(ctx context.Context, event corev1.Event, unlessWrittenSince time.Time) (*corev1.Event, error) {
	send := func(request *rest.Request) rest.Result {
		// The schedule does the throttling and the retries.
		return request.Namespace(event.Namespace).Resource("events").Throttle(nil).MaxRetries(0).Do(ctx)
	}
	var stored corev1.Event
	switch err := send(s.client.Get().Name(event.Name)).Into(&stored); {
	case apierrors.IsNotFound(err):
		return &event, send(s.client.Post().Body(&event)).Error()
	case err != nil:
		return nil, err
	case !unlessWrittenSince.IsZero() && !stored.LastTimestamp.Time.Before(unlessWrittenSince):
		return &stored, nil
	}
	event.FirstTimestamp = stored.FirstTimestamp
	event.Count = stored.Count + 1
	patch, err := json.Marshal(event)
	if err != nil {
		return nil, err
	}
	return &event, send(s.client.Patch(types.MergePatchType).Name(event.Name).Body(patch)).Error()
}
