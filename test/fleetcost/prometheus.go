package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/snappy"
	"github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/podresources/podresources-exporter/test/harness"
)

// prometheus scrapes nothing, and takes remote writes whose newest sample is at end.
type prometheus struct {
	promv1.API
	address string
	end     time.Time
}

func startPrometheus(ctx context.Context) (server *prometheus, stop func(), err error) {
	dir, err := os.MkdirTemp("", "fleetcost")
	if err != nil {
		return nil, nil, err
	}
	address, stopProcess, err := start(ctx, "prometheus", "--config.file="+os.DevNull, "--storage.tsdb.path="+dir, "--web.enable-remote-write-receiver")
	if err != nil {
		return nil, nil, err
	}
	stop = func() { stopProcess(); _ = os.RemoveAll(dir) }
	client, err := api.NewClient(api.Config{Address: address})
	if err == nil {
		_, err = await(ctx, address+"/-/ready", "is Ready")
	}
	if err != nil {
		stop()
		return nil, nil, err
	}
	return &prometheus{promv1.NewAPI(client), address, time.Now().Truncate(time.Minute)}, stop, nil
}

// cpuTime is what the server has used so far.
func (p *prometheus) cpuTime(ctx context.Context) (time.Duration, error) {
	text, err := harness.Fetch(ctx, p.address+"/metrics")
	_, text, _ = strings.Cut(text, "\nprocess_cpu_seconds_total ")
	var seconds float64
	_, scanErr := fmt.Sscan(text, &seconds)
	return time.Duration(seconds * float64(time.Second)), cmp.Or(err, scanErr)
}

// collectGarbage returns once the server has finished a collection, which can take longer than harness.Fetch waits.
func (p *prometheus) collectGarbage(ctx context.Context) error {
	return p.call(ctx, http.MethodGet, "/debug/pprof/heap?gc=1", nil)
}

// write sends series that appendSeries has encoded.
func (p *prometheus) write(ctx context.Context, series []byte) error {
	return p.call(ctx, http.MethodPost, "/api/v1/write", snappy.Encode(nil, series))
}

// call waits for as long as the server takes.
func (p *prometheus) call(ctx context.Context, method, path string, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, method, p.address+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if complaint, _ := io.ReadAll(response.Body); response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s of Prometheus: %s", path, complaint)
	}
	return nil
}

// The remote write messages are so small that their generated code is not worth Prometheus's module.
func appendField(message []byte, number protowire.Number, content []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, number, protowire.BytesType), content)
}

func appendSeries(request []byte, metric model.Metric, samples []byte) []byte {
	var series []byte
	for _, name := range slices.Sorted(maps.Keys(metric)) {
		if metric[name] != "" {
			series = appendField(series, 1, appendField(appendField(nil, 1, []byte(name)), 2, []byte(metric[name])))
		}
	}
	return appendField(request, 1, append(series, samples...))
}

func encodeSamples(points []model.SamplePair) (samples []byte) {
	for _, point := range points {
		sample := protowire.AppendFixed64(protowire.AppendTag(nil, 1, protowire.Fixed64Type), math.Float64bits(float64(point.Value)))
		samples = appendField(samples, 2, protowire.AppendVarint(protowire.AppendTag(sample, 2, protowire.VarintType), uint64(point.Timestamp)))
	}
	return samples
}
