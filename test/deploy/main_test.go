// Package deploy tests the chart, the rules, the dashboards and the recipes, with the programs that read them.
package deploy

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/podresources/podresources-exporter/test/harness"
)

const root = "../../"

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	harness.Must(t, err)
	return string(content)
}

func writeTemp(t *testing.T, content string) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "file.yaml")
	harness.Must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// command runs a program that reads deploy/. Listing that here keeps "go test" from reusing a result after it changes.
func command(t *testing.T, program string, args ...string) *exec.Cmd {
	t.Helper()
	harness.Must(t, filepath.WalkDir(root+"deploy", func(_ string, _ fs.DirEntry, err error) error { return err }))
	return exec.CommandContext(t.Context(), program, args...)
}

func output(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	result := harness.RunCommand(t, command)
	if result.ExitCode != 0 {
		t.Fatalf("%s failed:\n%s%s", command, result.Stdout, result.Stderr)
	}
	return result.Stdout
}
