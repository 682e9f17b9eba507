package simnode

import (
	"encoding/json"
	"regexp"
	"testing"
)

// The files are as a 1.37.2 kubelet wrote them.
const (
	realCPUState    = `{"policyName":"static","defaultCpuSet":"0-1,3,6-11","entries":{"7e790854-1922-494d-b1b9-d735d8b80b74":{"train":"4-5","uploader":"2"}},"checksum":3281786498,"data":"{\"policyName\":\"static\",\"defaultCpuSet\":\"0-1,3,6-11\",\"entries\":{\"7e790854-1922-494d-b1b9-d735d8b80b74\":{\"train\":\"4-5\",\"uploader\":\"2\"}}}","dataChecksum":771961533}`
	realMemoryState = `{"policyName":"Static","machineState":{"0":{"numberOfAssignments":3,"memoryMap":{"hugepages-2Mi":{"total":67108864,"systemReserved":0,"allocatable":67108864,"reserved":16777216,"free":50331648},"memory":{"total":4157841408,"systemReserved":536870912,"allocatable":3553861632,"reserved":335544320,"free":3218317312}},"cells":[0]},"1":{"numberOfAssignments":0,"memoryMap":{"hugepages-2Mi":{"total":67108864,"systemReserved":0,"allocatable":67108864,"reserved":0,"free":67108864},"memory":{"total":4178927616,"systemReserved":0,"allocatable":4111818752,"reserved":0,"free":4111818752}},"cells":[1]}},"entries":{"7e790854-1922-494d-b1b9-d735d8b80b74":{"train":[{"numaAffinity":[0],"type":"memory","size":268435456},{"numaAffinity":[0],"type":"hugepages-2Mi","size":16777216}],"uploader":[{"numaAffinity":[0],"type":"memory","size":67108864}]}},"checksum":420227709,"data":"{\"policyName\":\"Static\",\"machineState\":{\"0\":{\"numberOfAssignments\":3,\"memoryMap\":{\"hugepages-2Mi\":{\"total\":67108864,\"systemReserved\":0,\"allocatable\":67108864,\"reserved\":16777216,\"free\":50331648},\"memory\":{\"total\":4157841408,\"systemReserved\":536870912,\"allocatable\":3553861632,\"reserved\":335544320,\"free\":3218317312}},\"cells\":[0]},\"1\":{\"numberOfAssignments\":0,\"memoryMap\":{\"hugepages-2Mi\":{\"total\":67108864,\"systemReserved\":0,\"allocatable\":67108864,\"reserved\":0,\"free\":67108864},\"memory\":{\"total\":4178927616,\"systemReserved\":0,\"allocatable\":4111818752,\"reserved\":0,\"free\":4111818752}},\"cells\":[1]}},\"entries\":{\"7e790854-1922-494d-b1b9-d735d8b80b74\":{\"train\":[{\"numaAffinity\":[0],\"type\":\"memory\",\"size\":268435456},{\"numaAffinity\":[0],\"type\":\"hugepages-2Mi\",\"size\":16777216}],\"uploader\":[{\"numaAffinity\":[0],\"type\":\"memory\",\"size\":67108864}]}}}","dataChecksum":2914775364}`
)

func TestStateFilesAreSealedAsAKubeletSealsThem(t *testing.T) {
	var cpu cpuState
	var memory memoryState
	for file, state := range map[string]any{realCPUState: &cpu, realMemoryState: &memory} {
		var sealed struct{ Data string }
		if err := json.Unmarshal([]byte(file), &sealed); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal([]byte(sealed.Data), state); err != nil {
			t.Fatal(err)
		}
		want := regexp.MustCompile(`"checksum":\d+,`).ReplaceAllString(file, "")
		if got := string(sealState(state)); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestSealCheckpointGivesTheKubeletsChecksum(t *testing.T) {
	got := SealCheckpoint(`{"entries":{"pod1":{"ContainerResources":{"container1":{"requests":{"cpu":"1Ki","memory":"1Ki"}}}}}}`)
	var sealed struct{ Checksum uint32 }
	if err := json.Unmarshal(got, &sealed); err != nil || sealed.Checksum != 1178570812 {
		t.Errorf("got %s, error %v; want the checksum 1178570812", got, err)
	}
}
