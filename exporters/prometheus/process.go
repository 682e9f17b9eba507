package prometheus

import (
	"errors"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/procfs"
)

// newProcessCollector returns the usual process_ metrics, less the network's. The stock collector reads /proc/stat and
// the network's counters on every scrape, which costs more than a poll, and more the more CPUs a node has.
func newProcessCollector() prometheus.Collector {
	self, selfErr := procfs.Self()
	stat, statErr := self.Stat()
	started, startErr := stat.StartTime()
	limits, limitsErr := self.Limits()
	if errors.Join(selfErr, statErr, startErr, limitsErr) != nil {
		return collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}) // which also works without /proc
	}
	describe := func(name, help string) *prometheus.Desc { return prometheus.NewDesc("process_"+name, help, nil, nil) }
	var (
		start    = describe("start_time_seconds", "When the process started, in seconds since 1970.")
		maxFiles = describe("max_fds", "The most file descriptors that the process may have open.")
		files    = describe("open_fds", "File descriptors that the process has open.")
		cpu      = describe("cpu_seconds_total", "CPU time that the process has used, in user and system mode.")
		resident = describe("resident_memory_bytes", "The process's resident memory.")
		virtual  = describe("virtual_memory_bytes", "The process's virtual memory.")
	)
	return prometheus.CollectorFunc(func(metrics chan<- prometheus.Metric) {
		metrics <- prometheus.MustNewConstMetric(start, prometheus.GaugeValue, started)
		metrics <- prometheus.MustNewConstMetric(maxFiles, prometheus.GaugeValue, float64(limits.OpenFiles))
		if open, err := self.FileDescriptorsLen(); err == nil {
			metrics <- prometheus.MustNewConstMetric(files, prometheus.GaugeValue, float64(open))
		}
		if stat, err := self.Stat(); err == nil {
			metrics <- prometheus.MustNewConstMetric(cpu, prometheus.CounterValue, stat.CPUTime())
			metrics <- prometheus.MustNewConstMetric(resident, prometheus.GaugeValue, float64(stat.ResidentMemory()))
			metrics <- prometheus.MustNewConstMetric(virtual, prometheus.GaugeValue, float64(stat.VirtualMemory()))
		}
	})
}
