// Package page renders the status page.
package page

import (
	"bufio"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strings"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/exporters/text"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
)

type page struct {
	*report.Overview
	Style       template.CSS
	Node        string
	TakenAt     time.Time
	MetricsLink string
	Sources     []snapshot.Source
	NotSeen     []string
	OpenResizes []openResize

	SourceDetails, Checkpoints *text.Table
}

type openResize struct {
	Pod          string
	OpenFor      text.Cell
	Changes      []string
	States       []text.Cell
	Explanations []snapshot.Explanation
	Remedy       report.Remedy
}

// Write writes the status page: one HTML document, with no script and no other asset.
func Write(w io.Writer, snap *snapshot.Snapshot, metricsPath string) error {
	// Parsed on each call: the page is seldom opened, and the memory is wanted all the time.
	parsed, err := template.New("page").Funcs(template.FuncMap{
		"status": func(f report.Finding) string { return f.Status(snap.TakenAt) },
	}).Parse(pageTemplate)
	if err != nil {
		return fmt.Errorf("parsing the status page: %w", err)
	}
	out := bufio.NewWriter(w)
	if err = parsed.Execute(text.EscapingWriter(out), newPage(snap, metricsPath)); err == nil {
		err = out.Flush()
	}
	if err != nil {
		return fmt.Errorf("writing the status page: %w", err)
	}
	return nil
}

func newPage(snap *snapshot.Snapshot, metricsPath string) page {
	p := page{
		Overview: report.NewOverview(snap),
		Style:    template.CSS(pageStyle), //nolint:gosec // embedded at build time
		Node:     snap.Node,
		TakenAt:  snap.TakenAt.UTC(),
		// Relative, so that it works through the API server's proxy.
		MetricsLink:   "./" + strings.TrimLeft(metricsPath, "/"),
		Sources:       snap.Sources,
		NotSeen:       snap.NotSeen,
		SourceDetails: report.SourcesTable(snap),
		Checkpoints:   report.CheckpointsTable(snap),
	}
	for _, pod := range report.ResizingPods(snap) {
		resize := pod.Resize
		p.OpenResizes = append(p.OpenResizes, openResize{
			pod.String(), report.OpenFor(resize, snap), report.ChangeLines(resize.Changes), report.StateCells(resize), words.ExplainResize(resize), report.ResizeRemedy(pod),
		})
	}
	return p
}
