package kubeletconfig

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"go.yaml.in/yaml/v2"

	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/kubelet/startup"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	// maxOptions bounds a policy's options, which become a label.
	maxOptions = 16
	// maxReservations keeps their sum from overflowing.
	maxReservations = 127
)

// fields is all that is decoded of a KubeletConfiguration. The rest, which can hold a token, is skipped.
type fields struct {
	CPUPolicy       string            `json:"cpuManagerPolicy" yaml:"cpuManagerPolicy"`
	CPUOptions      map[string]string `json:"cpuManagerPolicyOptions" yaml:"cpuManagerPolicyOptions"`
	ReservedCPUs    string            `json:"reservedSystemCPUs" yaml:"reservedSystemCPUs"`
	MemoryPolicy    string            `json:"memoryManagerPolicy" yaml:"memoryManagerPolicy"`
	ReservedMemory  []reservation     `json:"reservedMemory" yaml:"reservedMemory"`
	KubeReserved    map[string]string `json:"kubeReserved" yaml:"kubeReserved"`
	SystemReserved  map[string]string `json:"systemReserved" yaml:"systemReserved"`
	EvictionHard    map[string]string `json:"evictionHard" yaml:"evictionHard"`
	MergesEviction  bool              `json:"mergeDefaultEvictionSettings" yaml:"mergeDefaultEvictionSettings"`
	TopologyPolicy  string            `json:"topologyManagerPolicy" yaml:"-"`
	TopologyScope   string            `json:"topologyManagerScope" yaml:"-"`
	TopologyOptions map[string]string `json:"topologyManagerPolicyOptions" yaml:"-"`
	FeatureGates    map[string]bool   `json:"featureGates" yaml:"-"`
	Swap            memorySwap        `json:"memorySwap" yaml:"-"`
}

type memorySwap struct {
	Behavior string `json:"swapBehavior"`
}

type reservation struct {
	NUMANode uint16            `json:"numaNode" yaml:"numaNode"`
	Limits   map[string]string `json:"limits" yaml:"limits"`
}

var (
	errNotConfiguration = errors.New("it is not a KubeletConfiguration")
	// errPastLimit marks the one error of a file that does not stop the kubelet too.
	errPastLimit = fmt.Errorf("%s has over %d entries, or too long a name", startup.ReservedMemory, maxReservations)
)

// decodeFile reads config.yaml with the YAML parser that the kubelet uses. Its errors quote nothing of the file.
func decodeFile(data []byte) (startup.Settings, error) {
	var document any
	if err := yaml.Unmarshal(data, &document); err != nil {
		return nil, withLine("it is not valid YAML", err)
	}
	top, _ := document.(map[any]any)
	if top["kind"] != "KubeletConfiguration" {
		return nil, errNotConfiguration
	}
	if version, _ := top["apiVersion"].(string); !strings.HasPrefix(version, "kubelet.config.k8s.io/") {
		return nil, errors.New("its apiVersion is not of kubelet.config.k8s.io")
	}
	if err := checkTypes(document); err != nil {
		return nil, err
	}
	var file fields
	if err := yaml.Unmarshal(data, &file); err != nil {
		return nil, withLine("a value has the wrong type", err)
	}
	return file.settings()
}

// withLine takes nothing but the line's number from the parser's error, which can quote the file.
func withLine(problem string, parserErr error) error {
	if line := regexp.MustCompile(`^yaml: (?:unmarshal errors:\s+)?(line \d+):`).FindStringSubmatch(parserErr.Error()); line != nil {
		problem += " near " + line[1]
	}
	return errors.New(problem)
}

// decodeReply reads the answer of /configz, which leaves out only what has its default.
func decodeReply(data []byte) (*snapshot.KubeletConfig, startup.Settings, error) {
	var reply struct {
		Config *fields `json:"kubeletconfig"`
	}
	if json.Unmarshal(data, &reply) != nil || reply.Config == nil {
		return nil, nil, errNotConfiguration
	}
	given, settings := reply.Config, startup.DefaultSettings()
	config := &snapshot.KubeletConfig{
		CPUPolicy: cmp.Or(given.CPUPolicy, "none"), CPUOptions: given.CPUOptions, MemoryPolicy: cmp.Or(given.MemoryPolicy, "None"),
		TopologyPolicy: cmp.Or(given.TopologyPolicy, "none"), TopologyScope: cmp.Or(given.TopologyScope, "container"),
		TopologyOptions: given.TopologyOptions, FeatureGates: given.FeatureGates, SwapBehavior: given.Swap.Behavior,
	}
	if !hasOnlyPlainWords(config) {
		return nil, nil, errors.New("a policy, an option or a feature gate is not a short, plain word")
	}
	replaceOddValues(config.CPUOptions)
	replaceOddValues(config.TopologyOptions)
	set, err := given.settings()
	if err != nil {
		return nil, nil, err
	}
	maps.Copy(settings, set)
	config.ReservedBytes, _ = settings.Sum(startup.KubeMemory, startup.SystemMemory) // both are amounts, with a default
	// With a list of CPUs the kubelet overwrites both amounts, and may answer with either version.
	if given.ReservedCPUs != "" {
		delete(settings, startup.KubeCPU)
		delete(settings, startup.SystemCPU)
	}
	return config, settings, nil
}

