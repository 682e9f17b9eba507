#!/usr/bin/env bash
# package-chart.sh DIRECTORY: writes the chart, the plain manifests and the plain rules, made to name IMAGE and RUNBOOK_URL.
set -euo pipefail

deploy=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

name=${IMAGE%:*} registry=
[[ $name != */* ]] || registry=${name%/*}
runbook=${RUNBOOK_URL//&/\\&} # sed reads a bare & as the match

cp -r "$deploy/chart" "$work/"
sed -e "s|^  registry: .*|  registry: \"$registry\"|" -e "s|^  repository: .*|  repository: \"${name##*/}\"|" \
  -e "s|^    runbookURL: .*|    runbookURL: \"$runbook\"|" "$deploy/chart/values.yaml" >"$work/chart/values.yaml"
helm package "$work/chart" --app-version "${IMAGE##*:}" --destination "$1" >/dev/null

cat "$deploy"/manifests/{namespace,exporter}.yaml | sed "s|image: \"podresources-exporter:dev\"|image: \"$IMAGE\"|" >"$1/manifests.yaml"
"$deploy/render-rules.sh" --values "$work/chart/values.yaml" >"$1/rules.yaml"
