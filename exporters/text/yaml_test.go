package text_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode"

	"sigs.k8s.io/yaml"

	"github.com/podresources/podresources-exporter/exporters/text"
)

func TestYAMLIsLaidOutAsKubectlsIsAndKeepsACommandWhole(t *testing.T) {
	command := `kubectl -n shop patch pod web -p '{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"1"}}}]}}'`
	quoted, _ := json.Marshal(command)
	var got strings.Builder
	err := text.JSONToYAML(&got, strings.NewReader(`{"seen":1,"none":[],"all":[{"pod":{"name":"no"},"ids":["0",[null,true]]},{}],"patch":`+string(quoted)+`}`))
	want := "seen: 1\nnone: []\nall:\n- pod:\n    name: \"no\"\n  ids:\n  - \"0\"\n  - - null\n    - true\n- {}\npatch: " + command + "\n"
	if err != nil || got.String() != want {
		t.Errorf("got %v and:\n%s\nwant:\n%s", err, &got, want)
	}
}

func TestJSONThatIsCutShortIsNoYAML(t *testing.T) {
	for _, cut := range []string{"", `{"a":`, `[1,`, `{"a":[{}`} {
		if text.JSONToYAML(&strings.Builder{}, strings.NewReader(cut)) == nil {
			t.Errorf("%q gave no error", cut)
		}
	}
}

func FuzzYAMLSaysWhatTheJSONDid(f *testing.F) {
	for _, seed := range []string{"", "a: b", "a:", "a #b", "Off", "1e3", "~", "<<", "- a", "a\nb", "\x1b[2J\u202e\u0085😀", "a ", strings.Repeat("k", 1100)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed string) {
		asJSON, _ := json.Marshal(map[string]any{seed: []any{seed, map[string]any{seed: map[string]any{seed: 0.5}}}})
		var asYAML bytes.Buffer
		var want, got any
		for _, err := range []error{text.JSONToYAML(&asYAML, bytes.NewReader(asJSON)), json.Unmarshal(asJSON, &want), yaml.Unmarshal(asYAML.Bytes(), &got)} {
			if err != nil {
				t.Fatalf("%v in:\n%s", err, &asYAML)
			}
		}
		if !reflect.DeepEqual(got, want) || strings.ContainsFunc(asYAML.String(), func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
			t.Errorf("%s became %q", asJSON, &asYAML)
		}
	})
}
