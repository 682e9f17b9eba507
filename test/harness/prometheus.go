package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	promapi "github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/podresources/podresources-exporter/test/harness/repo"
)

const (
	serverPatience = 3 * time.Minute
	serverPoll     = 100 * time.Millisecond
)

// Program returns the path of the first of names that is on PATH. With none, it skips the test, or fails it where
// CI is set, so that CI cannot pass by skipping.
func Program(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	missing := fmt.Sprintf("this test needs %s on PATH", strings.Join(names, " or "))
	if os.Getenv("CI") != "" {
		t.Fatal(missing)
	}
	t.Skip(missing)
	return ""
}

// Prometheus is a real server on loopback that lives as long as its test.
type Prometheus struct {
	// API is for what the methods do not cover, such as exemplars, targets and alerts.
	API promv1.API
	URL string
}

// ScrapeConfig returns a configuration that scrapes each host:port every second, as the job podresources-exporter.
// Other top-level keys, such as rule_files, can be appended.
func ScrapeConfig(addresses ...string) string {
	targets, _ := json.Marshal(addresses) // Strings always encode.
	return fmt.Sprintf(`global: {scrape_interval: 1s, evaluation_interval: 1s}
scrape_configs:
- job_name: podresources-exporter
  honor_labels: true
  static_configs: [{targets: %s}]
`, targets)
}

// StartPrometheus runs Prometheus, with exemplar storage on, and returns once it answers queries.
func StartPrometheus(t testing.TB, config string, flags ...string) *Prometheus {
	t.Helper()
	url := startServer(t, Program(t, "prometheus"), config,
		append([]string{"--storage.tsdb.path=data", "--enable-feature=exemplar-storage"}, flags...))
	client, err := promapi.NewClient(promapi.Config{Address: url})
	if err != nil {
		t.Fatal(err)
	}
	return &Prometheus{API: promv1.NewAPI(client), URL: url}
}

// StartAlertmanager runs an Alertmanager with our routes, which notifies nobody, and returns its URL.
func StartAlertmanager(t testing.TB) string {
	t.Helper()
	root, err := repo.Root()
	Must(t, err)
	config, err := os.ReadFile(filepath.Join(root, "deploy/prometheus/alertmanager.yaml"))
	Must(t, err)
	return startServer(t, Program(t, "alertmanager", "prometheus-alertmanager"), string(config),
		[]string{"--storage.path=data", "--cluster.listen-address="})
}

// Query returns the present value of an expression that gives an instant vector.
func (p *Prometheus) Query(t testing.TB, expr string) model.Vector {
	t.Helper()
	value, _, _, err := p.API.Query(t.Context(), expr, time.Time{})
	vector, isVector := value.(model.Vector)
	if err != nil || !isVector {
		t.Fatalf("query %s gave %T, error %v; want a vector", expr, value, err)
	}
	return vector
}

// QueryRange returns an expression's values from start until now.
func (p *Prometheus) QueryRange(t testing.TB, expr string, start time.Time, step time.Duration) model.Matrix {
	t.Helper()
	value, _, _, err := p.API.QueryRange(t.Context(), expr, promv1.Range{Start: start, End: time.Now(), Step: step})
	matrix, isMatrix := value.(model.Matrix)
	if err != nil || !isMatrix {
		t.Fatalf("range query %s gave %T, error %v; want a matrix", expr, value, err)
	}
	return matrix
}

// WaitFor returns the first result of an expression that is not empty.
func (p *Prometheus) WaitFor(t testing.TB, expr string) model.Vector {
	t.Helper()
	return p.WaitUntil(t, expr, func(result model.Vector) bool { return len(result) > 0 })
}

// WaitForNone returns once an expression gives nothing.
func (p *Prometheus) WaitForNone(t testing.TB, expr string) {
	t.Helper()
	p.WaitUntil(t, expr, func(result model.Vector) bool { return len(result) == 0 })
}

// WaitUntil returns the first result of an expression that accept takes.
func (p *Prometheus) WaitUntil(t testing.TB, expr string, accept func(model.Vector) bool) model.Vector {
	t.Helper()
	var result model.Vector
	err := wait.PollUntilContextTimeout(t.Context(), serverPoll, serverPatience, true, func(context.Context) (bool, error) {
		result = p.Query(t, expr)
		return accept(result), nil
	})
	if err != nil {
		t.Fatalf("waiting on %s: %v; its last result was:\n%v", expr, err, result)
	}
	return result
}

// startServer lets the kernel pick the port and reads it from the log, so that parallel tests cannot race for one.
func startServer(t testing.TB, program, config string, flags []string) (url string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "config.yml"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	log, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		t.Fatal(err)
	}
	server := exec.CommandContext(t.Context(), program,
		append([]string{"--config.file=config.yml", "--web.listen-address=127.0.0.1:0"}, flags...)...)
	server.Dir, server.Stdout, server.Stderr = dir, log, log
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	running, exited := context.WithCancelCause(context.Background())
	go func() { exited(server.Wait()) }()
	t.Cleanup(func() {
		<-running.Done()
		_ = log.Close()
	})

	listening := regexp.MustCompile(`msg="Listening on".* address=(127\.0\.0\.1:\d+)\s`)
	var logged []byte
	err = wait.PollUntilContextTimeout(running, serverPoll, serverPatience, true, func(ctx context.Context) (bool, error) {
		logged, _ = os.ReadFile(log.Name())
		match := listening.FindSubmatch(logged)
		if match == nil {
			return false, nil
		}
		url = "http://" + string(match[1])
		return serverIsReady(ctx, url), nil
	})
	if err != nil {
		logged, _ = os.ReadFile(log.Name())
		t.Fatalf("%s did not become ready: %v\n%s", program, err, logged)
	}
	return url
}

func serverIsReady(ctx context.Context, url string) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url+"/-/ready", nil)
	if err != nil {
		return false
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	_ = response.Body.Close()
	return response.StatusCode == http.StatusOK
}
