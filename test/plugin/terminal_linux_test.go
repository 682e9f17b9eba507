package plugin

import (
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/exporters/text"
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

func TestTablesFitTheTerminal(t *testing.T) {
	t.Parallel()
	stuck := recorded(t, "1.35.4", "3-stuck")
	in := standin.Start(t, serving(t, "a", stuck))
	for _, args := range []string{"resizes -o wide", "devices -o wide", "inspect a"} {
		plugin := command(t, in, strings.Fields(args)...)
		plugin.Env = append(plugin.Env, "TERM=dumb")
		for line := range strings.SplitSeq(harness.OnTerminal(t, plugin), "\r\n") {
			isCommand := strings.Contains(line, "kubectl -n ")
			if isCommand && !strings.HasSuffix(line, "}'") {
				t.Errorf("%s: a command is cut: %s", args, line)
			}
			if !isCommand && text.Width(line) > harness.TerminalColumns {
				t.Errorf("%s: a line is too wide: %s", args, line)
			}
		}
	}
}
