package report_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/recording"
)

func TestCommandsAnswerFromTheExporterInTheirPod(t *testing.T) {
	t.Parallel()
	node := recording.MustLoad(t, "1.34.3", "1-steady").StartNode(t)
	inPod := []string{
		"PODRESOURCES_EXPORTER_COMMANDS_ASK_SERVER=true", "PODRESOURCES_EXPORTER_WEB_LISTEN_ADDRESS=127.0.0.1:0",
		"PODRESOURCES_EXPORTER_PATH_ROOTFS=" + t.TempDir(), "PODRESOURCES_EXPORTER_NODE_NAME=seen-alone",
	}
	check := func(args ...string) harness.Result {
		command := exec.CommandContext(t.Context(), harness.Binary(t), append([]string{"check", "--output=json"}, args...)...)
		command.Env = inPod
		return harness.RunCommand(t, command)
	}
	exporter := harness.StartWithEnv(t, node, inPod)
	harness.Eventually(t, func() error {
		if result := check(); result.ExitCode != 0 || !strings.Contains(result.Stdout, recording.NodeName) || result.Stderr != "" {
			return fmt.Errorf("want the server's answer, got %+v", result)
		}
		return nil
	})
	says(t, check("--pods.source=none").Stdout, "seen-alone")

	harness.Must(t, exporter.Stop())
	result := check()
	says(t, result.Stdout, "seen-alone")
	says(t, result.Stderr, "the running exporter does not answer")
}
