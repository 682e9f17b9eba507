//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/podresources/podresources-exporter/test/harness"
)

const (
	chart            = "../../deploy/chart"
	release          = "podresources-exporter-e2e"
	exporterSelector = "app.kubernetes.io/instance=" + release
	exporterPort     = "10078"
)

// installChart installs or upgrades the release, on the test's node alone.
func (c *cluster) installChart(flags ...string) {
	c.t.Helper()
	c.helmUpgrade(chart, os.Getenv("IMAGE"), append(flags, "--reset-values", c.ownStateDir())...)
}

// ownStateDir keeps this run from sharing a state file with an earlier one, or with the cluster's own exporter.
func (c *cluster) ownStateDir() string {
	return fmt.Sprintf("--set=state.hostPath=/run/%s/%d", namespace, c.began.Unix())
}

func (c *cluster) helmUpgrade(chart, reference string, flags ...string) {
	c.t.Helper()
	image := regexp.MustCompile(`^(.+):([\w.-]+)$`).FindStringSubmatch(reference)
	if image == nil {
		c.t.Fatal("set IMAGE to the exporter's NAME:TAG")
	}
	args := []string{
		"upgrade", "--install", release, chart, "--namespace=" + namespace,
		"--set-string=image.repository=" + image[1], "--set-string=image.tag=" + image[2],
		`--set-string=nodeSelector.kubernetes\.io/hostname=` + c.node.Labels[corev1.LabelHostname],
	}
	c.run("helm", slices.Concat(args, strings.Fields(os.Getenv("HELM_FLAGS")), flags)...)
}

// awaitExporter returns the exporter's pod once there is just one, and it is ready.
func (c *cluster) awaitExporter() corev1.Pod {
	c.t.Helper()
	var pods corev1.PodList
	c.await(func() error {
		pods = corev1.PodList{}
		c.get(&pods, "pods", "--selector="+exporterSelector)
		if len(pods.Items) != 1 {
			return fmt.Errorf("the exporter has %d pods", len(pods.Items))
		}
		for _, condition := range pods.Items[0].Status.Conditions {
			if condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue {
				return nil
			}
		}
		return errors.New("the exporter is not ready")
	})
	return pods.Items[0]
}

// addressOf returns where this machine reaches an exporter.
func (c *cluster) addressOf(exporter corev1.Pod) string {
	c.t.Helper()
	if os.Getenv("POD_NETWORK") != "" {
		return net.JoinHostPort(exporter.Status.PodIP, exporterPort)
	}
	forward, err := harness.StartProcess(exec.CommandContext(c.t.Context(),
		"kubectl", "--namespace="+namespace, "port-forward", "--address=127.0.0.1", exporter.Name, ":"+exporterPort))
	harness.Must(c.t, err)
	c.t.Cleanup(func() { _ = forward.Wait() }) // It ends with its pod, or is killed with the test.
	var address string
	c.await(func() error {
		if address = regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(forward.Stdout()); address == "" {
			return errors.New("kubectl port-forward gave no address: " + forward.Log())
		}
		return nil
	})
	return address
}

// expectWrongRootIsNamed leaves the release broken.
func (c *cluster) expectWrongRootIsNamed() {
	c.t.Helper()
	c.installChart("--set=kubelet.rootDir=/no/such/kubelet")
	c.await(func() error {
		var events corev1.EventList
		c.get(&events, "events", "--field-selector=reason=FailedMount")
		for _, event := range events.Items {
			if strings.Contains(event.Message, "kubelet-rootdir") && strings.Contains(event.Message, "/no/such/kubelet") {
				c.note("a wrong kubelet root gives the event: %s", event.Message)
				return nil
			}
		}
		return errors.New("no event names the wrong kubelet root and its value")
	})
}
