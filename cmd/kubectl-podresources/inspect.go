package main

import (
	"context"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	"github.com/podresources/podresources-exporter/cmd/kubectl-podresources/internal/cluster"
	"github.com/podresources/podresources-exporter/collector/podsonly"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/clusterreport"
	"github.com/podresources/podresources-exporter/exporters/report"
)

func (p *plugin) inspectCommand() *cobra.Command {
	return &cobra.Command{
		Use: "inspect NODE | NAMESPACE/POD", Args: cobra.ExactArgs(1), Short: "Explain one node, or one pod.",
		RunE: func(command *cobra.Command, arguments []string) error {
			if namespace, name, isPod := strings.Cut(arguments[0], "/"); isPod {
				return p.inspectPod(command.Context(), namespace, name)
			}
			if namespace := p.options().Namespace; namespace != "" {
				return p.inspectPod(command.Context(), namespace, arguments[0])
			}
			return p.inspectNode(command.Context(), arguments[0])
		},
	}
}

func (p *plugin) inspectNode(ctx context.Context, node string) error {
	snap, err := p.askOne(ctx, node, cluster.Question{})
	if err != nil {
		return err
	}
	if !snap.CouldLook() {
		p.exitCode = exitUnable
	}
	return p.printWithOutages(snap, func(w io.Writer) error { return report.Node(w, snap, p.options().Node()) })
}

func (p *plugin) inspectPod(ctx context.Context, namespace, name string) (err error) {
	pod := &corev1.Pod{}
	if p.urls == nil {
		if err = p.connect(); err == nil {
			pod, err = p.cluster.Pod(ctx, namespace, name)
		}
	}
	if err != nil {
		return err
	}
	snap, err := p.askOne(ctx, pod.Spec.NodeName, cluster.Question{Topic: snapshot.TopicPod, Pod: namespace + "/" + name})
	if problem := p.noExporter(err); problem != nil {
		return p.inspectPodAlone(pod, problem)
	}
	if err != nil {
		return err
	}
	if pods := report.Source(snap, snapshot.SourcePods); pods.Name != "" && !pods.Up {
		p.exitCode = exitUnable
	}
	return p.printWithOutages(snap, func(w io.Writer) error { return report.Pod(w, snap, namespace, name, p.options().Node()) })
}

func (p *plugin) inspectPodAlone(pod *corev1.Pod, why *cluster.Problem) error {
	options := p.options().Node()
	options.PodAlone = true
	err := p.print(func(w io.Writer) error {
		return report.Pod(w, podsonly.Snapshot(pod, time.Now()), pod.Namespace, pod.Name, options)
	})
	if err != nil {
		return err
	}
	return p.printRemark(func(w io.Writer, options clusterreport.Options) error {
		return clusterreport.WriteNoExporter(w, options, why.Reason, why.Remedy)
	})
}

func (p *plugin) printWithOutages(snap *snapshot.Snapshot, write func(io.Writer) error) error {
	if err := p.print(write); err != nil {
		return err
	}
	return p.printRemark(func(w io.Writer, options clusterreport.Options) error {
		return clusterreport.WriteOutages(w, snap, options)
	})
}
