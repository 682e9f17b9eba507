package admission

import "cmp"

// The steps that one pod may take on one node, over all of its configurations. A step takes one or two nanoseconds. Steps
// are counted and not timed, so that a question always gets the same answer.
const (
	// verdictSteps is for the verdict, and again for that on an empty node. Beyond it the verdict is unknown.
	verdictSteps = 200_000_000
	// replicaSteps is for counting replicas. Beyond it the count is a range.
	replicaSteps = 40_000_000
	// evictionSteps is for checking who must leave. Beyond it no pod is named, or one more than is needed.
	evictionSteps = 200_000_000
)

// What the parts of the work cost, in steps. BenchmarkLargeMachines shows whether they still hold.
const (
	stepsPerContainer = 3000
	// stepsPerCPU is for each of the machine's, whenever a container is admitted.
	stepsPerCPU = 10
	// stepsPerPickedFrom is for each CPU among which some are picked.
	stepsPerPickedFrom = 200
	// stepsPerStock is for adding a stock to the sums of one set of NUMA nodes.
	stepsPerStock = 4
	// stepsPerIntersected is for each NUMA node of each set, when two resources' hints are merged.
	stepsPerIntersected = 3
	// stepsPerLoadedStock is for each stock of each possibility that a snapshot leaves open.
	stepsPerLoadedStock = 400
	// stepsPerPod is for each of a node's pods, whenever the node is judged under one configuration.
	stepsPerPod = 2000
)

// budget is the steps that are left. It is negative once the work has been given up.
type budget int

// spend reports whether there was room for some steps.
func (b *budget) spend(steps int) bool {
	*b -= budget(steps)
	return *b >= 0
}

// share returns one of some equal parts.
func (b *budget) share(parts int) budget { return max(*b, 0) / budget(parts) }

// work is the reading of a snapshot, or the attempts at one pod or its replicas. It ends at its first doubt.
type work struct {
	steps budget
	// doubt is the first thing that the outcome depends on, and that is not known.
	doubt string
}

func (w *work) addDoubt(sentence string) { w.doubt = cmp.Or(w.doubt, sentence) }

// spend leaves a doubt, and returns false, once the steps have run out.
func (w *work) spend(steps int) bool {
	if !w.steps.spend(steps) {
		w.addDoubt("The kubelet could place it in too many ways to try them all.")
		return false
	}
	return true
}
