package deploy

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/podresources/podresources-exporter/test/harness"
)

func TestTheNetworkPolicyAdmitsPrometheusOnlyFromNamedNamespaces(t *testing.T) {
	for _, test := range []struct {
		name, values string
		want         []string
	}{
		{"default", "networkPolicy: {enabled: true}", []string{"monitoring/prometheus"}},
		{"two namespaces", "networkPolicy: {enabled: true, namespaces: [shop, '123']}", []string{"shop/prometheus", "123/prometheus"}},
		{"OpenShift", openShiftWithPolicy(t), []string{"openshift-monitoring/prometheus"}},
		{
			"peers of the user's own",
			"networkPolicy: {enabled: true, from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: shop}}, podSelector: {}}]}",
			[]string{"shop/prometheus", "shop/web"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			policy := only[networkingv1.NetworkPolicy](t, render(t, test.values), "NetworkPolicy")
			expect(t, "count of peers", len(policy.Spec.Ingress[0].From), 1)
			expect(t, "admitted", admittedPods(t, policy.Spec.Ingress[0].From[0]), test.want)
		})
	}
}

func openShiftWithPolicy(t *testing.T) string {
	t.Helper()
	return strings.Replace(read(t, root+"deploy/chart/values/openshift.yaml"), "networkPolicy:\n", "networkPolicy:\n  enabled: true\n", 1)
}

func admittedPods(t *testing.T, peer networkingv1.NetworkPolicyPeer) (admitted []string) {
	t.Helper()
	namespaces, err := metav1.LabelSelectorAsSelector(peer.NamespaceSelector)
	harness.Must(t, err)
	pods, err := metav1.LabelSelectorAsSelector(peer.PodSelector)
	harness.Must(t, err)
	for _, namespace := range []string{"monitoring", "openshift-monitoring", "shop", "123"} {
		for _, pod := range []string{"prometheus", "web"} {
			if namespaces.Matches(labels.Set{corev1.LabelMetadataName: namespace}) && pods.Matches(labels.Set{"app.kubernetes.io/name": pod}) {
				admitted = append(admitted, namespace+"/"+pod)
			}
		}
	}
	return admitted
}
