// Package project holds the code to the architecture, and the manual to the code.
package project

import (
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/test/harness"
)

const (
	root   = "../.."
	module = "github.com/podresources/podresources-exporter/"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

// layer is one row of the table in CONTRIBUTING.md. A "*" stands for the rest of a path.
type layer struct{ folders, mayImport *regexp.Regexp }

func readLayers(t *testing.T) (layers []layer) {
	t.Helper()
	pattern := func(cell string) *regexp.Regexp {
		return regexp.MustCompile("^(" + strings.ReplaceAll(strings.Join(matches("`([^`]+)`", cell), "|"), "*", ".*") + ")$")
	}
	_, table, _ := strings.Cut(read(t, root+"/CONTRIBUTING.md"), "| Folder |")
	table, _, _ = strings.Cut(table, "\n\n")
	for row := range strings.Lines(table) {
		if cells := strings.Split(row, "|"); strings.HasPrefix(row, "| `") {
			layers = append(layers, layer{pattern(cells[1]), pattern(cells[3])})
		}
	}
	return layers
}

func TestImportsFollowTheArchitecture(t *testing.T) {
	banned := regexp.MustCompile(`^(C|k8s\.io/kubernetes(/.*)?|k8s\.io/client-go/(kubernetes|informers)(/.*)?)$`)
	// The root process stays small, and the stand-in shares no mistake with the code that it tests.
	isAlone := regexp.MustCompile(`^(cmd/podresources-relay|collector/relay|internal/simnode)/`)
	layers, checked := readLayers(t), 0
	harness.Must(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, name), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		row := slices.IndexFunc(layers, func(layer layer) bool { return layer.folders.MatchString(path.Dir(name)) })
		if row < 0 {
			return fmt.Errorf("%s has no row in CONTRIBUTING.md", path.Dir(name))
		}
		for _, spec := range file.Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
			if banned.MatchString(imported) || (ours && isAlone.MatchString(name) && !strings.HasSuffix(imported, "/relay")) || (ours && imported != "collector/snapshot" && !layers[row].mayImport.MatchString(imported)) {
				t.Errorf("%s may not import %s", name, imported)
			}
			checked++
		}
		return nil
	}))
	if checked == 0 {
		t.Error("found no imports")
	}
}
