package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/workqueue"

	"github.com/podresources/podresources-exporter/cmd/internal/objectname"
	"github.com/podresources/podresources-exporter/cmd/kubectl-podresources/internal/cluster"
	"github.com/podresources/podresources-exporter/cmd/kubectl-podresources/internal/newsize"
	"github.com/podresources/podresources-exporter/cmd/kubectl-podresources/internal/preview"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/clusterreport"
)

const (
	// dryRunsAtOnce weighs the wait for a large workload against the load on the API server and its webhooks.
	dryRunsAtOnce = 16
	// maxPreviewedPods bounds memory. Kubernetes is built for 5,000 nodes, and so for a DaemonSet of as many pods.
	maxPreviewedPods = 10_000
)

func (p *plugin) previewCommand() *cobra.Command {
	var flags newsize.Flags
	command := &cobra.Command{
		Use: "preview [NAMESPACE/POD | KIND/NAME]",
		Short: "Say what a resize would do, and change nothing. Exits 0 if it would apply with no risk, 1 if not, 2 if that cannot be told. " +
			"With no size, list what stands in the way of any resize.",
		Example: `  kubectl podresources preview shop/web -c app --requests cpu=2 --limits cpu=4,memory=1Gi
  kubectl podresources preview shop/web -p '{"spec":{"containers":[{"name":"app","resources":{"limits":{"cpu":"4"}}}]}}'
  kubectl podresources preview -n shop deployment/web --limits memory=512Mi
  kubectl podresources preview -n shop`,
		RunE: func(command *cobra.Command, arguments []string) error {
			question, err := flags.Read()
			if err != nil {
				return err
			}
			// A script's empty variable must not turn its question into another, which may exit 0.
			if question == nil && slices.ContainsFunc([]string{"patch", "requests", "limits"}, command.Flags().Changed) {
				return errors.New("the size is empty; give one such as --limits memory=1Gi, or leave out --patch, --requests and --limits")
			}
			chosen := snapshot.Selection{Namespace: p.options.Namespace}
			if question != nil || len(arguments) > 0 {
				chosen, err = p.choose(arguments, objectname.Pod, objectname.Deployment, objectname.StatefulSet, objectname.DaemonSet, objectname.ReplicaSet, objectname.Job)
			}
			switch {
			case err != nil:
				return err
			case question == nil:
				return p.previewAnySize(command.Context(), chosen)
			default:
				return p.previewSize(command.Context(), chosen, question)
			}
		},
	}
	command.Flags().StringVarP(&flags.Container, "container", "c", "", "The container to resize. It may be left out for a pod of one.")
	command.Flags().StringSliceVar(&flags.Requests, "requests", nil, "The new requests, such as cpu=2,memory=1Gi.")
	command.Flags().StringSliceVar(&flags.Limits, "limits", nil, "The new limits, such as cpu=4,memory=2Gi.")
	command.Flags().StringVarP(&flags.Patch, "patch", "p", "", "The patch that kubectl patch would get, as JSON or YAML.")
	return command
}

func (p *plugin) previewSize(ctx context.Context, chosen snapshot.Selection, question *newsize.Question) error {
	into := clusterreport.NewPreview(p.options, chosen)
	judgeAll := p.judgeWithAPIServer
	if p.urls != nil {
		judgeAll = p.judgeAtURLs
	}
	unseen, err := judgeAll(ctx, chosen, question, into)
	if err != nil {
		return err
	}
	workqueue.ParallelizeUntil(ctx, dryRunsAtOnce, len(into.Pods), func(i int) { p.tryLines(ctx, into.Pods[i].Pod, into.Pods[i].Advice) })
	return p.printCluster(into, unseen)
}

func (p *plugin) judgeWithAPIServer(ctx context.Context, chosen snapshot.Selection, question *newsize.Question, into *clusterreport.Preview) ([]clusterreport.Unseen, error) {
	byNode := map[string][]*preview.Pod{}
	var pods []*preview.Pod
	skipped, err := p.eachRunningPod(ctx, chosen, func(object *corev1.Pod) error {
		if len(pods) == maxPreviewedPods {
			return fmt.Errorf("%s has more than the limit of 10,000 pods; choose some of its nodes with --selector", chosen)
		}
		pod, err := preview.FromAPIServer(object, question)
		pods = append(pods, pod)
		byNode[pod.Node] = append(byNode[pod.Node], pod)
		return err
	})
	if err != nil {
		return nil, err
	}
	into.NotRunning = skipped
	workqueue.ParallelizeUntil(ctx, dryRunsAtOnce, len(pods), func(i int) {
		pods[i].SetDryRun(p.cluster.TryResize(ctx, pods[i].PodRef, pods[i].Patch))
	})

	exporters := p.exportersOn(ctx, slices.Sorted(maps.Keys(byNode)))
	return p.askEach(ctx, exporters, cluster.Question{Preview: &chosen, Measure: true}, func(exporter cluster.Exporter, snap *snapshot.Snapshot) error {
		if snap != nil {
			into.Add(preview.OnNode(snap, byNode[exporter.Node])...)
			return into.Err()
		}
		for _, pod := range byNode[exporter.Node] {
			into.Add(preview.Alone(pod, "its node was not seen"))
		}
		return into.Err()
	})
}

func (p *plugin) judgeAtURLs(ctx context.Context, chosen snapshot.Selection, question *newsize.Question, into *clusterreport.Preview) ([]clusterreport.Unseen, error) {
	var whyNone error
	unseen, err := p.askEach(ctx, p.cluster.Given, cluster.Question{Preview: &chosen, Measure: true}, func(exporter cluster.Exporter, snap *snapshot.Snapshot) error {
		if snap == nil {
			whyNone = exporter.Err()
			return nil
		}
		var pods []*preview.Pod
		for i := range snap.Pods {
			if !chosen.Matches(&snap.Pods[i]) {
				continue
			}
			if err := preview.CheckRunning(&snap.Pods[i]); err != nil {
				into.NotRunning++
				whyNone = err
				continue
			}
			pod, err := preview.FromExporter(&snap.Pods[i], snap.Node, question)
			if err != nil {
				return err
			}
			pods = append(pods, pod)
		}
		into.Add(preview.OnNode(snap, pods)...)
		return into.Err()
	})
	if err == nil && len(into.Pods) == 0 {
		err = cmp.Or(whyNone, notAtURL(chosen))
	}
	return unseen, err
}

func notAtURL(chosen snapshot.Selection) error {
	return errors.New(chosen.String() + " is not running on a node of --url; `kubectl get pods -o wide` gives each pod's node and phase")
}

// exportersOn returns one for each of some nodes, which are sorted. What keeps it from being found is its problem.
func (p *plugin) exportersOn(ctx context.Context, nodes []string) []cluster.Exporter {
	onlyNode := ""
	if len(nodes) == 1 {
		onlyNode = nodes[0]
	}
	problem := &cluster.Problem{Reason: "no exporter was found on it", Remedy: "check that it is a Linux node, and the DaemonSet's tolerations"}
	found, err := p.cluster.Find(ctx, onlyNode)
	if known, isProblem := errors.AsType[*cluster.Problem](err); isProblem {
		problem = known
	} else if err != nil {
		problem = &cluster.Problem{Reason: err.Error()}
	}
	exporters := make([]cluster.Exporter, len(nodes))
	for i, node := range nodes {
		exporters[i] = cluster.Exporter{Node: node, Problem: problem}
	}
	for _, exporter := range found {
		if i, isWanted := slices.BinarySearch(nodes, exporter.Node); isWanted {
			exporters[i] = exporter
		}
	}
	return exporters
}
