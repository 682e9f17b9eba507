package report_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/recording"
)

func saved(t *testing.T, name string, content []byte) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), name)
	harness.Must(t, os.WriteFile(file, content, 0o600))
	return file
}

func recordedFile(t *testing.T, release, name string) []byte {
	t.Helper()
	return recording.MustLoad(t, release, "3-stuck").Files[path.Join(simnode.KubeletRoot, name)]
}

func TestEveryLayoutReadsTheSameWhenCopiedByHand(t *testing.T) {
	for _, c := range []struct{ release, name, phrase string }{
		{"1.31.4", "pod_status_manager_state", "Deferred"},
		{"1.32.3", "pod_status_manager_state", "app 400m 800m 96Mi 192Mi"},
		{"1.34.3", "allocated_pods_state", "app 400m 800m 96Mi 192Mi"},
		{"1.37.2", "actuated_pods_state", "app 400m 800m 96Mi 192Mi"},
		{"1.33.4", "cpu_manager_state", "Shared pool: 0-1,3,6-11"},
		{"1.37.2", "cpu_manager_state", "Policy: static"},
		{"1.34.3", "memory_manager_state", "on NUMA 0"},
	} {
		t.Run(c.release+"/"+c.name, func(t *testing.T) {
			t.Parallel()
			original := recordedFile(t, c.release, c.name)
			want := run(t, nil, 0, "checkpoint", saved(t, c.name, original))
			says(t, want, c.phrase)

			var indented bytes.Buffer
			harness.Must(t, json.Indent(&indented, original, "", "    "))
			for how, copied := range map[string]string{
				"a final newline": string(original) + "\n",
				"a BOM":           "\ufeff" + string(original),
				"indented":        indented.String(),
				"CRLF":            strings.ReplaceAll(indented.String()+"\n", "\n", "\r\n"),
			} {
				if got := run(t, nil, 0, "checkpoint", saved(t, c.name, []byte(copied))); got != want {
					t.Errorf("with %s it reads:\n%s\nand the original:\n%s", how, got, want)
				}
			}
			if renamed := run(t, nil, 0, "checkpoint", saved(t, "copy.json", original)); renamed != strings.Replace(want, c.name, "copy.json", 1) {
				t.Errorf("under another name it reads:\n%s", renamed)
			}
		})
	}
}

func TestADamagedCheckpointShowsNoData(t *testing.T) {
	t.Parallel()
	const name = "allocated_pods_state"
	original := recordedFile(t, "1.34.3", name)
	for how, c := range map[string]struct {
		content []byte
		state   string
	}{
		"edited":      {bytes.Replace(original, []byte("400m"), []byte("401m"), 1), "corrupt"},
		"cut short":   {original[:len(original)/2], "corrupt"},
		"zero-filled": {make([]byte, len(original)), "corrupt"},
		"newer":       {bytes.Replace(original, []byte("{"), []byte(`{"version":"v9",`), 1), "unsupported"},
	} {
		t.Run(how, func(t *testing.T) {
			file := saved(t, name, c.content)
			says(t, run(t, nil, 1, "checkpoint", file), name+": "+c.state, "Next:")
			document := decode[struct {
				State string
				Pods  []any
			}](t, run(t, nil, 1, "checkpoint", file, "--output=json"))
			if document.State != c.state || document.Pods != nil {
				t.Errorf("got %+v", document)
			}
		})
	}
}

func TestWhatIsNoCheckpointGetsOneLine(t *testing.T) {
	t.Parallel()
	for _, file := range []string{
		saved(t, "pod.json", []byte(`{"kind":"Pod","env":"`+recording.Canary+`"}`)),
		saved(t, "notes.txt", []byte(recording.Canary)),
		filepath.Join(t.TempDir(), "missing"),
		t.TempDir(),
	} {
		result := harness.Run(t, nil, "checkpoint", file)
		if result.ExitCode != 2 || result.Stdout != "" || strings.Count(result.Stderr, "\n") != 1 ||
			!strings.Contains(result.Stderr, filepath.Base(file)) || strings.Contains(result.Stderr, recording.Canary) {
			t.Errorf("%s gave %+v", file, result)
		}
	}
}

func TestEachManagersFileGetsItsVerdict(t *testing.T) {
	t.Parallel()
	devices, err := os.ReadFile("testdata/kubelet_internal_checkpoint")
	harness.Must(t, err)
	for _, c := range []struct {
		text     string
		exitCode int
		phrase   string
	}{
		{string(devices), 0, "example.com/gpu: GPU-a0"},
		{strings.Replace(string(devices), "GPU-a0", "GPU-a9", 1), 1, "checksum does not match"},
		{string(recordedFile(t, "1.38.0-rc.0", "dra_manager_state")), 0, "accel-0-claim: accel.example.com/lab-node/accel-0"},
		// A 1.36 kubelet with PodLevelResourceManagers on also hashes the pod entries that its JSON leaves out.
		{`{"policyName":"none","defaultCpuSet":"","checksum":642675224}`, 0, ": ok"},
		{`{"policyName":"none","defaultCpuSet":"","podEntries":{"a":{"cpuSet":"1"}},"checksum":642675224}`, 1, "checksum does not match"},
		{`{"policyName":"static","defaultCpuSet":"0-3","entries":{"a":{"b":"3"}},"checksum":0}`, 1, "CPUs 3 are both pinned and in the shared pool"},
		{"{\"policyName\":\"none\",\n\"defaultCpuSet\":\"\"}root@node:~# ", 1, "text after the JSON, which ends on line 2 at byte 41"},
	} {
		command := harness.Command(t, nil, "checkpoint", "-")
		command.Stdin = strings.NewReader(c.text)
		result := harness.RunCommand(t, command)
		says(t, result.Stdout, c.phrase)
		if result.ExitCode != c.exitCode || strings.Contains(result.Stdout, "canary") {
			t.Errorf("%.60s: want exit %d and no plugin's response, got %+v", c.text, c.exitCode, result)
		}
	}
}
