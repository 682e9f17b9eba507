package deploy

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/test/harness"
)

// stack returns the command, and listeners that hold its three ports until the caller closes them. Each test gives
// its own thousand ports, below those that the kernel would hand to another test meanwhile.
func stack(t *testing.T, lowestPort int) (*exec.Cmd, map[string]net.Listener) {
	t.Helper()
	harness.Program(t, "prometheus")
	harness.Program(t, "alertmanager", "prometheus-alertmanager")
	run := command(t, root+"deploy/stack/run.sh", harness.Binary(t))
	run.Env = []string{"PATH=" + os.Getenv("PATH")}
	run.Cancel = func() error { return run.Process.Signal(os.Interrupt) }
	ports := map[string]net.Listener{}
	for _, name := range []string{"EXPORTER", "PROMETHEUS", "ALERTMANAGER"} {
		var listener net.Listener
		for port := lowestPort + os.Getpid()%900; listener == nil; port++ {
			var err error
			if listener, err = new(net.ListenConfig).Listen(t.Context(), "tcp", fmt.Sprint("127.0.0.1:", port)); port == lowestPort+999 {
				harness.Must(t, err)
			}
		}
		t.Cleanup(func() { _ = listener.Close() })
		ports[name] = listener
		_, port, _ := net.SplitHostPort(listener.Addr().String())
		run.Env = append(run.Env, name+"_PORT="+port)
	}
	return run, ports
}

func TestTheStackDeliversAnAlertAndStopsCleanly(t *testing.T) {
	t.Parallel()
	run, ports := stack(t, 21000)
	for _, listener := range ports {
		harness.Must(t, listener.Close())
	}
	spans := writeTemp(t, "")
	run.Env = append(run.Env, "SPANS="+spans)
	process, err := harness.StartProcess(run)
	harness.Must(t, err)
	harness.Eventually(t, func() error {
		alerts, err := harness.Fetch(t.Context(), "http://"+ports["ALERTMANAGER"].Addr().String()+"/api/v2/alerts")
		if !strings.Contains(alerts, "State deferred, cause cpu") {
			return errors.Join(err, errors.New("no deferred resize among "+alerts+process.Log()))
		}
		return nil
	})
	harness.Must(t, process.Stop())
	expect(t, "the file begins with a span", strings.HasPrefix(read(t, spans), "{"), true)
	for name, listener := range ports {
		if _, err := harness.Fetch(t.Context(), "http://"+listener.Addr().String()); err == nil {
			t.Errorf("%s still answers", name)
		}
	}
}

func TestTheStackNamesATakenPort(t *testing.T) {
	t.Parallel()
	run, ports := stack(t, 22000)
	harness.Must(t, errors.Join(ports["EXPORTER"].Close(), ports["ALERTMANAGER"].Close()))
	if result := harness.RunCommand(t, run); result.ExitCode != 1 || !strings.Contains(result.Stderr, "PROMETHEUS_PORT") {
		t.Errorf("want exit 1 and the variable to set; got %+v", result)
	}
}

func TestTheWalkthroughsStackLeavesTheDemoItsPort(t *testing.T) {
	port := regexp.MustCompile(`EXPORTER_PORT:-(\d+)`).FindStringSubmatch(read(t, root+"deploy/stack/run.sh"))[1]
	expect(t, "the README's demo has the stack's port", strings.Contains(read(t, root+"README.md"), "127.0.0.1:"+port), false)
	expect(t, "the walkthrough asks the stack", strings.Contains(read(t, root+"docs/walkthrough.md"), "127.0.0.1:"+port), true)
}
