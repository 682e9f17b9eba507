// Package page renders the status page.
package page

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strings"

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
	Snapshot *snapshot.Snapshot
	Style    template.CSS
	// MetricsLink is relative, so that it works through the API server's proxy.
	MetricsLink string
}

// Write writes the status page: one HTML document, with no script and no other asset.
func Write(w io.Writer, snap *snapshot.Snapshot, metricsPath string) error {
	// Parsed on each call: the page is seldom opened, and the memory is wanted all the time.
	parsed, err := template.New("page").Funcs(template.FuncMap{
		"resizingPods":     report.ResizingPods,
		"openFor":          report.OpenFor,
		"changeLines":      report.ChangeLines,
		"stateCells":       report.StateCells,
		"explainResize":    words.ExplainResize,
		"resizeRemedy":     report.ResizeRemedy,
		"sourcesTable":     report.SourcesTable,
		"checkpointsTable": report.CheckpointsTable,
		"status":           func(f report.Finding) string { return f.Status(snap.TakenAt) },
	}).Parse(pageTemplate)
	if err != nil {
		return fmt.Errorf("parsing the status page: %w", err)
	}
	shown := page{report.NewOverview(snap), snap, template.CSS(pageStyle), "./" + strings.TrimLeft(metricsPath, "/")}
	if err := parsed.Execute(text.EscapingWriter(w), shown); err != nil {
		return fmt.Errorf("writing the status page: %w", err)
	}
	return nil
}
