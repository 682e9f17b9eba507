//go:build linux

package input

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/test/harness"
)

func openFilesIn(t *testing.T, dir string) (count int) {
	t.Helper()
	links, err := filepath.Glob("/proc/self/fd/*")
	harness.Must(t, err)
	for _, link := range links {
		if target, _ := os.Readlink(link); strings.HasPrefix(target, dir) {
			count++
		}
	}
	return count
}

func TestACounterIsFreshAndStaysOpenOnlyWhileItIsRead(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "cpu.stat")
	write := func(path, text string) { harness.Must(t, os.WriteFile(path, []byte(text), 0o600)) }
	counters := NewCounters(8)
	for _, round := range []struct {
		name   string
		change func()
		want   string
		open   int
	}{
		{"new", func() { write(path, "1\n") }, "1", 1},
		{"written", func() { write(path, "22\n") }, "22", 1},
		{"replaced", func() { write(path+"~", "3"); harness.Must(t, os.Rename(path+"~", path)) }, "3", 1},
		{"too large", func() { write(path, "123456789") }, "", 0},
		{"small again", func() { write(path, "4") }, "4", 1},
		{"removed", func() { harness.Must(t, os.Remove(path)) }, "", 0},
		{"back", func() { write(path, "5") }, "5", 1},
	} {
		round.change()
		text, err := counters.Read(dir, "cpu.stat")
		counters.EndRound()
		if open := openFilesIn(t, dir); string(text) != round.want || (err == nil) != (round.want != "") || open != round.open {
			t.Errorf("%s: read %q with the error %v and %d open, want %q and %d", round.name, text, err, open, round.want, round.open)
		}
	}
	counters.EndRound()
	if open := openFilesIn(t, dir); open != 0 {
		t.Errorf("%d files are open after a round that read none", open)
	}
}
