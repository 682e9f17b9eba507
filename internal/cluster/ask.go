package cluster

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	// atOnce weighs the wait for nodes that hang against the load on the API server, and against memory.
	atOnce        = 48
	maxReplyBytes = 32 << 20

	execRemedy = "`kubectl exec` in its pod runs the same reports"
)

// Question is what to ask each exporter.
type Question struct {
	Topic snapshot.Topic
	// Pod is for snapshot.TopicPod.
	Pod     string
	Timeout time.Duration
}

// Ask calls take once for each exporter, and never twice at once, with a snapshot or with why there is none.
func Ask(ctx context.Context, client *http.Client, exporters []Exporter, question Question, take func(Exporter, *snapshot.Snapshot)) {
	var asking sync.WaitGroup
	var taking sync.Mutex
	slots := make(chan struct{}, atOnce)
	for _, exporter := range exporters {
		slots <- struct{}{}
		asking.Go(func() {
			defer func() { <-slots }()
			var reply []byte
			if exporter.Problem == nil {
				reply, exporter.Problem = question.fetch(ctx, client, exporter.URL)
			}
			// Decoding waits its turn, so that one snapshot is in memory at a time and no deadline runs meanwhile.
			taking.Lock()
			defer taking.Unlock()
			var snap *snapshot.Snapshot
			if exporter.Problem == nil {
				snap, exporter.Problem = Decode(reply, exporter.Node)
			}
			take(exporter, snap)
		})
	}
	asking.Wait()
}

func (q Question) fetch(ctx context.Context, client *http.Client, base *url.URL) ([]byte, *Problem) {
	ctx, cancel := context.WithTimeout(ctx, q.Timeout)
	defer cancel()
	address := base.JoinPath("snapshot.json")
	address.RawQuery = url.Values{"topic": {string(q.Topic)}, "pod": {q.Pod}}.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	var response *http.Response
	var body []byte
	if err == nil {
		// A redirect from a pod must not take the user's credentials elsewhere.
		direct := *client
		direct.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		response, err = direct.Do(request)
	}
	if err == nil {
		defer response.Body.Close()
		body, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, &Problem{
			Reason: "its exporter did not answer within " + q.Timeout.String(),
			Remedy: "raise --node-timeout, or let the API server through the NetworkPolicy or firewall before it; " + execRemedy,
		}
	case err != nil:
		return nil, &Problem{Reason: "asking its exporter failed: " + cmp.Or(errors.Unwrap(err), err).Error(), Remedy: "try again"}
	case len(body) > maxReplyBytes:
		return nil, &Problem{Reason: "its exporter's reply is larger than the limit of 32 MiB", Remedy: execRemedy}
	case response.StatusCode != http.StatusOK:
		return nil, refusal(response.StatusCode, body)
	}
	return body, nil
}

// refusal has nothing that differs from node to node, so that a report can group them.
func refusal(code int, body []byte) *Problem {
	fromAPIServer := statusMessage(bytes.NewReader(body)) != ""
	switch {
	case code == http.StatusForbidden && fromAPIServer:
		return denied("get pods/proxy in the exporters' namespace")
	case code == http.StatusUnauthorized:
		return &Problem{Reason: "its exporter wants a password, which the pod proxy does not pass on", Remedy: "use `kubectl port-forward` and --url with the password in it; " + execRemedy}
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

// Decode reads an exporter's reply. The node, unless empty, is the one that it must be about.
func Decode(reply []byte, node string) (*snapshot.Snapshot, *Problem) {
	var snap snapshot.Snapshot
	switch err := json.Unmarshal(reply, &snap); {
	case err != nil || snap.State == nil || snap.Node == "":
		return nil, &Problem{Reason: "the reply is not a snapshot", Remedy: "check that only the exporters match --exporter-selector"}
	case snap.Findings == nil:
		return nil, &Problem{Reason: "its exporter is too old for this command", Remedy: "upgrade the chart; until then, " + execRemedy}
	case node != "" && snap.Node != node:
		return nil, &Problem{Reason: "its exporter reports on another node", Remedy: "correct that exporter's --node.name"}
	}
	return &snap, nil
}
