package harness

import (
	"os"
	"testing"

	"github.com/podresources/podresources-exporter/internal/simnode"
)

// StartNode runs a stand-in node that lives as long as its test.
func StartNode(t testing.TB, options ...simnode.Option) *simnode.Node {
	t.Helper()
	// t.TempDir has the test's name in it, which leaves no room for a socket's path.
	dir, err := simnode.TempDir()
	Must(t, err)
	t.Cleanup(func() { Must(t, os.RemoveAll(dir)) })
	node, err := simnode.Start(dir, options...)
	Must(t, err)
	t.Cleanup(func() { Must(t, node.Close()) })
	return node
}

// NodeFlags returns the flags that point the exporter at a node.
func NodeFlags(node *simnode.Node) []string {
	return []string{"--path.rootfs=" + node.Root(), "--kubeconfig=" + node.Kubeconfig(), "--node.name=" + node.Name()}
}
