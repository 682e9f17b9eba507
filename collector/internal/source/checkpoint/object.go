package checkpoint

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// object is a JSON object whose values are not decoded yet. They share the memory of its text.
type object map[string][]byte

// splitObject reads the object that text begins with, and returns where it ends. It is nil if there is none.
//
// The kubelet rewrites a whole file for each change, so this is much of a busy node's cost. jsontext takes a fifth
// of the time that encoding/json does.
func splitObject(text []byte) (found object, end int) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return nil, 0
	}
	for found = (object{}); ; {
		token, err := decoder.ReadToken()
		if err != nil {
			return nil, 0
		}
		if token.Kind() == '}' {
			return found, int(decoder.InputOffset())
		}
		key := token.String()
		value, err := decoder.ReadValue()
		if err != nil {
			return nil, 0
		}
		found[key] = text[int(decoder.InputOffset())-len(value) : decoder.InputOffset()]
	}
}

// get decodes one key, and leaves into alone where the key is missing.
func (o object) get(key string, into any) error {
	if raw, present := o[key]; present && json.Unmarshal(raw, into) != nil {
		return errShape
	}
	return nil
}

// text returns the string under a key, which is empty where the key is missing.
func (o object) text(key string) ([]byte, error) {
	if !o.has(key) {
		return nil, nil
	}
	if o[key][0] != '"' {
		return nil, errShape
	}
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(o[key])), o[key]) // invalid UTF-8 is replaced, and fails the checksum
	return text, nil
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
