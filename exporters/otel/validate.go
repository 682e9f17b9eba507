package otel

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"math"
	"net/url"
	"os"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"
)

func checkSDKVariables() error {
	_, batchErr := variable("OTEL_BSP_MAX_EXPORT_BATCH_SIZE").number(1, largestQueue)
	problems := []error{
		batchErr,
		checkMilliseconds("OTEL_BSP_SCHEDULE_DELAY", 1),
		checkMilliseconds("OTEL_BSP_EXPORT_TIMEOUT", 0),
		checkPairs("OTEL_RESOURCE_ATTRIBUTES", func(key, _ string) bool { return key != "" }),
	}
	for _, limit := range []variable{
		"OTEL_ATTRIBUTE_COUNT_LIMIT", "OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT",
		"OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT", "OTEL_SPAN_ATTRIBUTE_VALUE_LENGTH_LIMIT",
		"OTEL_SPAN_EVENT_COUNT_LIMIT", "OTEL_EVENT_ATTRIBUTE_COUNT_LIMIT",
		"OTEL_SPAN_LINK_COUNT_LIMIT", "OTEL_LINK_ATTRIBUTE_COUNT_LIMIT",
	} {
		_, err := limit.number(-1, math.MaxInt32)
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}

// checkOTLPVariables checks only the variant of each setting that is in force.
func checkOTLPVariables(via transport) error {
	_, compressionErr := otlpVariable("COMPRESSION").oneOf("gzip", "none")
	_, insecureErr := otlpVariable("INSECURE").oneOf("true", "false")
	return errors.Join(
		checkEndpoint(otlpVariable("ENDPOINT"), via),
		checkPairs(otlpVariable("HEADERS"), func(name, value string) bool {
			return httpguts.ValidHeaderFieldName(name) && httpguts.ValidHeaderFieldValue(value)
		}),
		checkMilliseconds(otlpVariable("TIMEOUT"), 0),
		compressionErr,
		insecureErr,
		checkAuthority(otlpVariable("CERTIFICATE")),
		checkClientCertificate(),
		checkTLSIsUsed(),
	)
}

func checkMilliseconds(v variable, least int) error {
	if _, err := v.number(least, math.MaxInt32); err != nil {
		return v.unexpected("a number of milliseconds, such as 5000")
	}
	return nil
}

// checkEndpoint does not quote the URL, which can hold a password.
func checkEndpoint(v variable, via transport) error {
	if !v.isSet() {
		return nil
	}
	endpoint, err := url.Parse(v.value())
	switch {
	case err != nil:
	case endpoint.User != nil:
		return fmt.Errorf("%s has a user or password, which would not be sent; put credentials in OTEL_EXPORTER_OTLP_HEADERS", v)
	case endpoint.Scheme == "http" || endpoint.Scheme == "https":
		if endpoint.Hostname() != "" && (endpoint.Port() == "" || isPort(endpoint.Port())) {
			return nil
		}
	case via == transportGRPC:
		// gRPC has targets of its own, and "collector:4317" parses as a scheme with an opaque part.
		if endpoint.Scheme == "unix" || endpoint.Scheme == "dns" || isPort(endpoint.Opaque) {
			return nil
		}
	}
	port := 4318
	if via == transportGRPC {
		port = 4317
	}
	return fmt.Errorf("%s is not a collector's URL; set it to one such as http://collector:%d, or https:// for TLS", v, port)
}

func isPort(text string) bool {
	port, err := strconv.ParseUint(text, 10, 16)
	return err == nil && port > 0
}

// checkPairs names a bad entry by its position: in a malformed list, even a key can be part of a secret.
func checkPairs(v variable, isValid func(key, value string) bool) error {
	if !v.isSet() {
		return nil
	}
	for i, pair := range strings.Split(v.value(), ",") {
		key, escaped, found := strings.Cut(pair, "=")
		value, err := url.PathUnescape(strings.TrimSpace(escaped))
		if !found || err != nil || !isValid(strings.TrimSpace(key), value) {
			return fmt.Errorf("%s is malformed at entry %d; write key=value,key=value and percent-encode the values", v, i+1)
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
