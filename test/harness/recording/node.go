package recording

import (
	"testing"

	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

// MustLoad is Load for a test.
func MustLoad(t testing.TB, release, name string) *Step {
	t.Helper()
	step, err := Load(release, name)
	harness.Must(t, err)
	return step
}

// StartNode runs a stand-in node that plays the step, and lives as long as its test.
func (s *Step) StartNode(t testing.TB) *simnode.Node {
	t.Helper()
	node := harness.StartNode(t)
	harness.Must(t, s.Play(node))
	return node
}
