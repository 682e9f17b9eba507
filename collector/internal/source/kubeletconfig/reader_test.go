package kubeletconfig

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/kubelet/startup"
	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

const nodeName = "node-a"

// kubelet is a port that keeps the credentials of each request, and a Reader of it.
type kubelet struct {
	*Reader
	port      *simnode.Port
	clock     *clocktesting.FakeClock
	started   time.Time
	addresses []string

	mu     sync.Mutex
	answer http.HandlerFunc
	tokens []string
}

func startKubelet(t *testing.T, hostName string, validFor time.Duration) *kubelet {
	t.Helper()
	k := &kubelet{clock: clocktesting.NewFakeClock(time.Now()), started: time.Now(), answer: answerWith(http.StatusOK, staticReply)}
	var err error
	k.port, err = simnode.StartPort(hostName, time.Now().Add(validFor), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		k.mu.Lock()
		k.tokens = append(k.tokens, r.Header.Get("Authorization"))
		answer := k.answer
		k.mu.Unlock()
		answer(w, r)
	}))
	harness.Must(t, err)
	t.Cleanup(func() { harness.Must(t, k.port.Close()) })
	k.Reader = &Reader{
		KubeletRoot: t.TempDir(), ReadsFile: true, Clock: k.clock,
		Port: &Port{URL: k.port.URL, NodeName: nodeName, Credentials: rest.Config{BearerToken: "token"}},
	}
	harness.Must(t, os.Mkdir(filepath.Join(k.KubeletRoot, "pki"), 0o700))
	k.write(t, "pki/kubelet.crt", string(k.port.Certificate))
	return k
}

func (k *kubelet) write(t *testing.T, name, text string) {
	t.Helper()
	harness.Must(t, os.WriteFile(filepath.Join(k.KubeletRoot, name), []byte(text), 0o600))
}

func (k *kubelet) setAnswer(answer http.HandlerFunc) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.answer = answer
}

func (k *kubelet) received() []string {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Clone(k.tokens)
}

func (k *kubelet) read(t *testing.T) *polldata.Config {
	t.Helper()
	config, _ := k.Read(t.Context(), k.started, k.addresses)
	return config
}

func answerWith(code int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(code)
		_, _ = w.Write([]byte(body))
	}
}

func TestOnlyAVerifiedPortGetsTheToken(t *testing.T) {
	other := startKubelet(t, nodeName, time.Hour)
	for name, c := range map[string]struct {
		hostName     string
		validFor     time.Duration
		file, ca     string
		insecure     bool
		wantsFailure string
	}{
		"its own certificate":               {nodeName, time.Hour, "own", "", false, ""},
		"its own, beside a CA":              {nodeName, time.Hour, "own", "other", false, ""},
		"the cluster's CA":                  {nodeName, time.Hour, "", "own", false, ""},
		"nothing to verify it with":         {nodeName, time.Hour, "", "", false, "vouches"},
		"another certificate":               {nodeName, time.Hour, "other", "other", false, "vouches"},
		"a kubeconfig that skips the check": {nodeName, time.Hour, "other", "", true, "vouches"},
		"another node of the cluster":       {"node-b", time.Hour, "", "own", false, "is not for the name node-a"},
		"an expired certificate":            {nodeName, -time.Hour, "own", "", false, "has expired"},
	} {
		k := startKubelet(t, c.hostName, c.validFor)
		certificates := map[string][]byte{"own": k.port.Certificate, "other": other.port.Certificate}
		k.write(t, "pki/kubelet.crt", string(certificates[c.file]))
		k.Port.Credentials.CAData, k.Port.Credentials.Insecure = certificates[c.ca], c.insecure
		config, failure := k.Read(t.Context(), k.started, k.addresses)
		if c.wantsFailure == "" && (failure != nil || config.Running.TopologyPolicy != "restricted" || !slices.Equal(k.received(), []string{"Bearer token"})) {
			t.Errorf("%s: got %v after %q", name, failure, k.received())
		}
		if c.wantsFailure != "" && (failure == nil || !strings.Contains(failure.Message, c.wantsFailure) || len(k.received()) > 0) {
			t.Errorf("%s: got %v after %q, want %q and no request", name, failure, k.received(), c.wantsFailure)
		}
	}
}

