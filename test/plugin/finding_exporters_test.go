package plugin

import (
	"net/http"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/podresources/podresources-exporter/test/harness/standin"
)

func TestAPodWithOnlyTheLabelIsNoExporter(t *testing.T) {
	t.Parallel()
	unmounted, other := standin.ExporterPod("tenant", "stuck"), standin.ExporterPod("tenant", "bare")
	unmounted.Spec.Containers[0].VolumeMounts, other.Spec.Volumes[0].HostPath = nil, nil
	unmounted.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	stuck := serving(t, "stuck", recorded(t, "1.35.4", "3-stuck"))
	stuck.Pods = append(stuck.Pods, unmounted)
	in := standin.Start(t, stuck, standin.Node{Name: "bare", Pods: []corev1.Pod{other}})
	expect(t, in, "findings", 1, "shop/web resize is deferred", "Not seen bare (tenant/exporter-bare)", "mounts no host path")
	expect(t, in, "inspect stuck", 0, "4 open resizes")
}

func TestExportersInSeveralNamespacesAreNamedAndNoneIsChosen(t *testing.T) {
	t.Parallel()
	stuck := serving(t, "stuck", recorded(t, "1.35.4", "3-stuck"))
	stuck.Pods = append(stuck.Pods, standin.ExporterPod("tenant", "stuck"))
	in := standin.Start(t, stuck)
	for _, args := range []string{"findings", "resizes -n shop", "devices", "inspect stuck", "inspect shop/web"} {
		expect(t, in, args, 2, "several namespaces: monitoring, tenant", "--exporter-namespace")
	}
	expect(t, in, "findings --exporter-namespace=monitoring", 1, "shop/web")
}

func TestAPendingExporterGivesTheSchedulersReason(t *testing.T) {
	t.Parallel()
	pending := standin.ExporterPod("monitoring", "full")
	pending.Spec.NodeName, pending.Spec.Affinity = "", &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
			MatchFields: []corev1.NodeSelectorRequirement{{Key: "metadata.name", Operator: corev1.NodeSelectorOpIn, Values: []string{"full"}}},
		}}},
	}}
	pending.Status = corev1.PodStatus{Phase: corev1.PodPending, Conditions: []corev1.PodCondition{
		{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: "Unschedulable", Message: "0/2 nodes are available: 1 Insufficient memory."},
	}}
	in := standin.Start(t, standin.Node{Name: "full", Pods: []corev1.Pod{pending}}, standin.Node{Name: "bare"})
	expect(t, in, "findings", 2, "bare No pod", "full (monitoring/exporter-full) Its exporter is Pending", "1 Insufficient memory")
	expect(t, in, "inspect full", 2, "monitoring/exporter-full", "1 Insufficient memory")
	expect(t, in, "inspect bare", 2, "no pod with the labels")
}

func TestThrottlingIsWaitedOut(t *testing.T) {
	t.Parallel()
	in := standin.Start(t, serving(t, "good", recorded(t, "1.38.0-rc.0", "1-steady")))
	throttle := func(w http.ResponseWriter) bool {
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(http.StatusTooManyRequests)
		return true
	}
	var asked sync.Map
	in.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		_, again := asked.LoadOrStore(r.URL.Path, true)
		return !again && throttle(w)
	})
	expect(t, in, "findings", 0, "No findings on 1 node")
	in.Intercept(func(w http.ResponseWriter, r *http.Request) bool { return r.URL.Query().Has("topic") && throttle(w) })
	expect(t, in, "findings", 2, "throttled again and again")
	in.Intercept(func(w http.ResponseWriter, _ *http.Request) bool { return throttle(w) })
	expect(t, in, "findings", 2, "429 Too Many Requests")
}
