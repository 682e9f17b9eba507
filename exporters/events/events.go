// Package events writes a Kubernetes Event when a finding is confirmed, and another when it clears.
//
// It does not use client-go's recorder, whose Events have random names. A name that follows from the finding is what
// keeps a restarted exporter from repeating itself.
package events

import (
	"cmp"
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/apiserver"
)

// A node writes a burst of Events at once, and then one in each period.
const (
	burst  = 20
	period = 10 * time.Second
)

// outageWait keeps each start of the relay or the kubelet, which takes sources down for some seconds, out of the Events.
const outageWait = time.Minute

// Config says where to write.
type Config struct {
	// Kubeconfig is empty for the credentials of the pod that this runs in.
	Kubeconfig string
	Logger     *slog.Logger
}

// Writer keeps the API server's Events in step with one snapshot after another.
type Writer struct {
	store   *store
	logger  *slog.Logger
	limiter *rate.Limiter
	newest  chan *snapshot.Snapshot
	failed  atomic.Uint64
	// told has the findings whose Event has been written or refused, by key.
	told map[string]toldFinding
	// started is the time of the first snapshot.
	started   time.Time
	isFailing bool
}

type toldFinding struct {
	notice
	// name is its Event's, and empty if that was refused.
	name string
}

// New dials nothing yet.
func New(config Config) (*Writer, error) {
	server, err := apiserver.New(config.Kubeconfig)
	if err != nil {
		return nil, err
	}
	client, err := server.Client(corev1.SchemeGroupVersion.WithKind("Event"), &corev1.Event{})
	return &Writer{
		store: &store{server, client}, logger: config.Logger, limiter: rate.NewLimiter(rate.Every(period), burst),
		newest: make(chan *snapshot.Snapshot, 1), told: map[string]toldFinding{},
	}, err
}

// Offer hands over a snapshot, in place of any that Run has not taken yet. It never blocks, and is for one goroutine.
func (w *Writer) Offer(snap *snapshot.Snapshot) {
	select {
	case <-w.newest:
	default:
	}
	w.newest <- snap
}

// Failed counts the attempts that the API server refused or did not answer.
func (w *Writer) Failed() uint64 { return w.failed.Load() }

// Run writes until ctx ends.
func (w *Writer) Run(ctx context.Context) {
	for {
		select {
		case snap := <-w.newest:
			w.catchUp(ctx, snap)
		case <-ctx.Done():
			return
		}
	}
}

// catchUp leaves whatever the rate limit or an outage holds back to the next snapshot, so that nothing queues.
func (w *Writer) catchUp(ctx context.Context, snap *snapshot.Snapshot) {
	w.started = cmp.Or(w.started, snap.TakenAt)
	present := map[string]bool{}
	var untold []notice
	for _, notice := range noticesOf(snap) {
		if _, told := w.told[notice.key]; !told && !present[notice.key] && w.isDue(&notice.finding, snap) {
			untold = append(untold, notice)
		}
		present[notice.key] = true
	}
	for _, notice := range untold {
		if !w.limiter.AllowN(snap.TakenAt, 1) {
			break
		}
		name, failure := w.store.open(ctx, notice, snap)
		if w.mustRetry(failure) {
			return
		}
		w.told[notice.key] = toldFinding{notice, name}
	}
	for key, told := range w.told {
		if present[key] || !told.hasCleared(snap) {
			continue
		}
		if told.name != "" && told.hasObject(snap) && (!w.limiter.AllowN(snap.TakenAt, 1) || w.mustRetry(w.store.clear(ctx, told, snap))) {
			return
		}
		delete(w.told, key)
	}
}

func (w *Writer) isDue(finding *snapshot.Finding, snap *snapshot.Snapshot) bool {
	for _, source := range snap.Sources {
		if finding.Kind == snapshot.KindSourceDown && finding.Subject == string(source.Name) {
			return snap.TakenAt.Sub(cmp.Or(source.LastSuccess, w.started)) >= outageWait
		}
	}
	return finding.Confirmed
}

// mustRetry counts a failure, and logs the first of a run of them. An Event that was refused is not tried again.
func (w *Writer) mustRetry(failure *snapshot.Failure) bool {
	if failure != nil {
		w.failed.Add(1)
		if !w.isFailing {
			w.logger.Warn("Cannot write an Event", "err", failure.Message, "remedy", failure.Remedy)
		}
	}
	w.isFailing = failure != nil
	return failure != nil && !failure.IsRefusal()
}
