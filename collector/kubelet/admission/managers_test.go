package admission_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/podresources/podresources-exporter/collector/kubelet/admission"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness/question"
)

func TestEachPolicyAdmitsWhatItsManagersWould(t *testing.T) {
	split := []holder{{name: "a", cpus: "2-3", memory: "0"}, {name: "b", cpus: "6-9", memory: "1"}}
	for _, test := range []struct {
		name, configuration string
		running             []holder
		containers, want    string
	}{
		{"all GPUs", "none", nil, "500m 1Gi 4", "fits [0 1]"},
		{"all GPUs", "best-effort", nil, "500m 1Gi 4", "fits [0 1]"},
		{"all GPUs, with memory that one node holds", "restricted", nil, "500m 1Gi 4", "never: There is room for example.com/gpu on NUMA 0-1, but for memory on NUMA 0 or 1."},
		{"all GPUs, and as wide in the rest", "restricted", nil, "8 5Gi 4", "fits [0 1]"},
		{"all GPUs", "single-numa-node", nil, "500m 1Gi 4", "never: 4 of example.com/gpu, which the topology policy single-numa-node keeps to one NUMA node"},
		{"CPUs that are free on two nodes", "none", split, "4 1Gi", "fits [0 1]"},
		{"CPUs that are free on two nodes", "restricted", split, "4 1Gi", "no: None has that much free. without [ml/a]"},
		{"a GPU beside no CPU", "single-numa-node", []holder{{name: "a", cpus: "2-5"}, {name: "b", gpus: []int{1, 1}}}, "1 1Gi 1", "no: room for CPU on NUMA 1, but for example.com/gpu on NUMA 0"},
		{"containers on two nodes", "single-numa-node", nil, "4 1Gi, 4 1Gi", "fits [0 1]"},
		{"containers on two nodes", "single-numa-node pod", nil, "4 1Gi, 4 1Gi", "never: 8 exclusive CPUs, which the topology policy single-numa-node with the scope pod"},
		{"a bad order", "single-numa-node", nil, "2 1Gi, 4 1Gi, 3 1Gi", "never: Container c2 needs 3 exclusive CPUs"},
		{"a good order", "single-numa-node", nil, "4 1Gi, 3 1Gi, 2 1Gi", "fits [0 1]"},
		{"an order that only a busy node takes", "single-numa-node", []holder{{name: "a", cpus: "2-5"}}, "init 1 1Gi, 6 1Gi", "fits [1]"},
		{"an init container on a full node", "single-numa-node", []holder{{name: "a", cpus: "2-4"}}, "init 1 1Gi, 2 1Gi", "no: to NUMA 0, where an init container has left"},
		{"an init container on a full node", "single-numa-node pod", []holder{{name: "a", cpus: "2-4"}}, "init 1 1Gi, 2 1Gi", "fits [1]"},
		{"an init container's GPUs are handed on", "single-numa-node pod", nil, "init 1 1Gi 2, 1 1Gi 2", "fits [0]"},
		{"a sidecar's are not", "single-numa-node pod", nil, "sidecar 1 1Gi 2, 1 1Gi 2", "never: 4 of example.com/gpu"},
		{"half a core", "none full-pcpus-only", nil, "3 1Gi", "never: full-pcpus-only allows only multiples of the 2 threads"},
		{"half a core that is not pinned", "none full-pcpus-only", nil, "1500m 1Gi", "fits [0]"},
		{"an init container's cores do not count as free", "none full-pcpus-only", nil, "init 6 1Gi, 6 1Gi", "never: under the CPU option full-pcpus-only the node has 4 free"},
		{"every CPU that is not reserved", "none strict-cpu-reservation", nil, "10 1Gi", "fits [0 1]"},
		{"memory on two nodes", "none", nil, "1 5Gi", "fits [0 1]"},
		{"memory on two nodes, beside some on one", "none", split[:1], "1 5Gi", "no: pinned to it alone, as by ml/a. without [ml/a]"},
		{"memory on one node, beside a group", "restricted", []holder{{name: "wide", memory: "0-1"}}, "1 1Gi", "no: as that of ml/wide does. without [ml/wide]"},
		{"memory joins a group", "none", []holder{{name: "wide", memory: "0-1"}}, "1 1Gi", "fits [0 1]"},
		{"CPUs on two nodes, and memory on one", "best-effort", split[:1], "8 1Gi", "fits [0 1]"},
		{"a fraction of a byte", "none", nil, "1 1.1Gi", "never: no whole number of bytes"},
		{"a fraction that is whole bytes", "none", nil, "1 1.5Gi", "fits [0]"},
		{"no GPU, which still has hints", "restricted", nil, "8 5Gi 0", "never: example.com/gpu on NUMA 0 or 1"},
		{"an option that cannot matter", "restricted distribute-cpus-across-numa", nil, "8 5Gi", "fits []"},
		{"an option that picks other CPUs", "best-effort distribute-cpus-across-numa", nil, "7 5Gi, 2 1Gi", "unknown: distribute-cpus-across-numa"},
		{"an option that changes hints", "restricted align-by-socket", nil, "2 1Gi", "unknown: align-by-socket"},
		{"an option for a pod that pins no CPU", "restricted align-by-socket", nil, "500m 1Gi", "fits [0]"},
	} {
		n := newNode(test.configuration)
		for _, running := range test.running {
			n.run(running)
		}
		expect(t, test.name+" under "+test.configuration, n.fit(question.OfSpec(t, specOf(test.containers)), admission.Settings{}), test.want)
	}
}

