package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/podresources/podresources-exporter/test/harness"
)

// prometheusAccept is what Prometheus 3 sends by default.
const prometheusAccept = "application/openmetrics-text;version=1.0.0;escaping=allow-utf-8;q=0.6," +
	"application/openmetrics-text;version=0.0.1;q=0.5,text/plain;version=1.0.0;escaping=allow-utf-8;q=0.4," +
	"text/plain;version=0.0.4;q=0.3,*/*;q=0.2"

// target is a process that is scraped over one lasting connection, as by Prometheus.
type target struct {
	*harness.Process
	url    string
	client *http.Client
}

func startTarget(command *exec.Cmd) (*target, error) {
	// Neither this machine's cluster nor its GOGC or OTEL_* settings may reach what is measured.
	command.Env = []string{}
	process, err := harness.StartProcess(command)
	if err != nil {
		return nil, err
	}
	address, err := process.AwaitAddress()
	if err != nil {
		return nil, errors.Join(err, process.Stop())
	}
	client := &http.Client{Timeout: harness.Patience, Transport: &http.Transport{DisableCompression: true}}
	return &target{Process: process, url: "http://" + address, client: client}, nil
}

// cpuTime reads a process's CPU clock, which the scheduler keeps in nanoseconds over all threads, ended ones too.
// The figures in /proc/PID/stat move in steps of 10ms, longer than a cycle takes.
func cpuTime(process *harness.Process) (time.Duration, error) {
	const schedulerClock = 2
	var used unix.Timespec
	// This is the ID that clock_getcpuclockid(3) gives.
	if err := unix.ClockGettime(int32(^process.PID()<<3|schedulerClock), &used); err != nil {
		return 0, fmt.Errorf("reading the CPU clock of process %d: %w", process.PID(), err)
	}
	return time.Duration(used.Nano()), nil
}

// gzipped is a scrape as it came over the wire.
type gzipped []byte

func (t *target) scrape(ctx context.Context) (gzipped, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, t.url+"/metrics", http.NoBody)
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{
		"Accept":                              {prometheusAccept},
		"Accept-Encoding":                     {"gzip"},
		"User-Agent":                          {"Prometheus/3"},
		"X-Prometheus-Scrape-Timeout-Seconds": {"10"},
	}
	response, err := t.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if encoding := response.Header.Get("Content-Encoding"); response.StatusCode != http.StatusOK || encoding != "gzip" {
		return nil, fmt.Errorf("a scrape got %s with the encoding %q, want 200 and gzip", response.Status, encoding)
	}
	return io.ReadAll(response.Body)
}

func (g gzipped) text() (string, error) {
	reader, err := gzip.NewReader(bytes.NewReader(g))
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(reader)
	return string(text), err
}

// hasSample reports whether a line of a metric holds every one of parts and ends in value.
func hasSample(text, metric string, value int64, parts ...string) bool {
lines:
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, metric+"{") {
			continue
		}
		for _, part := range parts {
			if !strings.Contains(line, part) {
				continue lines
			}
		}
		got, err := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), 64)
		return err == nil && got == float64(value)
	}
	return false
}

func countSeries(text, prefix string) (series int) {
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, prefix) && !strings.HasPrefix(line, "#") {
			series++
		}
	}
	return series
}
