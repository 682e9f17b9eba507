package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/simnode"
)

// Exporter is the real binary, serving on loopback. It is stopped when its test ends, which fails unless it exits with 0.
type Exporter struct {
	*Process
	// Address is its host:port, and URL that with "http://".
	Address, URL string
}

// Start runs the binary as Command sets it up, and returns once it is ready.
func Start(t testing.TB, node *simnode.Node, flags ...string) *Exporter {
	t.Helper()
	return StartWithEnv(t, node, nil, flags...)
}

// StartWithEnv is Start with variables, each as "NAME=value".
func StartWithEnv(t testing.TB, node *simnode.Node, env []string, flags ...string) *Exporter {
	t.Helper()
	command := Command(t, node, flags...)
	command.Env = append(command.Env, env...)
	e := Launch(t, command)
	Must(t, Await(e.running, func() error {
		_, err := Fetch(t.Context(), e.URL+"/readyz")
		return err
	}))
	return e
}

// Launch returns as soon as the binary listens, for a test of readiness or of TLS.
func Launch(t testing.TB, command *exec.Cmd) *Exporter {
	t.Helper()
	command.Args = withDefaults(command.Args, "--web.listen-address=127.0.0.1:0")
	process, err := StartProcess(command)
	Must(t, err)
	t.Cleanup(func() {
		if err := process.Stop(); err != nil {
			t.Errorf("stopping the exporter: %v", err)
		}
		if t.Failed() {
			t.Logf("the exporter's log:\n%s", process.Log())
		}
	})
	address, err := process.AwaitAddress()
	Must(t, err)
	return &Exporter{Process: process, Address: address, URL: "http://" + address}
}

// Get returns the body at a path, and fails the test unless the status is 200.
func (e *Exporter) Get(t testing.TB, path string) string {
	t.Helper()
	body, err := Fetch(t.Context(), e.URL+path)
	Must(t, err)
	return body
}

// Scrape reads /metrics, and fails the test unless it is well formed.
func (e *Exporter) Scrape(t testing.TB) Metrics {
	t.Helper()
	metrics, err := ParseMetrics(e.Get(t, "/metrics"))
	Must(t, err)
	return metrics
}

// WaitFor scrapes until a series that Metrics.Select finds has the wanted value, and returns that scrape.
func (e *Exporter) WaitFor(t testing.TB, want float64, name string, labels ...string) (metrics Metrics) {
	t.Helper()
	Eventually(t, func() error {
		metrics = e.Scrape(t)
		return metrics.Expect(want, name, labels...)
	})
	return metrics
}

// Snapshot reads /snapshot.json.
func (e *Exporter) Snapshot(t testing.TB) *snapshot.Snapshot {
	t.Helper()
	taken := &snapshot.Snapshot{State: &snapshot.State{}}
	Must(t, json.Unmarshal([]byte(e.Get(t, "/snapshot.json")), taken))
	return taken
}

// StatusError is a response other than 200.
type StatusError struct {
	URL, Body string
	Code      int
}

func (e *StatusError) Error() string { return fmt.Sprintf("%s answered %d: %s", e.URL, e.Code, e.Body) }

// Fetch returns the body at url, or a *StatusError. It keeps no connection, so it leaves no goroutine behind.
func Fetch(ctx context.Context, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return "", err
	}
	client := http.Client{Timeout: Patience, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = &StatusError{URL: url, Code: response.StatusCode, Body: string(body)}
	}
	return string(body), err
}
