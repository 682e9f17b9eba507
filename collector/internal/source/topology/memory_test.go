package topology

import (
	"strings"
	"testing"
)

func FuzzParseFigure(f *testing.F) {
	const meminfo = "Node 0 MemTotal:        4060392 kB\nNode 0 MemFree: 1 kB\n"
	if bytes, known := parseFigure(meminfo, "MemTotal:", 1<<10); !known || bytes != 4060392<<10 {
		f.Errorf("got %d, %t", bytes, known)
	}
	for _, seed := range []string{meminfo, "MemTotal: -1", "MemTotal: 9223372036854775807", "MemTotal:"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if bytes, known := parseFigure(text, "MemTotal:", 1<<10); known && (bytes < 0 || !strings.Contains(text, "MemTotal:")) {
			t.Errorf("%q gave %d", text, bytes)
		}
	})
}
