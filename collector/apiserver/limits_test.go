package apiserver

import (
	"encoding/json"
	"strings"
	"testing"
)

// entriesByDecoder is entryCounter's job, done by encoding/json.
func entriesByDecoder(text string) (entries int) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for open := []json.Token{nil}; ; {
		switch token, err := decoder.Token(); {
		case err != nil:
			return entries
		case token == json.Delim('{'), token == json.Delim('['):
			if token == json.Delim('{') && open[len(open)-1] == json.Delim('[') {
				entries++
			}
			open = append(open, token)
		case token == json.Delim('}'), token == json.Delim(']'):
			open = open[:len(open)-1]
		}
	}
}

func FuzzEntryCounter(f *testing.F) {
	f.Add(`{"a":[{}, {"b":{}},"x",{}],"c":{}}`, uint(7))
	f.Add(`["[{,{\"[{","\\",{}]`, uint(7))
	f.Fuzz(func(t *testing.T, text string, cut uint) {
		var counter entryCounter
		cut %= uint(len(text) + 1)
		got := counter.count([]byte(text[:cut])) + counter.count([]byte(text[cut:]))
		if want := entriesByDecoder(text); json.Valid([]byte(text)) && got != want {
			t.Errorf("%s has %d entries, and got %d", text, want, got)
		}
	})
}
