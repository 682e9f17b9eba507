package apiserver

import (
	"fmt"
	"io"
	"net/http"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// The limits on one object, which is a whole reply, an item of a list or an event of a watch. etcd takes 1.5 MiB of
// protobuf by default, and JSON spells some characters with six.
const (
	maxProtobufMiB = 4
	maxJSONMiB     = 12
	// maxEntries bounds the objects in all of an object's arrays, since a container of 3 bytes is decoded into 400.
	maxEntries = 100_000
)

// maxReadAhead bounds how much of the next object a decoder's buffer can make count as this one's.
const maxReadAhead = 32 << 10

func sizeLimit(mebibytes int) error {
	return fmt.Errorf("an object is over the limit of %d MiB", mebibytes)
}

func entriesLimit() error {
	return fmt.Errorf("an object is over the limit of %d containers and other list entries", maxEntries)
}

// TooLarge describes a reply that is past a limit.
func (s *Server) TooLarge(resource, limit string) *snapshot.Failure {
	return &snapshot.Failure{
		Reason:  snapshot.ReasonTooLarge,
		Message: s.Address + ": in the reply for " + resource + ", " + limit,
		Remedy:  "look for " + resource + " of this node that are far too large or too many, and delete them",
	}
}

// limitedTransport puts the limits on every reply. They hold for its whole body, until NextObject is called.
type limitedTransport struct{ http.RoundTripper }

func (t limitedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.RoundTripper.RoundTrip(request)
	if err == nil {
		response.Body = &limitedBody{ReadCloser: response.Body, isProtobuf: strings.HasPrefix(response.Header.Get("Content-Type"), runtime.ContentTypeProtobuf)}
	}
	return response, err
}

// WrappedRoundTripper lets client-go find the idle connections to close.
func (t limitedTransport) WrappedRoundTripper() http.RoundTripper { return t.RoundTripper }

// NextObject tells the body of a list or a watch that one object has been decoded, so that the limits start anew.
func NextObject(body io.Reader) {
	if limited, ok := body.(*limitedBody); ok {
		limited.bytes, limited.entries = 0, 0
	}
}

type limitedBody struct {
	io.ReadCloser
	isProtobuf     bool
	bytes, entries int
	json           entryCounter
}

func (b *limitedBody) Read(into []byte) (int, error) {
	mebibytes := maxJSONMiB
	if b.isProtobuf {
		mebibytes = maxProtobufMiB
	}
	switch {
	case b.bytes > mebibytes<<20:
		return 0, sizeLimit(mebibytes)
	case b.entries > maxEntries:
		return 0, entriesLimit()
	}
	n, err := b.ReadCloser.Read(into[:min(len(into), maxReadAhead)])
	if b.bytes += n; !b.isProtobuf {
		b.entries += b.json.count(into[:n])
	}
	return n, err
}

// entryCounter finds the objects that are elements of arrays in a stream of JSON.
type entryCounter struct {
	inString, isEscaped bool
	// previous is the last byte outside a string that was not white space.
	previous byte
}

func (c *entryCounter) count(text []byte) (entries int) {
	for _, b := range text {
		switch {
		case c.isEscaped:
			c.isEscaped = false
		case c.inString:
			c.inString, c.isEscaped = b != '"', b == '\\'
		case b > ' ':
			if b == '{' && (c.previous == '[' || c.previous == ',') {
				entries++
			}
			c.inString, c.previous = b == '"', b
		}
	}
	return entries
}

// limitedCodecs applies the limits to each event of a watch.
type limitedCodecs struct{ runtime.NegotiatedSerializer }

func (c limitedCodecs) SupportedMediaTypes() (types []runtime.SerializerInfo) {
	for _, info := range c.NegotiatedSerializer.SupportedMediaTypes() {
		if info.StreamSerializer != nil {
			info.StreamSerializer = new(*info.StreamSerializer)
			info.StreamSerializer.Framer = limitedFramer{info.StreamSerializer.Framer}
		}
		types = append(types, info)
	}
	return types
}

type limitedFramer struct{ runtime.Framer }

func (f limitedFramer) NewFrameReader(body io.ReadCloser) io.ReadCloser {
	return limitedFrames{f.Framer.NewFrameReader(body), body}
}

type limitedFrames struct {
	io.ReadCloser
	body io.Reader
}

// Read returns no error at the end of a frame, and only then.
func (f limitedFrames) Read(into []byte) (int, error) {
	n, err := f.ReadCloser.Read(into)
	if err == nil {
		NextObject(f.body)
	}
	return n, err
}
