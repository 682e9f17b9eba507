package report_test

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/report"
)

// nodeSaying has the text wherever a name or a message can be.
func nodeSaying(text string) *snapshot.Snapshot {
	devices := []snapshot.DeviceGroup{{Resource: text, Devices: []snapshot.Device{{ID: text}}}}
	pod := podOf(snapshot.Container{
		Holding:       snapshot.Holding{CPUs: ids(1), Devices: devices, DRA: []snapshot.DRADevice{{Claim: text, Driver: text, Device: text}}},
		Unavailable:   []snapshot.UnavailableDevice{{Resource: text, ID: text}},
		OtherRequests: []snapshot.Quantity{{Resource: text, Amount: 1}},
	})
	pod.Name, pod.Containers[0].Name, pod.Status.Phase = text, text, text
	pod.Requests = &snapshot.Requests{Counted: snapshot.Quantities{{Resource: text, Amount: 1}}}
	pod.Status.StartedAt = ago(time.Hour)
	pod.Status.Rejection = &snapshot.Rejection{Reason: text, Message: text}
	pod.Resize = &snapshot.Resize{
		States:  []snapshot.ResizeState{{Name: snapshot.Error, Message: text}},
		Changes: []snapshot.SizeChange{{Container: text, New: snapshot.Size{1}}},
	}
	snap := nodeWith(pod)
	snap.Node, snap.Rejected, snap.Allocatable.Devices = text, []snapshot.Pod{pod}, devices
	snap.Rejected[0].Namespace = "rejected"
	snap.Sources[0] = snapshot.Source{Name: snapshot.SourcePodResources, Target: text, Failure: &snapshot.Failure{Message: text, Remedy: text}}
	snap.Checkpoints = []snapshot.Checkpoint{{File: text, State: snapshot.CheckpointCorrupt, Problem: text}}
	snap.NUMA = []snapshot.NUMAAccount{{Resource: text}}
	snap.Conflicts = []snapshot.Conflict{{Resource: text, IDs: []string{text}, Pods: []snapshot.PodRef{pod.PodRef}}}
	advice := &snapshot.ResizeAdvice{Patch: text, Sizes: []snapshot.AdvisedSize{{Container: text}}}
	snap.Findings = []snapshot.Finding{{
		Kind: snapshot.KindDrift, Severity: snapshot.Severity(text), Confirmed: true, Pod: &pod.PodRef, Subject: text, Container: text, Title: text,
		Explanation: snapshot.Explanation{Summary: text, Message: text, NextStep: text}, Advice: advice,
	}}
	snap.RecentSince, snap.RecentResizes = ago(time.Hour), []snapshot.ClosedResize{{
		Pod: pod.PodRef, Outcome: snapshot.Outcome(text), AskedBy: text, Restarted: []string{text}, Aftermath: []snapshot.Consequence{{Container: text, Title: text}},
	}}
	snap.Config = &snapshot.KubeletConfig{CPUPolicy: text, CPUOptions: map[string]string{text: text}}
	snap.NotSeen = []string{text}
	return snap
}

func TestNamesAndMessagesStayText(t *testing.T) {
	const hostile = "\"><i>\x1b[2J\x1b]0;x\a\r\u009b\u202e\u2066\U000e0041\x7f\xff\x00\nforged"
	ourColours := regexp.MustCompile("\x1b\\[[0-9]+m")
	for _, options := range []report.Options{{}, {Color: true}, {JSON: true, Color: true}} {
		snap := nodeSaying(hostile)
		reports := everyReport(snap, options)
		reports["rejected"] = func(w io.Writer) error { return report.Pod(w, snap, "rejected", hostile, options) }
		reports["checkpoint"] = func(w io.Writer) error {
			entry := snapshot.CheckpointEntry{UID: hostile, Name: hostile, ResizeStatus: hostile, Containers: []snapshot.CheckpointEntry{{Name: hostile}}}
			return report.Checkpoint(w, snapshot.CheckpointContents{
				Checkpoint: snapshot.Checkpoint{File: hostile, State: snapshot.CheckpointOK}, Policy: hostile, Pods: []snapshot.CheckpointEntry{entry},
			}, options)
		}
		for name, write := range reports {
			t.Run(fmt.Sprintf("%s %+v", name, options), func(t *testing.T) {
				text := render(t, write)
				if options.Color && !options.JSON {
					text = ourColours.ReplaceAllString(text, "")
				}
				if i := strings.IndexFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }); i >= 0 || !utf8.ValidString(text) {
					t.Errorf("something unprintable got through at byte %d of %q", i, text)
				}
				says(t, text, `\u202e`)
				switch {
				case name == "page":
					neverSays(t, text, "<i>")
				case strings.Contains(text, "\nforged"):
					t.Errorf("a name began a line of its own:\n%s", text)
				}
			})
		}
	}
}

