// Package project holds the code to the architecture, and the manual to the code.
package project

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/test/harness"
)

const (
	root   = "../.."
	module = "github.com/podresources/podresources-exporter/"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

// mayImport is the table in CONTRIBUTING.md: for each package, the pattern of ours that it may import.
func mayImport(importer string) string {
	switch {
	case strings.HasPrefix(importer, "test/"):
		return ".*"
	case importer == "cmd/podresources-exporter":
		return "collector|collector/snapshot|exporters/.*|internal/(simnode|podspec)"
	case importer == "cmd/kubectl-podresources":
		return "collector/snapshot|exporters/report|internal/(cluster|podspec)"
	case importer == "cmd/podresources-relay":
		return "internal/relay"
	case importer == "collector":
		return "collector/.*|internal/(relay|apiserver|advice)"
	case importer == "collector/upgrade":
		return "collector/snapshot|collector/internal/findings"
	case importer == "collector/internal/source":
		return "collector/snapshot|collector/internal/(stage|source/.*)"
	case strings.HasPrefix(importer, "collector/internal/source/"):
		return "collector/snapshot|collector/internal/(stage|source/(input|watch))|internal/(relay|apiserver|podspec)"
	case importer == "collector/internal/findings":
		return "collector/snapshot|collector/internal/stage|internal/(words|admission)"
	case strings.HasPrefix(importer, "collector/internal/"):
		return "collector/snapshot|collector/internal/polldata"
	case strings.HasPrefix(importer, "exporters/"):
		return "collector/(snapshot|upgrade)|internal/(words|admission|apiserver)"
	case importer == "internal/admission":
		return "collector/snapshot|internal/words"
	case importer == "internal/words", importer == "internal/podspec", importer == "internal/apiserver", importer == "internal/cluster":
		return "collector/snapshot"
	default:
		return ""
	}
}

func TestImportsFollowTheArchitecture(t *testing.T) {
	banned := regexp.MustCompile(`^(C|k8s\.io/kubernetes(/.*)?|k8s\.io/client-go/(kubernetes|informers)(/.*)?)$`)
	checked := 0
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
		allowed := regexp.MustCompile("^(" + mayImport(path.Dir(name)) + ")$")
		for _, spec := range file.Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
			if banned.MatchString(imported) || (ours && !allowed.MatchString(imported)) {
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