func TestACertificateForAnAddressOfTheNodeWillDo(t *testing.T) {
	other := startKubelet(t, nodeName, time.Hour)
	for name, c := range map[string]struct {
		isFor        string
		isTrusted    bool
		wantsFailure string
	}{
		"its DNS name":         {"ip-10-0-0-5.internal", true, ""},
		"its IP address":       {"10.0.0.5", true, ""},
		"another node's":       {"10.0.0.6", true, "nor for a known address"},
		"the URL's host alone": {"127.0.0.1", true, "nor for a known address"},
		"from an untrusted CA": {"10.0.0.5", false, "vouches"},
	} {
		k := startKubelet(t, c.isFor, time.Hour)
		k.write(t, "pki/kubelet.crt", "")
		k.Port.Credentials.CAData = other.port.Certificate
		if c.isTrusted {
			k.Port.Credentials.CAData = k.port.Certificate
		}
		if k.read(t).PortFailure == nil {
			t.Errorf("%s: it was taken before the Node's addresses were known", name)
		}
		k.addresses = []string{"ip-10-0-0-5.internal", "10.0.0.5"}
		k.expect(t, name, c.wantsFailure)
	}
}

// expect takes a part of the port's failure, which must have kept the token back, or nothing for an answer.
func (k *kubelet) expect(t *testing.T, name, wantsFailure string) {
	t.Helper()
	failure := k.read(t).PortFailure
	if wantsFailure == "" && (failure != nil || len(k.received()) != 1) {
		t.Errorf("%s: got %v after %q", name, failure, k.received())
	}
	if wantsFailure != "" && (failure == nil || !strings.Contains(failure.Message, wantsFailure) || len(k.received()) > 0) {
		t.Errorf("%s: got %v after %q, want %q and no request", name, failure, k.received(), wantsFailure)
	}
}

func TestTheCAFileIsReadForEachRequest(t *testing.T) {
	other := startKubelet(t, nodeName, time.Hour)
	k := startKubelet(t, nodeName, time.Hour)
	k.write(t, "pki/kubelet.crt", "")
	k.Port.CAFile = filepath.Join(k.KubeletRoot, "ca.crt")
	k.expect(t, "no file", "--kubelet.ca-file cannot be read")
	for _, c := range []struct{ name, file, wantsFailure string }{
		{"no PEM", canary, "--kubelet.ca-file has no certificate"},
		{"another CA", string(other.port.Certificate), "vouches"},
		{"rotated", string(other.port.Certificate) + string(k.port.Certificate), ""},
	} {
		k.write(t, "ca.crt", c.file)
		k.clock.Step(lastRetry)
		k.expect(t, c.name, c.wantsFailure)
	}
}

func TestABadAnswerIsNamedAndLosesNothingOfTheFile(t *testing.T) {
	for want, answer := range map[string]http.HandlerFunc{
		"gave 307 Temporary Redirect":   http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect).ServeHTTP,
		"grant get on nodes/configz":    answerWith(http.StatusForbidden, canary),
		"authentication.webhook":        answerWith(http.StatusUnauthorized, canary),
		"enableDebuggingHandlers":       answerWith(http.StatusMethodNotAllowed, canary),
		"not a KubeletConfiguration":    answerWith(http.StatusOK, `{"`+canary+`":{}}`),
		"not a short, plain word":       answerWith(http.StatusOK, `{"kubeletconfig":{"cpuManagerPolicy":"\u001b[2J`+canary+`"}}`),
		"larger than the limit of 256 ": answerWith(http.StatusOK, staticReply+strings.Repeat(" ", maxReplySize)),
		"no whole reply":                func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		k := startKubelet(t, nodeName, time.Hour)
		k.write(t, "config.yaml", staticFile)
		k.setAnswer(answer)
		config, failure := k.Read(t.Context(), k.started, k.addresses)
		if failure == nil || !strings.Contains(failure.Error(), want) || config.Running != nil || len(k.received()) != 1 {
			t.Errorf("got %v after %d requests, want %q after one", failure, len(k.received()), want)
		}
		if config.File.Settings[startup.CPUPolicy] != "static" || strings.Contains(fmt.Sprint(failure, *config), canary) {
			t.Errorf("%s: got %v with %+v", want, failure, *config)
		}
	}
}

