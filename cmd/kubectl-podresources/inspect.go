package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	"github.com/podresources/podresources-exporter/cmd/internal/objectname"
	"github.com/podresources/podresources-exporter/cmd/kubectl-podresources/internal/cluster"
	"github.com/podresources/podresources-exporter/collector/podsonly"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/clusterreport"
	"github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/exporters/text"
)

func (p *plugin) inspectCommand() *cobra.Command {
	return &cobra.Command{
		Use: "inspect NODE | POD | NAMESPACE/POD | pod/POD | node/NODE", Short: "Explain one node, or one pod.",
		RunE: func(command *cobra.Command, arguments []string) error {
			object, err := objectname.Parse(arguments, p.options.Namespace, objectname.Pod, objectname.Node)
			if err != nil {
				return err
			}
			return p.inspect(command.Context(), object)
		},
	}
}

func (p *plugin) inspect(ctx context.Context, object objectname.Name) error {
	switch {
	case object.Namespace != "":
		return p.inspectPod(ctx, object.Namespace, object.Name)
	case p.urls != nil:
		return p.inspectAtURL(ctx, object)
	case object.Kind == objectname.Pod:
		return p.inspectPod(ctx, p.contextNamespace, object.Name)
	}
	snap, err := p.askNode(ctx, object.Name, cluster.Question{})
	if err == nil {
		return p.printNode(snap)
	}
	// A name that stands alone is a pod's if there is no such node, or if this user may not look for one.
	problem, isProblem := errors.AsType[*cluster.Problem](err)
	mayBePod := errors.Is(err, cluster.ErrNoNode) || (isProblem && problem.Denied)
	if object.Kind == objectname.Node || !mayBePod {
		return err
	}
	if podErr := p.inspectPod(ctx, p.contextNamespace, object.Name); podErr != nil {
		return fmt.Errorf("%w\nAs the name of a pod: %w\nFor a pod of another namespace, add --namespace", err, podErr)
	}
	return nil
}

// inspectAtURL looks for a pod in every namespace, as there is no context to name one.
func (p *plugin) inspectAtURL(ctx context.Context, object objectname.Name) error {
	snap, err := p.askNode(ctx, "", cluster.Question{})
	if err != nil {
		return err
	}
	object, err = object.On(snap)
	if err != nil {
		return err
	}
	if object.Kind == objectname.Node {
		return p.printNode(snap)
	}
	return p.inspectPod(ctx, object.Namespace, object.Name)
}

func (p *plugin) printNode(snap *snapshot.Snapshot) error {
	if !snap.CouldLook() {
		p.exitCode = report.ExitCouldNotLook
	}
	return p.printWithOutages(snap, func(w io.Writer) error { return report.Node(w, snap, p.options.Options) })
}

func (p *plugin) inspectPod(ctx context.Context, namespace, name string) (err error) {
	pod := &corev1.Pod{}
	if p.urls == nil {
		pod, err = p.cluster.Pod(ctx, namespace, name)
	}
	if errors.Is(err, cluster.ErrNotFound) {
		return p.inspectDeletedPod(ctx, namespace, name, err)
	}
	if err != nil {
		return err
	}
	snap, err := p.askNode(ctx, pod.Spec.NodeName, cluster.Question{Topic: snapshot.TopicPod, Pod: namespace + "/" + name})
	if problem := p.noExporter(err); problem != nil {
		return p.inspectPodAlone(ctx, pod, problem)
	}
	if err != nil {
		return err
	}
	if pods := snapshot.FindSource(snap.Sources, snapshot.SourcePods); pods.Name != "" && !pods.Up {
		p.exitCode = report.ExitCouldNotLook
	}
	p.tryLinesOfPod(ctx, snap, namespace, name)
	return p.printWithOutages(snap, func(w io.Writer) error { return report.Pod(w, snap, namespace, name, p.options.Options) })
}

// inspectDeletedPod asks every node whether it evicted the pod, since the API server no longer knows where that was.
func (p *plugin) inspectDeletedPod(ctx context.Context, namespace, name string, notFound error) error {
	exporters, err := p.cluster.Find(ctx, "")
	if err != nil {
		return notFound
	}
	wanted := namespace + "/" + name
	var evictedBy *cluster.Exporter
	_, err = p.askEach(ctx, exporters, cluster.Question{Topic: snapshot.TopicFindings}, func(exporter cluster.Exporter, snap *snapshot.Snapshot) error {
		if snap != nil && slices.ContainsFunc(snap.EvictedPods(), func(pod snapshot.Pod) bool { return pod.String() == wanted }) {
			evictedBy = &exporter
		}
		return nil
	})
	if err != nil || evictedBy == nil {
		return notFound
	}
	snap, err := p.cluster.AskOne(ctx, *evictedBy, cluster.Question{Topic: snapshot.TopicPod, Pod: wanted})
	if err != nil {
		return err
	}
	return p.printWithOutages(snap, func(w io.Writer) error { return report.Pod(w, snap, namespace, name, p.options.Options) })
}

func (p *plugin) inspectPodAlone(ctx context.Context, pod *corev1.Pod, why *cluster.Problem) error {
	snap := podsonly.Snapshot(pod, time.Now())
	p.tryLinesOfPod(ctx, snap, pod.Namespace, pod.Name)
	options := p.options.Options
	options.PodAlone = true
	write := func(w io.Writer) error { return report.Pod(w, snap, pod.Namespace, pod.Name, options) }
	return p.printWithRemark(write, func(s *text.Screen) { clusterreport.WriteNoExporter(s, why.Reason, why.Remedy) })
}

func (p *plugin) printWithOutages(snap *snapshot.Snapshot, write func(io.Writer) error) error {
	return p.printWithRemark(write, func(s *text.Screen) { clusterreport.WriteOutages(s, snap) })
}
