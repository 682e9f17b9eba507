// Package harness runs the real binary, and the servers around it, for tests.
package harness

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/podresources/podresources-exporter/test/harness/repo"
)

// BinaryVariable names the environment variable that can give a binary to test, in place of a fresh build.
const BinaryVariable = "PODRESOURCES_TEST_BINARY"

// Main is for TestMain. It builds the binary once for all of a package's tests, runs them and returns the exit code.
func Main(m *testing.M) int { return MainFor(m, "podresources-exporter", BinaryVariable) }

// MainFor is Main for any program in cmd, whose path the tests then find in an environment variable.
func MainFor(m *testing.M, name, variable string) int {
	if os.Getenv(variable) != "" {
		return m.Run()
	}
	dir, err := os.MkdirTemp("", "podresources-test-")
	if err == nil {
		defer func() { _ = os.RemoveAll(dir) }()
		var binary string
		if binary, err = BuildProgram(context.Background(), dir, name); err == nil {
			err = os.Setenv(variable, binary)
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return m.Run()
}

// Binary returns the path of the exporter. Without Main or a prebuilt binary, each call builds it.
func Binary(t testing.TB) string {
	t.Helper()
	dependOnSources(t)
	if binary := os.Getenv(BinaryVariable); binary != "" {
		return binary
	}
	binary, err := Build(t.Context(), t.TempDir())
	Must(t, err)
	return binary
}

// Build compiles the exporter into dir, without cgo as it is released.
func Build(ctx context.Context, dir string) (binary string, err error) {
	return BuildProgram(ctx, dir, "podresources-exporter")
}

// BuildProgram is Build for any program in cmd.
func BuildProgram(ctx context.Context, dir, name string) (binary string, err error) {
	root, err := repo.Root()
	if err != nil {
		return "", err
	}
	binary = filepath.Join(dir, name)
	build := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", binary, "./cmd/"+name)
	build.Dir, build.Env = root, append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", name, err, output)
	}
	return binary, nil
}

// dependOnSources opens the binary's source directories, so that "go test" does not reuse a result from before a
// change to code that the test runs but does not import.
func dependOnSources(t testing.TB) {
	t.Helper()
	root, err := repo.Root()
	Must(t, err)
	for _, dir := range []string{"cmd", "collector", "exporters", "internal"} {
		Must(t, filepath.WalkDir(filepath.Join(root, dir), func(_ string, _ fs.DirEntry, err error) error { return err }))
	}
}
