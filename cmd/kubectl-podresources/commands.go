package main

import (
	"github.com/spf13/cobra"

	"github.com/podresources/podresources-exporter/exporters/clusterreport"
)

func (p *plugin) findingsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "findings", Args: cobra.NoArgs,
		Short: "List what is wrong anywhere, worst first. Exits 0 for nothing, 1 for findings or a node that was not seen, 2 if it could not look.",
		RunE: func(command *cobra.Command, _ []string) error {
			return p.survey(command.Context(), clusterreport.Findings(p.options()))
		},
	}
}

func (p *plugin) devicesCommand() *cobra.Command {
	var free bool
	command := &cobra.Command{
		Use: "devices", Args: cobra.NoArgs, Short: "Count the devices of each resource, and list who holds them.",
		RunE: func(command *cobra.Command, _ []string) error {
			return p.survey(command.Context(), clusterreport.Devices(p.options(), free))
		},
	}
	command.Flags().BoolVar(&free, "free", false, "List what is idle, and where, in place of the holders.")
	return command
}
