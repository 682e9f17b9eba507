package project

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/podresources/podresources-exporter/test/harness"
)

const releasedList = "testdata/released.txt"

// Programs and queries are written against each of these names. "make golden" adds the new ones, and removes none.
func TestEveryReleasedNameIsStillThere(t *testing.T) {
	released := strings.Split(strings.TrimSpace(read(t, releasedList)), "\n")
	present := publicNames(t)
	if os.Getenv("UPDATE_GOLDEN") != "" {
		released = slices.Compact(slices.Sorted(slices.Values(append(released, present...))))
		harness.Must(t, os.WriteFile(releasedList, []byte(strings.TrimSpace(strings.Join(released, "\n"))+"\n"), 0o644))
	}
	for _, name := range released {
		if !slices.Contains(present, name) {
			t.Errorf("%s was released, and has gone", name)
		}
	}
	for _, name := range present {
		if !slices.Contains(released, name) {
			t.Errorf("%s is new; run make golden to add it to %s", name, releasedList)
		}
	}
}

func publicNames(t *testing.T) (names []string) {
	t.Helper()
	add := func(kind string, found ...string) {
		for _, name := range found {
			names = append(names, kind+" "+name)
		}
	}
	help := harness.Run(t, nil, "--help-long").Stdout
	add("flag", matches(`(?m)^ +(?:-\w, )?--(?:\[no-\])?([a-z][a-z.-]+)`, help)...)
	_, commands, _ := strings.Cut(help, "Commands:")
	add("command", matches(`(?m)^([a-z]+)`, commands)...)

	plugin := sourceOf(t, "cmd/kubectl-podresources")
	add("plugin command", matches(`Use: +"([a-z]+)[ "]`, plugin)...)
	add("plugin flag", matches(`Var(?:P)?\(&[\w.]+, "([a-z-]+)"`, plugin)...)

	exporter := harness.Start(t, nil)
	for _, route := range []string{"/", "/healthz", "/metrics", "/preview.json", "/readyz", "/snapshot.json"} {
		exporter.Get(t, route)
		add("route", route)
	}
	// Another test holds this table to the code. A label added to a metric breaks joins, so the set is the name.
	for _, row := range regexp.MustCompile("(?m)^\\| `(podresources_[^`]+)` \\|([^|]*)\\|").FindAllStringSubmatch(read(t, root+"/docs/metrics.md"), -1) {
		add("metric", row[1]+"("+strings.NewReplacer("`", "", " ", "").Replace(row[2])+")")
	}
	add("span", matches(`"(poll|resize|[a-z_]+(?:\.[a-z_]*)+)"`, read(t, root+"/exporters/otel/spans.go")+read(t, root+"/exporters/otel/attributes.go"))...)
	add("rule", matches(`(?m)- (?:alert|record): (\S+)`, read(t, root+"/deploy/prometheus/rules.yaml"))...)

	var values map[string]any
	harness.Must(t, yaml.Unmarshal([]byte(read(t, root+"/deploy/chart/values.yaml")), &values))
	add("value", keysOf("", values)...)

	// A field of a report's JSON may move between these packages.
	for _, dir := range []string{"collector/snapshot", "exporters/report", "exporters/clusterreport", "collector/kubelet/*"} {
		add("json", matches(`json:"(\w+)`, sourceOf(t, dir))...)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func keysOf(prefix string, values map[string]any) (keys []string) {
	for key, value := range values {
		below, _ := value.(map[string]any)
		keys = append(append(keys, prefix+key), keysOf(prefix+key+".", below)...)
	}
	return keys
}

func sourceFiles(t *testing.T, dir string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(root, dir, "*.go"))
	harness.Must(t, err)
	return slices.DeleteFunc(files, func(file string) bool { return strings.HasSuffix(file, "_test.go") })
}

func sourceOf(t *testing.T, dir string) (text string) {
	t.Helper()
	for _, file := range sourceFiles(t, dir) {
		text += read(t, file)
	}
	return text
}
