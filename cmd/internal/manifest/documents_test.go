package manifest

import (
	"runtime"
	"strings"
	"testing"
)

func TestAFileThatWouldExpandIsRefusedBeforeItDoes(t *testing.T) {
	nested := "a: &a [x, x, x, x, x, x, x, x]\n"
	for letter := 'b'; letter < 'm'; letter++ {
		nested += string(letter) + ": &" + string(letter) + " [" + strings.Repeat("*"+string(letter-1)+",", 8) + "]\n"
	}
	for name, test := range map[string]struct{ text, want string }{
		"a dense list":           {"a: [" + strings.Repeat("1,", 2_000_000) + "]", "200,000 keys"},
		"a dense block":          {strings.Repeat("-\n", 2_000_000), "200,000 keys"},
		"many JSON documents":    {strings.Repeat("1 ", 2_000_000), "200,000 keys"},
		"aliases of aliases":     {nested, "200,000 keys"},
		"aliases of a long text": {"a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 1000) + "]", "4 MiB"},
		"an alias in itself":     {"a: &a [*a]", "contains itself"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err := readDocuments("file", strings.NewReader(test.text), func(int, []byte) error { return nil })
		runtime.ReadMemStats(&after)
		if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; err == nil || !strings.Contains(err.Error(), test.want) || allocated > 128 {
			t.Errorf("%s: got %v after allocating %d MiB, want %q", name, err, allocated, test.want)
		}
	}
}
