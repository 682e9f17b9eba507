package kubeletconfig

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/podresources/podresources-exporter/collector/kubelet/startup"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	canary   = "do-not-quote"
	fileHead = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"
	// staticFile has every setting.
	staticFile = fileHead + `staticPodURLHeader: {Authorization: [` + canary + `]}
cpuManagerPolicy: static
cpuManagerPolicyOptions:
  strict-cpu-reservation: "true"
reservedSystemCPUs: "0-1"
memoryManagerPolicy: Static
kubeReserved: {cpu: 500m, memory: 412Mi}
evictionHard: {memory.available: 100Mi}
reservedMemory:
- numaNode: 0
  limits:
    memory: 512Mi
`
	staticReply = `{"kubeletconfig":{"staticPodURLHeader":{"Authorization":["` + canary + `"]},"cpuManagerPolicy":"static",
		"cpuManagerPolicyOptions":{"full-pcpus-only":"true"},"topologyManagerPolicy":"restricted","featureGates":{"AllAlpha":false}}}`
)

func TestAFileGivesTheSameSettingsHoweverItIsSaved(t *testing.T) {
	want := startup.Settings{
		startup.CPUPolicy: "static", startup.StrictCPUs: "true", startup.ReservedCPUs: "0-1", startup.KubeCPU: "500",
		startup.MemoryPolicy: "Static", startup.KubeMemory: "432013312", startup.EvictionMemory: "104857600",
		startup.ReservedMemory: "0:memory=536870912", startup.ReservedMemoryTotal: "536870912",
	}
	wide, err := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\uFEFF"+staticFile)))
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"plain":                  staticFile,
		"by Notepad":             "\uFEFF" + strings.ReplaceAll(staticFile, "\n", "\r\n"),
		"by PowerShell":          string(wide),
		"with comments":          "# managed by hand\n---\n" + strings.ReplaceAll(staticFile, "\n", "  # why\n"),
		"with a second document": staticFile + "---\n" + fileHead + "cpuManagerPolicy: none\n",
		"with a key twice":       "cpuManagerPolicy: none\n" + staticFile,
		"with a key's case off":  staticFile + "CPUManagerPolicy: none\n",
		"in other spellings":     strings.NewReplacer(`"0-1"`, "1,0", "512Mi", "536870912", "500m", `"0.5"`, `"true"`, `"True"`).Replace(staticFile),
		"as JSON with tabs": `{
	"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration", "cpuManagerPolicy": "static", "cpuManagerPolicyOptions": {"strict-cpu-reservation": "true"},
	"reservedSystemCPUs":"0-1", "memoryManagerPolicy": "Static", "kubeReserved": {"cpu": "500m", "memory": "412Mi"},
	"evictionHard": {"memory.available": "100Mi"}, "reservedMemory": [{"numaNode": 0, "limits": {"memory": "0.5Gi", "hugepages-2Mi": 0}}]
}`,
	} {
		got, err := decodeFile([]byte(text))
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestAnyEvictionThresholdReplacesTheDefaultOnes(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "",
		"evictionHard: {nodefs.available: 10%}": "0",
		"evictionHard: {nodefs.available: 10%}\nmergeDefaultEvictionSettings: true": "",
		"evictionHard: {memory.available: 5%}":                                      startup.OtherValue,
	} {
		if got, err := decodeFile([]byte(fileHead + text)); err != nil || got[startup.EvictionMemory] != want {
			t.Errorf("%q gives %v (%v), want %q", text, got, err, want)
		}
	}
}

