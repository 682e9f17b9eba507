package events

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

const component = "podresources-exporter"

// notice is the findings that share an ID, as told on one pod or on the node.
type notice struct {
	// name is its Event's, and the same after a restart.
	name, node string
	// pod is nil for the node.
	pod       *snapshot.PodRef
	object    corev1.ObjectReference
	kind      snapshot.FindingKind
	severity  snapshot.Severity
	isStale   bool
	firstSeen time.Time
	// outlastsPod is set where the Event that clears it is news even though its pod has gone.
	outlastsPod bool
	wording
}

// noticesOf returns the notices that should have an Event, and those whose finding is there at all, by name.
func noticesOf(snap *snapshot.Snapshot) (due map[string]notice, present map[string]bool) {
	due, present = map[string]notice{}, map[string]bool{}
	findings := map[string][]*snapshot.Finding{}
	for i := range snap.Findings {
		finding := &snap.Findings[i]
		if finding.IsNote() {
			continue
		}
		for _, pod := range podsOrNode(finding) {
			name := eventName(snap.Node, finding.ID, pod)
			present[name] = true
			if !finding.IsDueForEvent(snap.TakenAt) {
				continue
			}
			findings[name] = append(findings[name], finding)
			due[name] = notice{
				name: name, node: snap.Node, pod: pod, object: objectOf(snap, pod),
				kind: finding.Kind, severity: finding.Severity, isStale: finding.Stale, firstSeen: finding.FirstSeen,
				wording: word(snap, pod, findings[name]),
			}
		}
	}
	return due, present
}

// podsOrNode returns a finding's pods, or one nil for the node.
func podsOrNode(finding *snapshot.Finding) (pods []*snapshot.PodRef) {
	for _, pod := range finding.AllPods() {
		pods = append(pods, &pod)
	}
	if pods == nil {
		return []*snapshot.PodRef{nil}
	}
	return pods
}

func eventName(node, findingID string, pod *snapshot.PodRef) string {
	parts := []string{node, findingID}
	if pod != nil {
		parts = append(parts, pod.String(), pod.UID)
	}
	return fmt.Sprintf("podresources.%.10x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// objectOf has the UID under which kubectl describe looks: a node's name, and the mirror annotation of a static pod.
func objectOf(snap *snapshot.Snapshot, ref *snapshot.PodRef) corev1.ObjectReference {
	if ref == nil {
		return corev1.ObjectReference{APIVersion: "v1", Kind: "Node", Name: snap.Node, UID: types.UID(snap.Node)}
	}
	object := corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: ref.Namespace, Name: ref.Name, UID: types.UID(ref.UID)}
	if pod := snap.Pod(*ref); pod != nil && pod.NodeUID != "" {
		object.UID = types.UID(pod.NodeUID)
	}
	return object
}

func (n *notice) namespace() string {
	if n.pod == nil {
		return metav1.NamespaceDefault
	}
	return n.pod.Namespace
}

// reason turns "device_lost" into "DeviceLost".
func (n *notice) reason() (reason string) {
	kind := strings.NewReplacer("cpus", "CPUs", "oom", "OOM").Replace(string(n.kind))
	for part := range strings.SplitSeq(kind, "_") {
		reason += strings.TrimSuffix(words.Sentence(part), ".")
	}
	return reason
}

func (n *notice) event(now time.Time, name, eventType, reason, message string) *corev1.Event {
	return &corev1.Event{
		TypeMeta:            metav1.TypeMeta{APIVersion: "v1", Kind: "Event"},
		ObjectMeta:          metav1.ObjectMeta{Namespace: n.namespace(), Name: name},
		InvolvedObject:      n.object,
		Type:                eventType,
		Reason:              reason,
		Message:             message,
		FirstTimestamp:      metav1.NewTime(now),
		LastTimestamp:       metav1.NewTime(now),
		Count:               1,
		Source:              corev1.EventSource{Component: component, Host: n.node},
		ReportingController: component,
		ReportingInstance:   n.node,
	}
}
