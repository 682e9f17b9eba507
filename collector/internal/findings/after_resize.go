package findings

import (
	"cmp"
	"fmt"
	"math"

	"github.com/podresources/podresources-exporter/collector/advice"
	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// HarmAfterResizes words what closed resizes have done since.
func (n *node) HarmAfterResizes() (found []suspect) {
	if !n.HasFreshStatus() {
		return nil // the confirmer keeps them as they were last seen, with their advice
	}
	for i := range n.Harms {
		harm := &n.Harms[i]
		next := suspect{Finding: ofPod(harm.Pod, harm.Container, snapshot.Finding{Kind: harm.Kind, About: []string{harm.Limit.Resource()}, Trace: harm.Resize.Trace})}
		switch harm.Kind {
		case snapshot.KindOOMAfterResize:
			next.Title, next.Since = "was OOM-killed after a resize", harm.KilledAt
			next.Summary = describeResize(harm) + " It was OOM-killed " + words.Age(harm.Resize.End, harm.KilledAt) + " later."
			next.Advice, next.NextStep = n.restore(harm)
		case snapshot.KindThrottledAfterResize:
			next.Title = "is throttled since a resize"
			// Coarse figures keep the words from changing with every poll.
			next.Summary = fmt.Sprintf("%s Since then it has been throttled in about %.0f%% of the periods in which it ran, against %.0f%% before.",
				describeResize(harm), 10*math.Round(10*harm.ThrottledSince), 100*harm.ThrottledBefore)
			next.Advice, next.NextStep = n.restore(harm)
		default:
			describeStaleVariable(&next, harm)
		}
		found = append(found, next)
	}
	return found
}

// describeResize says what changed, when and who asked.
func describeResize(harm *polldata.Harm) string {
	whose := "its"
	if harm.Change.Container != harm.Container {
		whose = cmp.Or(harm.Change.Container, "the pod") + "'s"
	}
	var askedBy string
	if harm.Resize.AskedBy != "" {
		askedBy = ", asked for by " + words.Clip(harm.Resize.AskedBy, words.MaxNameRunes) + ","
	}
	return fmt.Sprintf("A resize at %s%s took %s %s limit from %s to %s.", harm.Resize.End.UTC().Format("2006-01-02 15:04:05 MST"), askedBy, whose,
		words.Resource(harm.Limit.Resource()), words.Amount(harm.Limit, harm.Change.Old[harm.Limit]), words.Amount(harm.Limit, harm.Change.New[harm.Limit]))
}

// restore returns the line that puts one resource's old size back, if there is one, and the next step.
func (n *node) restore(harm *polldata.Harm) (*snapshot.ResizeAdvice, string) {
	const keepIt = " Then correct whatever asked for the resize, or it may do so again."
	old := words.Amount(harm.Limit, harm.Change.Old[harm.Limit])
	switch {
	case harm.Pod.Status.Finished():
		return nil, "The pod has ended. Run it again, and correct whatever asked for the resize."
	case harm.Pod.Status.Deleting:
		return nil, "The pod is being deleted. Correct whatever asked for the resize, or it may do so again."
	case !harm.Change.Old[harm.Limit].IsSet():
		return nil, "A limit cannot be removed in place, so raise it well above what is used. A higher limit needs no room on the node." + keepIt
	}
	change := harm.Change
	for _, field := range snapshot.Fields() {
		if field.Resource() != harm.Limit.Resource() {
			change.Old[field] = snapshot.Unknown
		}
	}
	line := advice.Restore(n.State, harm.Pod, []snapshot.SizeChange{change})
	if line == nil {
		return nil, explainNoLine(harm.Pod, old) + keepIt
	}
	return line, "Put the limit of " + old + " back." + keepIt
}

// explainNoLine never says to recreate the pod: on a full node its replacement would stay Pending.
func explainNoLine(pod *snapshot.Pod, oldLimit string) string {
	if pod.Status.QOSClass == "Guaranteed" && pod.Resize == nil {
		return "The pod is Guaranteed, so its limit of " + oldLimit + " can only go back with its request, and the node has no room for that. " +
			"Move or shrink other pods, and look again for the command."
	}
	return "No command is known to put the limit of " + oldLimit + " back safely now. Set back any resize of the pod that is blocked, and then raise the limit."
}

func describeStaleVariable(found *suspect, harm *polldata.Harm) {
	found.About, found.Since = []string{harm.Variable}, harm.Resize.End
	name := words.Clip(harm.Variable, words.MaxNameRunes)
	found.Title = name + " is from before a resize"
	found.Explanation = words.Advise(describeResize(harm)+" "+name+" was set from the old limit when the container started, and keeps that value.",
		"Restart the container if the program goes by that variable. A resizePolicy of RestartContainer does so for later resizes.")
	if found.isRaised = harm.Limit == snapshot.MemoryLimit && harm.Change.Lowers(harm.Limit); found.isRaised {
		found.Summary += " A program that sizes its heap by it can now be OOM-killed."
	}
}
