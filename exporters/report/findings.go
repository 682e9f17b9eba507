package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	kindSource     = "source_down"
	kindCheckpoint = "checkpoint"
	kindResize     = "resize"
	kindDevice     = "device_unavailable"
	kindDrift      = "drift"
	kindConflict   = "conflict"

	maxIDsInFinding = 8
)

// finding is something on the node that needs a person.
type finding struct {
	Kind string `json:"kind"`
	// Subject is a source, a file, a resource or a pod's namespace and name.
	Subject   string `json:"subject"`
	Container string `json:"container,omitempty"`
	Title     string `json:"title"`
	explanation
	Since time.Time `json:"since,omitzero"`
	// Confirmed is false for what has not yet been seen for long enough to be a fault.
	Confirmed bool `json:"confirmed"`
}

// Where names the subject, for the page too.
func (f finding) Where() string { return strings.TrimSpace(f.Subject + " " + f.Container) }

// findingsOf lists the confirmed findings first.
func findingsOf(snap *snapshot.Snapshot) []finding {
	findings := sourceFindings(snap)
	for _, checkpoint := range snap.Checkpoints {
		if checkpoint.State == snapshot.CheckpointCorrupt || checkpoint.State == snapshot.CheckpointUnsupported {
			findings = append(findings, finding{
				Kind: kindCheckpoint, Subject: checkpoint.File, Title: "checkpoint is " + string(checkpoint.State),
				explanation: explainCheckpoint(checkpoint), Confirmed: true,
			})
		}
	}
	for i := range snap.Pods {
		findings = append(findings, podFindings(&snap.Pods[i])...)
	}
	for _, conflict := range snap.Conflicts {
		findings = append(findings, conflictFinding(conflict))
	}
	return confirmedFirst(findings)
}

// findingsOfPod includes the sources that are down, since they explain what is unknown of the pod.
func findingsOfPod(snap *snapshot.Snapshot, pod *snapshot.Pod) []finding {
	findings := append(sourceFindings(snap), podFindings(pod)...)
	for _, conflict := range snap.Conflicts {
		if slices.Contains(conflict.Pods, pod.PodRef) {
			findings = append(findings, conflictFinding(conflict))
		}
	}
	return confirmedFirst(findings)
}

// confirmedFirst never returns nil, which JSON would spell null.
func confirmedFirst(findings []finding) []finding {
	sorted := make([]finding, 0, len(findings))
	for _, confirmed := range [...]bool{true, false} {
		for _, f := range findings {
			if f.Confirmed == confirmed {
				sorted = append(sorted, f)
			}
		}
	}
	return sorted
}

func countConfirmed(findings []finding) (confirmed int) {
	for _, f := range findings {
		if f.Confirmed {
			confirmed++
		}
	}
	return confirmed
}

// besidesResizes is for the reports that give resizes a section of their own.
func besidesResizes(findings []finding) []finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f finding) bool { return f.Kind == kindResize })
}

func sourceFindings(snap *snapshot.Snapshot) (findings []finding) {
	for _, s := range snap.Sources {
		if s.Up {
			continue
		}
		f := finding{
			Kind: kindSource, Subject: string(s.Name), Title: "source is down", Confirmed: true,
			explanation: advise("It has not answered yet.", "Look again in a moment."),
		}
		if s.Failure != nil {
			f.Title += " (" + string(s.Failure.Reason) + ")"
			f.explanation = advise(sentence(s.Failure.Message), sentence(s.Failure.Remedy))
		}
		findings = append(findings, f)
	}
	return findings
}

// sentence turns the phrase of an error into a sentence, and leaves the case of a leading path, flag or file name.
func sentence(phrase string) string {
	if phrase == "" {
		return ""
	}
	if first, _, _ := strings.Cut(phrase, " "); strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" {
		phrase = strings.ToUpper(phrase[:1]) + phrase[1:]
	}
	return strings.TrimSuffix(clip(phrase, maxMessageRunes), ".") + "."
}

func podFindings(pod *snapshot.Pod) []finding {
	findings := slices.Concat(resizeFindings(pod.Resize), driftFindings(pod.Drift, pod.Cgroup, true))
	for i := range pod.Containers {
		container := &pod.Containers[i]
		for _, f := range slices.Concat(deviceFindings(container.Unavailable), driftFindings(container.Drift, container.Cgroup, false)) {
			f.Container = container.Name
			findings = append(findings, f)
		}
	}
	for i := range findings {
		findings[i].Subject = pod.String()
	}
	return findings
}

func isBlocked(state snapshot.ResizeState) bool {
	return state.Name == snapshot.Deferred || state.Name == snapshot.Infeasible || state.Name == snapshot.Error
}

func resizeFindings(resize *snapshot.Resize) (findings []finding) {
	if resize == nil {
		return nil
	}
	known := func(since time.Time) time.Time {
		if isFirstSight(resize, since) {
			return time.Time{}
		}
		return since
	}
	for _, state := range resize.States {
		if isBlocked(state) {
			title := "resize is " + string(state.Name)
			if state.Name == snapshot.Error {
				title = "resize is failing"
			}
			findings = append(findings, finding{
				Kind: kindResize, Title: title, explanation: explainState(state, resize.Stuck),
				Since: known(cmp.Or(state.Since, resize.Start)), Confirmed: true,
			})
		}
	}
	if len(findings) == 0 && resize.Stuck {
		return []finding{{
			Kind: kindResize, Title: "resize is stuck", explanation: explainResize(resize)[0], Since: known(resize.Start), Confirmed: true,
		}}
	}
	return findings
}

