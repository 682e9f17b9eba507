package admission_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/collector/kubelet/admission"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness/question"
)

const vf = "example.com/vf"

// largeNode is empty. Each NUMA node has 16 CPUs, 64Gi, one GPU and eight VFs, and CPUs 0 and 1 are reserved.
func largeNode(configuration string, numaNodes int, unhealthyVFs int64) node {
	n := newNode(configuration)
	count := int64(numaNodes)
	n.CPUs, n.NUMA, n.MemoryGroups = nil, nil, nil
	n.Allocatable.CPUs = ids(fmt.Sprint("2-", 16*numaNodes-1))
	n.SharedPool = new(ids(fmt.Sprint("0-", 16*numaNodes-1)))
	n.NodeCapacity = snapshot.Quantities{{Resource: vf, Amount: 8*count + unhealthyVFs}}
	n.NodeAllocatable = snapshot.Quantities{
		{Resource: "cpu", Amount: 16_000*count - 2000}, {Resource: gpu, Amount: count}, {Resource: vf, Amount: 8 * count},
		{Resource: "memory", Amount: 64 * gibibyte * count}, {Resource: "pods", Amount: 110},
	}
	for id := range 16 * numaNodes {
		n.CPUs = append(n.CPUs, snapshot.CPU{ID: id, Core: id &^ 1, Socket: new(id / (8 * numaNodes)), NUMA: snapshot.NewIDSet(id / 16)})
	}
	for id := range numaNodes {
		for _, q := range []snapshot.Quantity{{Resource: "cpu", Amount: 16}, {Resource: gpu, Amount: 1}, {Resource: vf, Amount: 8}, {Resource: "memory", Amount: 64 * gibibyte}} {
			if q.Resource == "cpu" && id == 0 {
				q.Amount -= 2
			}
			n.NUMA = append(n.NUMA, snapshot.NUMAAccount{Resource: q.Resource, NUMA: snapshot.NewIDSet(id), Allocatable: new(q.Amount), Free: new(q.Amount)})
		}
		n.MemoryGroups = append(n.MemoryGroups, snapshot.MemoryGroup{NUMANode: id})
	}
	return n
}

type largeQuestion struct {
	name, configuration             string
	numaNodes                       int
	unhealthyVFs                    int64
	containers, gpus, vfs, replicas int
	want                            string
}

func largeQuestions() []largeQuestion {
	return []largeQuestion{
		{"two replicas beside unhealthy VFs", "best-effort", 8, 4, 1, 4, 4, 2, "fits 2-2"},
		{"four replicas", "best-effort", 8, 0, 1, 2, 1, 4, "fits 4-4"},
		{"no configuration", "", 8, 0, 1, 1, 1, 8, "fits 8-8"},
		{"two replicas on 12 nodes", "best-effort", 12, 4, 1, 4, 4, 2, "fits 1-2"},
		{"one GPU each on 12 nodes", "single-numa-node", 12, 4, 1, 1, 4, 20, "fits 12-12"},
		{"too many places for unhealthy VFs", "best-effort", 12, 40, 1, 4, 12, 2, "unknown 0-2 too many ways"},
		{"too many picks", "best-effort", 12, 0, 6, 2, 9, 2, "unknown 0-1 too many ways"},
	}
}

func (q largeQuestion) build(t testing.TB) (node, *admission.Pod) {
	t.Helper()
	container := fmt.Sprintf("{name: main, resources: {limits: {cpu: 4, memory: 8Gi, %s: %d, %s: %d}}},", gpu, q.gpus, vf, q.vfs)
	pod := question.OfSpec(t, "containers: ["+strings.Repeat(container, q.containers)+"]")
	pod.Replicas = q.replicas
	return largeNode(q.configuration, q.numaNodes, q.unhealthyVFs), pod
}

func TestALargeMachineGetsAnAnswerOrSaysThatItIsTooMuchWork(t *testing.T) {
	for _, test := range largeQuestions() {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			n, pod := test.build(t)
			verdict := n.fit(pod, admission.Settings{})
			got := fmt.Sprintf("%s %d-%d", verdict.Result, verdict.Replicas.Admitted, verdict.Replicas.AtMost)
			if strings.Contains(strings.Join(verdict.Obstacles, " "), "too many ways") {
				got += " too many ways"
			}
			if got != test.want {
				t.Errorf("got %s, want %s: %q", got, test.want, verdict.Obstacles)
			}
		})
	}
}

