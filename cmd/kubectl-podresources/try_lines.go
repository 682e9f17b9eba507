package main

import (
	"context"
	"slices"

	"github.com/podresources/podresources-exporter/cmd/kubectl-podresources/internal/cluster"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/clusterreport"
)

// maxTriedLines bounds the dry runs that an exporter's reply can cause.
const maxTriedLines = 16

// tryLinesOfPod tries the lines that a snapshot has for one of its pods.
func (p *plugin) tryLinesOfPod(ctx context.Context, snap *snapshot.Snapshot, namespace, name string) {
	i := slices.IndexFunc(snap.Pods, func(pod snapshot.Pod) bool { return pod.Namespace == namespace && pod.Name == name })
	if i >= 0 {
		p.tryLines(ctx, snap.Pods[i].PodRef, adviceOf(snap.Pods[i].PodRef, snap.Pods[i].Resize, snap.Findings)...)
	}
}

// adviceOf returns that of a pod's open resize, which may be nil, and of the findings about it.
func adviceOf(pod snapshot.PodRef, open *snapshot.Resize, findings []snapshot.Finding) (all []*snapshot.ResizeAdvice) {
	if open != nil {
		all = append(all, open.Advice)
	}
	for _, finding := range findings {
		if finding.Pod != nil && *finding.Pod == pod {
			all = append(all, finding.Advice)
		}
	}
	return all
}

// tryLines puts the API server's refusal in the place of each line that it refuses, since an exporter knows of no
// quota, LimitRange or webhook. A line that cannot be tried stays. Any of the advice may be nil.
func (p *plugin) tryLines(ctx context.Context, pod snapshot.PodRef, all ...*snapshot.ResizeAdvice) {
	answers := map[string]cluster.DryRun{}
	for _, advice := range all {
		if p.urls != nil || advice == nil || advice.Patch == "" {
			continue
		}
		answer, isTried := answers[advice.Patch]
		if !isTried && len(answers) < maxTriedLines {
			answer = p.cluster.TryResize(ctx, pod, advice.Sizes)
			answers[advice.Patch] = answer
		}
		if answer.Answer == clusterreport.APIServerRefused {
			advice.Refusal = answer.Reason
			advice.Patch = ""
			advice.Sizes = nil
		}
	}
}
