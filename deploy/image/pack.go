package main

import (
	"archive/tar"
	"bytes"
	"debug/buildinfo"
	"encoding/pem"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

const (
	binaryPath = "bin/podresources-exporter"
	relayPath  = "bin/podresources-relay"
	rootsPath  = "etc/ssl/certs/ca-certificates.crt"
)

// pack returns an image of one layer. It holds no time, so the same binary gives the same digest.
func pack(binary string) (v1.Image, *v1.Platform, error) {
	platform, err := staticPlatform(binary)
	if err != nil {
		return nil, nil, err
	}
	layer, err := rootLayer(binary)
	if err != nil {
		return nil, nil, fmt.Errorf("packing %s: %w", binary, err)
	}
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	base, err = mutate.ConfigFile(base, &v1.ConfigFile{
		OS:           platform.OS,
		Architecture: platform.Architecture,
		RootFS:       v1.RootFS{Type: "layers"},
		Config: v1.Config{
			Entrypoint:   []string{"/" + binaryPath},
			Env:          []string{"PATH=/bin"},
			User:         "65534:65534",
			ExposedPorts: map[string]struct{}{"10078/tcp": {}},
		},
	})
	if err != nil {
		return nil, nil, fmt.Errorf("configuring the image: %w", err)
	}
	image, err := mutate.AppendLayers(base, layer)
	if err != nil {
		return nil, nil, fmt.Errorf("adding the layer: %w", err)
	}
	return image, platform, nil
}

func staticPlatform(binary string) (*v1.Platform, error) {
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return nil, fmt.Errorf("reading how %s was built: %w", binary, err)
	}
	settings := map[string]string{}
	for _, setting := range info.Settings {
		settings[setting.Key] = setting.Value
	}
	if settings["GOOS"] != "linux" || settings["CGO_ENABLED"] != "0" {
		return nil, fmt.Errorf("%s cannot run in an empty image: build it with GOOS=linux and CGO_ENABLED=0", binary)
	}
	return &v1.Platform{OS: "linux", Architecture: settings["GOARCH"]}, nil
}

func rootLayer(binary string) (v1.Layer, error) {
	program, err := os.ReadFile(binary)
	if err != nil {
		return nil, err
	}
	relay, err := os.ReadFile(filepath.Join(filepath.Dir(binary), strings.Replace(filepath.Base(binary), "exporter", "relay", 1)))
	if err != nil {
		return nil, fmt.Errorf("the relay must lie beside it: %w", err)
	}
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	for _, file := range []struct {
		name    string
		mode    int64
		content []byte
	}{
		{"bin/", 0o755, nil},
		{binaryPath, 0o755, program},
		{relayPath, 0o755, relay},
		{"etc/", 0o755, nil},
		{"etc/ssl/", 0o755, nil},
		{"etc/ssl/certs/", 0o755, nil},
		{rootsPath, 0o644, caRoots()},
		{"tmp/", 0o1777, nil}, // The demo keeps its node there.
	} {
		if err := writer.WriteHeader(&tar.Header{Name: file.name, Mode: file.mode, Size: int64(len(file.content))}); err != nil {
			return nil, err
		}
		if _, err := writer.Write(file.content); err != nil {
			return nil, err
		}
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
}

// caRoots takes Mozilla's roots from a Go module, so that the builder's own trust store never reaches the image.
func caRoots() []byte {
	var roots []byte
	for root := range bundle.Roots() {
		// A PEM file cannot carry a constraint, and without it the root would be trusted too far.
		if root.Constraint == nil {
			roots = append(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return roots
}
