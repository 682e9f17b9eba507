package main

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/podresources/podresources-exporter/internal/simnode"
)

func report(out io.Writer, small, large results) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%s, %s/%s, %d CPUs\n\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	writeFigures(&text, small, large)
	if err := writeRuns(&text, small, large); err != nil {
		return err
	}
	fmt.Fprintf(&text, "\nThe API server's pod list: %d bytes at %d pods, %d at %d.\n", small.podListBytes, small.pods, large.podListBytes, large.pods)
	fmt.Fprintf(&text, "One write of the state file, with a full history: %s of CPU.\n", small.write.Round(10*time.Microsecond))
	fmt.Fprintf(&text, "At the default interval, each cycle with a resize has one. The two together are %.2fx the usual exporter's cycle.\n",
		float64(small.changed.perCycle()+small.write)/float64(small.usual.perCycle()))
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, text.String()); err != nil {
		return err
	}
	return table.Flush()
}

func writeFigures(text *strings.Builder, small, large results) {
	row := func(figure string, limit, measured float64, format func(float64) string) {
		verdict := "met"
		if measured > limit {
			verdict = "MISSED"
		}
		fmt.Fprintf(text, "%s\t%s\t%s\t%s\n", figure, format(limit), format(measured), verdict)
	}
	ratio := func(of, to cost) float64 { return float64(of.perCycle()) / float64(to.perCycle()) }
	fraction := func(ratio float64) string { return fmt.Sprintf("1/%.1f", 1/ratio) }
	times := func(ratio float64) string { return fmt.Sprintf("%.2fx", ratio) }
	seconds := func(s float64) string { return fmt.Sprintf("%.2fs", s) }

	text.WriteString("FIGURE\tAT MOST\tMEASURED\tRESULT\n")
	row("CPU a cycle at 110 pods, cgroups off, to the usual exporter's", 1.0/10, ratio(small.cgroupsOff, small.usual), fraction)
	row("The same, cgroups on", 1.0/7, ratio(small.cgroupsOn, small.usual), fraction)
	row("The same, another pod resized in each cycle", 0.3, ratio(small.changed, small.usual), times)
	row("CPU a cycle on a busy node, at the default interval", 0.3, ratio(small.busy, small.usual), times)
	row("Gzipped bytes at 110 pods, to the usual exporter's", 1, float64(len(small.cgroupsOn.scrape))/float64(len(small.usual.scrape)), times)
	row("The same, another pod resized in each cycle", 1, float64(len(small.changed.scrape))/float64(len(small.usual.scrape)), times)
	row("CPU a cycle at 1,100 pods to that at 110, cgroups off", 11, ratio(large.cgroupsOff, small.cgroupsOff), times)
	row("The same, cgroups on", 11, ratio(large.cgroupsOn, small.cgroupsOn), times)
	row("Highest RssAnon at 110 pods", 16<<20, float64(max(small.cgroupsOn.rssAnon, small.cgroupsOff.rssAnon, small.changed.rssAnon, small.busy.rssAnon)), mebibytes)
	row("Highest RssAnon at 1,100 pods", 48<<20, float64(max(large.cgroupsOn.rssAnon, large.cgroupsOff.rssAnon)), mebibytes)
	row("Slowest checkpoint change to /metrics at 110 pods", 1, small.latency.Seconds(), seconds)
	row("The same at 1,100 pods", 1, large.latency.Seconds(), seconds)
}

func mebibytes(bytes float64) string { return fmt.Sprintf("%.1f MiB", bytes/float64(simnode.MiB)) }

func writeRuns(text *strings.Builder, small, large results) error {
	text.WriteString("\nRUN\tPODS\tCYCLES\tREDONE\tCPU A CYCLE\tRELAY'S\tRSSANON\tSERIES\tSCRAPE BYTES\tGZIPPED\n")
	for _, run := range []struct {
		name string
		pods int
		cost
	}{
		{"usual exporter (no poll)", small.pods, small.usual},
		{"cgroups off", small.pods, small.cgroupsOff},
		{"cgroups on", small.pods, small.cgroupsOn},
		{"another pod resized", small.pods, small.changed},
		{"the same, on a busy node", small.pods, small.busy},
		{"cgroups off", large.pods, large.cgroupsOff},
		{"cgroups on", large.pods, large.cgroupsOn},
	} {
		scrape, err := run.scrape.text()
		if err != nil {
			return err
		}
		fmt.Fprintf(text, "%s\t%d\t%d\t%d\t%s\t%s\t%s\t%d\t%d\t%d\n", run.name, run.pods, run.cycles, run.redone,
			run.perCycle().Round(10*time.Microsecond), run.relayCPU.Round(10*time.Microsecond),
			mebibytes(float64(run.rssAnon)), countSeries(scrape, ""), len(scrape), len(run.scrape))
	}
	return nil
}