func TestWhatTheKubeletDoesNotListIsTriedEverywhere(t *testing.T) {
	kept := newNode("single-numa-node")
	pod := kept.run(holder{name: "a"})
	pod.KeptByInit, pod.Requests.Counted[1].Amount = []snapshot.KeptResource{{Resource: gpu, Count: 1}}, 1
	kept.account(gpu, 0).Free, kept.account(gpu, 1).Free = nil, nil
	expect(t, "two GPUs beside a kept one", kept.fit(question.OfSpec(t, specOf("1 1Gi 2")), admission.Settings{}), "fits []")
	expect(t, "and CPUs that only NUMA 1 has", kept.fit(question.OfSpec(t, specOf("6 1Gi 2")), admission.Settings{}), "unknown: an init container has kept")

	// An unhealthy third GPU on either node would make the kubelet insist on one node.
	unhealthy := newNode("restricted")
	unhealthy.NodeCapacity = snapshot.Quantities{{Resource: gpu, Amount: 5}}
	expect(t, "three GPUs beside an unhealthy one", unhealthy.fit(question.OfSpec(t, specOf("8 5Gi 3")), admission.Settings{}), "never: keeps to one NUMA node")
}

// The differential test caught these.
func TestNothingIsPromisedFromWhatTheKubeletDoesNotList(t *testing.T) {
	kept := newNode("best-effort")
	kept.Allocatable.Memory = nil
	pod := kept.run(holder{name: "a"})
	pod.KeptByInit, pod.Requests.Counted[1].Amount = []snapshot.KeptResource{{Resource: gpu, Count: 1}}, 1
	kept.account(gpu, 0).Free, kept.account(gpu, 1).Free = nil, nil
	expect(t, "a place beside a kept GPU", kept.fit(question.OfSpec(t, specOf("1 1Gi 2")), admission.Settings{}), "fits []")

	leaked := newNode("single-numa-node")
	leaked.run(holder{name: "a", memory: "0"})
	leaked.run(holder{name: "b", memory: "1"}).Status.Priority = 1
	*leaked.account("memory", 0).Free -= gibibyte
	if got := leaked.fit(question.OfSpec(t, specOf("1 3584Mi")), admission.Settings{}); got.Result != admission.DoesNotFit || got.MustLeave != nil {
		t.Errorf("beside memory that the kubelet may never give back, got %+v", got)
	}
}

func TestDevicesThatAreHeldUnderAnotherNameAreHandedOut(t *testing.T) {
	// The held GPU is now offered under another ID, so evicting its holder frees nothing more.
	n := newNode("single-numa-node")
	pod := n.run(holder{name: "a", gpus: []int{0}})
	n.Resliced = pod.Containers[0].Holding.Devices
	n.account(gpu, 0).HeldElsewhere = 1
	n.NodeAllocatable[1].Amount = 5
	expect(t, "a GPU", n.fit(question.OfSpec(t, specOf("1 1Gi 2")), admission.Settings{}), "fits [0]: also hands out 1 of example.com/gpu")
	if got := n.fit(question.OfSpec(t, specOf("1 1Gi 3")), admission.Settings{}); len(got.NUMANodes[0].MustLeave) > 0 {
		t.Errorf("on NUMA 0, these must leave: %v", got.NUMANodes[0].MustLeave)
	}
}

func TestOn137AnEarlierReplicasOverheadMayCountTwice(t *testing.T) {
	pod := question.OfSpec(t, specOf("1500m 64Mi")+", overhead: {cpu: 500m}")
	pod.Replicas = 9
	if got := *newNode("none").fit(pod, admission.Settings{}).Replicas; got != (admission.Replicas{Wanted: 9, Admitted: 4, AtMost: 5}) {
		t.Errorf("got %+v", got)
	}
}

