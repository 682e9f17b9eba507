package simnode

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Events returns the Events that the API server has, with the one written last at the end.
func (n *Node) Events() []corev1.Event {
	n.api.mu.Lock()
	defer n.api.mu.Unlock()
	return slices.Clone(n.api.events)
}

// EventWrites counts the Events that were created or patched.
func (n *Node) EventWrites() int { return int(n.api.eventWrites.Load()) }

// ExpireEvents drops the Events that were last written before a time.
func (n *Node) ExpireEvents(before time.Time) {
	n.api.mu.Lock()
	defer n.api.mu.Unlock()
	n.api.events = slices.DeleteFunc(n.api.events, func(event corev1.Event) bool { return event.LastTimestamp.Time.Before(before) })
}

func (a *apiServer) serveEvent(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // what is cut short is not JSON
	code, event := a.applyEvent(r, body)
	answer(w, code, event)
}

// applyEvent gets, creates or patches an Event. It returns none with the status of an error.
func (a *apiServer) applyEvent(r *http.Request, body []byte) (code int, stored any) {
	a.mu.Lock()
	defer a.mu.Unlock()
	var event corev1.Event
	event.Namespace, event.Name = r.PathValue("namespace"), r.PathValue("name")
	if r.Method == http.MethodPost && (json.Unmarshal(body, &event) != nil || event.Namespace != r.PathValue("namespace")) {
		return http.StatusBadRequest, nil
	}
	i := slices.IndexFunc(a.events, func(other corev1.Event) bool { return other.Namespace == event.Namespace && other.Name == event.Name })
	switch {
	case r.Method == http.MethodPost && i >= 0:
		return http.StatusConflict, nil
	case r.Method == http.MethodPost:
		code = http.StatusCreated
	case i < 0:
		return http.StatusNotFound, nil
	case r.Method == http.MethodGet:
		return http.StatusOK, a.events[i]
	default:
		if event = *a.events[i].DeepCopy(); json.Unmarshal(body, &event) != nil {
			return http.StatusBadRequest, nil
		}
		code, a.events = http.StatusOK, slices.Delete(a.events, i, i+1)
	}
	a.events = append(a.events, event)
	a.eventWrites.Add(1)
	return code, event
}
