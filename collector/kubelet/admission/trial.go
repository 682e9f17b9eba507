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
func (m *machine) runManagers(c configuration, replicas int, verdictSteps, replicaSteps budget) Outcome {
	if len(m.needs) == 0 {
		return Outcome{result: Fits, least: replicas, most: replicas}
	}
	t := &trial{configuration: c, release: m.release, containers: m.pinned, needs: m.needs, replicas: replicas, possibleStocks: map[string][][]stock{}}
	l := loader{machine: m, work: work{steps: verdictSteps}, trial: t}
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
	forVerdict := &work{steps: t.verdictSteps}
	first, _ := offer(attempt{layout: l, trial: t, work: forVerdict}, []*available{nil})
	first.verdictSteps = int(t.verdictSteps - forVerdict.steps)
	if first.result == Fits {
		forReplicas := &work{steps: t.replicaSteps}
		first.least, first.most = countReplicas(attempt{layout: l, trial: t, work: forReplicas})
		first.replicaSteps = int(t.replicaSteps - forReplicas.steps)
	}
	return first
}

// countReplicas is for a pod that fits once.
func countReplicas(template attempt) (least, most int) {
	if template.replicas == 1 {
		return 1, 1
	}
	starts := []*available{nil}
	for admitted := range template.replicas {
		template.moreReplicas = admitted+1 < template.replicas
		next, after := offer(template, starts)
		switch next.result {
		case DoesNotFit:
			return admitted, admitted
		case Unknown:
			return max(admitted, 1), template.replicas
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
		for choices := new(chooser); choices != nil; choices = choices.nextSequence() {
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
