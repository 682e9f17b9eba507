package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/clusterreport"
)

// DryRun is the API server's answer to a resize that it was told not to store.
type DryRun struct {
	// Answer is empty where the patch was neither accepted nor refused. Then HasFailed means that the API server might
	// not take a real one. Without it, this user or this API server has no dry run of a resize.
	Answer    clusterreport.APIServerAnswer
	HasFailed bool
	// Reason is a phrase that says why it was not accepted.
	Reason string
	Cause  snapshot.Cause
	// Pod is what would be stored, with whatever admission has added, if it was accepted.
	Pod *corev1.Pod
}

// TryResize sends a resize with dryRun=All, which passes validation, quotas and webhooks and changes nothing.
func (c *Cluster) TryResize(ctx context.Context, pod snapshot.PodRef, sizes []snapshot.AdvisedSize) DryRun {
	if !words.IsPodName(pod) {
		return DryRun{Reason: "the pod's name is not one that Kubernetes allows"}
	}
	var stored corev1.Pod
	address := c.podsAddress(pod.Namespace).JoinPath(pod.Name, "resize")
	answer, err := fetch(ctx, *c.Client, address, words.Patch(sizes), maxReplyBytes)
	switch {
	case answer.code == 0:
		return DryRun{HasFailed: true, Reason: "the API server could not be reached"}
	case answer.code != http.StatusOK:
		return unaccepted(answer)
	case err != nil || decode(answer.body, &stored) != nil:
		return DryRun{HasFailed: true, Reason: "the API server's reply is not a pod"}
	default:
		return DryRun{Answer: clusterreport.APIServerAccepted, Pod: &stored}
	}
}

func unaccepted(answer response) DryRun {
	var status metav1.Status
	_ = json.Unmarshal(answer.body, &status) // a reply that is no Status has only its code
	reason := refusalText(status.Message)
	if reason == "" {
		reason = fmt.Sprintf("it answered %d %s", answer.code, http.StatusText(answer.code))
	}
	isJudged := slices.Contains([]int{http.StatusBadRequest, http.StatusForbidden, http.StatusUnprocessableEntity}, answer.code)
	switch {
	// Whichever authorizer denies a request, the API server words it so. Admission answers 403 too.
	case answer.code == http.StatusForbidden && strings.Contains(status.Message, " cannot patch resource "):
		return DryRun{Reason: "you may not patch pods/resize in this namespace"}
	case answer.code == http.StatusBadRequest && strings.Contains(status.Message, "does not support dry run"):
		return DryRun{Reason: reason}
	case answer.code == http.StatusNotFound && (status.Details == nil || status.Details.Name == ""):
		return DryRun{Reason: "it has no pods/resize, which came with Kubernetes 1.32"}
	case !isJudged || status.Message == "":
		return DryRun{HasFailed: true, Reason: "the dry run failed: " + reason}
	default:
		return DryRun{Answer: clusterreport.APIServerRefused, Reason: reason, Cause: causeOf(status.Details)}
	}
}

// refusalText keeps the API server's own words up to any object that they quote, which could hold env values.
func refusalText(message string) string {
	if start := strings.IndexAny(message, "{\n"); start >= 0 {
		message = message[:start] + "…"
	}
	return strings.TrimSuffix(inert(words.Clip(message, maxReasonRunes)), ".")
}

// causeOf reads the causes of plugin/pkg/admission/podresize.
func causeOf(details *metav1.StatusDetails) snapshot.Cause {
	if details == nil {
		return ""
	}
	for _, cause := range details.Causes {
		switch string(cause.Type) {
		case "NodeCapacity":
			return snapshot.CauseNodeCapacity
		case "UnsupportedPlatform":
			return snapshot.CauseUnsupported
		}
	}
	return ""
}
