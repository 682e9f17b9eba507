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
	"github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/internal/text"
	"github.com/podresources/podresources-exporter/internal/words"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
)

type page struct {
	Style       template.CSS
	Node        string
	TakenAt     time.Time
	MetricsLink string
	Counts      string
	Summary     text.Cell
	Sources     []snapshot.Source
	NotSeen     []string

	Findings []report.Finding
	Resizes  []pageResize
	CPUs     report.CPUMap
	Devices  []*report.DeviceList

	Free, Holders, Rejected, SourceDetails, Checkpoints *text.Table

	// Sentences for what is empty or unknown, and remarks.
	NoResizes, NoHolders, NoAccounts, NoTopology, SharedPool, Misaligned, Unconfirmed string
	MaxTiles                                                                          int
}

type pageResize struct {
	Pod          string
	OpenFor      text.Cell
	Changes      []string
	States       []text.Cell
	Explanations []snapshot.Explanation
	Advice       []string
	Patch        string
}

// Write writes the status page: one HTML document, with no script and no other asset.
func Write(w io.Writer, snap *snapshot.Snapshot, metricsPath string) error {
	// Parsed on each call: the page is seldom opened, and the memory is wanted all the time.
	parsed, err := template.New("page").Parse(pageTemplate)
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
	findings, holders := report.FindingsOf(snap), report.KeyedHolders(snap)
	p := page{
		Style:   template.CSS(pageStyle), //nolint:gosec // embedded at build time
		Node:    snap.Node,
		TakenAt: snap.TakenAt.UTC(),
		// Relative, so that it works through the API server's proxy.
		MetricsLink: "./" + strings.TrimLeft(metricsPath, "/"),
		Counts:      report.CountsText(snap),
		Summary:     report.FindingsSummary(findings),
		Sources:     snap.Sources,
		NotSeen:     snap.NotSeen,

		Findings: report.BesidesResizes(findings),
		CPUs:     report.MapCPUs(snap, holders),
		Devices:  report.DeviceListsOf(snap, holders),

		Free:          report.FreeTable(snap),
		Holders:       report.HoldersTable(snap, holders).WithoutEmptyColumns(),
		Rejected:      report.RejectedTable(snap),
		SourceDetails: report.SourcesTable(snap).WithoutEmptyColumns(),
		Checkpoints:   report.CheckpointsTable(snap).WithoutEmptyColumns(),

		NoResizes:  report.NoResizesText(snap),
		NoHolders:  report.NoHoldersText(snap),
		NoAccounts: report.NoAccountsText(snap),
		NoTopology: report.NoTopologyText,
		SharedPool: report.SharedPoolText(snap),
		Misaligned: report.MisalignedText(holders),
		MaxTiles:   report.MaxListedDevices,
	}
	if report.CountConfirmed(findings) < len(findings) {
		p.Unconfirmed = report.UnconfirmedNote
	}
	for _, pod := range report.ResizingPods(snap) {
		advice, patch := report.AdviceLines(pod)
		p.Resizes = append(p.Resizes, pageResize{
			pod.String(), report.OpenFor(pod.Resize, snap), report.ChangeLines(pod.Resize.Changes), report.StateCells(pod.Resize), words.ExplainResize(pod.Resize), advice, patch,
		})
	}
	return p
}
