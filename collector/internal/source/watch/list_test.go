package watch

import (
	"encoding/json"
	"strings"
	"testing"
)

type item struct{ Name string }

func TestAListIsWholeOrAnError(t *testing.T) {
	const whole = `{"kind":"PodList","items":[{"name":"a"},{"name":"b"}],"metadata":{"resourceVersion":"7"}}`
	var names string
	if version, err := decodeList(strings.NewReader(whole), func(item *item) error { names += item.Name; return nil }); version != "7" || names != "ab" || err != nil {
		t.Errorf("got %q at version %q, and the error %v", names, version, err)
	}
	bad := []string{`{"kind":"Status"}`, `{"items":{}}`, `[]`, `null`, `<html>`}
	for end := range len(whole) {
		bad = append(bad, whole[:end])
	}
	for _, text := range bad {
		if _, err := decodeList(strings.NewReader(text), func(*item) error { return nil }); err == nil {
			t.Errorf("%s passes for a list", text)
		}
	}
}

func FuzzDecodeList(f *testing.F) {
	f.Add(`{"metadata":{"resourceVersion":"7"},"items":[{"name":"a"}]}`)
	f.Add(`{"items":null}`)
	f.Fuzz(func(t *testing.T, text string) {
		_, err := decodeList(strings.NewReader(text), func(*item) error { return nil })
		if err == nil && json.NewDecoder(strings.NewReader(text)).Decode(new(json.RawMessage)) != nil {
			t.Errorf("%q is not JSON, and passes for a list", text)
		}
	})
}
