package buildversion

import (
	"runtime/debug"
	"testing"
)

func TestTheLinkedVersionWinsOverTheModules(t *testing.T) {
	module := func(version string) *debug.BuildInfo { return &debug.BuildInfo{Main: debug.Module{Version: version}} }
	for _, test := range []struct {
		name, linked string
		info         *debug.BuildInfo
		want         string
	}{
		{"make build", "v0.3.0-2-gabc", module("v0.3.1-0.2026-abc"), "v0.3.0-2-gabc"},
		{"go install", "", module("v0.3.0"), "v0.3.0"},
		{"outside a repository", "", module("(devel)"), "dev"},
		{"no build information", "", nil, "dev"},
	} {
		if got := choose(test.linked, test.info); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}
