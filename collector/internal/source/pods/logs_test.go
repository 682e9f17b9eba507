package pods

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/podresources/podresources-exporter/test/harness"
)

func TestAPodMadeAgainHasItsNewestLogDirectory(t *testing.T) {
	reader := &LogReader{Dir: t.TempDir()}
	for age, name := range []string{"db_pg-0_b", "db_pg-0_a", "db_pg-0_c", "db_pg-1_d", "lost+found", "a__b"} {
		path, made := filepath.Join(reader.Dir, name), time.Unix(int64(1000-age), 0)
		harness.Must(t, os.Mkdir(path, 0o700))
		harness.Must(t, os.Chtimes(path, made, made))
	}
	names, failure := reader.Read(t.Context())
	if failure != nil {
		t.Fatal(failure)
	}
	var got []string
	for _, pod := range names.ByNodeUID {
		got = append(got, pod.String()+" "+pod.NodeUID)
	}
	slices.Sort(got)
	if diff := cmp.Diff([]string{"db/pg-0 b", "db/pg-1 d"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
