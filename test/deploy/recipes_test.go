package deploy

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/test/harness"
)

// The queries exist only in the manual. Each case in the test file names one by its heading.
func TestRecipesInTheManualGiveTheRightAnswers(t *testing.T) {
	promtool := harness.Program(t, "promtool")
	tests := read(t, "testdata/recipes.yaml")
	for _, section := range strings.Split(read(t, root+"docs/recipes.md"), "\n## ") {
		heading, _, _ := strings.Cut(section, "\n")
		for _, query := range regexp.MustCompile("(?s)```promql\n(.*?)```").FindAllStringSubmatch(section, -1) {
			placeholder := "expr: " + heading + "\n"
			if !strings.Contains(tests, placeholder) {
				t.Errorf("a query under %q has no test", heading)
			}
			tests = strings.ReplaceAll(tests, placeholder, "expr: "+strconv.Quote(query[1])+"\n")
		}
	}
	output(t, command(t, promtool, "test", "rules", writeTemp(t, tests)))
}
