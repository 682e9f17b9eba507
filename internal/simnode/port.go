package simnode

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"sigs.k8s.io/yaml"
)

// The files that tell the kubelet's configuration.
const (
	ConfigFile      = KubeletRoot + "/config.yaml"
	CertificateFile = KubeletRoot + "/pki/kubelet.crt"
)

// DefaultConfig is the configuration of a kubelet on DefaultMachine.
const DefaultConfig = `apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
cpuManagerPolicy: static
reservedSystemCPUs: 0-1
memoryManagerPolicy: Static
kubeReserved: {memory: 924Mi}
reservedMemory: [{numaNode: 0, limits: {memory: 1Gi}}]
topologyManagerPolicy: single-numa-node
`

// Port is a kubelet's HTTPS port, on loopback.
type Port struct {
	URL string
	// Certificate is in PEM. It is self-signed, and for one host name or address alone, as a kubelet's own is.
	Certificate []byte

	// Close drops every connection and refuses new ones.
	Close func() error
}

// StartPort serves a handler under a new certificate that ends at the given time.
func StartPort(hostName string, notAfter time.Time, handler http.Handler) (*Port, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, fmt.Errorf("making the stand-in kubelet's key: %w", err)
	}
	template := &x509.Certificate{DNSNames: []string{hostName}, NotBefore: notAfter.AddDate(-2, 0, 0), NotAfter: notAfter}
	if ip := net.ParseIP(hostName); ip != nil {
		template.DNSNames = nil
		template.IPAddresses = []net.IP{ip}
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, fmt.Errorf("making the stand-in kubelet's certificate: %w", err)
	}
	secure := &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}}
	address, stop, err := serveHTTP(anyLoopbackPort, secure, handler)
	if err != nil {
		return nil, fmt.Errorf("opening the stand-in kubelet's port: %w", err)
	}
	return &Port{URL: "https://" + address, Certificate: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), Close: stop}, nil
}

// ServeConfig opens a port whose /configz answers with a KubeletConfiguration, given in YAML, and puts its certificate in the
// kubelet's root. The caller closes it.
func (n *Node) ServeConfig(configuration string) (*Port, error) {
	running, err := yaml.YAMLToJSON([]byte(configuration))
	if err != nil {
		return nil, fmt.Errorf("reading the stand-in kubelet's configuration: %w", err)
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /configz", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `{"kubeletconfig":%s}`, running) // an error means that the client has gone
	})
	port, err := StartPort(n.Name(), time.Now().AddDate(1, 0, 0), routes)
	if err != nil {
		return nil, err
	}
	if err := n.WriteFile(CertificateFile, port.Certificate); err != nil {
		return nil, errors.Join(err, port.Close())
	}
	return port, nil
}
