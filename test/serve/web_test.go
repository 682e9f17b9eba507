package serve

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"

	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

func TestTLSAndAPasswordGuardEveryRoute(t *testing.T) {
	t.Parallel()
	// This server only lends its certificate, and a client that trusts it.
	lender := httptest.NewTLSServer(http.NotFoundHandler())
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	harness.Must(t, err)
	hash, err := bcrypt.GenerateFromPassword([]byte("s3cret"), bcrypt.MinCost)
	harness.Must(t, err)
	config := filepath.Join(t.TempDir(), "web.yaml")
	harness.Must(t, os.WriteFile(config, fmt.Appendf(nil, "tls_server_config: {cert: %q, key: %q}\nbasic_auth_users: {prometheus: %q}\n",
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), hash), 0o600))
	exporter := harness.Launch(t, harness.Command(t, stuckNode(t), "--web.config.file="+config))

	for _, route := range []string{"/readyz", "/healthz", "/metrics", "/snapshot.json", "/"} {
		for password, want := range map[string]int{"s3cret": http.StatusOK, "guess": http.StatusUnauthorized} {
			harness.Eventually(t, func() error {
				response, err := lender.Client().Get("https://prometheus:" + password + "@" + exporter.Address + route)
				if err != nil {
					return err
				}
				if response.StatusCode != want {
					err = fmt.Errorf("%s with the password %s gave %s", route, password, response.Status)
				}
				return errors.Join(err, response.Body.Close())
			})
		}
	}
}

func TestAClientThatAcceptsAnythingGetsPlainText(t *testing.T) {
	t.Parallel()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, harness.Start(t, nil).URL+"/metrics", http.NoBody)
	harness.Must(t, err)
	request.Header.Set("Accept", "*/*")
	response, err := http.DefaultClient.Do(request)
	harness.Must(t, err)
	defer response.Body.Close()
	if got := response.Header.Get("Content-Type"); !strings.HasPrefix(got, "text/plain") {
		t.Errorf("got %s", got)
	}
}

func TestItIsAliveButNotReadyUntilEverySourceHasAnswered(t *testing.T) {
	t.Parallel()
	node := stuckNode(t)
	held, release := context.WithCancel(t.Context())
	defer release()
	node.SetFault(func(context.Context) error { <-held.Done(); return nil }, simnode.List)
	exporter := harness.Launch(t, harness.Command(t, node, "--poll.timeout=1h"))

	exporter.Get(t, "/healthz")
	harness.Must(t, exporter.Scrape(t).ExpectNone("podresources_source_up"))
	for _, route := range []string{"/readyz", "/snapshot.json"} {
		_, err := harness.Fetch(t.Context(), exporter.URL+route)
		if refusal, refused := errors.AsType[*harness.StatusError](err); !refused || refusal.Code != http.StatusServiceUnavailable {
			t.Errorf("%s gave %v, want a 503", route, err)
		}
	}
	release()
	exporter.WaitFor(t, 1, "podresources_source_up", "source=podresources")
	exporter.Get(t, "/readyz")
}

func TestSIGTERMDoesNotWaitForAHungKubelet(t *testing.T) {
	t.Parallel()
	node := stuckNode(t)
	node.SetFault(simnode.Hang, simnode.List)
	exporter := harness.Launch(t, harness.Command(t, node, "--poll.timeout=1h"))
	harness.Eventually(t, func() error {
		if node.Calls().List == 0 {
			return errors.New("no call is under way")
		}
		return nil
	})
	harness.Must(t, exporter.Stop())
}
