package findings

import (
	"cmp"
	"fmt"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// HarmAfterResizes words what completed resizes have done since.
func (n *node) HarmAfterResizes() (found []suspect) {
	for i := range n.Harms {
		harm := &n.Harms[i]
		// Without fresh status the confirmer keeps the others as they were last seen, with their advice.
		if n.HasFreshStatus() || harm.Kind == snapshot.KindEvictedAfterResize {
			found = append(found, n.harmSuspect(harm))
		}
	}
	return found
}

func (n *node) harmSuspect(harm *polldata.Harm) suspect {
	finding := snapshot.Finding{Kind: harm.Kind, About: []string{harm.Field.Resource()}, Since: harm.Since, Trace: harm.Trace}
	found := suspect{Finding: ofPod(harm.Pod, harm.Container, finding)}
	var symptom string
	switch harm.Kind {
	case snapshot.KindOOMAfterResize:
		found.Title = "was OOM-killed after a resize"
		symptom = "It was OOM-killed " + words.Age(harm.End, harm.Since) + " later."
	case snapshot.KindThrottledAfterResize:
		found.Title = "is throttled since a resize"
		symptom = fmt.Sprintf("Since then it has been throttled in about %.0f%% of the periods in which it ran, against %.0f%% before.",
			100*harm.Fraction, 100*harm.FractionBefore)
	case snapshot.KindStarvedAfterResize:
		resource := words.Resource(harm.Field.Resource())
		found.Title = "is starved of " + resource + " since a resize"
		symptom = fmt.Sprintf("It now waits for %s about %.0f%% of its time, against %.0f%% before.", resource, 100*harm.Fraction, 100*harm.FractionBefore)
	case snapshot.KindRestartingAfterResize:
		found.Title = "keeps restarting since a resize"
		symptom = "It has restarted three times or more since, and had not in the hour before."
		if harm.MayBeEitherLimit {
			found.About = nil
			symptom += " Both its CPU limit and its memory limit have fallen, and either may be the cause."
		}
	case snapshot.KindEvictedAfterResize:
		describeEviction(&found, harm)
		return found
	default:
		n.describeStaleVariable(&found, harm)
		return found
	}
	found.Summary = describeResize(harm) + describeOtherSteps(harm) + " " + symptom
	found.Advice, found.NextStep = n.mend(harm)
	return found
}

// describeResize says what changed, when and who asked.
func describeResize(harm *polldata.Harm) string {
	whose := "its"
	if harm.Change.Container != harm.Container {
		whose = cmp.Or(harm.Change.Container, "the pod") + "'s"
	}
	var askedBy string
	if harm.AskedBy != "" {
		askedBy = ", asked for by " + words.Name(harm.AskedBy) + ","
	}
	at := harm.End.UTC().Format("2006-01-02 15:04:05 MST")
	from := words.Amount(harm.Field, harm.Change.Old[harm.Field])
	to := words.Amount(harm.Field, harm.Change.New[harm.Field])
	return fmt.Sprintf("A resize at %s%s took %s %s from %s to %s.", at, askedBy, whose, fieldName(harm.Field), from, to)
}

// describeOtherSteps is empty where that resize alone led from the baseline to the present size.
func describeOtherSteps(harm *polldata.Harm) (text string) {
	field, baseline := harm.Field, harm.Baselines[0]
	if baseline.Old[field] != harm.Change.Old[field] {
		text += " Earlier that was " + words.Amount(field, baseline.Old[field]) + "."
	}
	if baseline.New[field] != harm.Change.New[field] {
		text += " It has since become " + words.Amount(field, baseline.New[field]) + "."
	}
	return text
}

// fieldName is such as "CPU request".
func fieldName(field snapshot.Field) string {
	return words.Resource(field.Resource()) + " " + requestOrLimit(field)
}

func requestOrLimit(field snapshot.Field) string {
	if field.IsLimit() {
		return "limit"
	}
	return "request"
}

func describeEviction(found *suspect, harm *polldata.Harm) {
	baseline := words.Amount(harm.Field, harm.Baselines[0].Old[harm.Field])
	found.Title = "was evicted after a resize"
	found.Summary = describeResize(harm) + describeOtherSteps(harm) + " The node ran low on memory " + words.Age(harm.End, harm.Since) +
		" later, and the kubelet evicted the pod for using more than it requested."
	if harm.Use > 0 {
		found.Summary += " It was using " + words.Bytes(harm.Use) + "."
	}
	found.Summary += " With the request of " + baseline + ", pods above their requests would have gone first."
	found.NextStep = "The pod has ended. Run it again with a memory request of " + baseline + ", and keep it from being lowered."
	if workload := harm.Pod.Status.WorkloadOrZero(); workload.Type != "" {
		found.NextStep = "The pod has ended, and the " + workload.Type + " " + workload.Name + " replaces it. See that the new pod has a memory request of " +
			baseline + ", and keep it from being lowered."
	}
	found.NextStep = withAsker(harm, found.NextStep)
}

func (n *node) describeStaleVariable(found *suspect, harm *polldata.Harm) {
	name := words.Name(harm.Variable)
	found.About = []string{harm.Variable}
	found.Since = harm.End
	found.Title = name + " is from before a resize"
	found.Summary = describeResize(harm) + " " + name + " was set from the old limit when the container started, and keeps that value."
	found.isRaised = harm.Field == snapshot.MemoryLimit && harm.Change.Lowers(harm.Field)
	if found.isRaised {
		found.Summary += " A program that sizes its heap by it can now be OOM-killed."
	}
	found.Advice, found.NextStep = n.mendStaleVariable(harm)
}
