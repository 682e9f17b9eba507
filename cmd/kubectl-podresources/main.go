// Command kubectl-podresources asks every node's exporter at once, and needs no Prometheus.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/rest"

	"github.com/podresources/podresources-exporter/cmd/internal/buildversion"
	"github.com/podresources/podresources-exporter/cmd/kubectl-podresources/internal/cluster"
	"github.com/podresources/podresources-exporter/exporters/clusterreport"
	"github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/exporters/text"
)

// softMemoryLimit makes the garbage collector keep the plugin under 512 MiB, which the limits on replies leave room for.
const softMemoryLimit = 400 << 20

func main() {
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), softMemoryLimit)) // -1 reads GOMEMLIMIT
	p := &plugin{kube: genericclioptions.NewConfigFlags(false)}
	if err := p.rootCommand().Execute(); err != nil {
		_, _ = fmt.Fprintln(text.EscapingWriter(os.Stderr), "kubectl podresources:", err)
		os.Exit(report.ExitCouldNotLook)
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
	// since is the duration within which a closed resize must have ended, or empty for all.
	since string

	options clusterreport.Options
	// contextNamespace is empty with --url.
	contextNamespace string
	exitCode         int
}

func (p *plugin) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use: "kubectl-podresources", Short: "Ask every node's podresources-exporter, through the API server's pod proxy.",
		Annotations: map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl podresources"},
		Version:     buildversion.Get(), SilenceErrors: true, SilenceUsage: true,
	}
	flags := root.PersistentFlags()
	p.kube.AddFlags(flags)
	flags.Lookup("namespace").Usage = "Show only the pods of this namespace. The default is all of them."
	flags.BoolVarP(&p.allNamespaces, "all-namespaces", "A", false, "Show the pods of all namespaces, even with --namespace.")
	flags.StringVarP(&p.cluster.NodeSelector, "selector", "l", "", "Ask only the nodes with these labels.")
	flags.StringVarP(&p.output, "output", "o", "", "wide, json or yaml.")
	flags.StringVar(&p.cluster.ExporterSelector, "exporter-selector", cluster.DefaultSelector, "The labels of the exporters' pods.")
	flags.StringVar(&p.cluster.ExporterNamespace, "exporter-namespace", "", "The namespace of the exporters' pods. The default is any.")
	flags.DurationVar(&p.cluster.NodeTimeout, "node-timeout", 5*time.Second, "How long to wait for each exporter.")
	flags.StringArrayVar(&p.urls, "url", nil, "Ask the exporter at this URL, such as the demo's http://127.0.0.1:10078, and no API server. It can be repeated.")
	root.AddCommand(p.findingsCommand(), p.resizesCommand(), p.devicesCommand(), p.inspectCommand(), p.fitCommand(), p.previewCommand(), p.waitCommand())
	for _, command := range root.Commands() { // cobra adds its help later, which needs no cluster
		command.PreRunE = p.prepare
	}
	return root
}

// prepare reads the flags that all commands have. It sends no request.
func (p *plugin) prepare(*cobra.Command, []string) error {
	if !slices.Contains([]string{"", "text", "wide", "json", "yaml"}, p.output) {
		return fmt.Errorf("--output=%q is none of wide, json and yaml", p.output)
	}
	if p.cluster.NodeTimeout <= 0 {
		return fmt.Errorf("--node-timeout=%s must be above 0", p.cluster.NodeTimeout)
	}
	for flag, selector := range map[string]string{"selector": p.cluster.NodeSelector, "exporter-selector": p.cluster.ExporterSelector} {
		if _, err := labels.Parse(selector); err != nil {
			return fmt.Errorf("--%s: %w", flag, err)
		}
	}
	if p.cluster.ExporterSelector == "" {
		return errors.New("--exporter-selector is empty, and would take every pod for an exporter")
	}
	p.options.Options = report.Options{JSON: p.output == "json" || p.output == "yaml", Color: text.ShowsColor(os.Stdout)}
	p.options.Wide = p.output == "wide"
	if !p.allNamespaces {
		p.options.Namespace = *p.kube.Namespace
	}
	if p.urls != nil {
		return p.readURLs()
	}
	if err := p.readKubeconfig(); err != nil {
		return fmt.Errorf("%w; check --kubeconfig and --context", err)
	}
	return nil
}

func (p *plugin) readURLs() error {
	p.cluster.Client = &http.Client{}
	for _, given := range p.urls {
		address, err := url.Parse(given)
		if err != nil || (address.Scheme != "http" && address.Scheme != "https") {
			return errors.New("--url is not one such as http://127.0.0.1:10078")
		}
		p.cluster.Given = append(p.cluster.Given, cluster.Exporter{URL: address})
	}
	return nil
}

func (p *plugin) readKubeconfig() error {
	config, err := p.kube.ToRESTConfig()
	if err != nil {
		return err
	}
	config.Timeout = cmp.Or(config.Timeout, max(time.Minute, 2*p.cluster.NodeTimeout))
	p.cluster.Server, _, err = rest.DefaultServerUrlFor(config)
	if err == nil {
		p.cluster.Client, err = rest.HTTPClientFor(config)
	}
	if err == nil {
		p.contextNamespace, _, err = p.kube.ToRawKubeConfigLoader().Namespace()
	}
	return err
}
