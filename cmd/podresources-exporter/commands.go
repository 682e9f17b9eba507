package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/prometheus/common/promslog"

	"github.com/podresources/podresources-exporter/cmd/internal/objectname"
	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/exporters/text"
	"github.com/podresources/podresources-exporter/exporters/web"
)

func inspect(ctx context.Context, f *flags) (err error) {
	object := objectname.Name{Kind: objectname.Node}
	if len(f.object) > 0 {
		object, err = objectname.Parse(f.object, f.namespace, objectname.Pod, objectname.Node)
		if err != nil {
			return err
		}
	}
	snap, err := takeSnapshot(ctx, f)
	if err == nil && len(f.object) > 0 {
		object, err = object.On(snap)
	}
	if err != nil {
		return err
	}
	if object.Kind == objectname.Pod {
		return report.Pod(os.Stdout, snap, object.Namespace, object.Name, f.reportOptions())
	}
	err = report.Node(os.Stdout, snap, f.reportOptions())
	if err == nil && !snap.CouldLook() {
		err = errors.New("nothing of the kubelet's could be read; the findings above say what to change")
	}
	return err
}

func check(ctx context.Context, f *flags) (int, error) {
	snap, err := takeSnapshot(ctx, f)
	if err != nil {
		return report.ExitCouldNotLook, err
	}
	return report.Check(os.Stdout, snap, f.reportOptions())
}

func decodeCheckpoint(ctx context.Context, f *flags) (int, error) {
	contents, err := readCheckpoint(ctx, f)
	if err == nil {
		err = report.Checkpoint(os.Stdout, *contents, f.reportOptions())
	}
	if err == nil && (contents.State == snapshot.CheckpointCorrupt || contents.State == snapshot.CheckpointUnsupported || contents.Refusal != "") {
		return report.ExitFindings, nil
	}
	return report.ExitClean, err
}

func readCheckpoint(ctx context.Context, f *flags) (*snapshot.CheckpointContents, error) {
	if f.input == standardInput {
		return collector.DecodeCheckpointFrom("standard input", os.Stdin)
	}
	return f.collector.DecodeCheckpoint(ctx, f.input)
}

// takeSnapshot prefers the running exporter's, whose findings are confirmed and whose ages agree with the alerts.
func takeSnapshot(ctx context.Context, f *flags) (*snapshot.Snapshot, error) {
	if f.askServer && !f.nodeFlagGiven && !f.demo {
		snap, err := web.AskLocal(ctx, f.localSocket())
		if err == nil {
			return snap, nil
		}
		fmt.Fprintf(os.Stderr, "%s: the running exporter does not answer (%v), so this is a single look, which cannot confirm every finding\n", name, err)
	}
	return snapshotOnce(ctx, f)
}

// snapshotOnce takes one snapshot of the node. The report tells of failing sources, so the log is silent unless debugging.
func snapshotOnce(ctx context.Context, f *flags) (*snapshot.Snapshot, error) {
	logger := slog.New(slog.DiscardHandler)
	if f.log.Level.Level() <= slog.LevelDebug {
		logger = promslog.New(&f.log)
	}
	fitRuntime(logger)
	config, stop, err := f.nodeConfig(logger)
	if err != nil {
		return nil, err
	}
	defer stop()
	node, err := collector.New(config)
	if err != nil {
		return nil, err
	}
	if snap := node.Once(ctx); snap != nil {
		return snap, nil
	}
	return nil, errors.New("interrupted")
}

func (f *flags) reportOptions() report.Options {
	return report.Options{JSON: f.output == "json", Color: text.ShowsColor(os.Stdout)}
}
