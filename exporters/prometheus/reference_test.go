package prometheus

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// expand turns a_{b,c} into a_b and a_c.
func expand(pattern string) (names []string) {
	before, rest, hasChoice := strings.Cut(pattern, "{")
	if !hasChoice {
		return []string{pattern}
	}
	choices, after, _ := strings.Cut(rest, "}")
	for choice := range strings.SplitSeq(choices, ",") {
		names = append(names, expand(before+choice+after)...)
	}
	return names
}

func TestTheReferenceListsTheSameMetricsAndLabels(t *testing.T) {
	h := NewHandler(Config{}).(*handler)
	inCode := map[string]string{}
	for _, family := range slices.Concat(h.stable, h.live) {
		inCode[prefix+family.name] = strings.Join(family.labels, ", ")
	}
	gathered, err := h.process.Gather()
	if err != nil {
		t.Fatal(err)
	}
	for _, family := range gathered {
		var labels []string
		for _, label := range family.GetMetric()[0].GetLabel() {
			if label.GetName() != "node" {
				labels = append(labels, label.GetName())
			}
		}
		inCode[family.GetName()] = strings.Join(labels, ", ")
	}

	page, err := os.ReadFile("../../docs/metrics.md")
	if err != nil {
		t.Fatal(err)
	}
	spellOut := strings.NewReplacer("`", "", "P", strings.Join(podLabels(), ", "), "C", strings.Join(containerLabels(), ", "))
	inReference := map[string]string{}
	for _, row := range regexp.MustCompile("(?m)^\\| `("+prefix+"[^`]+)` \\|([^|]*)\\|").FindAllStringSubmatch(string(page), -1) {
		for _, name := range expand(row[1]) {
			inReference[name] = spellOut.Replace(strings.TrimSpace(row[2]))
		}
	}
	if diff := cmp.Diff(inCode, inReference); diff != "" {
		t.Errorf("(-code +docs/metrics.md):\n%s", diff)
	}
}
