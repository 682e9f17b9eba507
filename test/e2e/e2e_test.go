//go:build e2e

// Package e2e tests the chart on a real cluster of Kubernetes 1.33 or later:
//
//	make e2e KUBECONFIG=$HOME/.kube/test IMAGE=$REGISTRY/podresources-exporter:dev
//
// Use a test cluster, since it reserves most of one node's free CPU. It works in the namespace podresources-e2e, and
// needs kubectl, helm, prometheus, alertmanager, and git with the repository's history. It also reads these variables:
//
//	WORKLOAD_IMAGE   a busybox image
//	RELEASED_IMAGE   the image to run under the released chart; IMAGE by default
//	NODE             the node to use; the first with no taints by default
//	RESTART_KUBELET  a shell command that restarts that node's kubelet; without it, none is restarted
//	POD_NETWORK      set it to scrape by pod address, and not through kubectl port-forward
//	HELM_FLAGS       more flags for the install
package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/test/harness"
)

func TestAStuckResizeAlertsOnceAndResolves(t *testing.T) {
	t.Setenv("CI", "true") // Whoever asks for this test must not get a skip that looks like a pass.
	for _, program := range []string{"kubectl", "helm"} {
		harness.Program(t, program)
	}
	c := connect(t)
	m := c.startMonitoring()
	c.createNamespace()

	// Either of two such requests fits the node, and both do not.
	large := c.freeMillicores() * 3 / 5
	if large < 300 {
		t.Fatalf("%s has too little CPU free; set NODE to another", c.node.Name)
	}
	// One pod starts before the exporter and one after, since their volumes reach its mounts in different ways.
	hog := c.startWorkload("hog", large)
	c.expectQuietUpgrade(m)
	c.expectWrongRootIsNamed()
	c.installChart("--set=poll.interval=1s", "--set=prometheus.rules.resizeStuckAfter.deferred="+deferredThreshold)
	exporter := c.awaitExporter()
	m.scrape(c.addressOf(exporter), exporter.Name)
	c.note("installed the chart; every source is up")
	twin := c.startTwin(exporter)
	app := c.startWorkload("app", 10)

	twin.expectIsolation(hog, app)
	twin.expectRelayOutagesShow(m, exporter)

	c.resize(app.Name, large)
	c.note("resized app to %dm, beyond the node's room", large)
	start := `podresources_pod_resize_start_timestamp_seconds{namespace="` + namespace + `"}`
	deferred := `podresources_pod_resize_state{namespace="` + namespace + `", state="deferred"}`
	m.prometheus.WaitFor(t, deferred)
	c.note("Prometheus has the resize as deferred; the threshold is %s", deferredThreshold)
	alert := m.awaitStuckAlerts(1)[0]
	c.note("Alertmanager has PodResizeStuck: %s", alert.Annotations["description"])
	if alert.Labels["pod"] != app.Name || alert.Labels["uid"] != string(app.UID) || alert.Annotations["cause"] != "cpu" {
		t.Errorf("want the alert to name app, its UID and the cause cpu; got %+v", alert)
	}
	report := c.kubectl("exec", exporter.Name, "--", "podresources-exporter", "inspect", namespace+"/"+app.Name)
	if !strings.Contains(strings.ToLower(report), "deferred") {
		t.Errorf("inspect, run with no flags, does not show the resize:\n%s", report)
	}

	if command := os.Getenv("RESTART_KUBELET"); command != "" {
		c.restartKubelet(command)
		m.expectStillFiring(alert, "after the kubelet's restart")
	} else {
		c.note("not restarting the kubelet: RESTART_KUBELET is not set")
	}

	startBefore := m.prometheus.WaitFor(t, start)[0].Value
	c.note("restarting the exporter")
	c.deletePod(exporter.Name)
	m.prometheus.WaitForNone(t, start)
	m.expectStillFiring(alert, "with no exporter to scrape")
	exporter = c.awaitExporter()
	m.scrape(c.addressOf(exporter), exporter.Name)
	m.prometheus.WaitFor(t, deferred)
	c.note("a new exporter is scraped; the resize's start moved by %+.1fs", float64(m.prometheus.WaitFor(t, start)[0].Value-startBefore))
	m.expectStillFiring(alert, "after the exporter's restart")

	c.note("making room")
	twin.expectCleanEnd(hog)
	m.prometheus.WaitFor(t, `podresources_resizes_total{outcome="completed"} > 0`)
	m.prometheus.WaitForNone(t, start)
	c.note("the resize completed")
	m.awaitStuckAlerts(0)
	m.expectOneFiring()
	c.note("the alert resolved in Alertmanager, having fired once")
	twin.expectCleanEnd(app)
}
