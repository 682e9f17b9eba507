package watch

import (
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// These stand in a list for its items and for one of them, and keep nothing of either.
type (
	hasItems   bool
	handedOver struct{}
)

// decodeList hands over one item of a JSON list after another, and never holds two. It returns the list's version.
// An error of take ends it.
func decodeList[O any](body io.Reader, take func(*O) error) (version string, err error) {
	readItem := json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, _ *handedOver) error {
		var item O
		if err := json.UnmarshalDecode(decoder, &item, jsonv1.DefaultOptionsV1()); err != nil {
			return err
		}
		return take(&item)
	})
	readItems := json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, found *hasItems) error {
		*found = true
		return json.UnmarshalDecode(decoder, new([]handedOver), json.WithUnmarshalers(readItem))
	})
	var list struct {
		Metadata metav1.ListMeta `json:"metadata"`
		HasItems hasItems        `json:"items"`
	}
	decoder := jsontext.NewDecoder(body, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if err := json.UnmarshalDecode(decoder, &list, json.WithUnmarshalers(readItems)); err != nil {
		return "", err
	}
	if !list.HasItems {
		return "", errors.New("not a list")
	}
	return list.Metadata.ResourceVersion, nil
}
