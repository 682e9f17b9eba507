package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podresources/podresources-exporter/cmd/internal/objectname"
	"github.com/podresources/podresources-exporter/cmd/kubectl-podresources/internal/preview"
	"github.com/podresources/podresources-exporter/collector/podsonly"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// choose reads the name of one pod or one workload.
func (p *plugin) choose(arguments []string, kinds ...objectname.Kind) (snapshot.Selection, error) {
	name, err := objectname.Parse(arguments, p.options.Namespace, kinds...)
	if err != nil {
		return snapshot.Selection{}, err
	}
	chosen := snapshot.Selection{Namespace: cmp.Or(name.Namespace, p.contextNamespace)}
	if name.Kind == "" || name.Kind == objectname.Pod {
		chosen.Pod = name.Name
	} else {
		chosen.Workload = snapshot.Workload{Type: string(name.Kind), Name: name.Name}
	}
	if chosen.Namespace == "" {
		err = fmt.Errorf("with --url no context gives the namespace of %s; add --namespace", name.Name)
	}
	return chosen, err
}

// eachRunningPod gives take the API server's running pods among those chosen, and counts the others. It fails if a pod
// or a workload is named, and none runs.
func (p *plugin) eachRunningPod(ctx context.Context, chosen snapshot.Selection, take func(*corev1.Pod) error) (notRunning int, err error) {
	if chosen.Pod != "" {
		object, err := p.cluster.Pod(ctx, chosen.Namespace, chosen.Pod)
		if err != nil {
			return 0, err
		}
		if err := preview.CheckRunning(new(podsonly.Pod(object))); err != nil {
			return 0, err
		}
		return 0, take(object)
	}
	running := 0
	others := map[string]bool{}
	err = p.cluster.EachPod(ctx, chosen.Namespace, func(object *corev1.Pod) error {
		pod := podsonly.Pod(object)
		workload := pod.Status.Workload
		switch {
		case !chosen.Matches(&pod) && workload.Type != "":
			others[workload.Type+"/"+workload.Name] = true
		case !chosen.Matches(&pod):
		case preview.CheckRunning(&pod) != nil:
			notRunning++
		default:
			running++
			return take(object)
		}
		return nil
	})
	if err == nil && running == 0 && chosen.IsNamed() {
		err = fmt.Errorf("%s has no pod that is running", chosen)
		if len(others) > 0 && notRunning == 0 {
			err = fmt.Errorf("%w; there are pods of %s", err, words.Names(slices.Sorted(maps.Keys(others))))
		}
	}
	return notRunning, err
}
