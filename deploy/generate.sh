#!/usr/bin/env bash
# generate.sh DIRECTORY: writes every generated file below DIRECTORY, at its path in the repository.
set -euo pipefail

mkdir -p "$1"/deploy/{chart/dashboards,manifests,prometheus}
out=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."
notice='# Generated from deploy/chart by `make generate`.'

# A chart can read only its own files, so the dashboards are there.
rm -f "$out"/deploy/chart/dashboards/*.json
go -C dashboards run . "$out/deploy/chart/dashboards"

{
  echo "$notice"
  deploy/render-rules.sh
} >"$out/deploy/prometheus/rules.yaml"

# The oldest supported release, so that every cluster knows each field. Helm versions differ in their blank lines.
{
  echo "$notice"
  helm template podresources-exporter deploy/chart --namespace podresources --kube-version 1.27.0 | sed '/^# Source:/d; /^$/d'
} >"$out/deploy/manifests/exporter.yaml"
