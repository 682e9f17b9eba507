#!/usr/bin/env bash
# release.sh ARCH...: gathers a release in dist/release. `make release` builds the images first, and sets the variables.
set -euo pipefail
cd "$(dirname "$0")/.."

out=dist/release
semver=v$(sed -n 's/^version: //p' deploy/chart/Chart.yaml)
rm -rf "$out"
mkdir -p "$out"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

GOBIN=$work go install github.com/CycloneDX/cyclonedx-gomod/cmd/cyclonedx-gomod@v1.10.0
write_sbom() { # BINARY NAME
  "$work/cyclonedx-gomod" bin -json -std -version "$semver" -output "$out/$2.cdx.json" "$1"
}

for arch; do
  cp "dist/podresources-exporter-$arch" "$out/podresources-exporter-linux-$arch"
  cp "dist/podresources-relay-$arch" "$out/podresources-relay-linux-$arch"
  cp "dist/podresources-exporter-$arch.tar" "$out/podresources-exporter-image-$arch.tar"
  for program in podresources-exporter podresources-relay; do
    write_sbom "$out/$program-linux-$arch" "$program-linux-$arch"
  done
done

# krew wants the address at which each archive will be.
cat >"$out/krew.yaml" <<YAML
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: podresources
spec:
  version: $semver
  shortDescription: Show stuck resizes, device holders and NUMA room
  description: Asks every node's podresources-exporter what is wrong, who holds which device, and where a pod would fit.
  platforms:
YAML
cp LICENSE "$work/"
for os in linux darwin windows; do
  for arch; do
    binary=kubectl-podresources archive=kubectl-podresources-$os-$arch.tar.gz
    [[ $os != windows ]] || binary+=.exe
    CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -ldflags "$LDFLAGS" -o "$work/$binary" ./cmd/kubectl-podresources
    tar -C "$work" -czf "$out/$archive" "$binary" LICENSE
    write_sbom "$work/$binary" "${archive%.tar.gz}"
    cat >>"$out/krew.yaml" <<YAML
  - selector: {matchLabels: {os: $os, arch: $arch}}
    uri: $RELEASE_URL/$archive
    sha256: $(sha256sum <"$out/$archive" | cut -d' ' -f1)
    bin: $binary
YAML
  done
done

deploy/package-chart.sh "$out"

(cd "$out" && sha256sum -- * >SHA256SUMS)
ls "$out"
