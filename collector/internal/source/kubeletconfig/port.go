package kubeletconfig

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"k8s.io/client-go/rest"

	"github.com/podresources/podresources-exporter/collector/apiserver"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/kubelet/startup"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	// maxReplySize is some eighty times a usual reply.
	maxReplySize = 256 << 10
	// maxCAFileSize is the most that a ConfigMap holds.
	maxCAFileSize = 1 << 20
)

// ParseURL returns the address of a kubelet's port in its plain form. It takes an IPv4 address in brackets, so that one
// template serves both families. Its error does not quote the text, which may hold a password.
func ParseURL(text string) (string, error) {
	parsed, err := url.Parse(regexp.MustCompile(`//\[([\d.]+)\]`).ReplaceAllString(text, "//$1"))
	if err != nil || parsed.Hostname() == "" || parsed.Port() == "" || !strings.EqualFold(strings.TrimSuffix(parsed.String(), "/"), "https://"+parsed.Host) {
		return "", errors.New("--kubelet.url must be https://HOST:PORT and nothing more, such as https://10.0.0.5:10250")
	}
	return "https://" + parsed.Host, nil
}

// Port is the kubelet's HTTPS port.
type Port struct {
	// URL comes from ParseURL. The certificate must be for NodeName, or for an address of that Node.
	URL, NodeName string
	// Credentials are the API server's, with the cluster's CA. Without any, the request is anonymous.
	Credentials rest.Config
	// CAFile has more CAs to trust, unless it is empty. It is read for each request, as they rotate.
	CAFile string
}

