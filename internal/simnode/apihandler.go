package simnode

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/watch"
)

// servePods lists and watches. An error in writing a response means that the client has gone, so it is dropped.
func (a *apiServer) servePods(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	out := apiResponse{w, formatFor(r), &a.bytes}
	isWatch := query.Get("watch") == "true" || query.Get("watch") == "1"
	if isWatch {
		a.watches.Add(1)
	} else {
		a.lists.Add(1)
	}
	c := a.currentConduct()

	selector, err := fields.ParseSelector(query.Get("fieldSelector"))
	switch {
	case c.refusal != 0:
		_ = out.object(c.refusal, failure(c.refusal, "pods: "+http.StatusText(c.refusal)))
	case err != nil:
		_ = out.object(http.StatusBadRequest, failure(http.StatusBadRequest, err.Error()))
	case isWatch && c.breakage != 0:
		if out.startStream() == nil && c.breakage != http.StatusOK {
			_ = out.event(watch.Error, failure(c.breakage, http.StatusText(c.breakage)))
		}
	case isWatch:
		seconds, _ := strconv.ParseUint(query.Get("timeoutSeconds"), 10, 32)
		ctx, cancel := context.WithTimeout(r.Context(), cmp.Or(time.Duration(seconds)*time.Second, time.Hour))
		defer cancel()
		stop := context.AfterFunc(c.watches, cancel)
		defer stop()
		if err := a.watch(ctx, out, query, selector); errors.Is(err, errExpired) {
			_ = out.event(watch.Error, failure(http.StatusGone, err.Error()))
		}
	default:
		_ = out.object(http.StatusOK, a.list(selector))
	}
}

func selects(selector fields.Selector, pod *corev1.Pod) bool {
	return selector.Matches(fields.Set{"spec.nodeName": pod.Spec.NodeName, "metadata.namespace": pod.Namespace, "metadata.name": pod.Name})
}

func (a *apiServer) list(selector fields.Selector) *corev1.PodList {
	pods, version := a.pods.list()
	list := &corev1.PodList{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "PodList"},
		ListMeta: metav1.ListMeta{ResourceVersion: strconv.Itoa(version)},
		Items:    []corev1.Pod{},
	}
	for _, pod := range pods {
		if selects(selector, pod) {
			list.Items = append(list.Items, *pod)
		}
	}
	return list
}

func (a *apiServer) watch(ctx context.Context, out apiResponse, query url.Values, selector fields.Selector) error {
	silences := a.silences.Load()
	if err := out.startStream(); err != nil {
		return err
	}
	send := func(event podEvent) error {
		if !selects(selector, event.pod) || silences != a.silences.Load() {
			return nil
		}
		return out.event(event.kind, event.pod)
	}
	// No version, like version 0, asks for the present state first.
	version, _ := strconv.Atoi(query.Get("resourceVersion"))
	if version == 0 {
		var pods []*corev1.Pod
		pods, version = a.pods.list()
		for _, pod := range pods {
			if err := send(podEvent{watch.Added, pod}); err != nil {
				return err
			}
		}
	}
	return a.pods.follow(ctx, version, send)
}

func failure(code int, message string) *metav1.Status {
	reasons := map[int]metav1.StatusReason{
		http.StatusBadRequest:      metav1.StatusReasonBadRequest,
		http.StatusUnauthorized:    metav1.StatusReasonUnauthorized,
		http.StatusForbidden:       metav1.StatusReasonForbidden,
		http.StatusNotFound:        metav1.StatusReasonNotFound,
		http.StatusConflict:        metav1.StatusReasonAlreadyExists,
		http.StatusGone:            metav1.StatusReasonExpired,
		http.StatusTooManyRequests: metav1.StatusReasonTooManyRequests,
	}
	return &metav1.Status{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
		Status:   metav1.StatusFailure, Code: int32(code), Reason: reasons[code], Message: message,
	}
}
