package watch

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"

	"github.com/podresources/podresources-exporter/collector/apiserver"
	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	// minWatchLife tells a watch that the server ends as soon as it opens from one that has run its course.
	minWatchLife = time.Second
	// verifyTime is longer than the three seconds after which a lagging server ends a watch with an error.
	verifyTime = 5 * time.Second
)

var (
	errEndedAtOnce = errors.New("the watch ended as soon as it began")
	errSilent      = errors.New("the watch has fallen silent")
)

// NodeResource is one kind of the API server's objects, of which those with a node's spec.nodeName are followed.
// O is the object as it is sent, and T is what is kept of it.
type NodeResource[O, T any] struct {
	Server *apiserver.Server
	Client *rest.RESTClient
	// Name is the resource, such as "pods".
	Name, Node string
	Trim       func(*O) *T
	// MayBeAbsent is set for a resource that a server need not have.
	MayBeAbsent bool

	// version is the newest that was seen, so that a new list is no older.
	version string
	// unverifiedWatch is set after a watch that broke at once. The next list then counts only once its watch holds.
	unverifiedWatch bool
	budget          budget
	maxListMiB      int64
}

// Watch returns a Watch of the resource.
func (r *NodeResource[O, T]) Watch(timeout time.Duration, clock clock.WithDelayedExecution) *Watch[T] {
	r.version = "0" // any, which the server answers from its cache
	r.maxListMiB = maxListMiB
	return &Watch[T]{Target: r.Server.Address, Timeout: timeout, FirstRetry: time.Second, MaxRetry: 30 * time.Second, Clock: clock, Follow: r.Follow}
}

// Follow is Watch.Follow.
func (r *NodeResource[O, T]) Follow(attempt *Attempt[T]) *snapshot.Failure {
	defer utilnet.CloseIdleConnectionsFor(r.Client.Client.Transport)
	items, err := r.list(attempt)
	if err == nil {
		err = r.watch(attempt, items)
	}
	if err == nil {
		return nil
	}
	if isExpired(err) || apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge) {
		r.version = "" // the newest, as after etcd was restored
	}
	describe := r.Server.Failure
	if r.MayBeAbsent {
		describe = r.Server.OptionalFailure
	}
	failure := describe(r.Name, err)
	if errors.Is(err, errEndedAtOnce) {
		failure.Message = r.Server.Address + ": each watch of " + r.Name + " ends as soon as it begins"
	}
	return failure
}

func (r *NodeResource[O, T]) request() *rest.Request {
	request := r.Client.Get().Resource(r.Name).Param("fieldSelector", fields.OneTermEqualSelector("spec.nodeName", r.Node).String()).MaxRetries(0)
	if r.version != "" {
		request.Param("resourceVersion", r.version)
	}
	return request
}

// list asks for JSON, which can be decoded and trimmed item by item.
func (r *NodeResource[O, T]) list(attempt *Attempt[T]) ([]*T, error) {
	body, err := r.request().SetHeader("Accept", runtime.ContentTypeJSON).Stream(apiserver.Quiet(attempt))
	if err != nil {
		return nil, err
	}
	defer body.Close()
	items := []*T{}
	end := attempt.Clock.Now().Add(listTimeouts * attempt.Timeout)
	r.budget = budget{byObject: map[string]int{}}
	version, err := decodeList(http.MaxBytesReader(nil, body, r.maxListMiB<<20), func(object *O) error {
		apiserver.NextObject(body)
		if attempt.Clock.Now().Before(end) {
			attempt.ExpectAnswer()
		}
		kept, err := r.keep(object)
		items = append(items, kept)
		return err
	})
	if _, isTooLong := errors.AsType[*http.MaxBytesError](err); isTooLong {
		return nil, r.Server.TooLarge(r.Name, fmt.Sprintf("the list is over the limit of %d MiB", r.maxListMiB))
	}
	if err == nil {
		r.version = version
	}
	return items, err
}

