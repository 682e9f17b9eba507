package startup

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Setting is a field of the kubelet's configuration that its state files depend on, by its name in the file.
type Setting string

// The settings.
const (
	CPUPolicy      Setting = "cpuManagerPolicy"
	StrictCPUs     Setting = "strict-cpu-reservation"
	ReservedCPUs   Setting = "reservedSystemCPUs"
	KubeCPU        Setting = "kubeReserved.cpu"
	SystemCPU      Setting = "systemReserved.cpu"
	MemoryPolicy   Setting = "memoryManagerPolicy"
	ReservedMemory Setting = "reservedMemory"
	KubeMemory     Setting = "kubeReserved.memory"
	SystemMemory   Setting = "systemReserved.memory"
	EvictionMemory Setting = "evictionHard"
	// ReservedMemoryTotal is the plain memory of ReservedMemory, over all NUMA nodes.
	ReservedMemoryTotal Setting = "reservedMemory.total"
	// PacksCPUs is "false" where a policy option changes the order in which CPUs are taken.
	PacksCPUs Setting = "cpuManagerPolicyOptions"
)

// Settings has each value in one spelling, so that equal values are equal text. Amounts are in millicores or bytes.
type Settings map[Setting]string

// OtherValue stands for a value that the exporter does not know, such as a misspelt policy or a percentage.
const OtherValue = "other"

// DefaultSettings returns what a kubelet takes for each setting that it is not given.
// It follows pkg/kubelet/apis/config/v1beta1/defaults.go.
func DefaultSettings() Settings {
	return Settings{
		CPUPolicy: "none", StrictCPUs: "false", PacksCPUs: "true", ReservedCPUs: "", KubeCPU: "0", SystemCPU: "0",
		MemoryPolicy: "None", ReservedMemory: "", ReservedMemoryTotal: "0", KubeMemory: "0", SystemMemory: "0", EvictionMemory: "104857600",
	}
}

// SetReservedMemory sets ReservedMemory and ReservedMemoryTotal.
func (s Settings) SetReservedMemory(blocks []snapshot.MemoryBlock) {
	var parts []string
	var total int64
	for _, block := range blocks {
		if block.Bytes > 0 {
			parts = append(parts, fmt.Sprintf("%s:%s=%d", block.NUMA, block.Resource, block.Bytes))
		}
		if block.Resource == snapshot.ResourceMemory {
			total += block.Bytes
		}
	}
	slices.Sort(parts)
	s[ReservedMemory] = strings.Join(parts, ",")
	s[ReservedMemoryTotal] = strconv.FormatInt(total, 10)
}

// Sum adds amounts up. It is not known if one of them is missing, or is no amount.
func (s Settings) Sum(settings ...Setting) (sum int64, known bool) {
	for _, setting := range settings {
		amount, err := strconv.ParseInt(s[setting], 10, 64)
		if err != nil {
			return 0, false
		}
		sum += amount
	}
	return sum, true
}
