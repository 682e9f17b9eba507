package cluster

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	// atOnce weighs the wait for nodes that hang against the load on the API server, and against memory.
	atOnce = 48
	// measuringAtOnce is higher, since an exporter that measures spends a second in waiting.
	measuringAtOnce = 96
	// A reply above usualReplyBytes is dropped and asked for again, largeAtOnce at a time. Left waiting, it would run out
	// of time, and fill the connection's buffers.
	usualReplyBytes = 1 << 20
	largeAtOnce     = 2

	execRemedy = "`kubectl exec` in its pod runs the same reports"
)

// Question is what to ask each exporter.
type Question struct {
	Topic snapshot.Topic
	// Pod is for snapshot.TopicPod.
	Pod string
	// Since, unless it is empty, is the duration within which a closed resize must have ended to be sent.
	Since string
	// Preview, if set, stands in place of Topic. Measure also asks what its pods use.
	Preview *snapshot.Selection
	Measure bool
}

// Ask calls take once for each exporter, and never twice at once, with a snapshot or with why there is none. An error of
// take's ends the asking, and is returned.
func (c *Cluster) Ask(ctx context.Context, exporters []Exporter, question Question, take func(Exporter, *snapshot.Snapshot) error) error {
	asking, ctx := errgroup.WithContext(ctx)
	asking.SetLimit(atOnce)
	if question.Measure {
		asking.SetLimit(measuringAtOnce)
	}
	client := *c.Client
	client.Timeout = c.NodeTimeout
	var taking sync.Mutex
	large := make(chan struct{}, largeAtOnce)
	for _, exporter := range exporters {
		asking.Go(func() error {
			var answer response
			if exporter.Problem == nil {
				var err error
				address := question.address(exporter.URL)
				answer, err = fetch(ctx, client, address, nil, usualReplyBytes)
				if errors.Is(err, errReplyTooLarge) && answer.length <= maxReplyBytes {
					large <- struct{}{}
					defer func() { <-large }()
					answer, err = fetch(ctx, client, address, nil, maxReplyBytes)
				}
				exporter.Problem = c.problem(answer, err)
			}
			// Decoding waits its turn, so that one snapshot is in memory at a time and no deadline runs meanwhile.
			taking.Lock()
			defer taking.Unlock()
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			var snap *snapshot.Snapshot
			if exporter.Problem == nil {
				snap, exporter.Problem = Decode(answer.body, exporter.Node, answer.sentAt)
			}
			return take(exporter, snap)
		})
	}
	return asking.Wait()
}

// AskOne is Ask for one exporter, whose problem is the error.
func (c *Cluster) AskOne(ctx context.Context, only Exporter, question Question) (snap *snapshot.Snapshot, err error) {
	err = c.Ask(ctx, []Exporter{only}, question, func(exporter Exporter, answer *snapshot.Snapshot) error {
		snap = answer
		return exporter.Err()
	})
	return snap, err
}

func (q Question) address(base *url.URL) *url.URL {
	address := base.JoinPath("snapshot.json")
	query := url.Values{"topic": {string(q.Topic)}, "pod": {q.Pod}, "since": {q.Since}}
	if q.Preview != nil {
		address = base.JoinPath("preview.json")
		query = url.Values{"namespace": {q.Preview.Namespace}, "pod": {q.Preview.Pod}, "measure": {strconv.FormatBool(q.Measure)}}
		if workload := q.Preview.Workload; workload.Name != "" {
			query.Set("workload", workload.Type+"/"+workload.Name)
		}
	}
	address.RawQuery = query.Encode()
	return address
}

// problem is nil for an exporter's reply that can be decoded. For a refusal it has nothing that differs from node to
// node, so that a report can group them.
func (c *Cluster) problem(answer response, err error) *Problem {
	code, body := answer.code, answer.body
	fromAPIServer := code != http.StatusOK && answer.statusMessage() != ""
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return &Problem{
			Reason: "its exporter did not answer within " + c.NodeTimeout.String(),
			Remedy: "raise --node-timeout, or let the API server through the NetworkPolicy or firewall before it; " + execRemedy,
		}
	case errors.Is(err, errReplyTooLarge):
		return tooLarge(errReplyTooLarge)
	case err != nil:
		return &Problem{Reason: "asking its exporter failed: " + inert(cmp.Or(errors.Unwrap(err), err).Error()), Remedy: "try again"}
	case code == http.StatusOK:
		return nil
	case code == http.StatusForbidden && fromAPIServer:
		return denied("get pods/proxy in the exporters' namespace")
	case code == http.StatusUnauthorized:
		return &Problem{Reason: "its exporter wants a password, which the pod proxy does not pass on", Remedy: "use `kubectl port-forward` and --url with the password in it; " + execRemedy}
	case code == http.StatusTooManyRequests:
		return &Problem{Reason: "the request for it was throttled again and again", Remedy: "try again later, or ask fewer nodes with --selector"}
	case bytes.Contains(body, []byte("HTTPS")), bytes.Contains(body, []byte("tls:")):
		return &Problem{Reason: "its exporter's TLS is in the way", Remedy: "give its readiness probe the scheme that it serves. The pod proxy has no client certificate; " + execRemedy}
	case code == http.StatusServiceUnavailable && !fromAPIServer && bytes.Contains(body, []byte("first poll")):
		return &Problem{Reason: "its exporter is starting", Remedy: "try again in a moment"}
	case code >= http.StatusInternalServerError:
		return &Problem{Reason: "the API server cannot reach its exporter", Remedy: "check that its pod is ready, and that no NetworkPolicy or firewall keeps the API server out; " + execRemedy}
	default:
		return &Problem{Reason: fmt.Sprintf("asking its exporter gave %d %s", code, http.StatusText(code)), Remedy: "try again, and check --exporter-selector"}
	}
}

func tooLarge(limit error) *Problem {
	return &Problem{Reason: "its exporter's reply is " + limit.Error(), Remedy: execRemedy}
}
