package cluster

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"time"

	metascheme "k8s.io/apimachinery/pkg/apis/meta/internalversion/scheme"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
)

const (
	maxRefusalBytes = 8 << 10
	// maxThrottling is how long a request may spend in waiting out 429s, whatever their Retry-After says.
	maxThrottling = 30 * time.Second
)

// response is the last answer to a request.
type response struct {
	code int
	// length is -1 where it is not known ahead.
	length int64
	// sentAt is by the sender's clock where it gives that, so that a wrong clock here does not age a snapshot.
	sentAt time.Time
	// body has only the start of a refusal. Of a 200 it has all after fetch, and nothing after send.
	body []byte
}

// statusMessage is empty for a refusal that is not the API server's own.
func (r *response) statusMessage() string {
	var status struct{ Message string }
	_ = json.Unmarshal(r.body, &status)
	return status.Message
}

// recorder keeps the last response. It also takes a refusal's body, which client-go would read without limit.
type recorder struct {
	next http.RoundTripper
	last response
}

func (r *recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	r.last = response{}
	answer, err := r.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	r.last = response{code: answer.StatusCode, length: answer.ContentLength}
	if r.last.sentAt, err = http.ParseTime(answer.Header.Get("Date")); err != nil {
		r.last.sentAt = time.Now()
	}
	if answer.StatusCode != http.StatusOK {
		r.last.body, _ = io.ReadAll(io.LimitReader(answer.Body, maxRefusalBytes))
		_ = answer.Body.Close()
		answer.Body = http.NoBody
	}
	return answer, nil
}

// fetch is send for a whole body of at most some size. It follows no redirect: one from a pod must not take the user's
// credentials elsewhere, and any would take a patch to an address without dryRun.
func fetch(ctx context.Context, client http.Client, address *url.URL, patch []byte, limit int64) (response, error) {
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	var whole []byte
	answer, err := send(ctx, client, address, acceptJSON, patch, func(body io.Reader, length int64) (err error) {
		if length > limit {
			return errReplyTooLarge
		}
		whole, err = io.ReadAll(io.LimitReader(body, limit+1))
		if int64(len(whole)) > limit {
			return errReplyTooLarge
		}
		return err
	})
	if err == nil && answer.code == http.StatusOK {
		answer.body = whole
	}
	return answer, err
}

// send gets an address through client-go, which waits out a 429. The client's timeout holds for each try. The body of a
// 200 goes to read; any other answer is no error, and is in the response. With a patch it makes a dry run of that.
// Every request of the plugin is made here, so none can change anything.
func send(ctx context.Context, client http.Client, address *url.URL, accept string, patch []byte, read func(body io.Reader, length int64) error) (response, error) {
	ctx, cancel := context.WithTimeout(ctx, client.Timeout+maxThrottling)
	defer cancel()
	answers := &recorder{next: client.Transport}
	if client.Transport == nil {
		answers.next = http.DefaultTransport
	}
	client.Transport = answers
	content := rest.ClientContentConfig{AcceptContentTypes: accept, Negotiator: runtime.NewClientNegotiator(metascheme.Codecs.WithoutConversion(), metav1.SchemeGroupVersion)}
	request := rest.NewRequestWithClient(address, "", content, &client).Verb(http.MethodGet).Timeout(0).WarningHandler(rest.NoWarnings{})
	for name, values := range address.Query() {
		request.Param(name, values[0])
	}
	if patch != nil {
		request.Verb(http.MethodPatch).Param("dryRun", metav1.DryRunAll).SetHeader("Content-Type", string(types.StrategicMergePatchType)).Body(patch)
	}
	body, err := request.Stream(ctx)
	if err == nil {
		defer body.Close()
	}
	switch {
	case answers.last.code != 0 && answers.last.code != http.StatusOK:
		return answers.last, nil
	case err != nil:
		return answers.last, err
	default:
		return answers.last, read(body, answers.last.length)
	}
}
