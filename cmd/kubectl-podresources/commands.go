package main

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	nodereport "github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/internal/cluster"
	"github.com/podresources/podresources-exporter/internal/cluster/report"
)

func (p *plugin) findingsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "findings", Args: cobra.NoArgs,
		Short: "List what is wrong anywhere, worst first. Exits 0 for nothing, 1 for findings or a node that was not seen, 2 if it could not look.",
		RunE: func(command *cobra.Command, _ []string) error {
			return p.survey(command.Context(), report.Findings(p.options()))
		},
	}
}

func (p *plugin) resizesCommand() *cobra.Command {
	return &cobra.Command{
		Use: "resizes", Args: cobra.NoArgs, Short: "List the open resizes: since when, why, and what would fit.",
		RunE: func(command *cobra.Command, _ []string) error {
			return p.survey(command.Context(), report.Resizes(p.options()))
		},
	}
}

func (p *plugin) devicesCommand() *cobra.Command {
	var free bool
	command := &cobra.Command{
		Use: "devices", Args: cobra.NoArgs, Short: "Count the devices of each resource, and list who holds them.",
		RunE: func(command *cobra.Command, _ []string) error {
			return p.survey(command.Context(), report.Devices(p.options(), free))
		},
	}
	command.Flags().BoolVar(&free, "free", false, "List what is idle, and where, in place of the holders.")
	return command
}

func (p *plugin) inspectCommand() *cobra.Command {
	return &cobra.Command{
		Use: "inspect NODE | NAMESPACE/POD", Args: cobra.ExactArgs(1), Short: "Explain one node, or one pod.",
		RunE: func(command *cobra.Command, arguments []string) error {
			namespace, name, isPod := strings.Cut(arguments[0], "/")
			if !isPod && p.options().Namespace != "" {
				namespace, name, isPod = p.options().Namespace, arguments[0], true
			}
			if isPod {
				return p.inspectPod(command.Context(), namespace, name)
			}
			snap, err := p.askOne(command.Context(), arguments[0], cluster.Question{})
			if err == nil {
				err = p.print(func(w io.Writer) error { return nodereport.Node(w, snap, p.options().Node()) })
			}
			if err == nil && !snap.CouldLook() {
				p.exitCode = exitUnable
			}
			return err
		},
	}
}

func (p *plugin) inspectPod(ctx context.Context, namespace, name string) (err error) {
	var node string
	if p.urls == nil {
		if err = p.connect(); err == nil {
			node, err = p.cluster.NodeOf(ctx, namespace, name)
		}
	}
	if err != nil {
		return err
	}
	snap, err := p.askOne(ctx, node, cluster.Question{Topic: snapshot.TopicPod, Pod: namespace + "/" + name})
	if err != nil {
		return err
	}
	return p.print(func(w io.Writer) error { return nodereport.Pod(w, snap, namespace, name, p.options().Node()) })
}