// BenchmarkLargeMachines should take one or two nanoseconds for each step of the limits, where a question reaches them.
func BenchmarkLargeMachines(b *testing.B) {
	for _, test := range largeQuestions() {
		b.Run(test.name, func(b *testing.B) {
			n, pod := test.build(b)
			for b.Loop() {
				n.fit(pod, admission.Settings{})
			}
		})
	}
}

func TestLikeNodesAreJudgedOnceAndNameTheirOwnPods(t *testing.T) {
	outcomes := map[[32]byte]admission.Outcome{}
	memo := func(key [32]byte, find func() admission.Outcome) admission.Outcome {
		if _, found := outcomes[key]; !found {
			outcomes[key] = find()
		}
		return outcomes[key]
	}
	pod := question.OfSpec(t, specOf("2 5Gi 1"))
	a := holder{name: "a", cpus: "2-3", memory: "0"}
	for _, test := range []struct {
		name, configuration string
		running             holder
		edit                func(node)
		isNew               bool
	}{
		{"the first", "none", a, nil, true},
		{"another pod's name", "none", holder{name: "b", cpus: "2-3", memory: "0"}, nil, false},
		{"other CPUs", "none", holder{name: "a", cpus: "4-5", memory: "0"}, nil, true},
		{"memory elsewhere", "none", holder{name: "a", cpus: "2-3", memory: "1"}, nil, true},
		{"a GPU less", "none", holder{name: "a", cpus: "2-3", memory: "0", gpus: []int{0}}, nil, true},
		{"another policy", "best-effort", a, nil, true},
		{"another release", "none", a, func(n node) { n.KubeletVersion = "v1.31.0" }, true},
		{"other cores", "none", a, func(n node) { n.CPUs[11].Core = 11 }, true},
	} {
		n := newNode(test.configuration)
		n.run(test.running)
		if test.edit != nil {
			test.edit(n)
		}
		before := len(outcomes)
		got := admission.FitWithMemo(n.Snapshot, pod, admission.Settings{}, memo)
		if want := admission.Fit(n.Snapshot, pod, admission.Settings{}); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", test.name, got, want)
		}
		if isNew := len(outcomes) > before; isNew != test.isNew {
			t.Errorf("%s: it was judged anew: %t", test.name, isNew)
		}
	}

	// Three replicas take 3Gi, so only less than that makes a difference.
	pod = question.OfSpec(t, specOf("1 1Gi"))
	pod.Replicas = 3
	clear(outcomes)
	for _, free := range []int64{4 * gibibyte, 4*gibibyte - 4096, 3 * gibibyte, 3*gibibyte - 1} {
		n := newNode("single-numa-node")
		*n.account("memory", 0).Free = free
		*n.account("cpu", 1).Free = 0
		n.SharedPool = new(ids("0-5"))
		replicas := admission.FitWithMemo(n.Snapshot, pod, admission.Settings{}, memo).Replicas.Admitted
		want := min(int(free/gibibyte), 3)
		if replicas != want || len(outcomes) != 4-want {
			t.Errorf("with %d bytes: %d replicas, from %d outcomes", free, replicas, len(outcomes))
		}
	}
}

func TestAPodWithNoStatusYetIsNotBlamedOnTheSource(t *testing.T) {
	n := newNode("none")
	n.Sources = []snapshot.Source{{Name: snapshot.SourcePods, Up: true}}
	n.Pods = slices.Insert(n.Pods, 0, snapshot.Pod{PodRef: snapshot.PodRef{Namespace: "ml", Name: "new"}})
	expect(t, "a new pod", n.fit(question.OfSpec(t, small), admission.Settings{}), "unknown: no status yet of ml/new. That is normal")

	n.Sources = []snapshot.Source{{Name: snapshot.SourcePods, Failure: &snapshot.Failure{Message: "it refused", Remedy: "grant the role"}}}
	expect(t, "an outage", n.fit(question.OfSpec(t, small), admission.Settings{}), "unknown: without the pods source. It refused; grant the role.")
}
