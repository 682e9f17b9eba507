#!/usr/bin/env bash
# run.sh EXPORTER: runs the demo, Prometheus with our rules, and Alertmanager on loopback, until interrupted.
# If SPANS names a file, the demo writes its traces there.
set -euo pipefail

# Not the exporter's own 10078, which `make demo` may still have.
exporter=127.0.0.1:${EXPORTER_PORT:-10079}
prometheus=127.0.0.1:${PROMETHEUS_PORT:-9090}
alertmanager=127.0.0.1:${ALERTMANAGER_PORT:-9093}

need() { # NAME...: prints the first that is on PATH
  local name
  for name; do command -v "$name" && return; done
  echo "stack: $1 is not on PATH; on Debian, install prometheus and prometheus-alertmanager" >&2
  return 1
}
prometheus_program=$(need prometheus)
alertmanager_program=$(need alertmanager prometheus-alertmanager)

work=$(mktemp -d)
declare -A names
stop() {
  kill "${!names[@]}" 2>/dev/null || true
  wait
  rm -rf "$work"
}
trap stop EXIT
trap 'exit 0' INT TERM

start() { # NAME COMMAND...
  "${@:2}" >"$work/$1.log" 2>&1 &
  names[$!]=$1
}

cp "$(dirname "$0")"/../prometheus/{rules,alertmanager}.yaml "$work/"
cat >"$work/prometheus.yaml" <<YAML
global: {scrape_interval: 5s, evaluation_interval: 5s}
rule_files: [rules.yaml]
alerting:
  alertmanagers:
  - static_configs: [{targets: ["$alertmanager"]}]
scrape_configs:
- job_name: podresources-exporter
  honor_labels: true
  static_configs: [{targets: ["$exporter"]}]
YAML

[[ -z ${SPANS:-} ]] || export OTEL_TRACES_EXPORTER=console
"$1" --demo --demo.kubeconfig="$work/kubeconfig" --web.listen-address="$exporter" >"${SPANS:-/dev/null}" 2>"$work/exporter.log" &
names[$!]=exporter
start alertmanager "$alertmanager_program" --config.file="$work/alertmanager.yaml" --storage.path="$work/alertmanager" \
  --web.listen-address="$alertmanager" --cluster.listen-address=
start prometheus "$prometheus_program" --config.file="$work/prometheus.yaml" --storage.tsdb.path="$work/prometheus" \
  --web.listen-address="$prometheus" --enable-feature=exemplar-storage

cat <<TEXT
The demo node   http://$exporter/
Prometheus      http://$prometheus/alerts
Alertmanager    amtool --alertmanager.url=http://$alertmanager alert --output=extended
kubectl         export KUBECONFIG=$work/kubeconfig

The first PodResizeStuck fires within a minute. Ctrl-C stops all three.
TEXT

wait -n || true
for pid in "${!names[@]}"; do
  kill -0 "$pid" 2>/dev/null && continue
  echo "stack: the ${names[$pid]} stopped; if its port is taken, set ${names[$pid]^^}_PORT" >&2
  tail -n 3 "$work/${names[$pid]}.log" >&2
done
exit 1
