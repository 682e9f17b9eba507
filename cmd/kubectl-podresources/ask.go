package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/podresources/podresources-exporter/cmd/kubectl-podresources/internal/cluster"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/clusterreport"
	"github.com/podresources/podresources-exporter/exporters/text"
)

// survey asks every node, and prints the report.
func (p *plugin) survey(ctx context.Context, into clusterreport.Cluster) error {
	exporters, err := p.cluster.Find(ctx, "")
	if err != nil {
		return err
	}
	unseen, err := p.askAll(ctx, exporters, into)
	if err != nil {
		return err
	}
	return p.printList(ctx, into, unseen)
}

// printList remarks on a --namespace that may be misspelt, since a list for such a one looks as if all were well.
func (p *plugin) printList(ctx context.Context, from clusterreport.Cluster, unseen []clusterreport.Unseen) error {
	namespace := p.options.Namespace
	if err := p.printCluster(from, unseen); err != nil || namespace == "" || from.Topic() == snapshot.TopicFit {
		return err
	}
	hasPod, isKnown := p.cluster.HasPod(ctx, namespace)
	if hasPod {
		return nil
	}
	remark := fmt.Sprintf("No pod was found in the namespace %q. Check --namespace and --selector.", namespace)
	if !isKnown {
		remark = fmt.Sprintf("Whether the namespace %q has any pod could not be checked.", namespace)
	}
	return p.printRemark(func(s *text.Screen) {
		s.Blank()
		s.Paragraph("", text.Warn(remark))
	})
}

// askAll adds each node to a report, and returns those that gave no snapshot. It fails if none did and one was refused.
func (p *plugin) askAll(ctx context.Context, exporters []cluster.Exporter, into clusterreport.Cluster) ([]clusterreport.Unseen, error) {
	var refusal error
	unseen, err := p.askEach(ctx, exporters, cluster.Question{Topic: into.Topic(), Since: p.since}, func(exporter cluster.Exporter, snap *snapshot.Snapshot) error {
		if snap != nil {
			into.Add(snap)
		} else if exporter.Problem.Denied && exporter.URL != nil {
			refusal = exporter.Err()
		}
		return into.Err()
	})
	if err == nil && len(unseen) == len(exporters) {
		err = refusal
	}
	return unseen, err
}

// askEach is Cluster.Ask, with a count of the answers on a terminal's line. It returns the nodes that gave no snapshot.
func (p *plugin) askEach(ctx context.Context, exporters []cluster.Exporter, question cluster.Question, take func(cluster.Exporter, *snapshot.Snapshot) error) (unseen []clusterreport.Unseen, err error) {
	progress := io.Discard
	if text.IsTerminal(os.Stderr) {
		progress = os.Stderr
	}
	answered := 0
	show := func() { _, _ = fmt.Fprintf(progress, "\rAsked %d of %d nodes", answered, len(exporters)) }
	show()
	defer func() { _, _ = fmt.Fprintf(progress, "\r%40s\r", "") }()
	err = p.cluster.Ask(ctx, exporters, question, func(exporter cluster.Exporter, snap *snapshot.Snapshot) error {
		answered++
		show()
		if snap == nil {
			unseen = append(unseen, unseenOf(exporter))
		}
		return take(exporter, snap)
	})
	return unseen, err
}

func unseenOf(exporter cluster.Exporter) clusterreport.Unseen {
	return clusterreport.Unseen{Node: exporter.Name(), Exporter: exporter.Pod, Reason: exporter.Problem.Reason, Remedy: exporter.Problem.Remedy}
}

// askNode takes no node with --url.
func (p *plugin) askNode(ctx context.Context, node string, question cluster.Question) (*snapshot.Snapshot, error) {
	exporters, err := p.cluster.Find(ctx, node)
	if err != nil {
		return nil, err
	}
	if len(exporters) > 1 {
		return nil, errors.New("inspect asks one exporter; give --url once")
	}
	return p.cluster.AskOne(ctx, exporters[0], question)
}

// noExporter returns the problem behind an error if that is one which the pods alone can get round: the user may not
// reach the exporters, or there is none. An exporter that fails is a fault, and is not passed over.
func (p *plugin) noExporter(err error) *cluster.Problem {
	if problem, ok := errors.AsType[*cluster.Problem](err); ok && p.urls == nil && (problem.Denied || problem.Absent) {
		return problem
	}
	return nil
}
