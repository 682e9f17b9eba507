package project

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness"
)

func TestTheManualHasTheTableOfKinds(t *testing.T) {
	const path, header = root + "/docs/findings.md", "| `kind` | Means | `subject` | Severity | Confirmed after |\n|---|---|---|---|---|\n"
	before, rest, _ := strings.Cut(read(t, path), header)
	got, after, _ := strings.Cut(rest, "\n\n")
	var want strings.Builder
	for _, rule := range snapshot.Rules() {
		severity, wait := string(rule.Severity), "at once"
		if rule.InfoIsNote {
			severity += " (a note)"
		}
		if rule.Raised != "" {
			severity += ", or " + string(rule.Raised)
		}
		if rule.Wait > 0 {
			wait = fmt.Sprintf("%.0fs", rule.Wait.Seconds())
		}
		// The manual's own words are the two cells after the kind.
		start := regexp.MustCompile("(?m)^\\| `" + string(rule.Kind) + "` \\| [^|]+ \\| [^|]+ \\|").FindString(got)
		if start == "" {
			t.Fatalf("docs/findings.md needs a row that says what %s means, and what its subject is", rule.Kind)
		}
		fmt.Fprintf(&want, "%s %s | %s |\n", start, severity, wait)
	}
	if os.Getenv("UPDATE_GOLDEN") != "" {
		harness.Must(t, os.WriteFile(path, []byte(before+header+want.String()+"\n"+after), 0o644))
	} else if diff := cmp.Diff(want.String(), got+"\n"); diff != "" {
		t.Errorf("docs/findings.md (-want +got); run make golden:\n%s", diff)
	}
}
