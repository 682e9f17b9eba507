// Package cluster finds a cluster's exporters, and asks them for snapshots through the API server's pod proxy. It trusts
// no reply with its memory, or with a line to paste.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	pageSize = 500
	// maxPages ends a list whose continue tokens do not. Kubernetes is built for 150,000 pods, which are 300 pages.
	maxPages = 1000
	maxPods  = maxPages * pageSize
	// maxNodes bounds nodes, and pods with the exporters' labels. Kubernetes is built for 5,000.
	maxNodes = 100_000

	acceptJSON = "application/json"
)

// ErrNotFound is for an object that the API server says is not there.
var ErrNotFound = errors.New("Not Found") //nolint:staticcheck // it is HTTP's phrase

// Cluster is an API server, and how to find and ask the exporters behind it.
type Cluster struct {
	// Server has the API server's URL, and Client its credentials and a timeout.
	Server *url.URL
	Client *http.Client
	// ExporterSelector and NodeSelector are label selectors. ExporterNamespace is empty for all.
	ExporterSelector, ExporterNamespace, NodeSelector string
	// Given has the exporters of --url. With any, there is no Server.
	Given []Exporter
	// NodeTimeout is how long each exporter has to answer.
	NodeTimeout time.Duration
}

// Problem says why something could not be seen, and what to do.
type Problem struct {
	Reason, Remedy string
	// Denied means that the API server refused this user, and Absent that a node has no exporter.
	Denied, Absent bool
}

func (p *Problem) Error() string { return p.Reason + "; " + p.Remedy }

func denied(permission string) *Problem {
	return &Problem{
		Reason: "the API server does not let you " + permission, Denied: true,
		Remedy: "ask for that permission, which the chart's viewer role has (chart value rbac.viewers)",
	}
}

// get gives one reply of the API server to read, which may take maxReplyBytes and can grant itself more. The action, such
// as "list nodes", is what an error names.
func (c *Cluster) get(ctx context.Context, address *url.URL, action string, read func(*io.LimitedReader) error) error {
	accept := acceptJSON
	if strings.HasSuffix(address.Path, "/nodes") { // a Node's list of images is large
		accept = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1," + acceptJSON
	}
	answer, err := send(ctx, *c.Client, address, accept, nil, func(body io.Reader, _ int64) error {
		limited := &io.LimitedReader{R: body, N: maxReplyBytes}
		err := read(limited)
		if limited.N == 0 {
			return errReplyTooLarge
		}
		return err
	})
	for _, limit := range []error{errReplyTooLarge, errDecodedTooLarge} {
		if errors.Is(err, limit) {
			return fmt.Errorf("cannot %s: an object is %w; leave it out with --namespace or --exporter-namespace", action, limit)
		}
	}
	switch {
	case answer.code == 0:
		return fmt.Errorf("cannot reach the API server: %w; check --context and --kubeconfig", err)
	case err != nil:
		return fmt.Errorf("cannot %s: reading the API server's reply: %w", action, err)
	case answer.code == http.StatusOK:
		return nil
	case answer.code == http.StatusForbidden:
		return denied(action)
	case answer.code == http.StatusUnauthorized:
		return errors.New("the API server does not accept your credentials; log in again, or check --context")
	case answer.code == http.StatusNotFound && answer.statusMessage() != "":
		return fmt.Errorf("cannot %s: the API server answered 404 %w: %q", action, ErrNotFound, inert(answer.statusMessage()))
	default:
		return fmt.Errorf("cannot %s: the API server answered %d %s: %q", action, answer.code, http.StatusText(answer.code), inert(answer.statusMessage()))
	}
}

// listing is a list to ask the API server for.
type listing struct {
	address  *url.URL
	query    url.Values
	action   string
	maxItems int
}

// listed stands for an item of a page, and keeps nothing of it.
type listed struct{}

// list gives take one item after another, and holds no more than that one. An error of take's ends the list.
func list[T any](ctx context.Context, c *Cluster, l listing, take func(*T) error) error {
	tooLong := fmt.Errorf("cannot %s: the list goes past the limit of %d items or %d pages; narrow it with --namespace, --selector or --exporter-namespace", l.action, l.maxItems, maxPages)
	l.query.Set("limit", strconv.Itoa(pageSize))
	var count int
	var stopped error
	for range maxPages {
		var page struct {
			Metadata struct{ Continue string }
			Items    []listed
		}
		l.address.RawQuery = l.query.Encode()
		err := c.get(ctx, l.address, l.action, func(body *io.LimitedReader) error {
			return json.UnmarshalRead(body, &page, jsonOptions(json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, _ *listed) error {
				var item T
				raw, err := decoder.ReadValue()
				if err == nil {
					body.N, err = maxReplyBytes, decode(raw, &item)
				}
				if err != nil {
					return err
				}
				if count++; count > l.maxItems {
					stopped = tooLong
				} else {
					stopped = take(&item)
				}
				return stopped
			})))
		})
		if stopped != nil {
			return stopped
		}
		if err != nil || page.Metadata.Continue == "" {
			return err
		}
		l.query.Set("continue", page.Metadata.Continue)
	}
	return tooLong
}

// podsAddress is that of a namespace's pods, or with none that of all.
func (c *Cluster) podsAddress(namespace string) *url.URL {
	if namespace == "" {
		return c.Server.JoinPath("api/v1/pods")
	}
	return c.Server.JoinPath("api/v1/namespaces", url.PathEscape(namespace), "pods")
}
