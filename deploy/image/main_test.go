package main

import (
	"archive/tar"
	"bytes"
	"crypto/x509"
	"errors"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/validate"
)

func TestTarHoldsTheBinaryAndRootsAndIsReproducible(t *testing.T) {
	binary := buildProgram(t, "amd64")
	var tars [2][]byte
	for i := range tars {
		if err := run("exporter:test", false, []string{binary}); err != nil {
			t.Fatal(err)
		}
		tars[i] = must(os.ReadFile(binary + ".tar"))
	}
	if !bytes.Equal(tars[0], tars[1]) {
		t.Error("two runs gave different files")
	}

	tag := must(name.NewTag("exporter:test"))
	image := must(tarball.ImageFromPath(binary+".tar", &tag))
	if !bytes.Equal(entrypoint(t, image), must(os.ReadFile(binary))) {
		t.Error("the entrypoint is not the binary")
	}
	if string(fileIn(t, image, "/bin/podresources-relay")) != "the relay" {
		t.Error("the image lacks the relay")
	}
	if !x509.NewCertPool().AppendCertsFromPEM(fileIn(t, image, "/etc/ssl/certs/ca-certificates.crt")) {
		t.Error("the image has no CA roots where Go looks for them")
	}
}

func TestPushServesEachArchitectureItsBinary(t *testing.T) {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	reference := server.Listener.Addr().String() + "/exporter:test"
	binaries := map[string]string{"amd64": buildProgram(t, "amd64"), "arm64": buildProgram(t, "arm64")}
	t.Setenv("HOME", t.TempDir()) // Keeps the developer's registry logins out of the test.
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	if err := run(reference, true, []string{binaries["amd64"], binaries["arm64"]}); err != nil {
		t.Fatal(err)
	}
	for arch, binary := range binaries {
		image := must(remote.Image(must(name.NewTag(reference)), remote.WithPlatform(v1.Platform{OS: "linux", Architecture: arch})))
		if err := validate.Image(image); err != nil {
			t.Errorf("%s: %v", arch, err)
		}
		if !bytes.Equal(entrypoint(t, image), must(os.ReadFile(binary))) {
			t.Errorf("%s got another binary", arch)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, test := range []struct {
		tag, binary, want string
		push              bool
	}{
		{tag: "exporter:test", binary: "main.go", want: "reading how main.go was built"},
		{tag: "exporter:test", binary: buildProgram(t, "amd64", "CGO_ENABLED=1"), want: "CGO_ENABLED=0"},
		{tag: "Not A Name", binary: "main.go", want: "the image's name"},
		{tag: "exporter:test", binary: "main.go", push: true, want: "REGISTRY/NAME:TAG"},
	} {
		if err := run(test.tag, test.push, []string{test.binary}); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%+v gave the error %v", test, err)
		}
	}
}

func buildProgram(t *testing.T, arch string, env ...string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.go"), []byte("package main\nfunc main() {}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	build := exec.CommandContext(t.Context(), "go", "build", "-o", "exporter", "main.go")
	build.Dir, build.Env = dir, slices.Concat(os.Environ(), []string{"CGO_ENABLED=0", "GOOS=linux", "GOARCH=" + arch}, env)
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if err := os.WriteFile(filepath.Join(dir, "relay"), []byte("the relay"), 0o600); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(dir, "exporter")
}

func entrypoint(t *testing.T, image v1.Image) []byte {
	t.Helper()
	return fileIn(t, image, must(image.ConfigFile()).Config.Entrypoint[0])
}

func fileIn(t *testing.T, image v1.Image, path string) []byte {
	t.Helper()
	files := tar.NewReader(bytes.NewReader(must(io.ReadAll(mutate.Extract(image)))))
	for {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			t.Fatalf("the image has no %s", path)
		}
		if "/"+must(header, err).Name == path {
			return must(io.ReadAll(files))
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
