package report

import (
	"cmp"
	"io"
	"strconv"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/words"
)

const (
	exitClean        = 0
	exitFindings     = 1
	exitCouldNotLook = 2
)

// Check writes whether each source can be read, and the findings. The exit code is 0 for no confirmed finding,
// 1 for some, and 2 if nothing of the kubelet's could be read or the report could not be written.
func Check(w io.Writer, snap *snapshot.Snapshot, options Options) (exitCode int, err error) {
	findings := findingsOf(snap)
	result, verdict := "ok", findingsSummary(findings)
	switch {
	case !snap.CouldLook():
		exitCode, result = exitCouldNotLook, "could_not_look"
		verdict = cell{"could not look: neither the kubelet's socket, its state files nor the pod list can be read", toneBad}
	case countConfirmed(findings) > 0:
		exitCode, result = exitFindings, "findings"
	default:
		exitCode = exitClean
	}

	if options.JSON {
		err = writeJSON(w, struct {
			Node        string                `json:"node"`
			TakenAt     time.Time             `json:"takenAt"`
			Result      string                `json:"result"`
			Sources     []snapshot.Source     `json:"sources"`
			Checkpoints []snapshot.Checkpoint `json:"checkpoints,omitempty"`
			Findings    []finding             `json:"findings"`
			Features    []snapshot.Feature    `json:"features,omitempty"`
			NotSeen     []string              `json:"notSeen,omitempty"`
		}{snap.Node, snap.TakenAt, result, snap.Sources, snap.Checkpoints, findings, snap.Features, snap.NotSeen})
	} else {
		s := newScreen(w, options)
		s.line(cell{"Sources", toneStrong})
		s.table(sourcesTable(snap))
		if !knowsPodStatus(snap) && exitCode != exitCouldNotLook && (snap.Features == nil || !source(snap, snapshot.SourcePods).Up) {
			s.note("Pod status is not available, so most resizes, and all rejections, cannot be seen.")
		}
		if len(snap.Checkpoints) > 0 {
			s.heading("Checkpoints")
			s.table(checkpointsTable(snap))
		}
		s.findings("Findings", findings, snap.TakenAt)
		if len(snap.NotSeen) > 0 {
			s.heading("Not seen")
		}
		for _, sentence := range snap.NotSeen {
			s.say(sentence)
		}
		s.blank()
		s.line(cell{"Node " + snap.Node, toneStrong}, plain(": "), verdict)
		err = s.close()
	}
	if err != nil {
		return exitCouldNotLook, err
	}
	return exitCode, nil
}

func sourcesTable(snap *snapshot.Snapshot) *table {
	t := newTable("Source", "State", "Last read", "Reads")
	for _, s := range snap.Sources {
		state, lastRead := cell{"up", toneGood}, ""
		if !s.Up {
			state = cell{"down", toneBad}
			if s.Failure != nil {
				state.Text += ": " + string(s.Failure.Reason)
			}
			if !s.LastSuccess.IsZero() {
				lastRead = words.Age(s.LastSuccess, snap.TakenAt) + " ago"
			}
		}
		t.add(plain(string(s.Name)), state, plain(lastRead), faint(s.Target))
	}
	return t
}

func checkpointStateCell(state snapshot.CheckpointState) cell {
	switch state {
	case snapshot.CheckpointOK:
		return cell{string(state), toneGood}
	case snapshot.CheckpointAbsent, snapshot.CheckpointUnverified:
		return plain(string(state))
	default:
		return cell{string(state), toneBad}
	}
}

func checkpointsTable(snap *snapshot.Snapshot) *table {
	t := newTable("File", "State", "Layout", "")
	for _, checkpoint := range snap.Checkpoints {
		remark := cmp.Or(checkpoint.Problem, checkpoint.Refusal)
		if orphans := checkpoint.Orphans; remark == "" && orphans != nil && *orphans > 0 {
			remark = "entries of pods that have gone: " + strconv.Itoa(*orphans) + ", which is normal"
		}
		t.add(plain(checkpoint.File), checkpointStateCell(checkpoint.State), plain(checkpoint.Layout), faint(remark))
	}
	return t
}
