module github.com/podresources/podresources-exporter/dashboards

go 1.26.0

require github.com/grafana/grafana-foundation-sdk/go v0.0.22

// Its Node packages have a Go file.
ignore ./check
