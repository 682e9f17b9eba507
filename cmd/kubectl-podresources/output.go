package main

import (
	"cmp"
	"fmt"
	"io"
	"os"

	"github.com/podresources/podresources-exporter/exporters/clusterreport"
	"github.com/podresources/podresources-exporter/exporters/text"
)

func (p *plugin) options() clusterreport.Options {
	options := clusterreport.Options{JSON: p.output == "json" || p.output == "yaml", Wide: p.output == "wide", Color: text.ShowsColor(os.Stdout)}
	if !p.allNamespaces {
		options.Namespace = *p.kube.Namespace
	}
	return options
}

// print sends a report to standard output, and makes YAML of its JSON if that was asked for.
func (p *plugin) print(write func(io.Writer) error) error {
	if p.output != "yaml" {
		return write(os.Stdout)
	}
	asJSON, into := io.Pipe()
	converted := make(chan error)
	go func() {
		err := text.JSONToYAML(os.Stdout, asJSON)
		_, _ = io.Copy(io.Discard, asJSON)
		converted <- err
	}()
	err := write(into)
	_ = into.Close()
	return cmp.Or(err, <-converted)
}

// printRemark adds text below a report. Beside JSON or YAML it goes to standard error.
func (p *plugin) printRemark(write func(io.Writer, clusterreport.Options) error) error {
	if p.options().JSON {
		return write(os.Stderr, clusterreport.Options{})
	}
	return write(os.Stdout, p.options())
}

// progress counts the nodes that have answered, on one line of a terminal.
type progress struct {
	out         io.Writer
	done, total int
}

func newProgress(total int) *progress {
	p := &progress{out: io.Discard, total: total}
	if text.IsTerminal(os.Stderr) {
		p.out = os.Stderr
	}
	p.show()
	return p
}

func (p *progress) show() { _, _ = fmt.Fprintf(p.out, "\rAsked %d of %d nodes", p.done, p.total) }

func (p *progress) step() {
	p.done++
	p.show()
}

func (p *progress) clear() { _, _ = fmt.Fprintf(p.out, "\r%40s\r", "") }
