package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	"sigs.k8s.io/yaml"

	"github.com/podresources/podresources-exporter/test/harness"
)

// namespaces is how many copies of each of the demo's namespaces the fleet has.
const namespaces = 25

// loadFleet writes the series that a dashboard names. Those that one reads over time get a past, and the others one sample.
func (p *prometheus) loadFleet(ctx context.Context, scrape harness.Metrics, nodes int, boards []dashboard) error {
	var everything, overTime string
	for _, board := range boards {
		for _, query := range board.queries() {
			if everything += query.Expr; board.isFleetWide() && (!query.Instant || strings.Contains(query.Expr, "[1h]")) {
				overTime += query.Expr
			}
		}
	}
	isNamed, hasPast := namesIn(everything), namesIn(overTime)
	scrape = slices.DeleteFunc(scrape, func(sample *model.Sample) bool { return !isNamed.MatchString(nameOf(sample)) })
	samples := make([][]byte, len(scrape))
	for i, sample := range scrape {
		samples[i] = encodeSamples(p.history(sample, hasPast.MatchString(nameOf(sample))))
	}
	fmt.Printf("Loading %d series of %d nodes\n", nodes*len(scrape), nodes)
	var request []byte
	for node := range nodes {
		request = request[:0]
		for i, sample := range scrape {
			request = appendSeries(request, onNode(sample.Metric, node), samples[i])
		}
		if err := p.write(ctx, request); err != nil {
			return err
		}
	}
	return nil
}

// namesIn matches the metrics that some queries select, by name or by a pattern.
func namesIn(queries string) *regexp.Regexp {
	var patterns []string
	for _, match := range regexp.MustCompile(`(\w+)\{|__name__=~"(podresources[^"]+)"`).FindAllStringSubmatch(queries, -1) {
		patterns = append(patterns, match[1]+match[2])
	}
	return regexp.MustCompile("^(" + strings.Join(patterns, "|") + ")$")
}

func nameOf(sample *model.Sample) string { return string(sample.Metric[model.MetricNameLabel]) }

func (p *prometheus) history(sample *model.Sample, withPast bool) (points []model.SamplePair) {
	at, value := p.end, sample.Value
	if withPast {
		at = at.Add(-span)
	}
	for ; !at.After(p.end); at = at.Add(scrapeInterval) {
		points = append(points, model.SamplePair{Timestamp: model.TimeFromUnix(at.Unix()), Value: value})
		if name := nameOf(sample); strings.HasSuffix(name, "_total") || strings.HasSuffix(name, "_bucket") {
			value += sample.Value
		}
	}
	return points
}

func onNode(metric model.Metric, node int) model.Metric {
	metric = metric.Clone()
	metric["job"], metric["node"] = "podresources-exporter", model.LabelValue(fmt.Sprint("node-", node))
	metric["instance"] = metric["node"] + ":10078"
	for label, copies := range map[model.LabelName]int{"namespace": namespaces, "pod": math.MaxInt, "uid": math.MaxInt} {
		if metric[label] != "" {
			metric[label] += model.LabelValue(fmt.Sprint("-", node%copies))
		}
	}
	return metric
}

// recordRules writes what each recording rule that a dashboard uses would have recorded.
func (p *prometheus) recordRules(ctx context.Context, path string, boards []dashboard) error {
	var file struct {
		Groups []struct {
			Rules []struct{ Record, Expr string }
		}
	}
	text, err := os.ReadFile(path)
	if err = cmp.Or(err, yaml.Unmarshal(text, &file)); err != nil {
		return err
	}
	for _, group := range file.Groups {
		for _, rule := range group.Rules {
			if rule.Record == "" || !strings.Contains(fmt.Sprint(boards), rule.Record) {
				continue
			}
			result, _, _, err := p.QueryRange(ctx, rule.Expr, promv1.Range{Start: p.end.Add(-span), End: p.end, Step: time.Minute})
			if err != nil {
				return fmt.Errorf("%s: %w", rule.Record, err)
			}
			var request []byte
			matrix, _ := result.(model.Matrix)
			for _, series := range matrix {
				series.Metric[model.MetricNameLabel] = model.LabelValue(rule.Record)
				request = appendSeries(request, series.Metric, encodeSamples(series.Values))
			}
			if err := p.write(ctx, request); err != nil {
				return err
			}
		}
	}
	return nil
}
