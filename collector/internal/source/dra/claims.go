package dra

import (
	"cmp"
	"context"
	"encoding/json"
	"iter"
	"maps"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"

	"github.com/podresources/podresources-exporter/collector/apiserver"
	"github.com/podresources/podresources-exporter/collector/internal/polldata"
)

// askAgainAfter is for a claim that could not be read. One that was does not change while a pod has it.
const askAgainAfter = 5 * time.Minute

// ClaimReader finds which held devices are for admin access, which only their claims say. It gets each claim once.
type ClaimReader struct {
	clients []*rest.RESTClient
	clock   clock.PassiveClock
	claims  map[polldata.ClaimName]*claim
	last    *polldata.AdminAccess
}

type claim struct {
	forAdmin []polldata.DRAName
	// askAt is zero once it has been read.
	askAt time.Time
	// isAnswered is also set where the API server has refused it, or has none. It then counts as an ordinary claim.
	isAnswered bool
}

// NewClaimReader dials nothing yet.
func NewClaimReader(server *apiserver.Server, clock clock.PassiveClock) *ClaimReader {
	r := &ClaimReader{clock: clock, last: &polldata.AdminAccess{}}
	for _, version := range versions() {
		client := server.Client(schema.GroupVersionKind{Group: group, Version: version, Kind: "ResourceClaim"}, &metav1.PartialObjectMetadata{})
		r.clients = append(r.clients, client)
	}
	return r
}

// Read returns the same pointer while nothing differs. The listing may be nil.
func (r *ClaimReader) Read(ctx context.Context, listing *polldata.Listing) *polldata.AdminAccess {
	if listing == nil {
		return r.last
	}
	now := r.clock.Now()
	before := r.claims
	read := &polldata.AdminAccess{Devices: map[polldata.ClaimedDevice]bool{}, Answered: map[polldata.ClaimName]bool{}}
	ctx, cancel := apiserver.EndEarly(ctx)
	defer cancel()
	r.claims = map[polldata.ClaimName]*claim{}
	for name := range heldClaims(listing) {
		known := cmp.Or(r.claims[name], before[name], &claim{askAt: now})
		r.claims[name] = known
		if !known.askAt.IsZero() && !now.Before(known.askAt) && ctx.Err() == nil {
			r.ask(ctx, name, known)
		}
		read.Answered[name] = known.isAnswered
		for _, device := range known.forAdmin {
			read.Devices[polldata.ClaimedDevice{ClaimName: name, DRAName: device}] = true
		}
	}
	if !maps.Equal(read.Devices, r.last.Devices) || !maps.Equal(read.Answered, r.last.Answered) {
		r.last = read
	}
	return r.last
}

func heldClaims(listing *polldata.Listing) iter.Seq[polldata.ClaimName] {
	return func(yield func(polldata.ClaimName) bool) {
		for _, pod := range listing.Pods {
			for _, container := range pod.Containers() {
				for _, device := range container.Holding.DRA {
					if device.Device != "" && !yield(polldata.ClaimName{Namespace: pod.Namespace, Name: device.Claim}) {
						return
					}
				}
			}
		}
	}
}

func (r *ClaimReader) ask(ctx context.Context, name polldata.ClaimName, into *claim) {
	var body []byte
	var err error
	for _, client := range r.clients { // one request at a time needs no rate limit besides
		body, err = client.Get().Namespace(name.Namespace).Resource("resourceclaims").Name(name.Name).MaxRetries(0).Throttle(nil).DoRaw(apiserver.Quiet(ctx))
		if !apierrors.IsNotFound(err) {
			break
		}
	}
	var object struct {
		Status struct {
			Allocation struct {
				Devices struct {
					Results []struct {
						polldata.DRAName
						AdminAccess bool
					}
				}
			}
		}
	}
	if err != nil || json.Unmarshal(body, &object) != nil {
		if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
			into.askAt = r.clock.Now().Add(askAgainAfter)
			into.isAnswered = true
		} else {
			into.askAt = r.clock.Now().Add(askAgainAfter / 10)
		}
		return
	}
	into.askAt = time.Time{}
	into.isAnswered = true
	for _, result := range object.Status.Allocation.Devices.Results {
		if result.AdminAccess {
			into.forAdmin = append(into.forAdmin, result.DRAName)
		}
	}
}
