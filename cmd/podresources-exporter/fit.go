package main

import (
	"context"
	"os"
	"strings"

	"github.com/alecthomas/kingpin/v2"

	"github.com/podresources/podresources-exporter/cmd/internal/manifest"
	"github.com/podresources/podresources-exporter/collector/kubelet/admission"
	"github.com/podresources/podresources-exporter/exporters/report"
)

type fitFlags struct {
	asks     []string
	file     string
	settings admission.Settings
}

func (f *fitFlags) addCommand(app *kingpin.Application) *kingpin.CmdClause {
	fit := app.Command(fitCommand, "Say whether this node would admit a pod. Exits 0 if it would, 1 if not, 2 if that cannot be told.")
	fit.Arg("RESOURCE=AMOUNT", "What one container asks for, such as cpu=2 memory=4Gi. Its requests equal its limits.").StringsVar(&f.asks)
	fit.Flag("filename", "A Pod or a workload, in YAML or JSON, or - for standard input.").Short('f').PlaceHolder("FILE").NoEnvar().StringVar(&f.file)
	for _, flag := range f.settings.Flags() {
		fit.Flag(flag.Name, flag.Help).NoEnvar().StringVar(flag.Value)
	}
	return fit
}

func fit(ctx context.Context, f *flags) (int, error) {
	if err := f.fit.settings.Validate(); err != nil {
		return report.ExitCouldNotLook, err
	}
	question, err := manifest.Read(f.fit.asks, strings.Replace(f.fit.file, standardInput, "-", 1), os.Stdin)
	if err != nil {
		return report.ExitCouldNotLook, err
	}
	snap, err := takeSnapshot(ctx, f)
	if err != nil {
		return report.ExitCouldNotLook, err
	}
	question.Settings = f.fit.settings
	return report.Fit(os.Stdout, snap, question, f.reportOptions())
}
