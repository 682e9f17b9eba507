package checkpoint

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// object is a JSON object whose values are not decoded yet. They share the memory of its text.
type object map[string][]byte

// scanner goes through JSON once, and decodes nothing.
//
// The kubelet rewrites a whole file for each change, so this is much of a busy node's cost. jsontext takes a fifth
// of the time that encoding/json does.
type scanner struct {
	*jsontext.Decoder
	text []byte
}

func newScanner(text []byte) scanner {
	return scanner{jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)), text}
}

// members reads an object. For each key it calls read, which must take that key's value.
func (s scanner) members(read func(key string) error) error {
	if token, err := s.ReadToken(); err != nil || token.Kind() != '{' {
		return errLayout
	}
	for {
		token, err := s.ReadToken()
		if err != nil {
			return errLayout
		}
		if token.Kind() == '}' {
			return nil
		}
		if err := read(token.String()); err != nil {
			return err
		}
	}
}

// value returns the next value as a part of the text.
func (s scanner) value() ([]byte, error) {
	value, err := s.ReadValue()
	if err != nil {
		return nil, errLayout
	}
	return s.text[int(s.InputOffset())-len(value) : s.InputOffset()], nil
}

// splitObject reads the object that text begins with, and returns where it ends. It is nil if there is none.
func splitObject(text []byte) (found object, end int) {
	scanner, found := newScanner(text), object{}
	if scanner.members(func(key string) (err error) {
		found[key], err = scanner.value()
		return err
	}) != nil {
		return nil, 0
	}
	return found, int(scanner.InputOffset())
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
