package main

import (
	"cmp"
	"io"
	"os"

	"github.com/podresources/podresources-exporter/exporters/clusterreport"
	"github.com/podresources/podresources-exporter/exporters/text"
)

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

// printWithRemark adds text below a report.
func (p *plugin) printWithRemark(write func(io.Writer) error, remark func(*text.Screen)) error {
	if err := p.print(write); err != nil {
		return err
	}
	return p.printRemark(remark)
}

// printRemark writes to standard error beside JSON or YAML.
func (p *plugin) printRemark(remark func(*text.Screen)) error {
	s := text.NewScreen(os.Stdout, p.options.Color)
	if p.options.JSON {
		s = text.NewScreen(os.Stderr, false)
	}
	remark(s)
	return s.Close()
}

// clusterWriter is the end of any report on several nodes.
type clusterWriter interface {
	Write(io.Writer, []clusterreport.Unseen) (exitCode int, err error)
}

func (p *plugin) printCluster(from clusterWriter, unseen []clusterreport.Unseen) error {
	return p.print(func(w io.Writer) (err error) {
		p.exitCode, err = from.Write(w, unseen)
		return err
	})
}
