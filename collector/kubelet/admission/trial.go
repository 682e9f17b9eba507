package admission

import (
	"cmp"
	"crypto/sha256"
	"fmt"

	"github.com/podresources/podresources-exporter/collector/kubelet/release"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// trial is one pod before the managers under one configuration. With the layout it is all that they get to see. It has
// no pointers and no names of a node's pods, so the trials of like nodes print alike, and end alike.
type trial struct {
	configuration
	release release.Release
	// containers have only the requests that a manager hands out, and needs is their peak.
	containers []Container
	needs      snapshot.Quantities
	replicas   int

	startCPUs   []bool
	startGroups []mask
	// possibleStocks has, for each resource but CPUs, each way in which the snapshot can be read.
	possibleStocks map[string][][]stock
	// startsByChance is set where some ways are left out, since they sway only the placement.
	startsByChance bool

	verdictSteps, replicaSteps budget
}

// hintsDecide reports whether the choice of NUMA nodes can get a pod refused. Under best-effort only memory insists on it.
func (t *trial) hintsDecide() bool {
	return t.policy != policyNone && (t.policy != policyBestEffort || has(t.needs, snapshot.ResourceMemory))
}

// Outcome is what the managers do with a pod under one configuration, whichever way chance goes.
type Outcome struct {
	result Result
	// refusal has the sentence of an unknown result too.
	refusal
	// mayUse has the NUMA nodes that it gets in any attempt, and isPlaced is set where each gives it just those.
	mayUse   mask
	isPlaced bool
	// least and most bound how many replicas are admitted one after another.
	least, most int
	// verdictSteps and replicaSteps are what finding all this took.
	verdictSteps, replicaSteps int
}

func unknownOutcome(sentence string) Outcome {
	return Outcome{result: Unknown, refusal: refusal{sentence: sentence}}
}

// Memo lets like nodes share the work. It returns what it has returned for the key before, or else what find returns.
type Memo func(key [sha256.Size]byte, find func() Outcome) Outcome

// runManagers offers the pod up to some number of times. All but least and most is of the first.
func (m *machine) runManagers(pod *Pod, c configuration, replicas int, verdictSteps, replicaSteps budget) Outcome {
	t := &trial{configuration: c, release: m.release, needs: m.peak(pod), replicas: replicas, possibleStocks: map[string][][]stock{}}
	if len(t.needs) == 0 {
		return Outcome{result: Fits, least: replicas, most: replicas}
	}
	for _, container := range pod.containers {
		container.requests = m.pinned(pod, &container)
		t.containers = append(t.containers, container)
	}
	l := loader{machine: m, trial: t, steps: verdictSteps}
	l.load()
	t.verdictSteps = l.steps
	t.replicaSteps = replicaSteps

	var outcome Outcome
	switch {
	case l.doubt != "":
		outcome = unknownOutcome(l.doubt)
	case m.memo == nil:
		outcome = t.run(m.layout)
	default:
		key := sha256.Sum256(fmt.Append(nil, m.layoutText, *t))
		outcome = m.memo(key, func() Outcome { return t.run(m.layout) })
	}
	outcome.verdictSteps += int(verdictSteps - l.steps)
	if outcome.result == Unknown {
		outcome.most = replicas
	}
	if outcome.namesGroups {
		outcome.sentence += m.describeGroups(outcome.groupWidth)
	}
	return outcome
}

func (t *trial) run(l *layout) Outcome {
	steps := t.verdictSteps
	first, _ := offer(attempt{layout: l, trial: t, steps: &steps}, []*available{nil})
	first.verdictSteps = int(t.verdictSteps - steps)
	if first.result != Fits {
		return first
	}
	first.least = 1
	first.most = 1
	if t.replicas > 1 {
		steps = t.replicaSteps
		least, most := countReplicas(attempt{layout: l, trial: t, steps: &steps})
		first.least = max(least, 1)
		first.most = most
		first.replicaSteps = int(t.replicaSteps - steps)
	}
	return first
}

func countReplicas(template attempt) (least, most int) {
	starts := []*available{nil}
	for admitted := range template.replicas {
		template.moreReplicas = admitted+1 < template.replicas
		next, after := offer(template, starts)
		switch next.result {
		case DoesNotFit:
			return admitted, admitted
		case Unknown:
			return admitted, template.replicas
		case Fits:
			starts = after
		}
	}
	return template.replicas, template.replicas
}

const byChance = "It depends on what no source tells, such as which devices a plugin picks or an init container has kept. "

// offer tries the pod on each of some starts, where nil is the snapshot's. With moreReplicas it returns what may be left.
func offer(template attempt, starts []*available) (outcome Outcome, after []*available) {
	seen := map[string]bool{}
	var refused *refusal
	for _, start := range starts {
		template.firstAffinity = &knownAffinity{}
		for choices := range everySequence() {
			a := template
			a.chooser = choices
			a.begin(start)
			verdict := a.admit()
			switch {
			case a.doubt != "":
				return unknownOutcome(a.doubt), nil
			case verdict != nil:
				refused = cmp.Or(refused, verdict)
			default:
				outcome.addAdmission(&a)
			}
			if outcome.result == Fits && refused != nil {
				refused.sentence = byChance + "At worst: " + refused.sentence
				return Outcome{result: Unknown, refusal: *refused}, nil
			}
			if verdict != nil || !a.moreReplicas {
				continue
			}
			if key := a.key(a.needs); !seen[key] {
				seen[key] = true
				after = append(after, a.available)
			}
		}
	}
	if refused != nil {
		return Outcome{result: DoesNotFit, refusal: *refused}, nil
	}
	return outcome, after
}

func (o *Outcome) addAdmission(a *attempt) {
	isAsBefore := o.result != Fits || (o.isPlaced && o.mayUse == a.used)
	o.isPlaced = isAsBefore && !a.usedByChance
	o.mayUse |= a.used
	o.result = Fits
}
