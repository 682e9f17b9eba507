package report

import (
	"bufio"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strings"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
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
	Census      string
	Summary     cell
	Sources     []snapshot.Source
	NotSeen     []string

	Findings []finding
	Resizes  []pageResize
	CPUs     cpuMap
	Devices  []*deviceList

	Free, Holders, Rejected, SourceDetails, Checkpoints *table

	// Sentences for what is empty or unknown, and remarks.
	NoResizes, NoHolders, NoAccounts, NoTopology, SharedPool, Misaligned, Unconfirmed string
	MaxTiles                                                                          int
}

type pageResize struct {
	Pod          string
	OpenFor      cell
	Changes      []string
	States       []cell
	Explanations []snapshot.Explanation
	Advice       []string
	Patch        string
}

// Page writes the status page: one HTML document, with no script and no other asset.
func Page(w io.Writer, snap *snapshot.Snapshot, metricsPath string) error {
	// Parsed on each call: the page is seldom opened, and the memory is wanted all the time.
	parsed, err := template.New("page").Parse(pageTemplate)
	if err != nil {
		return fmt.Errorf("parsing the status page: %w", err)
	}
	out := bufio.NewWriter(w)
	if err = parsed.Execute(escapingWriter{out, goEscape}, newPage(snap, metricsPath)); err == nil {
		err = out.Flush()
	}
	if err != nil {
		return fmt.Errorf("writing the status page: %w", err)
	}
	return nil
}

func newPage(snap *snapshot.Snapshot, metricsPath string) page {
	findings, holders := findingsOf(snap), keyedHolders(snap)
	p := page{
		Style:   template.CSS(pageStyle), //nolint:gosec // embedded at build time
		Node:    snap.Node,
		TakenAt: snap.TakenAt.UTC(),
		// Relative, so that it works through the API server's proxy.
		MetricsLink: "./" + strings.TrimLeft(metricsPath, "/"),
		Census:      censusText(snap),
		Summary:     findingsSummary(findings),
		Sources:     snap.Sources,
		NotSeen:     snap.NotSeen,

		Findings: besidesResizes(findings),
		CPUs:     mapCPUs(snap, holders),
		Devices:  deviceListsOf(snap, holders),

		Free:          freeTable(snap),
		Holders:       holdersTable(snap, holders).withoutEmptyColumns(),
		Rejected:      rejectedTable(snap),
		SourceDetails: sourcesTable(snap).withoutEmptyColumns(),
		Checkpoints:   checkpointsTable(snap).withoutEmptyColumns(),

		NoResizes:  noResizesText(snap),
		NoHolders:  noHoldersText(snap),
		NoAccounts: noAccountsText(snap),
		NoTopology: noTopologyText,
		SharedPool: sharedPoolText(snap),
		Misaligned: misalignedText(holders),
		MaxTiles:   maxListedDevices,
	}
	if countConfirmed(findings) < len(findings) {
		p.Unconfirmed = unconfirmedNote
	}
	for _, pod := range resizingPods(snap) {
		advice, patch := adviceLines(pod)
		p.Resizes = append(p.Resizes, pageResize{
			pod.String(), openFor(pod.Resize, snap), changeLines(pod.Resize.Changes), stateCells(pod.Resize), words.ExplainResize(pod.Resize), advice, patch,
		})
	}
	return p
}
