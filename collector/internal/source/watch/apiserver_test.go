package watch

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/podresources/podresources-exporter/collector/apiserver"
	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness"
)

func TestAListThatNeverEndsFailsByItsLengthOrItsTime(t *testing.T) {
	const timeout = 5 * time.Second
	for want, test := range map[snapshot.Reason]struct {
		maxListMiB int64
		// eachPod is how long the server takes for one.
		eachPod time.Duration
		says    string
	}{
		snapshot.ReasonTooLarge: {1, 0, "the list is over the limit of 1 MiB"},
		snapshot.ReasonTimeout:  {maxListMiB, timeout / 2, "no answer in time"},
	} {
		node, clock := harness.StartNode(t), clocktesting.NewFakeClock(time.Now())
		node.InterceptAPIRequests(func(w http.ResponseWriter, _ *http.Request) bool {
			for part := `{"items":[`; ; part = `{"metadata":{"annotations":{"note":"` + strings.Repeat("x", 10_000) + `"}}},` {
				if _, err := io.WriteString(w, part); err != nil {
					return true
				}
			}
		})
		server, err := apiserver.New(node.Kubeconfig())
		harness.Must(t, err)
		client := server.Client(corev1.SchemeGroupVersion.WithKind("Pod"), &corev1.Pod{})
		seen := 0
		pods := &NodeResource[corev1.Pod, item]{Server: server, Client: client, Name: "pods", Node: node.Name(), Trim: func(*corev1.Pod) *item {
			clock.Step(test.eachPod)
			seen++
			return &item{}
		}}
		watch := pods.Watch(timeout, clock)
		pods.maxListMiB = test.maxListMiB
		ctx, stop := context.WithCancel(t.Context())
		watch.Run(ctx, func(update polldata.Update[item]) {
			if stop(); update.Failure == nil || update.Failure.Reason != want || !strings.Contains(update.Failure.Message, test.says) || seen < 2*listTimeouts {
				t.Errorf("after %d pods, got the failure %v, want %s", seen, update.Failure, want)
			}
		})
	}
}
