package simnode

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
)

// HistoryLength is how many events a watcher can fall behind before its watch expires.
const HistoryLength = 4096

var errExpired = errors.New("too old resource version")

// podStore holds pods and their recent events. A stored pod is never changed.
type podStore struct {
	mu   sync.Mutex
	pods map[string]*corev1.Pod
	// history ends with the event that made version.
	history []podEvent
	version int
	changed chan struct{}
}

type podEvent struct {
	kind watch.EventType
	pod  *corev1.Pod
}

func newPodStore() *podStore {
	// Version 0 means "any" to an API server.
	return &podStore{pods: map[string]*corev1.Pod{}, version: 1, changed: make(chan struct{})}
}

func keyOf(pod *corev1.Pod) string { return pod.Namespace + "/" + pod.Name }

// put sends no event for a pod that is as it was.
func (s *podStore) put(pod *corev1.Pod) {
	s.mu.Lock()
	defer s.mu.Unlock()
	earlier, found := s.pods[keyOf(pod)]
	switch {
	case !found:
		s.record(watch.Added, pod)
	case earlier.UID != pod.UID:
		s.record(watch.Deleted, earlier)
		s.record(watch.Added, pod)
	case !samePod(earlier, pod):
		s.record(watch.Modified, pod)
	}
}

func samePod(stored, pod *corev1.Pod) bool {
	unversioned := *pod
	unversioned.ResourceVersion = stored.ResourceVersion
	before, errBefore := stored.Marshal()
	after, errAfter := unversioned.Marshal()
	return errBefore == nil && errAfter == nil && slices.Equal(before, after)
}

func (s *podStore) remove(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if pod, found := s.pods[key]; found {
		s.record(watch.Deleted, pod)
	}
}

func (s *podStore) replace(pods []*corev1.Pod) {
	wanted := map[string]bool{}
	for _, pod := range pods {
		wanted[keyOf(pod)] = true
	}
	present, _ := s.list()
	for _, pod := range present {
		if !wanted[keyOf(pod)] {
			s.remove(keyOf(pod))
		}
	}
	for _, pod := range pods {
		s.put(pod)
	}
}

func (s *podStore) record(kind watch.EventType, pod *corev1.Pod) {
	s.advance()
	stored := *pod
	stored.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}
	stored.ResourceVersion = strconv.Itoa(s.version)
	if kind == watch.Deleted {
		delete(s.pods, keyOf(pod))
	} else {
		s.pods[keyOf(pod)] = &stored
	}
	if len(s.history) == HistoryLength {
		// The array would keep the oldest pod alive.
		s.history[0], s.history = podEvent{}, s.history[1:]
	}
	s.history = append(s.history, podEvent{kind, &stored})
}

func (s *podStore) advance() {
	s.version++
	close(s.changed)
	s.changed = make(chan struct{})
}

// expire puts every version that has been handed out beyond the history.
func (s *podStore) expire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.advance()
	s.history = nil
}

func (s *podStore) list() (pods []*corev1.Pod, version int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(s.pods)) {
		pods = append(pods, s.pods[key])
	}
	return pods, s.version
}

// since returns the events after version, and a channel that is closed at the next one.
func (s *podStore) since(version int) (events []podEvent, changed <-chan struct{}, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	behind := s.version - version
	if behind < 0 || behind > len(s.history) {
		return nil, nil, errExpired
	}
	return slices.Clone(s.history[len(s.history)-behind:]), s.changed, nil
}

// follow sends every event after version, until ctx ends or the history no longer reaches back that far.
func (s *podStore) follow(ctx context.Context, version int, send func(podEvent) error) error {
	for {
		events, changed, err := s.since(version)
		if err != nil {
			return err
		}
		for _, event := range events {
			if err := send(event); err != nil {
				return err
			}
		}
		version += len(events)
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
