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

func TestTheManualNamesEveryCommand(t *testing.T) {
	page := read(t, root+"/docs/commands.md")
	commands := matches(`(?m)^(?:plugin )?command (.+)`, read(t, releasedList))
	if len(commands) == 0 {
		t.Fatal("found no commands")
	}
	for _, command := range commands {
		if command != "help" && !strings.Contains(page, "`"+command) {
			t.Errorf("docs/commands.md lacks %s", command)
		}
	}
}

func glob(t *testing.T, patterns ...string) (files []string) {
	t.Helper()
	for _, pattern := range patterns {
		found, err := filepath.Glob(filepath.Join(root, pattern))
		harness.Must(t, err)
		if len(found) == 0 {
			t.Fatalf("nothing matches %s", pattern)
		}
		files = append(files, found...)
	}
	return files
}

func TestEveryPageThatTheChartNamesExists(t *testing.T) {
	for _, file := range glob(t, "deploy/chart/*.*", "deploy/chart/*/*.*") {
		for _, page := range matches(`(docs/\w+\.md)`, read(t, file)) {
			if _, err := os.Stat(filepath.Join(root, page)); err != nil {
				t.Errorf("%s: %v", file, err)
			}
		}
	}
}

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	for _, page := range glob(t, "*.md", "docs/*.md") {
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
