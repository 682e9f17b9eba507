package checkpoint

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness"
)

func TestReaderFollowsAnUpgrade(t *testing.T) {
	root := t.TempDir()
	reader := NewReader(root, "")
	write := func(name, content string) {
		harness.Must(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o600))
	}
	expect := func(name string, state snapshot.CheckpointState, up bool) {
		t.Helper()
		files, failure := reader.Read(t.Context())
		if got := files[polldata.AllocatedFile]; got.File != name || got.State != state || (failure == nil) != up {
			t.Errorf("got %+v and the failure %v, want %s to be %s", got.Checkpoint, failure, name, state)
		}
		if again, _ := reader.Read(t.Context()); again != files {
			t.Error("unchanged files were read as changed")
		}
	}
	expect(allocatedFile, snapshot.CheckpointAbsent, true)
	write(oldAllocatedFile, `{"checksum":1}`)
	expect(oldAllocatedFile, snapshot.CheckpointUnverified, true)
	write(allocatedFile, sealed(`{}`))
	expect(allocatedFile, snapshot.CheckpointOK, true)

	// The old file is stale by now, and no stand-in for a damaged new one.
	write(allocatedFile, `{`)
	expect(allocatedFile, snapshot.CheckpointCorrupt, false)
	write(allocatedFile, `{"policyName":"None","machineState":{},"checksum":4236770233}`)
	expect(allocatedFile, snapshot.CheckpointUnsupported, false)
}
