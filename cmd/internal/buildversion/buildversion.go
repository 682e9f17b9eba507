// Package buildversion says which version a program is.
package buildversion

import (
	"runtime/debug"

	"github.com/prometheus/common/version"
)

// Get returns the version that the Makefile linked in or, as after `go install`, the one that Go recorded.
func Get() string {
	info, _ := debug.ReadBuildInfo()
	return choose(version.Version, info)
}

func choose(linked string, info *debug.BuildInfo) string {
	switch {
	case linked != "":
		return linked
	case info == nil, info.Main.Version == "", info.Main.Version == "(devel)":
		return "dev"
	default:
		return info.Main.Version
	}
}
