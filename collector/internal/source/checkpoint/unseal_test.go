package checkpoint

import (
	"strings"
	"testing"
)

func TestTheSizesThatKubeletsWroteAreUnsealedInOnePass(t *testing.T) {
	unsealed := 0
	for name, file := range recordedFiles(t) {
		_, ok := unsealSizes(file, nil)
		if layout := decodeAfresh(name, file).Layout; ok != (layout == "1.32" || layout == "1.33-1.37" || layout == sizesLayout) {
			t.Errorf("%s, of the layout %q: got %t", name, layout, ok)
		}
		if ok {
			unsealed++
		}
	}
	if unsealed == 0 {
		t.Error("no recording has such a file")
	}
}

// A space before a file takes it through the JSON library.
func FuzzUnsealSizesAgreesWithTheJSONLibrary(f *testing.F) {
	const document = `{"entries":{"u":{"ContainerResources":{"a":{"limits":{"cpu":"1"}}}}}}`
	file := sealed(document)
	for _, seed := range []string{
		document, file, file + "\n", file[:len(file)-1], strings.Replace(file, `\"u`, `"u`, 1), strings.Replace(file, `cpu`, `\cpu`, 1),
		strings.Replace(file, `cpu`, `cpv`, 1), "a\\", "\x01é<",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, file := range []string{text, sealed(text)} {
			if _, ok := unsealSizes([]byte(file), nil); !ok {
				continue
			}
			got, want := decodeAfresh("file", []byte(file)), decodeAfresh("file", []byte(" "+file))
			if got.Problem, want.Problem = "", ""; asJSON(t, got) != asJSON(t, want) { // a problem names any one of several quantities
				t.Errorf("%q: got %s, want %s", file, asJSON(t, got), asJSON(t, want))
			}
		}
	})
}
