#!/usr/bin/env bash
# release.sh ARCH...: gathers a release in dist/release. `make release` builds the images first, and sets the variables.
set -euo pipefail
cd "$(dirname "$0")/.."

out=dist/release
rm -rf "$out"
mkdir -p "$out"

for arch; do
  cp "dist/podresources-exporter-$arch" "$out/podresources-exporter-linux-$arch"
  cp "dist/podresources-relay-$arch" "$out/podresources-relay-linux-$arch"
  cp "dist/podresources-exporter-$arch.tar" "$out/podresources-exporter-image-$arch.tar"
done

helm package deploy/chart --app-version "${IMAGE##*:}" --destination "$out" >/dev/null
cat deploy/manifests/namespace.yaml deploy/manifests/exporter.yaml |
  sed "s|image: \"podresources-exporter:dev\"|image: \"$IMAGE\"|" >"$out/manifests.yaml"
cp deploy/prometheus/rules.yaml "$out/"

(cd "$out" && sha256sum -- * >SHA256SUMS)
ls "$out"
