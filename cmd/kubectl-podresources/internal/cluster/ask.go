package cluster

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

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
	Timeout time.Duration
}

// Ask calls take once for each exporter, and never twice at once, with a snapshot or with why there is none. An error of
// take's ends the asking, and is returned.
func Ask(ctx context.Context, client *http.Client, exporters []Exporter, question Question, take func(Exporter, *snapshot.Snapshot) error) error {
	asking, ctx := errgroup.WithContext(ctx)
	asking.SetLimit(atOnce)
	if question.Measure {
		asking.SetLimit(measuringAtOnce)
	}
	var taking sync.Mutex
	large := make(chan struct{}, largeAtOnce)
	for _, exporter := range exporters {
		asking.Go(func() error {
			var got reply
			if exporter.Problem == nil {
				if got = question.put(ctx, *client, exporter.URL, usualReplyBytes); errors.Is(got.err, errReplyTooLarge) && got.length <= maxReplyBytes {
					large <- struct{}{}
					defer func() { <-large }()
					got = question.put(ctx, *client, exporter.URL, maxReplyBytes)
				}
				exporter.Problem = question.problem(got)
			}
			// Decoding waits its turn, so that one snapshot is in memory at a time and no deadline runs meanwhile.
			taking.Lock()
			defer taking.Unlock()
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			var snap *snapshot.Snapshot
			if exporter.Problem == nil {
				snap, exporter.Problem = Decode(got.body, exporter.Node, got.sentAt)
			}
			return take(exporter, snap)
		})
	}
	return asking.Wait()
}

// reply is how asking one exporter went.
type reply struct {
	response
	body []byte
	err  error
}

func (q Question) address(base *url.URL) *url.URL {
	if q.Preview != nil {
		return q.previewAddress(base)
	}
	address := base.JoinPath("snapshot.json")
	address.RawQuery = url.Values{"topic": {string(q.Topic)}, "pod": {q.Pod}, "since": {q.Since}}.Encode()
	return address
}

func (q Question) previewAddress(base *url.URL) *url.URL {
	query := url.Values{"namespace": {q.Preview.Namespace}, "pod": {q.Preview.Pod}, "measure": {strconv.FormatBool(q.Measure)}}
	if workload := q.Preview.Workload; workload.Name != "" {
		query.Set("workload", workload.Type+"/"+workload.Name)
	}
	address := base.JoinPath("preview.json")
	address.RawQuery = query.Encode()
	return address
}

func (q Question) put(ctx context.Context, client http.Client, base *url.URL, limit int64) (got reply) {
	address := q.address(base)
	client.Timeout = q.Timeout
	// A redirect from a pod must not take the user's credentials elsewhere.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	got.response, got.err = send(ctx, client, address, acceptJSON, nil, func(body io.Reader, length int64) error {
		if length > limit {
			return errReplyTooLarge
		}
		whole, err := io.ReadAll(io.LimitReader(body, limit+1))
		if int64(len(whole)) > limit {
			return errReplyTooLarge
		}
		got.body = whole
		return err
	})
	return got
}

// problem is nil for a reply that can be decoded.
func (q Question) problem(got reply) *Problem {
	switch {
	case errors.Is(got.err, context.DeadlineExceeded):
		return &Problem{
			Reason: "its exporter did not answer within " + q.Timeout.String(),
			Remedy: "raise --node-timeout, or let the API server through the NetworkPolicy or firewall before it; " + execRemedy,
		}
	case errors.Is(got.err, errReplyTooLarge):
		return tooLarge(errReplyTooLarge)
	case got.err != nil:
		return &Problem{Reason: "asking its exporter failed: " + inert(cmp.Or(errors.Unwrap(got.err), got.err).Error()), Remedy: "try again"}
	case got.code != http.StatusOK:
		return refusal(got.response)
	default:
		return nil
	}
}

func tooLarge(limit error) *Problem {
	return &Problem{Reason: "its exporter's reply is " + limit.Error(), Remedy: execRemedy}
}

// refusal has nothing that differs from node to node, so that a report can group them.
func refusal(answer response) *Problem {
	code, body, fromAPIServer := answer.code, answer.refusal, answer.statusMessage() != ""
	switch {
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
