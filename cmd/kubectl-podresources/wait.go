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
	"k8s.io/utils/clock"

	"github.com/podresources/podresources-exporter/cmd/internal/objectname"
	"github.com/podresources/podresources-exporter/cmd/kubectl-podresources/internal/cluster"
	"github.com/podresources/podresources-exporter/cmd/kubectl-podresources/internal/waiting"
	"github.com/podresources/podresources-exporter/collector/podsonly"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/clusterreport"
)

// exporterLag is how long a patch may take to reach an exporter's snapshot.
const exporterLag = 3 * time.Second

func (p *plugin) waitCommand() *cobra.Command {
	waiter := &waiting.Waiter{Clock: clock.RealClock{}}
	command := &cobra.Command{
		Use: "wait NAMESPACE/POD", Example: "  kubectl podresources wait shop/web --timeout=5m --watch-harm=2m",
		Short: "Wait until the kubelet has applied a pod's spec. Exits 0 when it has; 1 if that is infeasible, the pod goes, " +
			"the time is up or harm follows; 2 if it could not look.",
		RunE: func(command *cobra.Command, arguments []string) error {
			if waiter.Timeout < 0 || waiter.WatchHarm < 0 {
				return errors.New("--timeout and --watch-harm must not be negative")
			}
			if len(p.urls) > 1 {
				return errors.New("wait asks one exporter; give --url once")
			}
			chosen, err := p.choose(arguments, objectname.Pod)
			if err != nil {
				return err
			}
			return p.wait(command.Context(), waiter, &followedPod{plugin: p, chosen: chosen})
		},
	}
	command.Flags().DurationVar(&waiter.Timeout, "timeout", 5*time.Minute, "How long to wait for the resize. With 0, look once.")
	command.Flags().DurationVar(&waiter.WatchHarm, "watch-harm", 0, "How long to go on looking for harm, once it is applied. This needs an exporter.")
	return command
}

func (p *plugin) wait(ctx context.Context, waiter *waiting.Waiter, followed *followedPod) error {
	waiter.Node = followed.node
	waiter.Pod = followed.fromAPIServer
	if p.urls != nil {
		waiter.Pod = followed.fromExporter
		waiter.Lag = exporterLag
	}
	result, err := waiter.Run(ctx)
	switch {
	case errors.Is(err, waiting.ErrGone) && p.urls != nil:
		return notAtURL(followed.chosen)
	case errors.Is(err, waiting.ErrGone):
		return fmt.Errorf("there is no %s; check its name and namespace", followed.chosen)
	case err != nil:
		return err
	}
	if result.Outcome == clusterreport.WaitInfeasible || result.Outcome == clusterreport.WaitTimedOut {
		result.Resize = followed.openResize(ctx, result.Pod)
	}
	p.tryLines(ctx, result.Pod, adviceOf(result.Pod, result.Resize, result.Findings)...)
	return p.print(func(w io.Writer) (err error) {
		p.exitCode, err = result.Write(w, p.options)
		return err
	})
}

// followedPod gets one pod again and again.
type followedPod struct {
	*plugin
	chosen snapshot.Selection
	// object is the API server's last, or nil. found is its exporter, while that answers.
	object      *corev1.Pod
	found       []cluster.Exporter
	hasAnswered bool
}

func (f *followedPod) fromAPIServer(ctx context.Context) (*snapshot.Pod, error) {
	object, err := f.cluster.Pod(ctx, f.chosen.Namespace, f.chosen.Pod)
	if errors.Is(err, cluster.ErrNotFound) {
		return nil, waiting.ErrGone
	}
	if err != nil {
		return nil, err
	}
	f.object = object
	return new(podsonly.Pod(object)), nil
}

func (f *followedPod) fromExporter(ctx context.Context) (*snapshot.Pod, error) {
	snap, err := f.node(ctx)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(snap.Pods, func(pod snapshot.Pod) bool { return f.chosen.Matches(&pod) })
	if !snap.KnowsPodStatus() || (i >= 0 && snap.Pods[i].Status == nil) {
		return nil, errors.New("the exporter cannot see the pod's status; leave out --url to ask the API server")
	}
	if i < 0 {
		return nil, waiting.ErrGone
	}
	return &snap.Pods[i], nil
}

func (f *followedPod) node(ctx context.Context) (*snapshot.Snapshot, error) {
	snap, err := f.askExporter(ctx)
	// One that has answered and is now absent is being replaced.
	if problem := f.noExporter(err); problem != nil && !f.hasAnswered {
		return nil, fmt.Errorf("%w: %w", waiting.ErrNoExporter, problem)
	}
	f.hasAnswered = f.hasAnswered || err == nil
	return snap, err
}

func (f *followedPod) askExporter(ctx context.Context) (snap *snapshot.Snapshot, err error) {
	if f.found == nil {
		nodeName := ""
		if f.object != nil {
			nodeName = f.object.Spec.NodeName
		}
		f.found, err = f.cluster.Find(ctx, nodeName)
		if err != nil {
			return nil, err
		}
	}
	snap, err = f.cluster.AskOne(ctx, f.found[0], cluster.Question{Topic: snapshot.TopicPod, Pod: f.chosen.Namespace + "/" + f.chosen.Pod})
	if err != nil {
		f.found = nil // a rollout may have replaced it
	}
	return snap, err
}

// openResize returns the pod's resize with its advice, or nil: the exporter's, or else what the pod alone tells.
func (f *followedPod) openResize(ctx context.Context, ref snapshot.PodRef) *snapshot.Resize {
	var alone *snapshot.Resize
	if f.object != nil {
		if pod := podsonly.Snapshot(f.object, time.Now()).Pod(ref); pod != nil {
			alone = pod.Resize
		}
	}
	snap, err := f.node(ctx)
	if err != nil {
		return alone
	}
	seen := snap.Pod(ref)
	if seen == nil || seen.Resize == nil || (alone != nil && !hasSameStates(alone, seen.Resize)) {
		return alone
	}
	return seen.Resize
}

func hasSameStates(a, b *snapshot.Resize) bool {
	return slices.EqualFunc(a.States, b.States, func(a, b snapshot.ResizeState) bool { return a.Name == b.Name })
}
