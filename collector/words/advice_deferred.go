package words

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const kubeletRetries = " The kubelet retries by itself."

// explainDeferred takes advice that may be nil. Only its next step names other pods.
func explainDeferred(state snapshot.ResizeState, advice *snapshot.ResizeAdvice) (e snapshot.Explanation) {
	switch state.Cause {
	case snapshot.CauseCPU, snapshot.CauseMemory:
		what := Resource(string(state.Cause))
		summary := fmt.Sprintf("Other pods' requests leave too little %s on the node", what)
		if state.Shortfall.Amount > 0 {
			summary += ": at the kubelet's last try it was short by " + Quantity(state.Shortfall)
		}
		e = Advise(summary+".", fmt.Sprintf("Move or shrink other pods to free %s requests, or ask for less.", what)+kubeletRetries)
	case snapshot.CauseUnknown:
		e = Advise("The node had no room for the new size. This kubelet does not say what it lacks.",
			"Compare requests with allocatable in `kubectl describe node`, then free some or ask for less."+kubeletRetries)
	default:
		e = Advise("The kubelet cannot admit the new size now.", "Clear what its message names, or set the size back."+kubeletRetries)
	}
	if knowsRoom(advice) {
		e.NextStep = roomStep(advice, "")
		if advice.Outlook == snapshot.RoomNow {
			e.Summary = "The node has room for the new size now, and the kubelet has not tried again."
		}
	}
	e.Summary += " Meanwhile the scheduler and the namespace's quota count the new size, so the node may take no new pod."
	return e
}

func knowsRoom(advice *snapshot.ResizeAdvice) bool {
	return advice != nil && (len(advice.Headroom) > 0 || advice.Outlook != "")
}

// roomStep names the pods of one namespace, or of all for "".
func roomStep(advice *snapshot.ResizeAdvice, namespace string) string {
	if advice.Outlook == snapshot.RoomNow {
		return waitForRetry(advice)
	}
	var options []string
	if advice.Outlook == snapshot.RoomComing {
		options = append(options, "wait for the room that the deletion of "+sample(advice.Stopping, namespace)+" will make")
	}
	if advice.Outlook == snapshot.RoomByPreemption {
		options = append(options, "wait for the scheduler, which preempts pods of lower priority to make the room")
	}
	var short []snapshot.Field
	for _, room := range advice.Headroom {
		short = append(short, snapshot.ResizableNamed(room.Resource).Request())
	}
	if requests := AdvisedSizes(advice, short...); requests != "" && advice.SetsBack {
		options = append(options, "go back to "+requests)
	} else if requests != "" {
		options = append(options, "ask for at most "+requests)
	}
	if len(advice.MustLeave) > 0 {
		options = append(options, "evict "+leavers(advice.MustLeave, namespace))
	}
	if advice.NoneWouldDo {
		options = append(options, "recreate the pod at the new size on a node with room")
	}
	if options == nil {
		options = append(options, "move or shrink other pods, or ask for less")
	}
	step := strings.Join(options, ", or ")
	step = strings.ToUpper(step[:1]) + step[1:] + "."
	if advice.NoneWouldDo {
		step += " Evicting every pod that may leave would not free enough."
	}
	if advice.SchedulerPreempts && len(advice.MustLeave) > 0 {
		step += " The scheduler then preempts pods of lower priority for the rest."
	}
	if advice.SpokenFor.Count > 0 {
		step += " Some room is spoken for: after harm from a resize, " + sample(advice.SpokenFor, namespace) + " must get a larger size back."
	}
	if advice.Outlook == "" && advice.Stopping.Count > 0 {
		step += " The deletion of " + sample(advice.Stopping, namespace) + " will free only a part of it."
	}
	if advice.Ahead.Count > 0 {
		step += " The kubelet offers any room first to " + sample(advice.Ahead, namespace) + ", also deferred."
	}
	return step + kubeletRetries
}

func waitForRetry(advice *snapshot.ResizeAdvice) string {
	step := "Wait: it tries again within three minutes."
	for _, room := range advice.Headroom {
		if room.Unexplained > 0 {
			step += fmt.Sprintf(" If the resize stays deferred, the kubelet counts %s more than the pods' requests show, and the whole pod can have %s.",
				amountOf(room.Resource, room.Unexplained), amountOf(room.Resource, room.Amount-room.Unexplained))
		}
	}
	return step
}

func sample(pods snapshot.PodSample, namespace string) string {
	var names []string
	for _, pod := range pods.Pods {
		if namespace == "" || pod.Namespace == namespace {
			names = append(names, Name(pod.String()))
		}
	}
	return namedOf(names, pods.Count)
}

func leavers(pods []snapshot.Leaver, namespace string) string {
	var names []string
	for _, pod := range pods {
		if (namespace == "" || pod.Namespace == namespace) && len(names) < MaxNamesInSentence {
			names = append(names, fmt.Sprintf("%s (priority %d%s)", Name(pod.String()), pod.Priority, loss(pod.Loss)))
		}
	}
	return namedOf(names, len(pods))
}

func loss(loss snapshot.Loss) string {
	switch loss {
	case snapshot.LossNotRecreated:
		return "; nothing would recreate it"
	case snapshot.LossStatefulSet:
		return "; of a StatefulSet"
	case snapshot.LossDevices:
		return "; holds devices"
	default:
		return ""
	}
}

// namedOf lists the names of some of a total of pods.
func namedOf(names []string, total int) string {
	if len(names) == 0 {
		return Counted(total, "other pod")
	}
	return AndMore(names, total)
}

// DescribeRoom has sentences on how much a deferred resize could have, and on who takes the rest.
func DescribeRoom(advice *snapshot.ResizeAdvice) (sentences []string) {
	for _, room := range advice.Headroom {
		sentence := "The whole pod could have " + amountOf(room.Resource, room.Amount) + " now."
		if room.Unexplained > 0 && advice.Outlook != snapshot.RoomNow {
			sentence += " That allows for " + amountOf(room.Resource, room.Unexplained) + " which the kubelet last counted, and no pod's requests show."
		}
		if len(room.TakenBy) > 0 {
			var takers []string
			for _, taker := range room.TakenBy {
				takers = append(takers, taker.Pod.String()+" ("+Amount(snapshot.ResizableNamed(room.Resource).Request(), snapshot.Amount(taker.Amount))+")")
			}
			sentence += " The largest other requests are " + strings.Join(takers, ", ") + "."
		}
		sentences = append(sentences, sentence)
	}
	return sentences
}

// amountOf is exact, as in "1729m of CPU".
func amountOf(resource string, amount int64) string {
	return Amount(snapshot.ResizableNamed(resource).Request(), cmp.Or(snapshot.Amount(amount), snapshot.Unset)) + " of " + Resource(resource)
}
