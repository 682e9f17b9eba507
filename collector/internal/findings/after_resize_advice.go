package findings

import (
	"cmp"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/advice"
	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// adviser adds up the node's requests when a harm first needs them, and so not in most polls.
func (n *node) adviser() *advice.Node {
	if n.forAdvice == nil {
		n.forAdvice = advice.NewNode(n.State)
	}
	return n.forAdvice
}

// mend returns the line that takes a hurt container back to its baseline, if there is one, and the next step.
func (n *node) mend(harm *polldata.Harm) (*snapshot.ResizeAdvice, string) {
	pod, field := harm.Pod, harm.Field
	baseline := harm.Baselines[0].Old[field]
	switch {
	case pod.Status.Finished():
		return nil, withAsker(harm, "The pod has ended. Run it again with the "+fieldName(field)+" that it had.")
	case pod.Status.Deleting:
		return nil, withAsker(harm, "The pod is being deleted. See that the next one keeps the "+fieldName(field)+" that it had.")
	case isBackInSpec(harm):
		return n.finishRaise(harm)
	case !baseline.IsSet():
		return nil, withAsker(harm, "A limit cannot be removed in place, so raise it well above what is used. A higher limit needs no room on the node.")
	}
	line := n.adviser().Restore(pod, withoutMissingLimits(harm.Baselines))
	if line == nil {
		return nil, withAsker(harm, explainNoLine(pod, field, baseline))
	}
	step := "Put the " + requestOrLimit(field) + " of " + words.Amount(field, baseline) + " back."
	if harm.MayBeEitherLimit {
		step = "Put both limits back."
	} else if line.LimitsAlone && !field.IsLimit() {
		step = explainNoLine(pod, field, baseline) + " Until then, put the limit back."
	}
	mayHavePodLimit := pod.Cgroup == nil || pod.Cgroup.Limits[field].IsSet()
	if field.IsLimit() && isDown(harm) && mayHavePodLimit {
		step += " The container is down, so the pod's own cgroup will keep the low limit. A second resize is then needed once it runs, and this finding will give it."
	}
	return line, withAsker(harm, step)
}

// withAsker adds what keeps the resize from being made again.
func withAsker(harm *polldata.Harm, step string) string {
	if snapshot.IsVPA(harm.AskedBy) {
		return words.AutoscalerStep(harm.Field) + step
	}
	return step + " Then correct whatever asked for the resize, or it may do so again."
}

// sizesOf returns those of a container or, with no name, of the pod. They are empty for a container that it lacks.
func sizesOf(pod *snapshot.Pod, container string) snapshot.Sizes {
	if container == "" {
		return pod.Sizes
	}
	return containerOf(pod, container).Sizes
}

func containerOf(pod *snapshot.Pod, name string) *snapshot.Container {
	return cmp.Or(pod.Container(name), &snapshot.Container{})
}

func isDown(harm *polldata.Harm) bool {
	return harm.Change.Container != "" && !containerOf(harm.Pod, harm.Change.Container).Running
}

// isBackInSpec reports whether the baseline has been asked for, and the kubelet has nothing against it.
func isBackInSpec(harm *polldata.Harm) bool {
	asked := sizesOf(harm.Pod, harm.Change.Container).Desired[harm.Field]
	baseline := harm.Baselines[0].Old[harm.Field]
	return baseline.IsSet() && asked >= baseline && !harm.Pod.Resize.IsBlocked()
}

// finishRaise is for a size that has been put back, and does not apply yet.
func (n *node) finishRaise(harm *polldata.Harm) (*snapshot.ResizeAdvice, string) {
	pod, field := harm.Pod, harm.Field
	isBack := "The " + requestOrLimit(field) + " has been put back"
	switch {
	case pod.Resize.IsBeingApplied():
		return nil, isBack + ", and the kubelet is applying it. Wait for that."
	case field.IsLimit() && sizes.PodCgroupLags(pod, field):
		line, step := n.secondResize(pod, harm.Change.Container, field)
		return line, isBack + ", but the pod's own cgroup still has " + words.Amount(field, pod.Cgroup.Limits[field]) + ". " + step
	case isDown(harm) && field.IsLimit() && pod.Cgroup == nil:
		return n.adviser().Nudge(pod, harm.Change.Container, field), isBack + ", and the container is down. Its pod's cgroup cannot be read, and may still have the low limit. " +
			"If it fails again, resize it once more while it runs."
	case isDown(harm):
		return nil, isBack + ", and the container gets it when it next starts. Wait for that."
	default:
		return nil, isBack + ", and the kernel does not show it yet. If that lasts, a finding of drift says more."
	}
}

// secondResize returns the line that makes the kubelet write a limit into the pod's own cgroup, and the step for it.
func (n *node) secondResize(pod *snapshot.Pod, container string, limit snapshot.Field) (*snapshot.ResizeAdvice, string) {
	const why = "The kubelet leaves a pod's cgroup as it was when a limit is raised while its container is down. "
	line := n.adviser().Nudge(pod, container, limit)
	if line == nil {
		return nil, why + "Change that limit once more, by any amount, at a moment when the container runs."
	}
	return line, why + "Resize it once more, at a moment when the container runs. If it was down again by then, this finding stays and gives the next command."
}

// withoutMissingLimits leaves out of some baselines the limits that were not set, since no resize can remove one.
func withoutMissingLimits(baselines []snapshot.SizeChange) []snapshot.SizeChange {
	baselines = slices.Clone(baselines)
	for i := range baselines {
		for _, limit := range snapshot.Limits() {
			baselines[i].Old[limit] = max(baselines[i].Old[limit], snapshot.Unknown)
		}
	}
	return baselines
}

// explainNoLine never says to recreate the pod: on a full node its replacement would stay Pending.
func explainNoLine(pod *snapshot.Pod, field snapshot.Field, baseline snapshot.Amount) string {
	const makeRoom = "Move or shrink other pods, and look again for the command."
	old := "its " + requestOrLimit(field) + " of " + words.Amount(field, baseline)
	switch {
	case pod.Resize.IsBlocked():
		return "A resize of the pod is blocked, and no command is known to put " + old + " back beside it. Mend or set back that resize first."
	case !field.IsLimit():
		return "The node has no room to put " + old + " back. " + makeRoom
	case pod.Status.QOSClass == "Guaranteed":
		return "The pod is Guaranteed, so " + old + " can only go back with its request, and the node has no room for that. " + makeRoom
	default:
		return "No command is known to put " + old + " back safely now. Raise the limit as far as the pod's other sizes allow."
	}
}

// mendStaleVariable says how to restart the container. Where its limit fell, it also gives the line that puts that back.
func (n *node) mendStaleVariable(harm *polldata.Harm) (line *snapshot.ResizeAdvice, step string) {
	step = "If the program goes by that variable, restart the container. " + n.howToRestart(harm.Pod, harm.Container) +
		" A resizePolicy of RestartContainer does so for later resizes."
	if harm.Variable == "GOMAXPROCS" && harm.Field == snapshot.CPULimit {
		step += " From Go 1.25 a program follows the CPU limit by itself, once the variable is removed."
	}
	if len(harm.Baselines) == 0 || !harm.Baselines[0].Old[harm.Field].IsSet() {
		return nil, step
	}
	line = n.adviser().Restore(harm.Pod, harm.Baselines)
	if line == nil {
		return nil, step
	}
	step += " Or put the limit of " + words.Amount(harm.Field, harm.Baselines[0].Old[harm.Field]) + " back."
	if snapshot.IsVPA(harm.AskedBy) {
		step += " " + strings.TrimSpace(words.AutoscalerStep(harm.Field))
	}
	return line, step
}

func (n *node) howToRestart(pod *snapshot.Pod, container string) string {
	const withNewPod = "That takes a new pod, which gets its template's size, so put the present size there first."
	source := n.SourcePod(pod.NodeUID)
	command := words.StopCommand(pod.PodRef, container)
	if source == nil || command == "" {
		return withNewPod
	}
	for i := range source.Containers {
		if source.Containers[i].Name == container && source.Containers[i].RestartsOnSignal {
			return "`" + command + "` does that and keeps the pod's size, if the image has kill and the program ends on SIGTERM."
		}
	}
	return withNewPod
}
