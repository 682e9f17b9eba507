package isolation

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/prometheus/procfs"

	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/recording"
)

func TestRecordedStatFilesAreReadAsProcfsReadsThem(t *testing.T) {
	steps, err := recording.All()
	harness.Must(t, err)
	compared := 0
	for _, step := range steps {
		for name, text := range step.Files {
			if !strings.HasSuffix(name, "proc/stat") {
				continue
			}
			dir := t.TempDir()
			harness.Must(t, os.WriteFile(filepath.Join(dir, "stat"), text, 0o600))
			proc, err := procfs.NewFS(dir)
			harness.Must(t, err)
			want, err := proc.Stat()
			harness.Must(t, err)
			got := parseStat(strings.NewReader(string(text)))
			if len(got.byCPU) != len(want.CPU) || got.seesHardInterrupts != (want.CPUTotal.IRQ > 0) {
				t.Errorf("%s: got %+v", step, got)
			}
			for id, cpu := range want.CPU {
				read := got.byCPU[int(id)]
				if compared++; math.Abs(read.tasks-cpu.User-cpu.Nice-cpu.System) > 1e-6 || math.Abs(read.interrupts-cpu.IRQ-cpu.SoftIRQ) > 1e-6 {
					t.Errorf("%s, CPU %d: got %+v, want %+v", step, id, read, cpu)
				}
			}
		}
	}
	if compared == 0 {
		t.Error("no recording has the file")
	}
}

func TestABrokenLineCostsOnlyItsCPU(t *testing.T) {
	got := parseStat(strings.NewReader("cpu  1 1 1 1 1 1 1\ncpu0 100 20 3 9 9 40 5 9 9 9\ncpu1 1 2\ncpu2 -1 0 0 0 0 0 0\ncpu9999 0 0 0 0 0 0 0\nintr 5\n"))
	if len(got.byCPU) != 1 || got.byCPU[0] != (cpuTime{tasks: 1.23, interrupts: 0.45}) || !got.seesHardInterrupts {
		t.Errorf("got %+v", got)
	}
}
