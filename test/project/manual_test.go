package project

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/podresources/podresources-exporter/test/harness"
)

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	harness.Must(t, err)
	return string(content)
}

// matches returns the first group of each match.
func matches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func TestTheManualListsEveryFlag(t *testing.T) {
	const flag = `--(?:\[no-\])?([a-z][a-z.-]+)`
	inHelp := matches(`(?m)^  (?:-\w, |    )`+flag, harness.Run(t, nil, "--help").Stdout)
	if diff := cmp.Diff(inHelp, matches("(?m)^\\| `"+flag, read(t, root+"/docs/flags.md"))); diff != "" || len(inHelp) == 0 {
		t.Errorf("(-help +docs/flags.md):\n%s", diff)
	}
}

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	pages, err := filepath.Glob(root + "/docs/*.md")
	harness.Must(t, err)
	for _, page := range append(pages, root+"/README.md", root+"/CONTRIBUTING.md") {
		for _, link := range matches(`\]\(([^):]+)\)`, read(t, page)) {
			file, anchor, _ := strings.Cut(link, "#")
			target := filepath.Join(filepath.Dir(page), file)
			if file == "" {
				target = page
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchorsOf(read(t, target)), anchor) {
				t.Errorf("%s: %s has no such heading", page, link)
			}
		}
	}
}

func anchorsOf(page string) []string {
	headings := matches(`(?m)^#+ (.+)`, strings.ToLower(page))
	for i, heading := range headings {
		headings[i] = strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(heading, ""), " ", "-")
	}
	return headings
}