func TestABadFileIsNamedAndNeverQuoted(t *testing.T) {
	for text, want := range map[string]string{
		"":                                            "it is not a KubeletConfiguration",
		"kind: KubeletConfiguration":                  "its apiVersion is not of kubelet.config.k8s.io",
		"kind: " + canary:                             "it is not a KubeletConfiguration",
		canary:                                        "it is not a KubeletConfiguration",
		fileHead + "a: b\n\tc: " + canary:             "it is not valid YAML near line 4",
		fileHead + "a: *" + canary:                    "it is not valid YAML",
		fileHead + "kubeReserved: " + canary:          "kubeReserved must be a map",
		fileHead + "reservedSystemCPUs: 0–3":          "in reservedSystemCPUs, a cpuset is not a list such as 0-3,8",
		fileHead + "kubeReserved: {cpu: '1,5'}":       "in kubeReserved.cpu, a quantity is not a number such as 500m or 1Gi",
		fileHead + "reservedSystemCPUs: 0-4000000000": "in reservedSystemCPUs, a cpuset goes beyond the limit of 0-8191",
		fileHead + "reservedMemory: [{limits: {memory: 1e-999999999}}]":           "in reservedMemory, a quantity is out of range",
		fileHead + "cpuManagerPolicyOptions: {strict-cpu-reservation: 'perhaps'}": "strict-cpu-reservation is neither true nor false",
	} {
		if _, err := decodeFile([]byte(text)); err == nil || err.Error() != want {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}

func TestAValueOfTheWrongTypeIsRefusedAsTheKubeletWould(t *testing.T) {
	for text, want := range map[string]string{
		"cpuManagerPolicyOptions: {full-pcpus-only: true}":               "each value of cpuManagerPolicyOptions must be a string in quotes",
		"topologyManagerPolicyOptions: {prefer-closest-numa-nodes: yes}": "each value of topologyManagerPolicyOptions must be a string in quotes",
		"systemReserved: {cpu: 1}":                                       "each value of systemReserved must be a string in quotes",
		"reservedSystemCPUs: 0":                                          "reservedSystemCPUs must be a string in quotes",
		"featureGates: {" + canary + ": 'true'}":                         "each value of featureGates must be true or false, without quotes",
		"authentication: {anonymous: {enabled: 0}}":                      "enabled in anonymous in authentication must be true or false, without quotes",
		"maxPods: '110'":                                                 "maxPods must be a whole number, without quotes",
		"reservedMemory: [{numaNode: 0.5}]":                              "numaNode in each item of reservedMemory must be a whole number, without quotes",
		"cpuManagerReconcilePeriod: 10":                                  "cpuManagerReconcilePeriod must be a duration such as 10s",
		"clusterDNS: 10.96.0.10":                                         "clusterDNS must be a list",
		"maxPods: 110.0\nmemoryThrottlingFactor: 1\nsyncFrequency: 0s":   "",
		"failSwapOn: no\nkubeReserved:\nevictionSoft: {a: }":             "",
		"reservedMemory: [{numaNode: 0, limits: {memory: 1024}}]":        "",
		"unknownField: [1]\nMaxPods: many":                               "",
	} {
		var got string
		if _, err := decodeFile([]byte(fileHead + text)); err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestAFileOfAliasesOfAliasesIsRefused(t *testing.T) {
	text := fileHead + "a0: &a0 [x, x]\n"
	for i := range 60 {
		text += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	if _, err := decodeFile([]byte(text)); err == nil || err.Error() != "it is not valid YAML" {
		t.Errorf("got %v", err)
	}
}

func TestAnOddOptionLosesNothingElseOfAReply(t *testing.T) {
	for value, want := range map[string]string{
		"cpu=3, memory=1,example.com/gpu=6": "cpu=3, memory=1,example.com/gpu=6",
		"":                                  "",
		`\u001b[2J`:                         startup.OtherValue,
		strings.Repeat("cpu=3,", 100):       startup.OtherValue,
	} {
		config, _, err := decodeReply([]byte(`{"kubeletconfig":{"cpuManagerPolicy":"static","topologyManagerPolicyOptions":{"numa-score-weights":"` + value + `"}}}`))
		if err != nil || config.CPUPolicy != "static" || config.TopologyOptions["numa-score-weights"] != want {
			t.Errorf("%q gives %+v (%v), want %q", value, config, err, want)
		}
	}
}

func TestAReplyGetsTheDefaultsThatItLeavesOut(t *testing.T) {
	config, settings, err := decodeReply([]byte(staticReply))
	want := &snapshot.KubeletConfig{
		CPUPolicy: "static", CPUOptions: map[string]string{"full-pcpus-only": "true"}, MemoryPolicy: "None",
		TopologyPolicy: "restricted", TopologyScope: "container", FeatureGates: map[string]bool{"AllAlpha": false},
	}
	wantSettings := startup.DefaultSettings()
	wantSettings[startup.CPUPolicy] = "static"
	if diff := cmp.Diff(want, config) + cmp.Diff(wantSettings, settings); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
}

func FuzzDecodeFile(f *testing.F) {
	f.Add([]byte(staticFile))
	f.Add([]byte(fileHead + "a: &a {cpu: 1, memory: " + canary + "}\nkubeReserved: {<<: *a}\nsystemReserved: *a"))
	f.Fuzz(func(t *testing.T, data []byte) {
		settings, err := decodeFile(data)
		if err != nil && strings.Contains(err.Error(), canary) {
			t.Errorf("the error quotes the file: %v", err)
		}
		for setting, value := range settings {
			if _, isKnown := startup.DefaultSettings()[setting]; !isKnown || strings.HasPrefix(value, "-") {
				t.Errorf("%s is %q", setting, value)
			}
		}
	})
}

func FuzzDecodeReply(f *testing.F) {
	f.Add([]byte(staticReply))
	f.Add([]byte(`{"kubeletconfig":{"reservedSystemCPUs":"0-1","reservedMemory":[{"numaNode":1,"limits":{"memory":"1Gi"}}],"evictionHard":{}}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		config, _, err := decodeReply(data)
		if err != nil {
			if strings.Contains(err.Error(), canary) {
				t.Errorf("the error quotes the reply: %v", err)
			}
			return
		}
		if labels := config.CPUPolicy + config.CPUOptionsText() + config.TopologyScope; strings.ContainsAny(labels, "\x1b\n\"") || len(labels) > 5000 {
			t.Errorf("the labels are %q", labels)
		}
	})
}