func hasOnlyPlainWords(config *snapshot.KubeletConfig) bool {
	isPlain := regexp.MustCompile(`^[\w.-]+$`).MatchString
	texts := []string{config.CPUPolicy, config.MemoryPolicy, config.TopologyPolicy, config.TopologyScope, cmp.Or(config.SwapBehavior, "NoSwap")}
	texts = slices.AppendSeq(texts, maps.Keys(config.CPUOptions))
	texts = slices.AppendSeq(texts, maps.Keys(config.TopologyOptions))
	texts = slices.AppendSeq(texts, maps.Keys(config.FeatureGates))
	for _, text := range texts {
		if len(text) > 128 || !isPlain(text) {
			return false
		}
	}
	return max(len(config.CPUOptions), len(config.TopologyOptions)) <= maxOptions
}

// replaceOddValues keeps a value that is no fit for a label or a report out of them. A list such as "cpu=3, a/b=1" is fit.
func replaceOddValues(options map[string]string) {
	isFit := regexp.MustCompile(`^[\w.,:=/%+ -]{0,160}$`).MatchString
	for name, value := range options {
		if !isFit(value) {
			options[name] = startup.OtherValue
		}
	}
}

// settings returns those that are set.
func (f *fields) settings() (startup.Settings, error) {
	set := startup.Settings{}
	if f.CPUPolicy != "" {
		set[startup.CPUPolicy] = eitherOrOther(f.CPUPolicy, "none", "static")
	}
	if f.MemoryPolicy != "" {
		set[startup.MemoryPolicy] = eitherOrOther(f.MemoryPolicy, "None", "Static")
	}
	return set, cmp.Or(f.addCPUOptions(set), f.addReservedCPUs(set), f.addReservedMemory(set), f.addAmounts(set))
}

func eitherOrOther(value, one, another string) string {
	if value != one && value != another {
		return startup.OtherValue
	}
	return value
}

func (f *fields) addCPUOptions(set startup.Settings) error {
	for name, value := range f.CPUOptions {
		switch on, err := strconv.ParseBool(value); {
		case name == string(startup.StrictCPUs) && err != nil:
			return fmt.Errorf("%s is neither true nor false", startup.StrictCPUs)
		case name == string(startup.StrictCPUs):
			set[startup.StrictCPUs] = strconv.FormatBool(on)
		case on && name != "full-pcpus-only":
			set[startup.PacksCPUs] = "false"
		}
	}
	return nil
}

func (f *fields) addReservedCPUs(set startup.Settings) error {
	cpus, err := snapshot.ParseIDSet(f.ReservedCPUs)
	if err != nil {
		return fmt.Errorf("in %s, %w", startup.ReservedCPUs, err)
	}
	if !cpus.IsEmpty() {
		set[startup.ReservedCPUs] = cpus.String()
	}
	return nil
}

func (f *fields) addReservedMemory(set startup.Settings) error {
	if len(f.ReservedMemory) == 0 {
		return nil
	}
	var blocks []snapshot.MemoryBlock
	for _, reserved := range f.ReservedMemory {
		for resource, text := range reserved.Limits {
			bytes, err := amount(startup.ReservedMemory, resource, text)
			if err != nil {
				return err
			}
			if len(blocks) == maxReservations || len(resource) > 64 {
				return errPastLimit
			}
			blocks = append(blocks, snapshot.MemoryBlock{Resource: resource, Bytes: bytes, NUMA: snapshot.NewIDSet(int(reserved.NUMANode))})
		}
	}
	set.SetReservedMemory(blocks)
	return nil
}

func (f *fields) addAmounts(set startup.Settings) error {
	const cpu, memory = snapshot.ResourceCPU, snapshot.ResourceMemory
	threshold := f.EvictionHard["memory.available"]
	switch {
	case strings.HasSuffix(threshold, "%"):
		set[startup.EvictionMemory] = startup.OtherValue
		threshold = ""
	case threshold == "" && f.EvictionHard != nil && !f.MergesEviction:
		threshold = "0" // any threshold replaces all of the default ones
	}
	for _, given := range []struct {
		setting        startup.Setting
		resource, text string
	}{
		{startup.KubeCPU, cpu, f.KubeReserved[cpu]}, {startup.SystemCPU, cpu, f.SystemReserved[cpu]},
		{startup.KubeMemory, memory, f.KubeReserved[memory]}, {startup.SystemMemory, memory, f.SystemReserved[memory]},
		{startup.EvictionMemory, memory, threshold},
	} {
		if given.text == "" {
			continue
		}
		value, err := amount(given.setting, given.resource, given.text)
		if err != nil {
			return err
		}
		set[given.setting] = strconv.FormatInt(value, 10)
	}
	return nil
}

// amount reads a quantity as millicores or bytes.
func amount(setting startup.Setting, resource, text string) (int64, error) {
	value, err := sizes.ParseAmount(resource, text)
	if err != nil {
		return 0, fmt.Errorf("in %s, %w", setting, err)
	}
	return int64(max(value, 0)), nil
}
