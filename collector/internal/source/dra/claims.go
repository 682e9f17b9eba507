package dra

import (
	"cmp"
	"context"
	"encoding/json"
	"iter"
	"maps"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/clock"

	"github.com/podresources/podresources-exporter/collector/apiserver"
	"github.com/podresources/podresources-exporter/collector/internal/polldata"
)

// askAgainAfter is for a claim that could not be read. One that was does not change while a pod has it.
const askAgainAfter = 5 * time.Minute

// ClaimReader finds which held devices are for admin access, which only their claims say. It gets each claim once.
type ClaimReader struct {
	server *apiserver.Server
	clock  clock.PassiveClock
	claims map[polldata.ClaimName]*claim
	last   *polldata.AdminAccess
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
	return &ClaimReader{server: server, clock: clock, last: &polldata.AdminAccess{}}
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
	for _, version := range versions() {
		body, err = r.server.Get(ctx, group+"/"+version, "resourceclaims", name.Namespace, name.Name)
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
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		into.askAt = r.clock.Now().Add(askAgainAfter)
		into.isAnswered = true
		return
	}
	if err != nil || json.Unmarshal(body, &object) != nil {
		into.askAt = r.clock.Now().Add(askAgainAfter / 10)
		return
	}
	*into = claim{isAnswered: true}
	for _, result := range object.Status.Allocation.Devices.Results {
		if result.AdminAccess {
			into.forAdmin = append(into.forAdmin, result.DRAName)
		}
	}
}
