// Package controller reads the pod templates of the few controllers whose pods were given more memory in place.
package controller

import (
	"context"
	"maps"
	"reflect"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/clock"

	"github.com/podresources/podresources-exporter/collector/apiserver"
	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	// rereadEvery is below the finding's wait, so that none is confirmed from a template that was read before it began.
	rereadEvery       = 30 * time.Second
	retryRefusedEvery = 5 * time.Minute
)

// Reader gets a controller once for each resize of one of its pods, and again while a pod has outgrown its template.
type Reader struct {
	server *apiserver.Server
	clock  clock.PassiveClock
	known  map[name]*answer
	last   *polldata.Templates
}

type name struct {
	namespace string
	polldata.Controller
}

// need is what the pods of one controller ask of its template.
type need struct {
	nodeUIDs []string
	// lastResize is when the newest of their resizes was asked for.
	lastResize time.Time
	isOutgrown bool
}

type answer struct {
	template           *polldata.Template
	readAt, lastResize time.Time
}

// NewReader dials nothing yet.
func NewReader(server *apiserver.Server, clock clock.PassiveClock) *Reader {
	return &Reader{server: server, clock: clock, last: &polldata.Templates{}}
}

// Read returns the same pointer while nothing differs. The pods may be nil.
func (r *Reader) Read(ctx context.Context, pods *polldata.Pods, raised map[string]polldata.RaisedPod) *polldata.Templates {
	if pods == nil {
		return r.last
	}
	ctx, cancel := apiserver.EndEarly(ctx)
	defer cancel()
	before := r.known
	r.known = map[name]*answer{}
	byNodeUID := map[string]*polldata.Template{}
	for name, need := range needsOf(pods, raised) {
		known := before[name]
		if ctx.Err() == nil && known.isDue(r.clock.Now(), need) {
			known = &answer{template: r.get(ctx, name), readAt: r.clock.Now(), lastResize: need.lastResize}
		}
		if known == nil {
			continue
		}
		r.known[name] = known
		for _, nodeUID := range need.nodeUIDs {
			byNodeUID[nodeUID] = known.template
		}
	}
	isSame := func(a, b *polldata.Template) bool { return reflect.DeepEqual(a, b) }
	if !maps.EqualFunc(byNodeUID, r.last.ByNodeUID, isSame) {
		r.last = &polldata.Templates{ByNodeUID: byNodeUID}
	}
	return r.last
}

func needsOf(pods *polldata.Pods, raised map[string]polldata.RaisedPod) map[name]need {
	needs := map[name]need{}
	for nodeUID, wanted := range raised {
		pod := pods.ByNodeUID[nodeUID]
		if pod == nil {
			continue
		}
		controller := name{pod.Namespace, pod.Controller}
		need := needs[controller]
		need.nodeUIDs = append(need.nodeUIDs, nodeUID)
		need.isOutgrown = need.isOutgrown || wanted.HasOutgrownTemplate
		if pod.Status.ResizeAskedAt.After(need.lastResize) {
			need.lastResize = pod.Status.ResizeAskedAt
		}
		needs[controller] = need
	}
	return needs
}

// isDue reports whether to ask again. The answer may be nil.
func (a *answer) isDue(now time.Time, need need) bool {
	if a == nil {
		return true
	}
	age := now.Sub(a.readAt)
	switch failure := a.template.Failure; {
	case failure != nil && failure.IsRefusal():
		return age >= retryRefusedEvery
	case failure != nil:
		return age >= rereadEvery
	default:
		return need.lastResize.After(a.lastResize) || (need.isOutgrown && age >= rereadEvery)
	}
}

func (r *Reader) get(ctx context.Context, controller name) *polldata.Template {
	resource := strings.ToLower(controller.Kind) + "s"
	body, err := r.server.Get(ctx, "apps/v1", resource, controller.namespace, controller.Name)
	if apierrors.IsNotFound(err) {
		return &polldata.Template{}
	}
	if err != nil {
		failure := r.server.Failure(resource, err)
		if failure.Reason == snapshot.ReasonDenied {
			failure.Remedy = "let the exporter get " + resource
		}
		return &polldata.Template{Failure: failure}
	}
	template, isValid := decode(body)
	if !isValid {
		return &polldata.Template{Failure: &snapshot.Failure{
			Reason:  snapshot.ReasonInvalid,
			Message: r.server.Address + ": the reply is not a " + controller.Kind + " with a pod template",
			Remedy:  "check what answers at the API server's address",
		}}
	}
	return template
}
