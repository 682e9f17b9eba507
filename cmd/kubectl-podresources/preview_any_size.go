package main

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podresources/podresources-exporter/cmd/kubectl-podresources/internal/cluster"
	"github.com/podresources/podresources-exporter/cmd/kubectl-podresources/internal/preview"
	"github.com/podresources/podresources-exporter/collector/podsonly"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/clusterreport"
)

// previewAnySize reports what stands in the way of any resize. The pods of a node that is not seen are judged alone.
func (p *plugin) previewAnySize(ctx context.Context, chosen snapshot.Selection) error {
	exporters, err := p.exportersOfPods(ctx, chosen)
	if err != nil {
		return err
	}
	into := clusterreport.NewResizable(p.options)
	var withoutStatus []clusterreport.Unseen
	isUnseen := map[string]bool{}
	unseen, err := p.askEach(ctx, exporters, cluster.Question{Preview: &chosen}, func(exporter cluster.Exporter, snap *snapshot.Snapshot) error {
		if snap != nil && snap.KnowsPodStatus() {
			into.Add(preview.Workloads(snap.State, chosen)...)
			return into.Err()
		}
		if snap != nil {
			exporter.Problem = &cluster.Problem{Reason: "its exporter cannot see the pods' status", Remedy: clusterreport.InspectRemedy}
			withoutStatus = append(withoutStatus, unseenOf(exporter))
		}
		isUnseen[exporter.Node] = true
		return nil
	})
	unseen = append(unseen, withoutStatus...)
	if err == nil && len(unseen) > 0 && p.urls == nil {
		_, err = p.eachRunningPod(ctx, chosen, func(object *corev1.Pod) error {
			if isUnseen[object.Spec.NodeName] {
				alone := &snapshot.State{Pods: []snapshot.Pod{podsonly.Pod(object)}}
				into.Add(preview.Workloads(alone, chosen)...)
			}
			return into.Err()
		})
	}
	if err != nil {
		return err
	}
	if into.IsEmpty() && len(unseen) == 0 && chosen.IsNamed() {
		return notAtURL(chosen)
	}
	return p.printCluster(into, unseen)
}

// exportersOfPods returns those of --url, or else those of the nodes on which the chosen pods run.
func (p *plugin) exportersOfPods(ctx context.Context, chosen snapshot.Selection) ([]cluster.Exporter, error) {
	if p.urls != nil {
		return p.cluster.Given, nil
	}
	nodes := map[string]bool{}
	_, err := p.eachRunningPod(ctx, chosen, func(object *corev1.Pod) error {
		nodes[object.Spec.NodeName] = true
		return nil
	})
	if err != nil || len(nodes) == 0 {
		return nil, err
	}
	return p.exportersOn(ctx, slices.Sorted(maps.Keys(nodes))), nil
}
