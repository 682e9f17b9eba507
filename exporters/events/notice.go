package events

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/words"
)

const (
	component       = "podresources-exporter"
	maxMessageRunes = 1000
)

// notice is one finding, as told on one pod or on the node.
type notice struct {
	// key is the same for as long as the finding is, also after a restart.
	key     string
	finding snapshot.Finding
	// pod is nil for the node.
	pod *snapshot.PodRef
}

// noticesOf puts the worst findings first, since the rate limit may hold the rest back.
func noticesOf(snap *snapshot.Snapshot) (notices []notice) {
	for _, severity := range snapshot.Severities() {
		for _, finding := range snap.Findings {
			if finding.Severity != severity {
				continue
			}
			pods := finding.Pods
			if finding.Pod != nil {
				pods = []snapshot.PodRef{*finding.Pod}
			}
			key := fmt.Sprintf("%q", []string{snap.Node, string(finding.Kind), finding.Subject, finding.Container})
			if finding.Kind != snapshot.KindResize { // one that moves from state to state has not cleared
				key += fmt.Sprintf("%q", finding.About)
			}
			if len(pods) == 0 {
				notices = append(notices, notice{key: key, finding: finding})
			}
			for _, pod := range pods {
				notices = append(notices, notice{key + pod.String() + pod.UID, finding, &pod})
			}
		}
	}
	return notices
}

// hasCleared is asked of a finding that a snapshot lacks. While a source is down, it may only be out of sight.
func (n *notice) hasCleared(snap *snapshot.Snapshot) bool {
	kind := n.finding.Kind
	return kind == snapshot.KindSourceDown || !slices.ContainsFunc(snap.Sources, func(source snapshot.Source) bool {
		return !source.Up && source.Name != snapshot.SourceNode && source.Name != snapshot.SourceSlices && (kind != snapshot.KindResize || source.Name == snapshot.SourcePods)
	})
}

// hasObject is false once the pod has gone, and nobody would read of it.
func (n *notice) hasObject(snap *snapshot.Snapshot) bool {
	return n.pod == nil || slices.ContainsFunc(snap.Pods, func(pod snapshot.Pod) bool { return pod.PodRef == *n.pod })
}

func (n *notice) namespace() string {
	if n.pod == nil {
		return metav1.NamespaceDefault
	}
	return n.pod.Namespace
}

func (n *notice) headline() string {
	if n.pod == nil {
		return n.finding.Subject + ": " + n.finding.Title
	}
	if n.finding.Container != "" {
		return "container " + n.finding.Container + ": " + n.finding.Title
	}
	return n.finding.Title
}

// reason turns "device_lost" into "DeviceLost".
func (n *notice) reason() (reason string) {
	for word := range strings.SplitSeq(strings.Replace(string(n.finding.Kind), "cpus", "CPUs", 1), "_") {
		reason += strings.TrimSuffix(words.Sentence(word), ".")
	}
	return reason
}

func (n *notice) opened(name string, snap *snapshot.Snapshot) *corev1.Event {
	return n.event(name, snap, corev1.EventTypeWarning, n.reason()+"Finding", words.Sentence(n.headline())+" "+n.finding.Summary+" Next: "+n.finding.NextStep)
}

func (n *notice) cleared(name string, snap *snapshot.Snapshot) *corev1.Event {
	return n.event(name, snap, corev1.EventTypeNormal, n.reason()+"Cleared", "This no longer holds: "+n.headline()+".")
}

func (n *notice) event(name string, snap *snapshot.Snapshot, eventType, reason, message string) *corev1.Event {
	// The kubelet also gives a node's name as its UID, and kubectl describe looks for that.
	object := corev1.ObjectReference{APIVersion: "v1", Kind: "Node", Name: snap.Node, UID: types.UID(snap.Node)}
	if n.pod != nil {
		object = corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: n.pod.Namespace, Name: n.pod.Name, UID: types.UID(n.pod.UID)}
	}
	printable := strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, message)
	now := metav1.NewTime(snap.TakenAt)
	return &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: n.namespace(), Name: name}, InvolvedObject: object,
		Type: eventType, Reason: reason, Message: words.Clip(printable, maxMessageRunes), FirstTimestamp: now, LastTimestamp: now, Count: 1,
		Source: corev1.EventSource{Component: component, Host: snap.Node}, ReportingController: component, ReportingInstance: snap.Node,
	}
}
