package admission_test

import (
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/kubelet/admission"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness/question"
)

const small = "containers: [{name: main, resources: {requests: {cpu: 1}}}]"

func taint(key, effect string) func(node) {
	return func(n node) { n.NodeSpec.Taints = []snapshot.Taint{{Key: key, Effect: effect}} }
}

func cordon(n node) { n.NodeSpec.Cordoned = true }

// resizing has 1 CPU, and wants all 10.
func resizing(state snapshot.StateName) func(node) {
	return func(n node) {
		pod := n.run(holder{name: "web", cpus: "2"})
		pod.Requests.Desired, pod.Status.Reported = snapshot.Quantities{{Resource: "cpu", Amount: 10_000}}, []snapshot.ResizeState{{Name: state}}
	}
}

func down(source snapshot.SourceName) func(node) {
	return func(n node) {
		n.run(holder{name: "a", cpus: "2-3", memory: "0"})
		n.Sources = []snapshot.Source{{Name: source}}
	}
}

func withOverhead(release string) func(node) {
	return func(n node) {
		n.KubeletVersion = release
		n.run(holder{name: "a", cpus: "2-10"}).Requests.Overhead = snapshot.Quantities{{Resource: "cpu", Amount: 250}}
	}
}

func TestTheNodeAsAWholeMustTakeThePod(t *testing.T) {
	const absent = "containers: [{name: main, resources: {limits: {example.com/other: 1}}}]"
	for _, test := range []struct {
		name       string
		edit       func(node)
		spec, want string
	}{
		{"a cordon", cordon, small, "no: cordoned"},
		{"a cordon, past the scheduler", cordon, small + ", nodeName: here", "fits []"},
		{"another node's pod", nil, small + ", nodeName: there", "never: Its nodeName is there."},
		{"a taint", taint("a", "NoSchedule"), small, "no: the taint a:NoSchedule"},
		{"a taint that is tolerated", taint("a", "NoSchedule"), small + ", tolerations: [{key: a, operator: Exists}]", "fits []"},
		{"a taint that is a wish", taint("a", "PreferNoSchedule"), small, "fits []"},
		{"a taint that the kubelet checks too", taint("a", "NoExecute"), small + ", nodeName: here", "no: a:NoExecute"},
		{"a taint that an API server may tolerate", taint(gpu, "NoSchedule"), specOf("1 1Gi 1"), "unknown: ExtendedResourceToleration"},
		{"pressure, however tolerated", taint("node.kubernetes.io/disk-pressure", "NoSchedule"), small + ", tolerations: [{operator: Exists}]", "no: under pressure"},
		{"a selector", nil, small + ", nodeSelector: {pool: b}", "never: nodeSelector"},
		{"a selector that matches", nil, small + ", nodeSelector: {pool: a}", "fits []"},
		{"affinity", nil, small + ", affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: NotIn, values: [here]}]}]}}}", "never: node affinity"},
		{"the pod count", func(n node) { n.NodeAllocatable[3].Amount = 1; n.run(holder{name: "a"}) }, small, "no: as many pods as it allows, which is 1. without [ml/a]"},
		{"a deferred resize", resizing(snapshot.Deferred), small, "no: pending resize asks for, as of ml/web"},
		{"a deferred resize, past the scheduler", resizing(snapshot.Deferred), small + ", nodeName: here", "fits []"},
		{"an infeasible resize", resizing(snapshot.Infeasible), small, "fits []"},
		{"overhead, which 1.37 counts twice", withOverhead("v1.37.2"), small, "no: leave 750m of CPU"},
		{"overhead in 1.38", withOverhead("v1.38.0"), small, "fits []"},
		{"a pod of higher priority", func(n node) { n.run(holder{name: "a", cpus: "2-11"}).Status.Priority = 1 }, small, "no: needs 1. without []"},
		{"a lack that a manager sees too", func(n node) { n.run(holder{name: "a", cpus: "2-11"}) }, specOf("2 1Gi"), "no: leave 0 of CPU, and the pod needs 2. without [ml/a]"},
		{"a critical pod", func(n node) { n.run(holder{name: "a", cpus: "2-11"}) }, small + ", nodeName: here, priorityClassName: system-node-critical", "unknown: may evict"},
		{"a resource that nothing has", nil, absent, "never: has 0 of example.com/other"},
		{"one that a pod runs with", func(n node) {
			n.run(holder{name: "a"}).Requests.Counted[1] = snapshot.Quantity{Resource: "example.com/other", Amount: 1}
		}, absent, "unknown: a running pod has it"},
		{"one that DRA may serve", func(n node) { n.DRAPools = []snapshot.DRAPool{{}} }, absent, "unknown: DeviceClass"},
		{"one that the kubelet ignores", nil, absent + ", nodeName: here", "unknown: without it"},
		{"devices that the Node does not show yet", func(n node) { n.NodeAllocatable[1].Amount = 1 }, specOf("1 1Gi 2"), "unknown: the Node, which had 1"},
		{"a claim", nil, small + ", resourceClaims: [{name: a}]", "unknown: resourceClaims"},
		{"a volume", nil, small + ", volumes: [{name: a, persistentVolumeClaim: {claimName: a}}]", "unknown: persistent volumes"},
		{"a host port", nil, "hostNetwork: true, containers: [{name: a, ports: [{containerPort: 80}]}]", "unknown: host ports"},
		{"a RuntimeClass", nil, small + ", runtimeClassName: kata", "unknown: overhead"},
		{"a RuntimeClass with its overhead", nil, small + ", runtimeClassName: kata, overhead: {}", "fits []"},
		{"a claim, with no room anyway", cordon, small + ", resourceClaims: [{name: a}]", "no: cordoned"},
		{"a pod-level size", nil, specOf("1 1Gi") + ", resources: {limits: {cpu: 9, memory: 2Gi}}", "fits []"},
		{"a pod-level size that may be pinned", func(n node) { n.Config = nil }, specOf("1 1Gi") + ", resources: {limits: {cpu: 1, memory: 1Gi}}", "unknown: PodLevelResourceManagers"},
		{"a pod that is not admitted yet", func(n node) {
			status := n.run(holder{name: "a", cpus: "2"}).Status
			status.StartedAt, status.QOSClass = time.Time{}, "Guaranteed"
		}, specOf("2 1Gi"), "unknown: yet to admit"},
		{"no list", down(snapshot.SourcePodResources), small, "unknown: the podresources source"},
		{"no offers", down(snapshot.SourceAllocatable), small, "unknown: the allocatable source"},
		{"no pods", down(snapshot.SourcePods), small, "unknown: the pods source"},
		{"no pods, and more than the Node has", down(snapshot.SourcePods), specOf("11 1Gi"), "never: to allocate in all"},
		{"no Node", down(snapshot.SourceNode), small, "unknown: the node source"},
		{"no Node, and more than the machine has", down(snapshot.SourceNode), "containers: [{resources: {requests: {cpu: 500}}}]", "never: The machine has 12 CPUs"},
		{"no topology", down(snapshot.SourceTopology), specOf("2 1Gi"), "unknown: the topology source"},
		{"no state files", down(snapshot.SourceCheckpoints), specOf("2 1Gi"), "unknown: the checkpoints source"},
		{"no state files, and nothing to pin", down(snapshot.SourceCheckpoints), small, "fits []"},
		{"no configuration", down(snapshot.SourceConfig), specOf("1 1Gi"), "unknown: --cpu-options"},
	} {
		n := newNode("none")
		if test.edit != nil {
			test.edit(n)
		}
		expect(t, test.name, n.fit(question.OfSpec(t, test.spec), admission.Settings{}), test.want)
	}
}

func TestArgumentsIgnoreTaintsAndATolerationACordon(t *testing.T) {
	arguments := question.OfArguments(t, "cpu=100m")
	tolerant := question.OfSpec(t, small+", tolerations: [{key: node.kubernetes.io/unschedulable, operator: Exists}]")
	tainted, cordoned := newNode("none"), newNode("none")
	taint("a", "NoSchedule")(tainted)
	cordon(cordoned)
	expect(t, "arguments and a taint", tainted.fit(&arguments.Pods[0], admission.Settings{}), "fits []: tolerates the taint a:NoSchedule")
	expect(t, "arguments and a cordon", cordoned.fit(&arguments.Pods[0], admission.Settings{}), "no: cordoned")
	expect(t, "a toleration and a cordon", cordoned.fit(tolerant, admission.Settings{}), "fits []")
}