func TestJSONEscapesLoseNothing(t *testing.T) {
	const name = "\x1b\u009b\u202e\U000e0041é"
	var document struct{ Node string }
	text := render(t, func(w io.Writer) error { return report.Node(w, nodeSaying(name), report.Options{JSON: true}) })
	if err := json.Unmarshal([]byte(text), &document); err != nil || document.Node != name {
		t.Errorf("got %q and the error %v", document.Node, err)
	}
}

func TestColourChangesNothingElse(t *testing.T) {
	snap := nodeSaying("name")
	for name, write := range everyReport(snap, report.Options{Color: true}) {
		coloured, uncoloured := render(t, write), render(t, everyReport(snap, report.Options{})[name])
		if stripped := regexp.MustCompile("\x1b\\[[0-9]+m").ReplaceAllString(coloured, ""); stripped != uncoloured || (stripped == coloured) != (name == "page") {
			t.Errorf("%s with colour:\n%s\nand without:\n%s", name, coloured, uncoloured)
		}
	}
}

func TestOutputIsBoundedFor400000Devices(t *testing.T) {
	const count = 400_000
	var c snapshot.Container
	group, conflict := snapshot.DeviceGroup{Resource: gpu}, snapshot.Conflict{Resource: gpu}
	for i := range count {
		id := fmt.Sprintf("slice-%06d", i)
		group.Devices, conflict.IDs = append(group.Devices, snapshot.Device{ID: id}), append(conflict.IDs, id)
		c.Unavailable = append(c.Unavailable, snapshot.UnavailableDevice{Resource: gpu, ID: id})
	}
	c.Holding.Devices = []snapshot.DeviceGroup{group}
	snap := nodeWith(podOf(c))
	snap.Allocatable.Devices, snap.Conflicts = c.Holding.Devices, []snapshot.Conflict{conflict}

	for options, limit := range map[report.Options]int{{}: 64 << 10, {JSON: true}: 512 << 10} {
		for name, write := range everyReport(snap, options) {
			if size := len(render(t, write)); size > limit {
				t.Errorf("%s with %+v wrote %d bytes", name, options, size)
			}
		}
	}
	says(t, nodeText(t, snap), "slice-000003 and 399996 more", "slice-000000 shop/web app unavailable")
	says(t, pageText(t, snap), "only 256 are shown")
	says(t, render(t, everyReport(snap, report.Options{JSON: true})["node"]), fmt.Sprint(`"idsOmitted": `, 4*(count-1024)))
	if got := len(snap.Pods[0].Containers[0].Holding.Devices[0].Devices); got != count || len(snap.Conflicts[0].IDs) != count {
		t.Error("a report changed the snapshot")
	}
}

// crowdedNode has one pod, whose containers all hold one claim and whose volumes are as many.
func crowdedNode(containers int) *snapshot.Snapshot {
	pod := podOf(snapshot.Container{})
	for i := range containers {
		pod.Volumes = append(pod.Volumes, snapshot.Volume{Name: fmt.Sprint("v", i)})
		pod.Containers = append(pod.Containers, snapshot.Container{
			Name: fmt.Sprint("c", i), Holding: snapshot.Holding{DRA: []snapshot.DRADevice{{Claim: "all", Driver: "example.com", Pool: "node-1", Device: "gpu-0"}}},
		})
	}
	return nodeWith(pod)
}

// Ten times the containers should take ten times as long.
func BenchmarkAPodWithManyContainers(b *testing.B) {
	for _, containers := range []int{4600, 46_000} {
		for name, write := range everyReport(crowdedNode(containers), report.Options{}) {
			b.Run(fmt.Sprint(name, "/", containers), func(b *testing.B) {
				for b.Loop() {
					if err := write(io.Discard); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
