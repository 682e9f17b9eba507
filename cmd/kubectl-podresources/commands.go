package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/podresources/podresources-exporter/cmd/internal/manifest"
	"github.com/podresources/podresources-exporter/collector/kubelet/admission"
	"github.com/podresources/podresources-exporter/exporters/clusterreport"
)

func (p *plugin) findingsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "findings", Args: cobra.NoArgs,
		Short: "List what is wrong anywhere, worst first. Exits 0 for nothing, 1 for findings or a node that was not seen, 2 if it could not look.",
		RunE: func(command *cobra.Command, _ []string) error {
			return p.survey(command.Context(), clusterreport.Findings(p.options))
		},
	}
}

func (p *plugin) devicesCommand() *cobra.Command {
	var free bool
	command := &cobra.Command{
		Use: "devices", Args: cobra.NoArgs, Short: "Count the devices of each resource, and list who holds them.",
		RunE: func(command *cobra.Command, _ []string) error {
			return p.survey(command.Context(), clusterreport.Devices(p.options, free))
		},
	}
	command.Flags().BoolVar(&free, "free", false, "List what is idle, and where, in place of the holders.")
	return command
}

func (p *plugin) fitCommand() *cobra.Command {
	var file string
	var settings admission.Settings
	command := &cobra.Command{
		Use: "fit RESOURCE=AMOUNT... | -f FILE", Example: "  kubectl podresources fit cpu=4 memory=16Gi nvidia.com/gpu=1",
		Short: "List the nodes that would admit a pod, and what the others lack. Exits 0 if one would, 1 if none, 2 if that cannot be told.",
		RunE: func(command *cobra.Command, arguments []string) error {
			if err := settings.Validate(); err != nil {
				return err
			}
			question, err := manifest.Read(arguments, file, os.Stdin)
			if err != nil {
				return err
			}
			question.Settings = settings
			return p.survey(command.Context(), clusterreport.Fit(p.options, question))
		},
	}
	command.Flags().StringVarP(&file, "filename", "f", "", "A Pod or a workload, in YAML or JSON, or - for standard input.")
	for _, flag := range settings.Flags() {
		command.Flags().StringVar(flag.Value, flag.Name, "", flag.Help)
	}
	return command
}
