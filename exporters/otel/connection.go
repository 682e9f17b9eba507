package otel

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
)

// checkConnection finds the settings with which the SDK would carry on, and send spans or headers less safely than was
// asked: to another host, or without a certificate. Its errors quote no value, as those can hold secrets.
func checkConnection() error {
	return errors.Join(checkEndpoint(), checkAuthority(otlpVariable("CERTIFICATE")), checkClientCertificate(), checkTLSIsUsed())
}

func checkEndpoint() error {
	for _, v := range otlpVariants("ENDPOINT") {
		if endpoint, err := url.Parse(v.value()); err != nil || endpoint.User != nil {
			return fmt.Errorf("%s is not a URL such as http://collector:4318, or has a password, which belongs in OTEL_EXPORTER_OTLP_HEADERS", v)
		}
	}
	return nil
}

func checkAuthority(v variable) error {
	pem, err := readFileNamedBy(v)
	if err == nil && v.isSet() && !x509.NewCertPool().AppendCertsFromPEM(pem) {
		return fmt.Errorf("%s names a file with no certificate in it; set it to the path of a PEM file", v)
	}
	return err
}

// checkClientCertificate checks both variants, since the SDK never pairs a certificate of one with a key of the other.
func checkClientCertificate() error {
	keys := otlpVariants("CLIENT_KEY")
	for i, certificate := range otlpVariants("CLIENT_CERTIFICATE") {
		key := keys[i]
		if certificate.isSet() != key.isSet() {
			return fmt.Errorf("only one of %s and %s is set; set both or neither", certificate, key)
		}
		if !certificate.isSet() {
			continue
		}
		certificatePEM, certificateErr := readFileNamedBy(certificate)
		keyPEM, keyErr := readFileNamedBy(key)
		if err := errors.Join(certificateErr, keyErr); err != nil {
			return err
		}
		if _, err := tls.X509KeyPair(certificatePEM, keyPEM); err != nil {
			return fmt.Errorf("%s and %s do not name a PEM certificate and its key: %w", certificate, key, err)
		}
	}
	return nil
}

// readFileNamedBy leaves the path out of its error, in case the variable holds the key itself.
func readFileNamedBy(v variable) ([]byte, error) {
	if !v.isSet() {
		return nil, nil
	}
	contents, err := os.ReadFile(v.value())
	if pathErr, failed := errors.AsType[*os.PathError](err); failed {
		return nil, fmt.Errorf("%s names a file that cannot be read (%w); set it to the path of a PEM file", v, pathErr.Err)
	}
	return contents, err
}

func checkTLSIsUsed() error {
	endpoint := otlpVariable("ENDPOINT")
	if !strings.HasPrefix(strings.ToLower(endpoint.value()), "http://") {
		return nil
	}
	for _, file := range []variable{otlpVariable("CERTIFICATE"), otlpVariable("CLIENT_CERTIFICATE")} {
		if file.isSet() {
			return fmt.Errorf("%s is set, but %s begins with http://; use https://, or unset the certificate", file, endpoint)
		}
	}
	return nil
}
