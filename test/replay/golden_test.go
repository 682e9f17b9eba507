package replay

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/recording"
)

// A golden file has the scrape of a cold start on each step: the first whole, and each other as its difference from
// the one before.
func TestEveryStepGivesItsGoldenScrape(t *testing.T) {
	releases, err := recording.Releases()
	harness.Must(t, err)
	for _, release := range releases {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			steps, err := recording.Steps(release)
			harness.Must(t, err)
			var got strings.Builder
			var before []string
			for _, step := range steps {
				e := startOn(t, step, collector.PodsAPIServer)
				e.pass(t, longestWait)
				lines := e.lines(t, "^$")
				fmt.Fprintf(&got, "== %s, recorded at %d\n", step.Name, step.RecordedAt.Unix())
				writeMissing(&got, "- ", before, lines)
				writeMissing(&got, "+ ", lines, before)
				before = lines

				asJSON, err := json.Marshal(e.Snapshot())
				harness.Must(t, err)
				if strings.Contains(e.text()+string(asJSON), recording.Canary) {
					t.Errorf("%s: an env value is in the output", step)
				}
			}
			compareGolden(t, filepath.Join("testdata", release+".golden"), got.String())
		})
	}
}

func writeMissing(out *strings.Builder, mark string, lines, from []string) {
	for _, line := range lines {
		if !slices.Contains(from, line) {
			out.WriteString(mark + line + "\n")
		}
	}
}

func compareGolden(t *testing.T, path, got string) {
	t.Helper()
	if os.Getenv("UPDATE_GOLDEN") != "" {
		harness.Must(t, os.WriteFile(path, []byte(got), 0o644))
	}
	want, err := os.ReadFile(path)
	harness.Must(t, err)
	if diff := cmp.Diff(strings.Split(string(want), "\n"), strings.Split(got, "\n")); diff != "" {
		t.Errorf("%s (-want +got); if this is meant, run make golden:\n%s", path, diff)
	}
}
