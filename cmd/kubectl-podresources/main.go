// Command kubectl-podresources asks every node's exporter at once, and needs no Prometheus.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/podresources/podresources-exporter/cmd/internal/buildversion"
	"github.com/podresources/podresources-exporter/cmd/kubectl-podresources/internal/cluster"
	"github.com/podresources/podresources-exporter/exporters/text"
)

// exitUnable is for a wrong command line, and for a command that could not look.
const exitUnable = 2

// softMemoryLimit makes the garbage collector keep the plugin under 512 MiB, which the limits on replies leave room for.
const softMemoryLimit = 400 << 20

func main() {
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), softMemoryLimit)) // -1 reads GOMEMLIMIT
	p := &plugin{kube: genericclioptions.NewConfigFlags(false)}
	if err := p.rootCommand().ExecuteContext(context.Background()); err != nil {
		_, _ = fmt.Fprintln(text.EscapingWriter(os.Stderr), "kubectl podresources:", err)
		os.Exit(exitUnable)
	}
	os.Exit(p.exitCode)
}

// plugin is the command line, and how the command ended.
type plugin struct {
	kube          *genericclioptions.ConfigFlags
	cluster       cluster.Cluster
	urls          []string
	output        string
	allNamespaces bool
	nodeTimeout   time.Duration
	// since is the duration within which a closed resize must have ended, or empty for all.
	since    string
	exitCode int
}

func (p *plugin) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use: "kubectl-podresources", Short: "Ask every node's podresources-exporter, through the API server's pod proxy.",
		Annotations: map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl podresources"},
		Version:     buildversion.Get(), SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return p.validate() },
	}
	flags := root.PersistentFlags()
	p.kube.AddFlags(flags)
	flags.Lookup("namespace").Usage = "Show only the pods of this namespace. The default is all of them."
	flags.BoolVarP(&p.allNamespaces, "all-namespaces", "A", false, "Show the pods of all namespaces, even with --namespace.")
	flags.StringVarP(&p.cluster.NodeSelector, "selector", "l", "", "Ask only the nodes with these labels.")
	flags.StringVarP(&p.output, "output", "o", "", "wide, json or yaml.")
	flags.StringVar(&p.cluster.ExporterSelector, "exporter-selector", cluster.DefaultSelector, "The labels of the exporters' pods.")
	flags.StringVar(&p.cluster.ExporterNamespace, "exporter-namespace", "", "The namespace of the exporters' pods. The default is any.")
	flags.DurationVar(&p.nodeTimeout, "node-timeout", 5*time.Second, "How long to wait for each exporter.")
	flags.StringArrayVar(&p.urls, "url", nil, "Ask the exporter at this URL, such as the demo's http://127.0.0.1:10078, and no API server. It can be repeated.")
	root.AddCommand(p.findingsCommand(), p.resizesCommand(), p.devicesCommand(), p.inspectCommand(), p.fitCommand(), p.previewCommand(), p.waitCommand())
	return root
}

func (p *plugin) validate() error {
	if !slices.Contains([]string{"", "text", "wide", "json", "yaml"}, p.output) {
		return fmt.Errorf("--output=%q is none of wide, json and yaml", p.output)
	}
	if p.nodeTimeout <= 0 {
		return fmt.Errorf("--node-timeout=%s must be above 0", p.nodeTimeout)
	}
	for flag, selector := range map[string]string{"selector": p.cluster.NodeSelector, "exporter-selector": p.cluster.ExporterSelector} {
		if _, err := labels.Parse(selector); err != nil {
			return fmt.Errorf("--%s: %w", flag, err)
		}
	}
	if p.cluster.ExporterSelector == "" {
		return errors.New("--exporter-selector is empty, and would take every pod for an exporter")
	}
	return nil
}
