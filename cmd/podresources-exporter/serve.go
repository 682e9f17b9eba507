package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/prometheus/common/promslog"
	"github.com/prometheus/common/version"

	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/exporters/events"
	"github.com/podresources/podresources-exporter/exporters/otel"
	"github.com/podresources/podresources-exporter/exporters/page"
	"github.com/podresources/podresources-exporter/exporters/prometheus"
	"github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/exporters/web"
)

func serve(ctx context.Context, f *flags) error {
	logger := promslog.New(&f.log)
	logger.Info("Starting "+name, "version", version.Info())
	fitRuntime(logger)
	config, stopNode, err := f.nodeConfig(logger)
	if err != nil {
		return err
	}
	defer stopNode()
	if f.demo && !f.addressGiven && slices.Equal(*f.web.WebListenAddresses, []string{defaultAddress}) {
		*f.web.WebListenAddresses = []string{"127.0.0.1" + defaultAddress}
	}
	metrics := prometheus.Config{
		Node: config.NodeName, Exclude: f.exclude, CompactSizes: f.sizes == "compact", OnlyResizing: f.sizes == "resizing", MaxDeviceIDs: f.maxDeviceIDs,
		ProcessMetrics: !f.noExporterMetrics, Logger: logger,
	}
	tracing, err := otel.New(ctx, otel.Config{Node: config.NodeName, Version: version.Version, Logger: logger, Console: os.Stdout})
	if err != nil {
		logger.Warn("Tracing is off", "err", err)
	}
	if tracing != nil {
		defer tracing.Shutdown(context.WithoutCancel(ctx))
		config.OnEvents = tracing.Export
		metrics.Tracing = tracing
	}
	node, err := collector.New(config)
	if err != nil {
		return err
	}
	metrics.Snapshot = node.Snapshot
	node.OnSnapshot(collectSoonerOnLargeNodes())
	var eventWriter *events.Writer
	if f.events {
		if eventWriter, err = events.New(config.Kubeconfig, logger); err != nil {
			return fmt.Errorf("--events: %w", err)
		}
		node.OnSnapshot(eventWriter.Offer)
		metrics.FailedEvents = eventWriter.Failed
	}
	handler, err := web.Routes{
		MetricsPath: f.metricsPath, Metrics: prometheus.NewHandler(metrics), MaxScrapes: f.maxRequests,
		Snapshot: node.Snapshot, Measure: collector.NewPreviewer(node).Measure, Alive: node.Alive, Page: page.Write, JSON: report.Snapshot, Logger: logger,
	}.Handler()
	if err != nil {
		return err
	}

	var polling sync.WaitGroup
	defer polling.Wait()
	ctx, stopPolling := context.WithCancel(ctx)
	defer stopPolling()
	polling.Go(func() { node.Run(ctx) })
	if eventWriter != nil {
		polling.Go(func() { eventWriter.Run(ctx) })
	}
	if f.askServer {
		polling.Go(func() {
			if err := web.ServeLocal(ctx, handler, f.localSocket()); err != nil {
				logger.Warn("Commands cannot ask this exporter, and will look for themselves", "err", err)
			}
		})
	}
	return web.Serve(ctx, handler, f.web, logger)
}
