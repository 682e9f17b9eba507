package plugin

import (
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/standin"
)

func TestProgressIsForTerminalsOnly(t *testing.T) {
	t.Parallel()
	steady := recorded(t, "1.38.0-rc.0", "1-steady")
	in := standin.Start(t, serving(t, "a", steady), serving(t, "b", steady))
	if shown := harness.OnTerminal(t, command(t, in, "findings")); !strings.Contains(shown, "\rAsked 1 of 2 nodes\rAsked 2 of 2 nodes\r ") {
		t.Errorf("a terminal shows %q", shown)
	}
	if piped := harness.RunCommand(t, command(t, in, "findings")); piped.Stderr != "" {
		t.Errorf("a pipe gets %q", piped.Stderr)
	}
}
