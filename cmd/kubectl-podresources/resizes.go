package main

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/common/model"
	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	"github.com/podresources/podresources-exporter/collector/podsonly"
	"github.com/podresources/podresources-exporter/exporters/clusterreport"
)

func (p *plugin) resizesCommand() *cobra.Command {
	var recent bool
	command := &cobra.Command{
		Use: "resizes", Args: cobra.NoArgs, Short: "List the open resizes: since when, why, and what would fit. With no exporter to ask, it reads the pods alone.",
		RunE: func(command *cobra.Command, _ []string) error {
			switch {
			case recent:
				return p.recentResizes(command.Context())
			case p.since != "":
				return errors.New("--since needs --recent")
			default:
				return p.openResizes(command.Context())
			}
		},
	}
	command.Flags().BoolVar(&recent, "recent", false, "List the resizes that have ended, and what followed them, worst first.")
	command.Flags().StringVar(&p.since, "since", "", "With --recent, list only those that ended within this time, such as 30m or 2d.")
	return command
}

func (p *plugin) recentResizes(ctx context.Context) error {
	var within model.Duration
	if p.since != "" {
		if err := within.Set(p.since); err != nil || within == 0 {
			return errors.New("--since is no duration above 0; give one such as 30m or 2d")
		}
	}
	return p.survey(ctx, clusterreport.RecentResizes(p.options, time.Duration(within)))
}

func (p *plugin) openResizes(ctx context.Context) error {
	p.since = "0s" // a full history is far larger than the open resizes
	into := clusterreport.Resizes(p.options)
	exporters, err := p.cluster.Find(ctx, "")
	var unseen []clusterreport.Unseen
	if err == nil {
		err = p.cluster.CheckInstalled(exporters)
	}
	if err == nil {
		unseen, err = p.askAll(ctx, exporters, into)
	}
	if problem := p.noExporter(err); problem != nil {
		into, unseen = clusterreport.ResizesOfPods(p.options, problem.Reason, problem.Remedy), nil
		err = p.cluster.EachPod(ctx, p.options.Namespace, func(pod *corev1.Pod) error {
			into.Add(podsonly.Snapshot(pod, time.Now()))
			return into.Err()
		})
	}
	if err != nil {
		return err
	}
	return p.printList(ctx, into, unseen)
}
