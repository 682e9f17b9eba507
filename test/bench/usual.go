package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

const (
	usualFlag = "serve-usual"
	ownPrefix = "podresources_"
)

func startUsual(ctx context.Context, scrape string) (*target, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(context.WithoutCancel(ctx), self, "-"+usualFlag)
	command.Stdin = strings.NewReader(scrape)
	return startTarget(command)
}

// usualCollector makes constant metrics at each scrape, from descriptors and label values that it holds ready.
type usualCollector []func() prometheus.Metric

func (c usualCollector) Describe(descs chan<- *prometheus.Desc) {
	prometheus.DescribeByCollect(c, descs)
}

func (c usualCollector) Collect(metrics chan<- prometheus.Metric) {
	for _, makeMetric := range c {
		metrics <- makeMetric()
	}
}

func newUsualCollector(scrape io.Reader) (usualCollector, error) {
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(scrape)
	if err != nil {
		return nil, err
	}
	var c usualCollector
	for name, family := range families {
		if !strings.HasPrefix(name, ownPrefix) {
			continue
		}
		var desc *prometheus.Desc
		for _, metric := range family.GetMetric() {
			var names, values []string
			for _, label := range metric.GetLabel() {
				names, values = append(names, label.GetName()), append(values, label.GetValue())
			}
			if desc == nil {
				desc = prometheus.NewDesc(name, family.GetHelp(), names, nil)
			}
			c = append(c, constantMetric(desc, metric, values))
		}
	}
	return c, nil
}

func constantMetric(desc *prometheus.Desc, metric *dto.Metric, labels []string) func() prometheus.Metric {
	if histogram := metric.GetHistogram(); histogram != nil {
		buckets := map[float64]uint64{}
		for _, bucket := range histogram.GetBucket() {
			buckets[bucket.GetUpperBound()] = bucket.GetCumulativeCount()
		}
		return func() prometheus.Metric {
			return prometheus.MustNewConstHistogram(desc, histogram.GetSampleCount(), histogram.GetSampleSum(), buckets, labels...)
		}
	}
	kind, value := prometheus.GaugeValue, metric.GetGauge().GetValue()
	if counter := metric.GetCounter(); counter != nil {
		kind, value = prometheus.CounterValue, counter.GetValue()
	}
	return func() prometheus.Metric { return prometheus.MustNewConstMetric(desc, kind, value, labels...) }
}

// serveUsual serves the exporter's own series from a scrape through plain promhttp, with live Go and process metrics.
func serveUsual(ctx context.Context, scrape io.Reader) error {
	collector, err := newUsualCollector(scrape)
	if err != nil {
		return err
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Listening on address=%s\n", listener.Addr())
	server := &http.Server{Handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{}), ReadHeaderTimeout: time.Minute}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
