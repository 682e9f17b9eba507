#!/usr/bin/env bash
# Prints the chart's rules as a file for plain Prometheus. Arguments go to helm: --set, --values.
set -euo pipefail

helm template podresources-exporter "$(dirname "$0")/chart" --show-only templates/prometheusrule.yaml \
  "$@" --set prometheus.rules.enabled=true | sed -n '/^spec:/,$s/^  //p'