// get asks for the running configuration. It also trusts the kubelet's own certificate, which may be empty.
func (p *Port) get(ctx context.Context, ownCertificate []byte, addresses []string) (*snapshot.KubeletConfig, startup.Settings, *snapshot.Failure) {
	authorities, failure := p.readCAFile()
	if failure != nil {
		return nil, nil, failure
	}
	trusted := slices.Concat(ownCertificate, []byte("\n"), authorities)
	response, err := p.request(ctx, p.NodeName, trusted)
	// A certificate that a CA signs has the Node's addresses, which can lack its name. The second try verifies it in full.
	if mismatch, isMismatch := errors.AsType[x509.HostnameError](err); isMismatch {
		isInCertificate := func(address string) bool { return mismatch.Certificate.VerifyHostname(address) == nil }
		if i := slices.IndexFunc(addresses, isInCertificate); i >= 0 {
			response, err = p.request(ctx, addresses[i], trusted)
		}
	}
	if err != nil {
		return nil, nil, p.connectionFailure(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, nil, p.statusFailure(response.StatusCode)
	}
	data, err := input.ReadAll(response.Body, maxReplySize)
	if err != nil {
		return nil, nil, p.connectionFailure(err)
	}
	config, settings, err := decodeReply(data)
	if err != nil {
		return nil, nil, p.failure(snapshot.ReasonInvalid, "the reply cannot be used: "+err.Error(), addressRemedy)
	}
	return config, settings, nil
}

func (p *Port) readCAFile() ([]byte, *snapshot.Failure) {
	if p.CAFile == "" {
		return nil, nil
	}
	const remedy = "put the certificates of the CA that signs the kubelets' there, in PEM; the chart mounts the ConfigMap kubelet.caConfigMap"
	data, err := input.ReadFile(p.CAFile, maxCAFileSize)
	if err != nil {
		return nil, p.failure(snapshot.ReasonInvalid, "--kubelet.ca-file cannot be read: "+input.Cause(err).Error(), remedy)
	}
	if !x509.NewCertPool().AppendCertsFromPEM(data) {
		return nil, p.failure(snapshot.ReasonInvalid, "--kubelet.ca-file has no certificate", remedy)
	}
	return data, nil
}

// request asks for /configz, if the port's certificate is for a name or an address.
func (p *Port) request(ctx context.Context, serverName string, trusted []byte) (*http.Response, error) {
	transport, err := p.transport(serverName, trusted)
	if err != nil {
		return nil, p.failure(snapshot.ReasonInvalid, "the credentials cannot be used: "+err.Error(), "correct --kubeconfig")
	}
	request, err := http.NewRequestWithContext(apiserver.Quiet(ctx), http.MethodGet, p.URL+"/configz", nil)
	if err != nil {
		return nil, err
	}
	// Unlike a client, a transport follows no redirect, which could take the token elsewhere.
	return transport.RoundTrip(request)
}

// transport sends the credentials only once the certificate is verified, whatever a kubeconfig says of the API server's.
// It never uses a proxy or the system's CAs, and keeps no connection.
func (p *Port) transport(serverName string, trusted []byte) (http.RoundTripper, error) {
	credentials := p.Credentials
	credentials.Insecure = false
	credentials.ServerName = serverName
	credentials.NextProtos = nil
	// A kubelet takes no password.
	credentials.Username = ""
	credentials.Password = ""
	tlsConfig, err := rest.TLSConfigFor(&credentials)
	if err != nil {
		return nil, err
	}
	if tlsConfig.RootCAs == nil {
		tlsConfig.RootCAs = x509.NewCertPool()
	}
	tlsConfig.RootCAs.AppendCertsFromPEM(trusted)
	return rest.HTTPWrappersForConfig(&credentials, &http.Transport{
		TLSClientConfig: tlsConfig, DisableKeepAlives: true, DisableCompression: true, MaxResponseHeaderBytes: 32 << 10,
	})
}

const addressRemedy = "check that --kubelet.url is this node's kubelet, and that no network policy or firewall is in the way"

func (p *Port) failure(reason snapshot.Reason, problem, remedy string) *snapshot.Failure {
	return &snapshot.Failure{Reason: reason, Message: p.URL + ": " + problem, Remedy: remedy}
}

// connectionFailure uses its own words, since the library's can quote the reply.
func (p *Port) connectionFailure(err error) *snapshot.Failure {
	if failure, isWorded := errors.AsType[*snapshot.Failure](err); isWorded {
		return failure
	}
	invalid, _ := errors.AsType[x509.CertificateInvalidError](err)
	switch {
	case invalid.Reason == x509.Expired:
		return p.failure(snapshot.ReasonDenied, "its certificate has expired, or is not valid yet",
			"check the node's clock; a kubelet renews its own certificate only if it starts without pki/kubelet.crt and pki/kubelet.key")
	case errors.As(err, new(x509.HostnameError)):
		return p.failure(snapshot.ReasonDenied, "its certificate is not for the name "+p.NodeName+", nor for a known address of that Node",
			"check that --kubelet.url is this node's kubelet; the addresses are known only with the apiserver pod source and permission to get nodes")
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return p.failure(snapshot.ReasonDenied, "none of the cluster's CA, --kubelet.ca-file and pki/kubelet.crt in the kubelet's root vouches for its certificate",
			"check that --kubelet.url is this node's kubelet; give --kubelet.ca-file where another CA signs it, as on OpenShift; a relay offers pki/kubelet.crt with -kubelet-config")
	case errors.As(err, new(input.TooLargeError)):
		return p.failure(snapshot.ReasonTooLarge, "the reply is "+err.Error(), addressRemedy)
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, os.ErrDeadlineExceeded):
		return p.failure(snapshot.ReasonTimeout, "no answer in time", addressRemedy)
	case errors.As(err, new(*net.OpError)):
		return p.failure(snapshot.ReasonUnavailable, input.Cause(err).Error(), addressRemedy)
	default:
		return p.failure(snapshot.ReasonUnavailable, "it gave no whole reply over HTTPS", addressRemedy)
	}
}

func (p *Port) statusFailure(code int) *snapshot.Failure {
	problem := fmt.Sprintf("/configz gave %d %s", code, http.StatusText(code))
	switch code {
	case http.StatusUnauthorized:
		return p.failure(snapshot.ReasonDenied, problem, "check that the exporter has a token, and that the kubelet has authentication.webhook on")
	case http.StatusForbidden:
		return p.failure(snapshot.ReasonDenied, problem, "grant get on nodes/configz, which a kubelet honours from Kubernetes 1.33")
	case http.StatusNotFound, http.StatusMethodNotAllowed:
		return p.failure(snapshot.ReasonAbsent, problem, "the kubelet serves it only with enableDebuggingHandlers on")
	default:
		return p.failure(snapshot.ReasonUnavailable, problem, addressRemedy)
	}
}
