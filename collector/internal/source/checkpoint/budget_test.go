package checkpoint

import (
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness"
)

// repeated joins copies of a text with commas. Each has its number in place of "#".
func repeated(count int, text string) string {
	copies := make([]string, count)
	for i := range copies {
		copies[i] = strings.ReplaceAll(text, "#", strconv.Itoa(i))
	}
	return strings.Join(copies, ",")
}

func cpuState(rest string) string {
	return `{"policyName":"static","defaultCpuSet":"0-1",` + rest + `,"checksum":0}`
}

func memoryState(nodes, entries string) string {
	return `{"policyName":"Static","machineState":{` + nodes + `},"entries":{` + entries + `},"checksum":0}`
}

func claimsState(t *testing.T, claims string) string {
	data := `{"apiVersion":"checkpoint.dra.kubelet.k8s.io/v1","ClaimInfoStateList":[` + claims + `]}`
	return fmt.Sprintf(`{"Data":%s,"Checksum":%d}`, asJSON(t, data), crc32.ChecksumIEEE([]byte(data)))
}

func field(number protowire.Number, content string) string {
	return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), content))
}

func TestAFilePastItsBudgetIsRefusedInLittleMemory(t *testing.T) {
	const many = maxEntries + 1
	var containers strings.Builder
	for i := range 5 * maxEntries {
		containers.WriteString(field(specContainers, field(containerName, strconv.Itoa(i))))
	}
	withEscapes := func(file string) string {
		return strings.ReplaceAll(file, "0,", `0\u002c`)
	}
	for name, file := range map[string]string{
		"long lists of CPUs":    cpuState(`"entries":{` + repeated(5000, `"#":{"a":"0-8191"}`) + `}`),
		"long lists for pods":   cpuState(`"podEntries":{` + repeated(5000, `"#":{"cpuSet":"0-8191"}`) + `}`),
		"pods with CPUs":        cpuState(`"entries":{` + repeated(many, `"#":null`) + `}`),
		"keys":                  cpuState(repeated(maxValues, `"#":0`)),
		"a long name":           cpuState(`"entries":{"` + strings.Repeat("x", maxJSONSize) + `":null}`),
		"a large copy":          "\uFEFF" + strings.Repeat(" ", maxJSONSize) + "{}",
		"NUMA nodes":            memoryState(repeated(many, `"#":{}`), ""),
		"blocks":                memoryState("", `"u":{"a":[`+repeated(many, "{}")+`]}`),
		"NUMA nodes of a block": memoryState("", `"u":{"a":[{"numaAffinity":[`+repeated(many, "#")+`]}]}`),
		"pods times devices":    claimsState(t, `{"PodUIDs":{`+repeated(5000, `"#":{}`)+`},"DriverState":{"d":{"Devices":[`+repeated(64, "{}")+`]}}}`),
		"escaped claims":        withEscapes(claimsState(t, repeated(maxValues, "0"))),
		"holders of devices":    `{"Data":{"PodDeviceEntries":[` + repeated(many, "{}") + `]},"Checksum":0}`,
		"pods with requests":    `{"allocationEntries":{` + repeated(many, `"#":null`) + `},"checksum":0}`,
		"pods with sizes":       sealed(`{"entries":{` + repeated(many, `"#":{}`) + `}}`),
		"containers with sizes": sealed(`{"entries":{"u":{"ContainerResources":{` + repeated(many, `"#":{}`) + `}}}}`),
		"escaped sizes":         withEscapes(sealed(`{"entries":{` + repeated(maxValues, `"#":0`) + `}}`)),
		"pods in a list":        versioned(t, "v2", []byte(strings.Repeat(field(listItems, ""), 500_000))),
		"containers in a list":  versioned(t, "v2", []byte(field(listItems, field(podSpec, containers.String())))),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		got := decodeAfresh("file", []byte(file))
		runtime.ReadMemStats(&after)
		if got.State != snapshot.CheckpointUnsupported || got.Problem != errBudget.Error() || got.Pods != nil {
			t.Errorf("%s: got %+v", name, got.Checkpoint)
		}
		if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; allocated > 64 {
			t.Errorf("%s: %d KiB took %d MiB", name, len(file)>>10, allocated)
		}
	}
}

func TestALargeNodeIsWithinTheBudget(t *testing.T) {
	const size = `{"requests":{"cpu":"1","memory":"1Gi"},"limits":{"cpu":"1","memory":"1Gi"}}`
	for name, file := range map[string]string{
		"sizes":  sealed(`{"entries":{` + repeated(1100, `"#":{"ContainerResources":{`+repeated(10, `"#":`+size)+`}}`) + `}}`),
		"CPUs":   cpuState(`"entries":{` + repeated(1100, `"#":{"init":"2-17","app":"2-17"}`) + `}`),
		"memory": memoryState("", repeated(1100, `"#":{"a":[{"numaAffinity":[0,1]},{"numaAffinity":[0,1]}]}`)),
	} {
		if got := decodeAfresh("file", []byte(file)); len(got.Pods) != 1100 {
			t.Errorf("%s: got %d pods and %+v", name, len(got.Pods), got.Checkpoint)
		}
	}
}

func TestMuchThatIsNotJSONIsStillCorrupt(t *testing.T) {
	if got := decodeAfresh("file", []byte(strings.Repeat("[", 2*maxValues))); got.State != snapshot.CheckpointCorrupt {
		t.Errorf("got %+v", got.Checkpoint)
	}
}

func TestAFilePastItsBudgetCostsNoOtherFileAndIsReadAgain(t *testing.T) {
	root := t.TempDir()
	reader := NewReader(root, "")
	harness.Must(t, os.WriteFile(filepath.Join(root, cpuFile), []byte(cpuState(`"entries":{}`)), 0o600))
	// The pods that the reader remembers must count, in each version once.
	for _, pods := range []int{maxEntries, maxEntries + 1, maxEntries - 1} {
		harness.Must(t, os.WriteFile(filepath.Join(root, allocatedFile), []byte(sealed(`{"entries":{`+repeated(pods, `"#":{}`)+`}}`)), 0o600))
		files, failure := reader.Read(t.Context())
		isRefused := failure != nil && failure.Reason == snapshot.ReasonTooLarge
		if isRefused != (pods > maxEntries) || files[polldata.AllocatedFile].State.HasData() == isRefused || !files[polldata.CPUFile].State.HasData() {
			t.Errorf("%d pods gave %+v and the failure %v", pods, files[polldata.AllocatedFile].Checkpoint, failure)
		}
	}
}