func TestAnUnknownConfigurationIsNarrowedByEvidence(t *testing.T) {
	rejected := func(reason string) func(node) {
		return func(n node) {
			n.Rejected = []snapshot.Pod{{Status: &snapshot.PodStatus{Rejection: &snapshot.Rejection{Reason: reason}}}}
		}
	}
	for _, test := range []struct {
		name             string
		edit             func(node)
		given            admission.Settings
		containers, want string
	}{
		{name: "all agree", containers: "2 1Gi 1", want: "fits []"},
		{name: "all refuse", containers: "2 1Gi 5", want: "never: has 4 of example.com/gpu to allocate"},
		{name: "the policy decides", containers: "8 5Gi", want: "unknown: Settle it with --topology-policy, or"},
		{name: "the option decides", containers: "1 1Gi", want: "unknown: Settle it with --cpu-options, or"},
		{name: "the scope decides", given: admission.Settings{TopologyPolicy: "single-numa-node"}, containers: "4 1Gi, 4 1Gi", want: "unknown: with --topology-scope, or"},
		{name: "a flag settles it", given: admission.Settings{TopologyPolicy: "none"}, containers: "8 5Gi", want: "fits [0 1]: --topology-policy=none"},
		{name: "a container spans nodes", edit: func(n node) { n.run(holder{name: "a", gpus: []int{0, 1}}) }, containers: "8 1Gi", want: "fits [0 1]"},
		{name: "a container has half a core", edit: func(n node) { n.run(holder{name: "a", cpus: "2"}) }, containers: "1 1Gi", want: "fits [0]"},
		{name: "a pod was refused half a core", edit: rejected("SMTAlignmentError"), containers: "1 1Gi", want: "never: full-pcpus-only"},
		{name: "a pod was refused for alignment", edit: rejected("TopologyAffinityError"), containers: "8 1Gi", want: "never: Each other configuration"},
		{name: "a flag wins over evidence", edit: rejected("TopologyAffinityError"), given: admission.Settings{TopologyPolicy: "none"}, containers: "8 1Gi", want: "fits [0 1]"},
		{name: "a flag wins over the source", edit: func(n node) { n.Config = newNode("none").Config }, given: admission.Settings{CPUOptions: "full-pcpus-only"}, containers: "1 1Gi", want: "never"},
	} {
		n := newNode("")
		if test.edit != nil {
			test.edit(n)
		}
		expect(t, test.name, n.fit(question.OfSpec(t, specOf(test.containers)), test.given), test.want)
	}
	var each string
	for _, verdict := range newNode("").fit(question.OfSpec(t, specOf("8 5Gi")), admission.Settings{}).Configurations {
		each += fmt.Sprintln(verdict.Settings, verdict.Result)
	}
	if want := "--topology-policy=none fits\n--topology-policy=best-effort fits\n--topology-policy=restricted fits\n--topology-policy=single-numa-node does_not_fit\n"; each != want {
		t.Errorf("got:\n%s", each)
	}
}

func TestSettingsThatNoKubeletHasAreRefused(t *testing.T) {
	for settings, isValid := range map[admission.Settings]bool{
		{}: true, {TopologyPolicy: "restricted", TopologyScope: "pod", CPUOptions: "none"}: true, {CPUOptions: "full-pcpus-only=false, strict-cpu-reservation"}: true,
		{TopologyPolicy: "single-numa"}: false, {TopologyScope: "Pod"}: false, {CPUOptions: "full-pcpus"}: false, {CPUOptions: "full-pcpus-only=yes"}: false,
	} {
		if err := settings.Validate(); (err == nil) != isValid {
			t.Errorf("%s: %v", settings, err)
		}
	}
}

func TestReplicasAreAdmittedOneAfterAnother(t *testing.T) {
	for _, test := range []struct {
		configuration, containers string
		wanted                    int
		want                      string
	}{
		{"none", "3 1Gi", 9, "{9 3 3}"},
		{"none", "3 1Gi", 2, "{2 2 2}"},
		{"none", "5 1Gi", 9, "{9 2 2}"},
		{"single-numa-node", "5 1Gi", 9, "{9 1 1}"},
		{"none", "100m 3Gi", 9, "{9 2 2}"},
		{"none", "10m 1Mi", 1000, "{1000 110 110}"},
		{"none", "11 1Gi", 9, "{9 0 0}"},
		{"", "2 1Gi 1", 9, "{9 4 4}"},
		{"", "4500m 1Gi 2", 9, "{9 2 2}"},
		{"", "5 1Gi", 9, "{9 0 2}"},
	} {
		pod := question.OfSpec(t, specOf(test.containers))
		pod.Replicas = test.wanted
		if got := fmt.Sprint(*newNode(test.configuration).fit(pod, admission.Settings{}).Replicas); got != test.want {
			t.Errorf("%q under %q: got %s, want %s", test.containers, test.configuration, got, test.want)
		}
	}
}

// The plugin judges from whatever an exporter sends.
func FuzzAnySnapshotGetsAVerdict(f *testing.F) {
	n := newNode("")
	n.run(holder{name: "a", cpus: "2-3", memory: "0", gpus: []int{1}})
	seed, err := json.Marshal(n.Snapshot)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(seed)
	pod := question.OfSpec(f, specOf("init 1 1Gi 1, 2 1Gi 1, 4 3Gi 1"))
	pod.Replicas = 3
	f.Fuzz(func(t *testing.T, reply []byte) {
		snap := &snapshot.Snapshot{State: &snapshot.State{}}
		if json.Unmarshal(reply, snap) != nil {
			return
		}
		if verdict := admission.Fit(snap, pod, admission.Settings{}); verdict.Result != admission.Fits && len(verdict.Obstacles) == 0 {
			t.Errorf("no obstacle is named: %+v", verdict)
		}
	})
}
