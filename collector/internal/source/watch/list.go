package watch

import (
	"cmp"
	"errors"
	"io"

	json "github.com/go-json-experiment/json/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var errNotAList = errors.New("not a list")

// decodeList hands over one item of a JSON list after another, and never holds two. It returns the list's version.
// An error of take ends it.
func decodeList[O any](body io.Reader, take func(*O) error) (version string, err error) {
	decoder := json.NewDecoder(body)
	if token, err := decoder.Token(); token != json.Delim('{') {
		return "", cmp.Or(err, errNotAList)
	}
	var metadata metav1.ListMeta
	hasItems := false
	for decoder.More() {
		key, err := decoder.Token()
		switch {
		case err != nil:
		case key == "items":
			hasItems = true
			err = decodeItems(decoder, take)
		case key == "metadata":
			err = decoder.Decode(&metadata)
		default:
			err = decoder.Decode(new(json.RawMessage))
		}
		if err != nil {
			return "", err
		}
	}
	if _, err := decoder.Token(); err != nil || !hasItems {
		return "", cmp.Or(err, errNotAList)
	}
	return metadata.ResourceVersion, nil
}

func decodeItems[O any](decoder *json.Decoder, take func(*O) error) error {
	switch token, err := decoder.Token(); {
	case err != nil || token == nil:
		return err
	case token != json.Delim('['):
		return errNotAList
	}
	for decoder.More() {
		var item O
		if err := decoder.Decode(&item); err != nil {
			return err
		}
		if err := take(&item); err != nil {
			return err
		}
	}
	_, err := decoder.Token()
	return err
}