func TestAPortThatHangsIsGivenUpBeforeThePollIs(t *testing.T) {
	k := startKubelet(t, nodeName, time.Hour)
	k.setAnswer(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, failure := k.Read(ctx, k.started, k.addresses); failure == nil || !strings.Contains(failure.Message, "no answer in time") {
		t.Errorf("got %v", failure)
	}
}

func TestThePortIsAskedAtEachStartHourlyAndWithBackoff(t *testing.T) {
	k := startKubelet(t, nodeName, time.Hour)
	requestsIn := func(period time.Duration) int {
		before := len(k.received())
		for end := k.clock.Now().Add(period); k.clock.Now().Before(end); k.clock.Step(5 * time.Second) {
			k.read(t)
		}
		return len(k.received()) - before
	}
	first := k.read(t)
	if got := requestsIn(90 * time.Minute); got != 1 || k.read(t) != first {
		t.Errorf("a steady kubelet got %d more requests in 90 minutes, or its reading changed", got)
	}
	k.started = time.Time{}
	if got := requestsIn(2 * time.Hour); got != 0 || k.read(t).Running == nil {
		t.Errorf("a kubelet that is down got %d requests, or its configuration was forgotten", got)
	}
	k.started = k.clock.Now()
	k.setAnswer(answerWith(http.StatusForbidden, ""))
	// At 0, 5, 15, 35, 75, 155, 315 and 635 seconds, and then every 600.
	if got := requestsIn(time.Hour); got != 12 || k.read(t).Running != nil {
		t.Errorf("a new kubelet that refuses got %d requests in an hour, or the old one's answer stands", got)
	}
	k.started = k.clock.Now()
	k.setAnswer(answerWith(http.StatusOK, `{"kubeletconfig":{}}`))
	if config := k.read(t); config.PortFailure != nil || config.Running.CPUPolicy != "none" {
		t.Errorf("after a restart, got %+v", config)
	}
}

func TestAFileThatCannotBeReadKeepsItsLastSettings(t *testing.T) {
	k := startKubelet(t, nodeName, time.Hour)
	k.write(t, "config.yaml", staticFile)
	k.read(t)
	for _, c := range [][2]string{{"", "not a KubeletConfiguration"}, {fileHead + strings.Repeat("#", maxFileSize), "larger than the limit of 64 KiB"}} {
		text, want := c[0], c[1]
		k.write(t, "config.yaml", text)
		if file := k.read(t).File; !strings.Contains(file.Problem, want) || file.Settings[startup.CPUPolicy] != "static" || !file.StopsTheKubelet() {
			t.Errorf("got %+v, want %q", file, want)
		}
	}
	k.write(t, "config.yaml", staticFile)
	if file := k.read(t).File; file.Problem != "" || file.StopsTheKubelet() {
		t.Errorf("once it is mended, got %+v", file)
	}
}

func TestOnlyAPlainHTTPSAddressIsTaken(t *testing.T) {
	for text, want := range map[string]string{
		"https://[10.0.0.5]:10250": "https://10.0.0.5:10250", "https://[fd00::5]:10250": "https://[fd00::5]:10250", "HTTPS://node-a:10250/": "https://node-a:10250",
		"http://10.0.0.5:10255": "", "10.0.0.5:10250": "", "https://10.0.0.5": "", "https://[]:10250": "", "https://:10250": "", "https://[$(HOST_IP)]:10250": "",
		"https://10.0.0.5:10250/pods": "", "https://10.0.0.5:10250?a": "", "https://me:" + canary + "@10.0.0.5:10250": "",
	} {
		if got, err := ParseURL(text); got != want || (err == nil) != (want != "") || strings.Contains(fmt.Sprint(err), canary) {
			t.Errorf("%s gives %q (%v), want %q", text, got, err, want)
		}
	}
}
