package relay

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/podresources/podresources-exporter/test/harness"
)

func TestTheStateDirectoryIsOpenedToTheRelaysGroup(t *testing.T) {
	binary, err := harness.BuildProgram(t.Context(), t.TempDir(), "podresources-relay")
	harness.Must(t, err)
	group := os.Getegid()
	var asChartHasIt syscall.SysProcAttr
	if os.Geteuid() == 0 {
		group = 65534
		asChartHasIt.Credential = &syscall.Credential{Uid: 0, Gid: 65534}
	}
	makeStateDir := func(path string) (log string) {
		command := exec.CommandContext(t.Context(), binary, "-make-state-dir="+path)
		command.SysProcAttr = &asChartHasIt
		output, err := command.CombinedOutput()
		harness.Must(t, err)
		return string(output)
	}

	volume := t.TempDir()
	harness.Must(t, os.Mkdir(filepath.Join(volume, "existing"), 0o700))
	for _, name := range []string{"new", "existing"} {
		log := makeStateDir(filepath.Join(volume, name))
		info, err := os.Stat(filepath.Join(volume, name))
		harness.Must(t, err)
		if got := int(info.Sys().(*syscall.Stat_t).Gid); got != group || info.Mode() != fs.ModeDir|fs.ModeSetgid|0o770 || log != "" {
			t.Errorf("%s: it has the group %d and the mode %v, and the log says %q", name, got, info.Mode(), log)
		}
	}

	private := filepath.Join(volume, "private")
	harness.Must(t, os.Mkdir(private, 0o700))
	harness.Must(t, os.Symlink(private, filepath.Join(volume, "link")))
	for _, name := range []string{"link", "absent/state"} {
		if log := makeStateDir(filepath.Join(volume, name)); !strings.Contains(log, "state.hostPath") {
			t.Errorf("%s: the log names no remedy: %q", name, log)
		}
	}
	info, err := os.Stat(private)
	harness.Must(t, err)
	if info.Mode().Perm() != 0o700 {
		t.Errorf("the link's target now has the mode %v", info.Mode())
	}
}
