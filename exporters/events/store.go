package events

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/apiserver"
)

const (
	requestTimeout = 10 * time.Second
	// maxEpisodes bounds the Events of a finding that comes and goes, for as long as the API server keeps them.
	maxEpisodes   = 8
	clearedSuffix = ".cleared"
)

// store writes Events under names that a restarted exporter works out again.
type store struct {
	server *apiserver.Server
	client *rest.RESTClient
}

// open writes a finding's Event, unless that is there already, and returns its name. Each time that a finding returns
// it is a new episode, which is the first that has not been cleared.
func (s *store) open(ctx context.Context, n notice, snap *snapshot.Snapshot) (name string, failure *snapshot.Failure) {
	ctx, cancel := context.WithTimeout(apiserver.Quiet(ctx), requestTimeout)
	defer cancel()
	for episode := range maxEpisodes {
		name = fmt.Sprintf("podresources.%.10x.%d", sha256.Sum256([]byte(n.key)), episode)
		if s.client.Get().Namespace(n.namespace()).Resource("events").Name(name+clearedSuffix).MaxRetries(0).Do(ctx).Error() != nil {
			break
		}
	}
	if failure := s.create(ctx, n.opened(name, snap)); failure != nil {
		return "", failure
	}
	return name, nil
}

func (s *store) clear(ctx context.Context, told toldFinding, snap *snapshot.Snapshot) *snapshot.Failure {
	ctx, cancel := context.WithTimeout(apiserver.Quiet(ctx), requestTimeout)
	defer cancel()
	return s.create(ctx, told.cleared(told.name+clearedSuffix, snap))
}

func (s *store) create(ctx context.Context, event *corev1.Event) *snapshot.Failure {
	err := s.client.Post().Namespace(event.Namespace).Resource("events").Body(event).MaxRetries(0).Do(ctx).Error()
	if err == nil || apierrors.IsAlreadyExists(err) || apierrors.IsConflict(err) {
		return nil
	}
	failure := s.server.OptionalFailure("events", err)
	if failure.Reason == snapshot.ReasonDenied || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) {
		failure.Reason, failure.Remedy = snapshot.ReasonDenied, "check that RBAC lets the exporter get and create events"
	}
	return failure
}
