package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"time"

	"k8s.io/client-go/rest"

	"github.com/podresources/podresources-exporter/cmd/kubectl-podresources/internal/cluster"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/clusterreport"
	"github.com/podresources/podresources-exporter/exporters/text"
)

func (p *plugin) connect() error {
	if p.cluster.Client != nil {
		return nil
	}
	config, err := p.kube.ToRESTConfig()
	if err == nil {
		config.Timeout = cmp.Or(config.Timeout, max(time.Minute, 2*p.nodeTimeout))
		p.cluster.Server, _, err = rest.DefaultServerUrlFor(config)
	}
	if err == nil {
		p.cluster.Client, err = rest.HTTPClientFor(config)
	}
	if err != nil {
		return fmt.Errorf("%w; check --kubeconfig and --context", err)
	}
	return nil
}

// exporters returns those of --url, or else those of every node or of the one that is named.
func (p *plugin) exporters(ctx context.Context, onlyNode string) (found []cluster.Exporter, err error) {
	if p.urls == nil {
		if err := p.connect(); err != nil {
			return nil, err
		}
		return p.cluster.Find(ctx, onlyNode)
	}
	p.cluster.Client = &http.Client{}
	for _, given := range p.urls {
		address, err := url.Parse(given)
		if err != nil || (address.Scheme != "http" && address.Scheme != "https") {
			return nil, errors.New("--url is not one such as http://127.0.0.1:10078")
		}
		found = append(found, cluster.Exporter{Node: onlyNode, URL: address})
	}
	return found, nil
}

// survey asks every node, and prints the report.
func (p *plugin) survey(ctx context.Context, into clusterreport.Cluster) error {
	exporters, err := p.exporters(ctx, "")
	if err != nil {
		return err
	}
	unseen, err := p.askAll(ctx, exporters, into)
	if err != nil {
		return err
	}
	return p.printCluster(into, unseen)
}

// askAll adds each node to a report, and returns those that gave no snapshot. It fails if none did and one was refused.
func (p *plugin) askAll(ctx context.Context, exporters []cluster.Exporter, into clusterreport.Cluster) (unseen []clusterreport.Unseen, err error) {
	var refusal error
	err = p.askEach(ctx, exporters, cluster.Question{Topic: into.Topic(), Since: p.since}, func(exporter cluster.Exporter, snap *snapshot.Snapshot) error {
		if snap != nil {
			into.Add(snap)
			return into.Err()
		}
		if exporter.Problem.Denied && exporter.URL != nil {
			refusal = exporter.Err()
		}
		unseen = append(unseen, unseenOf(exporter))
		return nil
	})
	if err == nil && len(unseen) == len(exporters) {
		err = refusal
	}
	return unseen, err
}

// askEach is cluster.Ask, with a count of the answers on a terminal's line.
func (p *plugin) askEach(ctx context.Context, exporters []cluster.Exporter, question cluster.Question, take func(cluster.Exporter, *snapshot.Snapshot) error) error {
	progress := io.Discard
	if text.IsTerminal(os.Stderr) {
		progress = os.Stderr
	}
	answered := 0
	show := func() { _, _ = fmt.Fprintf(progress, "\rAsked %d of %d nodes", answered, len(exporters)) }
	show()
	defer func() { _, _ = fmt.Fprintf(progress, "\r%40s\r", "") }()
	question.Timeout = p.nodeTimeout
	return cluster.Ask(ctx, p.cluster.Client, exporters, question, func(exporter cluster.Exporter, snap *snapshot.Snapshot) error {
		answered++
		show()
		return take(exporter, snap)
	})
}

func unseenOf(exporter cluster.Exporter) clusterreport.Unseen {
	return clusterreport.Unseen{Node: exporter.Name(), Exporter: exporter.Pod, Reason: exporter.Problem.Reason, Remedy: exporter.Problem.Remedy}
}

// clusterWriter is the end of any report on several nodes.
type clusterWriter interface {
	Write(io.Writer, []clusterreport.Unseen) (exitCode int, err error)
}

func (p *plugin) printCluster(from clusterWriter, unseen []clusterreport.Unseen) error {
	return p.print(func(w io.Writer) (err error) {
		p.exitCode, err = from.Write(w, unseen)
		return err
	})
}

func (p *plugin) askOne(ctx context.Context, node string, question cluster.Question) (*snapshot.Snapshot, error) {
	exporters, err := p.exporters(ctx, node)
	if err != nil {
		return nil, err
	}
	if len(exporters) > 1 {
		return nil, errors.New("inspect asks one exporter; give --url once")
	}
	return p.askOnly(ctx, exporters[0], question)
}

func (p *plugin) askOnly(ctx context.Context, only cluster.Exporter, question cluster.Question) (snap *snapshot.Snapshot, err error) {
	question.Timeout = p.nodeTimeout
	err = cluster.Ask(ctx, p.cluster.Client, []cluster.Exporter{only}, question, func(exporter cluster.Exporter, answer *snapshot.Snapshot) error {
		snap = answer
		return exporter.Err()
	})
	return snap, err
}

// noExporter returns the problem behind an error if that is one which the pods alone can get round: the user may not
// reach the exporters, or there is none. An exporter that fails is a fault, and is not passed over.
func (p *plugin) noExporter(err error) *cluster.Problem {
	if problem, ok := errors.AsType[*cluster.Problem](err); ok && p.urls == nil && (problem.Denied || problem.Absent) {
		return problem
	}
	return nil
}
