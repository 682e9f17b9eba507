package report_test

import (
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

func TestColourIsForTerminalsWithoutNoColor(t *testing.T) {
	t.Parallel()
	node := playing(t, "1.34.3", "1-steady")
	for _, args := range [][]string{{"inspect"}, {"check"}, {"checkpoint", node.Path(simnode.AllocatedCheckpoint)}} {
		for how, c := range map[string]struct {
			env, flags []string
			coloured   bool
		}{
			"by default":    {coloured: true},
			"with NO_COLOR": {env: []string{"NO_COLOR=1"}},
			"as JSON":       {flags: []string{"--output=json"}},
		} {
			command := harness.Command(t, node, append(args, c.flags...)...)
			command.Env = append(command.Env, append(c.env, "TERM=xterm")...)
			shown := harness.OnTerminal(t, command)
			if shown == "" || strings.Contains(shown, "\x1b[") != c.coloured {
				t.Errorf("%s %s shows %q", args[0], how, shown)
			}
		}
	}
}
