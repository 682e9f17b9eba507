package admission

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	policyNone       = "none"
	policyBestEffort = "best-effort"
	policyRestricted = "restricted"
	policySingleNode = "single-numa-node"

	scopeContainer = "container"
	scopePod       = "pod"

	fullCoresOption = "full-pcpus-only"
	noOptions       = "none"
)

func topologyPolicies() []string {
	return []string{policyNone, policyBestEffort, policyRestricted, policySingleNode}
}

func topologyScopes() []string { return []string{scopeContainer, scopePod} }

// modelledCPUOptions leaves nothing in doubt. Under strict-cpu-reservation the CPUs that can be pinned are the same.
func modelledCPUOptions() []string { return []string{fullCoresOption, "strict-cpu-reservation"} }

// pickingCPUOptions change which CPUs a container gets, and not the hints.
func pickingCPUOptions() []string {
	return []string{"distribute-cpus-across-numa", "distribute-cpus-across-cores", "prefer-align-cpus-by-uncorecache"}
}

// Settings are the parts of a kubelet's configuration that fit has flags for. An empty one is not given, or does not matter.
type Settings struct {
	TopologyPolicy string `json:"topologyPolicy,omitempty"`
	TopologyScope  string `json:"topologyScope,omitempty"`
	// CPUOptions is "none", or a list such as "full-pcpus-only=true,strict-cpu-reservation".
	CPUOptions string `json:"cpuOptions,omitempty"`
}

// Flag is one of the Settings, for a command line.
type Flag struct {
	Name, Help string
	Value      *string
}

// Flags lists the settings as both commands name them.
func (s *Settings) Flags() []Flag {
	return []Flag{
		{"topology-policy", "Judge under this topology policy: none, best-effort, restricted or single-numa-node. Default: the kubelet's.", &s.TopologyPolicy},
		{"topology-scope", "Judge under this topology scope: container or pod. Default: the kubelet's.", &s.TopologyScope},
		{"cpu-options", "Judge under these options of the static CPU policy, such as full-pcpus-only, or none. Default: the kubelet's.", &s.CPUOptions},
	}
}

// String returns the flags that give these settings.
func (s Settings) String() string {
	var given []string
	for _, flag := range s.Flags() {
		if *flag.Value != "" {
			given = append(given, "--"+flag.Name+"="+*flag.Value)
		}
	}
	return strings.Join(given, " ")
}

// Validate names a setting that no kubelet has.
func (s Settings) Validate() error {
	if s.TopologyPolicy != "" && !slices.Contains(topologyPolicies(), s.TopologyPolicy) {
		return fmt.Errorf("--topology-policy=%.80q is not one of %s", s.TopologyPolicy, strings.Join(topologyPolicies(), ", "))
	}
	if s.TopologyScope != "" && !slices.Contains(topologyScopes(), s.TopologyScope) {
		return fmt.Errorf("--topology-scope=%.80q is neither container nor pod", s.TopologyScope)
	}
	known := slices.Concat(modelledCPUOptions(), pickingCPUOptions(), []string{"align-by-socket"})
	for name, value := range s.cpuOptions() {
		if _, err := strconv.ParseBool(value); err != nil || !slices.Contains(known, name) {
			return fmt.Errorf("--cpu-options=%.80q is neither none nor a list of %s, each alone or with =true or =false", s.CPUOptions, strings.Join(known, ", "))
		}
	}
	return nil
}

func (s Settings) cpuOptions() map[string]string {
	options := map[string]string{}
	if s.CPUOptions != "" && s.CPUOptions != noOptions {
		for option := range strings.SplitSeq(s.CPUOptions, ",") {
			name, value, _ := strings.Cut(strings.TrimSpace(option), "=")
			options[name] = cmp.Or(value, "true")
		}
	}
	return options
}

// configuration is one way in which the kubelet may be set up.
type configuration struct {
	policy, scope string
	fullCores     bool
	// closestNodes is the option prefer-closest-numa-nodes. The distances are not known.
	closestNodes bool
	// pickingOption, otherCPUOption and otherTopologyOption each name an option that is on, and that the model lacks.
	pickingOption, otherCPUOption, otherTopologyOption string
}

func (c configuration) settings() Settings {
	if c.fullCores {
		return Settings{c.policy, c.scope, fullCoresOption}
	}
	return Settings{c.policy, c.scope, noOptions}
}

// optionsOn lists the options that are not at their default.
func optionsOn(options map[string]string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(options)), func(name string) bool {
		on, err := strconv.ParseBool(options[name])
		return (err == nil && !on) || options[name] == "none"
	})
}

// configurations returns each one that the node could have, the most lenient first. What is given wins over what is known.
func (m *machine) configurations(given Settings) []configuration {
	known := ptr.Deref(m.Config, snapshot.KubeletConfig{})
	if given.CPUOptions != "" {
		known.CPUOptions = given.cpuOptions()
	}
	base := withOptions(known)
	fullCores := []bool{base.fullCores}
	if m.Config == nil && given.CPUOptions == "" {
		fullCores = m.possibleFullCores()
	}
	either := func(value string, all []string) []string {
		if value == "" {
			return all
		}
		return []string{value}
	}
	var all []configuration
	for _, policy := range either(cmp.Or(given.TopologyPolicy, known.TopologyPolicy), topologyPolicies()) {
		for _, scope := range either(cmp.Or(given.TopologyScope, known.TopologyScope), topologyScopes()) {
			for _, isOn := range fullCores {
				c := base
				c.policy = policy
				c.scope = scope
				c.fullCores = isOn
				all = append(all, c)
			}
		}
	}
	if m.Config != nil {
		return all
	}
	// Evidence that rules out everything is of an earlier configuration, or the question is "what if".
	if possible := m.notRuledOut(all); len(possible) > 0 {
		return possible
	}
	return all
}

// withOptions reads those of pkg/kubelet/cm/cpumanager/policy_options.go and topologymanager/policy_options.go.
func withOptions(known snapshot.KubeletConfig) (c configuration) {
	for _, option := range optionsOn(known.CPUOptions) {
		switch {
		case option == fullCoresOption:
			c.fullCores = true
		case slices.Contains(pickingCPUOptions(), option):
			c.pickingOption = option
		case !slices.Contains(modelledCPUOptions(), option):
			c.pickingOption = option
			c.otherCPUOption = option
		}
	}
	for _, option := range optionsOn(known.TopologyOptions) {
		if option == "prefer-closest-numa-nodes" {
			c.closestNodes = true
		} else if option != "max-allowable-numa-nodes" {
			c.otherTopologyOption = option
		}
	}
	return c
}