// keep trims an object, unless that would take more memory than all of them may have.
func (r *NodeResource[O, T]) keep(object *O) (*T, error) {
	metadata, err := meta.Accessor(object)
	if err != nil {
		return nil, err
	}
	kept := r.Trim(object)
	if !r.budget.keep(metadata, kept) {
		return nil, r.Server.TooLarge(r.Name, fmt.Sprintf("what the exporter keeps of them is over the limit of %d MiB", maxKeptMiB))
	}
	return kept, nil
}

// watch opens one stream after another from where the last one ended. It returns nil where a new list is needed.
func (r *NodeResource[O, T]) watch(attempt *Attempt[T], listed []*T) error {
	s := &stream[O, T]{resource: r, attempt: attempt, listed: listed, silence: attempt.Clock.NewTimer(polldata.MaxSilence)}
	defer s.silence.Stop()
	for {
		opened := attempt.Clock.Now()
		wasUnverified := r.unverifiedWatch
		err := s.follow()
		life := attempt.Clock.Since(opened)
		switch {
		case errors.Is(err, errSilent), attempt.Err() != nil:
			return nil
		case err == nil && life >= minWatchLife:
			continue
		case err == nil:
			err = errEndedAtOnce
		}
		_, isUnreachable := errors.AsType[*url.Error](err)
		r.unverifiedWatch = life < verifyTime && !isUnreachable
		// One expired version is routine. Only one that follows a new list at once is a fault of the server.
		if (isExpired(err) || errors.Is(err, errEndedAtOnce)) && (!wasUnverified || s.listed == nil) {
			return nil
		}
		return err
	}
}

func isExpired(err error) bool { return apierrors.IsResourceExpired(err) || apierrors.IsGone(err) }

// stream passes on the events that follow one list.
type stream[O, T any] struct {
	resource *NodeResource[O, T]
	attempt  *Attempt[T]
	// listed is the list until it is sent. One that cannot be followed is no sync, and would make health flap.
	listed  []*T
	silence clock.Timer
}

// follow returns nil when the server closes the stream.
func (s *stream[O, T]) follow() error {
	s.attempt.ExpectAnswer()
	events, err := s.resource.request().Param("watch", "true").Param("allowWatchBookmarks", "true").Watch(apiserver.Quiet(s.attempt))
	if err != nil {
		return err
	}
	defer events.Stop()
	s.attempt.Answered()
	var verified <-chan time.Time
	if s.resource.unverifiedWatch {
		verified = s.attempt.Clock.After(verifyTime)
	} else {
		s.sync()
	}
	for {
		select {
		case <-verified:
			s.sync()
		case <-s.silence.C():
			return errSilent
		case event, open := <-events.ResultChan():
			if !open {
				return nil
			}
			if err := s.take(event); err != nil {
				return err
			}
		}
	}
}

func (s *stream[O, T]) sync() {
	if s.listed != nil {
		s.attempt.Synced(s.listed)
		s.listed = nil
		s.resource.unverifiedWatch = false
	}
}

func (s *stream[O, T]) take(event apiwatch.Event) error {
	object, isExpected := any(event.Object).(*O)
	metadata, err := meta.Accessor(event.Object)
	if event.Type == apiwatch.Error || !isExpected || err != nil {
		return apierrors.FromObject(event.Object)
	}
	s.sync()
	s.silence.Reset(polldata.MaxSilence)
	s.resource.version = metadata.GetResourceVersion()
	switch event.Type {
	case apiwatch.Added, apiwatch.Modified:
		s.resource.budget.forget(metadata)
		kept, err := s.resource.keep(object)
		if err != nil {
			return err
		}
		s.attempt.Send(polldata.Changed, kept)
	case apiwatch.Deleted:
		s.resource.budget.forget(metadata)
		s.attempt.Send(polldata.Deleted, s.resource.Trim(object))
	case apiwatch.Bookmark, apiwatch.Error:
	}
	return nil
}
