package checkpoint

import (
	"bytes"
	jsonv1 "encoding/json"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// object is a JSON object whose values are not decoded yet.
type object map[string]jsontext.Value

// splitObject reads the object that text begins with, and returns where it ends. It is nil if there is none.
func splitObject(text []byte) (found object, end int) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true))
	if json.UnmarshalDecode(decoder, &found, valuesWithin(text)) != nil {
		return nil, 0
	}
	return found, int(decoder.InputOffset())
}

// valuesWithin makes each value that is not decoded a part of text, which spares a copy of the whole file.
func valuesWithin(text []byte) json.Options {
	return json.WithUnmarshalers(json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, into *jsontext.Value) error {
		value, err := decoder.ReadValue()
		end := int(decoder.InputOffset())
		*into = text[end-len(value) : end]
		return err
	}))
}

// get decodes one key with the package that the kubelet uses. It leaves into alone where the key is missing.
func (o object) get(key string, into any) error {
	if raw, present := o[key]; present && jsonv1.Unmarshal(raw, into) != nil {
		return errShape
	}
	return nil
}

// appendText appends the string under a key, which is empty where the key is missing.
func (o object) appendText(to []byte, key string) ([]byte, error) {
	if !o.has(key) {
		return to, nil
	}
	if o[key][0] != '"' {
		return nil, errShape
	}
	return jsontext.AppendUnquote(slices.Grow(to, len(o[key])), o[key])
}

func (o object) has(key string) bool { return o[key] != nil }

// hasOnly reports whether there is no key but these.
func (o object) hasOnly(keys ...string) bool {
	for key := range o {
		if !slices.Contains(keys, key) {
			return false
		}
	}
	return true
}
