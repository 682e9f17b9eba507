package report

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/text"
)

// The exit codes of the commands.
const (
	ExitClean        = 0
	ExitFindings     = 1
	ExitCouldNotLook = 2
)

// CheckResult is the JSON's word for an exit code of Check.
func CheckResult(exitCode int) string {
	switch exitCode {
	case ExitClean:
		return "ok"
	case ExitFindings:
		return "findings"
	default:
		return "could_not_look"
	}
}

// Check writes whether each source can be read, and the findings. The exit code is 1 for a confirmed finding that is no
// note, 0 for none, and 2 if nothing of the kubelet's could be read.
func Check(w io.Writer, snap *snapshot.Snapshot, options Options) (exitCode int, err error) {
	findings := FindingsOf(snap)
	switch {
	case !snap.CouldLook():
		exitCode = ExitCouldNotLook
	case slices.ContainsFunc(findings, func(f Finding) bool { return f.Counts() }):
		exitCode = ExitFindings
	}
	if options.JSON {
		return exitCode, text.WriteJSON(w, struct {
			Node        string                `json:"node"`
			TakenAt     time.Time             `json:"takenAt"`
			Result      string                `json:"result"`
			Sources     []snapshot.Source     `json:"sources"`
			Checkpoints []snapshot.Checkpoint `json:"checkpoints,omitempty"`
			Findings    []Finding             `json:"findings"`
			Features    []snapshot.Feature    `json:"features,omitempty"`
			NotSeen     []string              `json:"notSeen,omitempty"`
		}{snap.Node, snap.TakenAt, CheckResult(exitCode), snap.Sources, snap.Checkpoints, findings, snap.Features, snap.NotSeen})
	}

	s := text.NewScreen(w, options.Color)
	s.Line(text.Strong("Sources"))
	s.Table(SourcesTable(snap))
	if snap.CouldLook() && !snap.IsUp(snapshot.SourcePods) {
		s.Note("Pod status is not available, so most resizes, and all rejections, cannot be seen.")
	}
	s.Section(text.Section{Title: "Checkpoints", Table: CheckpointsTable(snap)})
	faults, notes := splitNotes(findings)
	faults.write(s, snap.TakenAt)
	notes.write(s, snap.TakenAt)
	if len(snap.NotSeen) > 0 {
		s.Heading("Not seen")
		s.Say(snap.NotSeen...)
	}
	summary := FindingsSummary(findings)
	if !snap.CouldLook() {
		summary = text.Bad("could not look: neither the kubelet's socket, its state files nor the pod list can be read")
	}
	s.Blank()
	s.Line(text.Strong("Node "+snap.Node), text.Plain(": "), summary)
	return exitCode, s.Close()
}

// SourcesTable has the health of each source.
func SourcesTable(snap *snapshot.Snapshot) *text.Table {
	t := text.NewTable("Source", "State", "Last read", "Reads")
	for _, s := range snap.Sources {
		state := text.Good("up")
		lastRead := ""
		if !s.Up {
			state = text.Bad("down")
			if s.Failure != nil {
				state.Text += ": " + string(s.Failure.Reason)
			}
			if !s.LastSuccess.IsZero() {
				lastRead = words.Age(s.LastSuccess, snap.TakenAt) + " ago"
			}
		}
		t.Add(text.Plain(string(s.Name)), state, text.Plain(lastRead), text.Faint(s.Target))
	}
	return t
}

func checkpointStateCell(state snapshot.CheckpointState) text.Cell {
	switch state {
	case snapshot.CheckpointOK:
		return text.Good(string(state))
	case snapshot.CheckpointAbsent, snapshot.CheckpointUnverified:
		return text.Plain(string(state))
	default:
		return text.Bad(string(state))
	}
}

// CheckpointsTable has the condition of each state file.
func CheckpointsTable(snap *snapshot.Snapshot) *text.Table {
	t := text.NewTable("File", "State", "Layout", "")
	for _, checkpoint := range snap.Checkpoints {
		remark := cmp.Or(checkpoint.Problem, checkpoint.Refusal)
		if orphans := checkpoint.Orphans; remark == "" && orphans != nil && *orphans > 0 {
			remark = "entries of pods that have gone: " + strconv.Itoa(*orphans) + ", which is normal"
		}
		t.Add(text.Plain(checkpoint.File), checkpointStateCell(checkpoint.State), text.Plain(checkpoint.Layout), text.Faint(remark))
	}
	return t
}