func driftFindings(drifts []snapshot.Drift, kernel *snapshot.Cgroup, ofPod bool) (findings []finding) {
	if kernel == nil {
		kernel = &snapshot.Cgroup{}
	}
	for _, drift := range drifts {
		enforced, expected := cpusText(kernel.CPUs), cpusText(drift.Expected.CPUs)
		for _, field := range snapshot.Fields() {
			if field.String() == drift.Setting {
				enforced, expected = amountText(field, kernel.Limits[field]), amountText(field, drift.Expected.Limits[field])
			}
		}
		setting := settingText(drift.Setting)
		e := advise(fmt.Sprintf("The kernel has a %s of %s, where the kubelet set %s.", setting, enforced, expected),
			"Find what else changes this cgroup, such as a person, an NRI plugin or a tuning agent. Restarting the container resets it.")
		if ofPod {
			e = advise(fmt.Sprintf("The pod's own cgroup has a %s of %s, below the %s that the pod should get.", setting, enforced, expected),
				"Find what else changes this cgroup, or a resize that was left half done. Recreating the pod resets it.")
		}
		findings = append(findings, finding{
			Kind: kindDrift, Title: setting + " has drifted", explanation: e, Since: drift.Since, Confirmed: drift.Confirmed,
		})
	}
	return findings
}

// deviceFindings makes one finding of the confirmed devices and one of the rest, however many there are.
func deviceFindings(devices []snapshot.UnavailableDevice) (findings []finding) {
	for _, confirmed := range [...]bool{true, false} {
		f := finding{Kind: kindDevice, Confirmed: confirmed}
		var names []string
		count := 0
		for _, device := range devices {
			if device.Confirmed != confirmed {
				continue
			}
			if count++; count <= maxIDsInFinding {
				names = append(names, clip(device.ID, maxNameRunes)+" ("+clip(device.Resource, maxNameRunes)+")")
			}
			if count == 1 || device.Since.Before(f.Since) {
				f.Since = device.Since
			}
		}
		if count == 0 {
			continue
		}
		f.Title = "holds " + counted(count, "unavailable device")
		f.explanation = advise(
			fmt.Sprintf("The kubelet no longer offers %s. A device is unhealthy or gone, or its plugin is down.", andMore(names, count)),
			"Check the device plugin's pod and its logs. If a device has failed, recreate this pod so that it gets another.")
		findings = append(findings, f)
	}
	return findings
}

func conflictFinding(conflict snapshot.Conflict) finding {
	ids := firstOf(conflict.IDs, maxIDsInFinding, itself)
	if conflict.Resource == snapshot.ResourceCPU {
		ids = "CPU " + ids
	}
	return finding{
		Kind: kindConflict, Subject: conflict.Resource, Title: "held by more than one pod",
		Since: conflict.Since, Confirmed: conflict.Confirmed,
		explanation: advise(
			fmt.Sprintf("The kubelet gave %s to each of %s.", ids, firstOf(conflict.Pods, maxIDsInFinding, snapshot.PodRef.String)),
			"Recreate all but one of these pods, and keep the kubelet's log for a bug report."),
	}
}

// tally returns text such as "2 findings, 1 unconfirmed".
func tally(findings []finding) cell {
	confirmed := countConfirmed(findings)
	result := cell{counted(confirmed, "finding"), toneBad}
	if confirmed == 0 {
		result = cell{"no findings", toneGood}
	}
	if unconfirmed := len(findings) - confirmed; unconfirmed > 0 {
		result.Text += fmt.Sprintf(", %d unconfirmed", unconfirmed)
		if confirmed == 0 {
			result.Tone = toneWarn
		}
	}
	return result
}

const unconfirmedNote = "Unconfirmed: this is normal for a moment, and a fault if it is still there in a minute."

// Status says how long a finding has stood, for the page too.
func (f finding) Status(now time.Time) string {
	switch {
	case !f.Confirmed:
		return "unconfirmed"
	case f.Since.IsZero():
		return ""
	default:
		return "for " + age(f.Since, now)
	}
}

func (s *screen) findings(title string, findings []finding, now time.Time) {
	if len(findings) == 0 {
		return
	}
	s.heading(title)
	for i, f := range findings {
		if i > 0 {
			s.blank()
		}
		headline := cell{f.Title, toneBad}
		if !f.Confirmed {
			headline.Tone = toneWarn
		}
		var status cell
		if text := f.Status(now); text != "" {
			status = faint(" (" + text + ")")
		}
		s.line(plain(indent), cell{f.Where(), toneStrong}, plain(": "), headline, status)
		s.explain(indent+indent, f.explanation)
	}
	if countConfirmed(findings) < len(findings) {
		s.blank()
		s.note(unconfirmedNote)
	}
}
