package project

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/test/harness"
)

// impurities lists what a file does of I/O, clocks and chance. The linter bans global variables.
func impurities(t *testing.T, name string, source any) (found []string) {
	t.Helper()
	impureImport := regexp.MustCompile(`^(os|io/fs|io/ioutil|path/filepath|net|syscall|unsafe|log|context|sync|runtime|math/rand|crypto/rand|` +
		`golang\.org/x/sys|google\.golang\.org/grpc|k8s\.io/(client-go|klog|utils/clock|apimachinery/pkg/util/(wait|rand)))(/.*)?$`)
	impureCall := regexp.MustCompile(`^(time\.(Now|Since|Until|After|AfterFunc|Sleep|Tick|NewTimer|NewTicker|LoadLocation)|` +
		`(meta)?v1\.Now|fmt\.F?([Pp]rint|[Ss]can).*)$`)
	file, err := parser.ParseFile(token.NewFileSet(), name, source, 0)
	harness.Must(t, err)
	for _, spec := range file.Imports {
		if imported := strings.Trim(spec.Path.Value, `"`); impureImport.MatchString(imported) {
			found = append(found, "imports "+imported)
		}
	}
	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if from, ok := selector.X.(*ast.Ident); ok && impureCall.MatchString(from.Name+"."+selector.Sel.Name) {
				found = append(found, "uses "+from.Name+"."+selector.Sel.Name)
			}
		}
	}
	return found
}

func TestKubernetesRulesHaveNoIOAndNoClock(t *testing.T) {
	checked := 0
	// The rules may import the model and the words, so those must be as pure.
	for _, folder := range []string{"kubelet", "snapshot", "words"} {
		harness.Must(t, filepath.WalkDir(path.Join(root, "collector", folder), func(name string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
				checked++
				if found := impurities(t, name, nil); found != nil {
					t.Errorf("%s %s", name, strings.Join(found, ", and "))
				}
			}
			return err
		}))
	}
	if checked == 0 {
		t.Error("found no file")
	}
}

func TestEachKindOfImpurityIsFound(t *testing.T) {
	got := impurities(t, "rule.go", `package rule
		import ("fmt"; "os"; "time")
		func f() { fmt.Println(fmt.Sprint(time.Now(), time.Second, os.Args)) }`)
	if want := []string{"imports os", "uses fmt.Println", "uses time.Now"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
