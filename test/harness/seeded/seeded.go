// Package seeded makes a package's property tests the same on every run.
package seeded

import (
	"flag"
	"testing"
)

// Main runs the tests with a fixed seed. -rapid.seed and -rapid.checks still win, since flags are parsed later.
func Main(m *testing.M) int {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "500", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	return m.Run()
}
