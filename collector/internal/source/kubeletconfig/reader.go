// Package kubeletconfig reads the kubelet's configuration: the one that runs from its HTTPS port, and the one that its
// next start will read from config.yaml. Both can hold a token, so nothing of their text is kept or quoted.
package kubeletconfig

import (
	"context"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"k8s.io/utils/clock"

	"github.com/podresources/podresources-exporter/collector/apiserver"
	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/relay"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	// askEvery is long because a kubelet's configuration changes only when it starts.
	askEvery = time.Hour
	// The wait after a failure doubles from firstRetry to lastRetry. Each refusal costs the API server a review.
	firstRetry, lastRetry = 5 * time.Second, 10 * time.Minute
	// maxFileSize is some forty times kubeadm's file.
	maxFileSize = 64 << 10
)

// Reader reads the file on each poll and asks the port now and then.
type Reader struct {
	KubeletRoot string
	Relay       input.Relay
	// Port is nil where none is asked. Without ReadsFile, config.yaml is not opened.
	Port      *Port
	ReadsFile bool
	Clock     clock.PassiveClock

	current polldata.Config
	last    *polldata.Config
	history fileHistory
	// askedStart is the start of the kubelet that the port's answer or failure is from.
	askedStart, nextAsk time.Time
	retryAfter          time.Duration
	// askedWith has the Node's addresses as they were then.
	askedWith []string
}

// Read returns the same pointer while nothing has changed. A failure of the port comes with what the file says.
// kubeletStart is when the kubelet started, and zero unless it is known to work. The addresses are the Node's, where known.
func (r *Reader) Read(ctx context.Context, kubeletStart time.Time, addresses []string) (*polldata.Config, *snapshot.Failure) {
	if r.ReadsFile {
		data, modified, err := r.Relay.ReadFile(ctx, relay.KubeletConfig, filepath.Join(r.KubeletRoot, relay.KubeletConfig), maxFileSize)
		if err != nil {
			r.history.recordError(err)
		} else {
			r.history.record(data, modified, kubeletStart, r.Clock.Now())
		}
		r.current.File = r.history.ConfigFile
	}
	if r.Port != nil {
		r.askIfDue(ctx, kubeletStart, addresses)
	}
	if r.last == nil || !reflect.DeepEqual(r.last, &r.current) {
		r.last = new(r.current)
	}
	return r.last, r.current.PortFailure
}

// askIfDue asks only a kubelet that works, and keeps the last answer while there is none.
func (r *Reader) askIfDue(ctx context.Context, kubeletStart time.Time, addresses []string) {
	now, config := r.Clock.Now(), &r.current
	switch {
	case kubeletStart.IsZero() && r.askedStart.IsZero():
		config.PortFailure = r.Port.failure(snapshot.ReasonUnavailable, "it is not asked until the kubelet lists its pods", "see the source podresources")
		return
	case kubeletStart.IsZero():
		return
	case !kubeletStart.Equal(r.askedStart):
		r.askedStart = kubeletStart
		r.retryAfter = 0
	case config.PortFailure != nil && addresses != nil && !slices.Equal(addresses, r.askedWith): // the certificate may be for a new one
	case now.Before(r.nextAsk):
		return
	}
	// End before the poll gives up, so that a port that hangs does not lose what the file says.
	ctx, cancel := apiserver.EndEarly(ctx)
	defer cancel()
	// A kubelet whose certificate the cluster signs has no such file. If one is needed, the failure says so.
	certificate, _, _ := r.Relay.ReadFile(ctx, relay.KubeletCertificate, filepath.Join(r.KubeletRoot, "pki", relay.KubeletCertificate), maxFileSize)
	r.askedWith = addresses
	config.Running, config.RunningSettings, config.PortFailure = r.Port.get(ctx, certificate, addresses)
	if config.PortFailure == nil {
		r.retryAfter = 0
		r.nextAsk = now.Add(askEvery)
		return
	}
	r.retryAfter = min(max(2*r.retryAfter, firstRetry), lastRetry)
	r.nextAsk = now.Add(r.retryAfter)
}
