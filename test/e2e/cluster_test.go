//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/podresources/podresources-exporter/test/harness"
)

const (
	namespace = "podresources-e2e"
	// patience is for each step, and allows for an emulated node.
	patience = 5 * time.Minute
)

// cluster drives one node of the cluster in KUBECONFIG through kubectl and helm, as an operator would.
type cluster struct {
	t     *testing.T
	node  corev1.Node
	began time.Time
}

func connect(t *testing.T) *cluster {
	t.Helper()
	if os.Getenv("KUBECONFIG") == "" {
		t.Fatal("set KUBECONFIG: this test fills a node, so it never falls back on a default cluster")
	}
	c := &cluster{t: t, began: time.Now()}
	var nodes corev1.NodeList
	c.get(&nodes, "nodes", "--selector=kubernetes.io/os=linux")
	for _, node := range nodes.Items {
		if name := os.Getenv("NODE"); node.Name == name || name == "" && len(node.Spec.Taints) == 0 {
			c.node = node
			c.note("using %s, with kubelet %s", node.Name, node.Status.NodeInfo.KubeletVersion)
			return c
		}
	}
	t.Fatal("found no node to use: set NODE to the name of a Linux node")
	return nil
}

// note adds a line to the timeline.
func (c *cluster) note(format string, args ...any) {
	fmt.Printf("%7s  %s\n", time.Since(c.began).Round(time.Second), fmt.Sprintf(format, args...))
}

// try returns a program's output, also when it fails. It works in cleanups too.
func (c *cluster) try(input []byte, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience+time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, program, args...)
	command.Stdin, command.Stderr = bytes.NewReader(input), &stderr
	output, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s%s", program, strings.Join(args, " "), err, output, &stderr)
	}
	return string(output), err
}

func (c *cluster) run(program string, args ...string) string {
	c.t.Helper()
	output, err := c.try(nil, program, args...)
	harness.Must(c.t, err)
	return output
}

func (c *cluster) tryKubectl(args ...string) (string, error) {
	return c.try(nil, "kubectl", append([]string{"--namespace=" + namespace}, args...)...)
}

func (c *cluster) kubectl(args ...string) string {
	c.t.Helper()
	output, err := c.tryKubectl(args...)
	harness.Must(c.t, err)
	return output
}

func (c *cluster) get(into any, args ...string) {
	c.t.Helper()
	harness.Must(c.t, json.Unmarshal([]byte(c.kubectl(append([]string{"get", "--output=json"}, args...)...)), into))
}

// create takes YAML text or an object.
func (c *cluster) create(manifest any) {
	c.t.Helper()
	text, isText := manifest.(string)
	input := []byte("---\n" + text) // an older kubectl takes what starts with a brace for JSON
	if !isText {
		var err error
		input, err = json.Marshal(manifest)
		harness.Must(c.t, err)
	}
	_, err := c.try(input, "kubectl", "--namespace="+namespace, "create", "--filename=-")
	harness.Must(c.t, err)
}

// await calls check until it returns nil, and fails the test with its last error if it never does.
func (c *cluster) await(check func() error) {
	c.t.Helper()
	var last error
	if wait.PollUntilContextTimeout(c.t.Context(), 2*time.Second, patience, true, func(context.Context) (bool, error) {
		last = check()
		return last == nil, nil
	}) != nil {
		c.t.Fatalf("gave up after %s: %v", patience, last)
	}
}

// createNamespace fails if there is one already, so that the test deletes only what it made.
func (c *cluster) createNamespace() {
	c.t.Helper()
	c.create(`{apiVersion: v1, kind: Namespace, metadata: {name: ` + namespace + `, labels: {pod-security.kubernetes.io/enforce: privileged}}}`)
	c.t.Cleanup(func() {
		if c.t.Failed() {
			for _, args := range [][]string{{"get", "pods,events", "--output=wide"}, {"logs", "--selector=" + exporterSelector, "--tail=50"}} {
				output, err := c.tryKubectl(args...)
				c.t.Logf("%s%v", output, err)
			}
		}
		// The release has a ClusterRole, which would outlive the namespace.
		_, uninstall := c.try(nil, "helm", "uninstall", release, "--namespace="+namespace, "--ignore-not-found")
		_, remove := c.tryKubectl("delete", "namespace", namespace, "--timeout="+patience.String())
		harness.Must(c.t, errors.Join(uninstall, remove))
		c.note("removed the release and the namespace")
	})
	c.await(func() error {
		_, err := c.tryKubectl("get", "serviceaccount", "default")
		return err
	})
}

// kubeletStart returns the line of the kubelet's own metrics that changes when it restarts.
func (c *cluster) kubeletStart() (string, error) {
	metrics, err := c.tryKubectl("get", "--raw=/api/v1/nodes/"+c.node.Name+"/proxy/metrics")
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(metrics) {
		if strings.HasPrefix(line, "process_start_time_seconds") {
			return line, nil
		}
	}
	return "", errors.New("the kubelet's metrics have no process_start_time_seconds")
}

func (c *cluster) restartKubelet(command string) {
	c.t.Helper()
	before, err := c.kubeletStart()
	harness.Must(c.t, err)
	c.note("restarting the kubelet")
	c.run("sh", "-c", command)
	c.await(func() error {
		now, err := c.kubeletStart()
		if now == before {
			return errors.New("RESTART_KUBELET did not restart the kubelet of " + c.node.Name)
		}
		return err
	})
	c.note("a new kubelet answers")
}
