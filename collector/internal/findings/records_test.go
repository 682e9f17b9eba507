package findings

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/kubelet/startup"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// restarted returns the next exporter's Finder, which has what this one saved as JSON.
func restarted(t *testing.T, finder *Finder) *Finder {
	t.Helper()
	data, err := json.Marshal(finder.Records())
	if err != nil {
		t.Fatal(err)
	}
	var saved records.Findings
	if err := json.Unmarshal(data, &saved); err != nil {
		t.Fatal(err)
	}
	next := &Finder{AlertAfter: finder.AlertAfter}
	next.Restore(saved, time.Unix(2000, 0))
	return next
}

func allAnswer(n *node) {
	for _, name := range []snapshot.SourceName{
		snapshot.SourcePodResources, snapshot.SourceAllocatable, snapshot.SourceCheckpoints, snapshot.SourcePods,
		snapshot.SourceTopology, snapshot.SourceCgroups, snapshot.SourceNode, snapshot.SourceSlices,
	} {
		if !n.Reads(name) {
			n.Health = append(n.Health, snapshot.Source{Name: name, Up: true})
		}
	}
}

func confirmedBefore(t *testing.T, changes ...func(*node)) (before, after *Finder) {
	t.Helper()
	before = &Finder{}
	findAt(before, 0, changes...)
	findAt(before, 600, changes...)
	return before, restarted(t, before)
}

func TestTheNextExporterShowsAFindingAtOnceWithItsIDAndDates(t *testing.T) {
	eachFault(t, func(t *testing.T, f fault) {
		before, after := confirmedBefore(t, f.change, allAnswer)
		if got := findAt(after, 700, f.change, allAnswer); got != f.want {
			t.Fatalf("got %q", got)
		}
		old, now := before.last.findings[0], after.last.findings[0]
		if now.ID != old.ID || !now.Since.Equal(old.Since) || now.FirstSeen.Unix() != 1000 || !now.RootSince.Equal(old.RootSince) {
			t.Errorf("got %+v, want %+v", now, old)
		}
	})
}

func TestARestoredFindingIsStaleUntilItsSourcesAnswer(t *testing.T) {
	eachFault(t, func(t *testing.T, f fault) {
		for _, source := range f.heldWithout {
			if source == snapshot.FileOfCPUs || source == snapshot.FilesOfSizes {
				source = snapshot.SourceCheckpoints
			}
			_, after := confirmedBefore(t, f.change, allAnswer)
			for _, second := range []int{700, 9000} {
				if got := findAt(after, second, failing(snapshot.ReasonUnavailable, source), allAnswer); !strings.Contains(got, f.want+" (stale)") {
					t.Errorf("without %s, got %q", source, got)
				}
			}
			if got := findAt(after, 9001, allAnswer); got != "" {
				t.Errorf("with %s there, got %q", source, got)
			}
		}
	})
}

func TestARestoredFindingWaitsForNoSourceThatItDidWithout(t *testing.T) {
	noFiles := failing(snapshot.ReasonDenied, snapshot.SourceCheckpoints)
	_, after := confirmedBefore(t, drifted, noFiles, allAnswer)
	if got := findAt(after, 700, noFiles, allAnswer); got != "warning source_down [checkpoints]" {
		t.Errorf("got %q", got)
	}
}

func TestARestoredFindingThatIsMeasuredWaitsForAMeasurement(t *testing.T) {
	_, after := confirmedBefore(t, disturbed)
	if got := findAt(after, 700); got != "info cpus_disturbed [cpu] (stale)" || after.Deadline().Unix() != 1760 {
		t.Errorf("got %q with the deadline %s", got, after.Deadline())
	}
	if got := findAt(after, 760); got != "" {
		t.Errorf("a minute on, got %q", got)
	}
}

func TestARestoredFindingOutlastsAListThatIsNotWhole(t *testing.T) {
	listsTooLittle := func(n *node) { n.Inventory.ListIsWhole = false }
	_, after := confirmedBefore(t, withoutGPU, allAnswer)
	early := findAt(after, 700, listsTooLittle, allAnswer)
	late := findAt(after, 760, listsTooLittle, allAnswer)
	if early != "warning device_unavailable [GPU-a] (stale)" || late != "" {
		t.Errorf("got %q and then %q", early, late)
	}
}

func TestTheNextExporterKnowsWhatWasTakenOutOfTheConfiguration(t *testing.T) {
	config := func(kubeletStart int64, versions startup.ConfigVersions) func(*node) {
		return func(n *node) {
			addCPUState(n).Policy = "static"
			file := polldata.ConfigFile{ConfigVersions: versions, KubeletStart: time.Unix(kubeletStart, 0), EditedAt: time.Unix(800, 0)}
			n.Config = fresh(polldata.Config{File: file})
		}
	}
	static := startup.Settings{startup.CPUPolicy: "static"}
	emptied := startup.ConfigVersions{Settings: startup.Settings{}, EverSet: startup.Settings{}}
	for kubeletStart, want := range map[int64]string{500: "warning config_refused [cpu_manager_state]", 700: ""} {
		_, after := confirmedBefore(t, config(500, startup.ConfigVersions{Settings: static, AtStart: static, EverSet: static}))
		if got := findAt(after, 700, config(kubeletStart, emptied)); got != want {
			t.Errorf("with a kubelet from %d, got %q, want %q", kubeletStart, got, want)
		}
	}
}

func TestAnUnnamedLossOfARemovedPluginLastsUntilItIsForgotten(t *testing.T) {
	annotated := func(value string) func(*node) { return func(n *node) { n.Node.Value.ForgetLostDevices = value } }
	for value, want := range map[string]string{"old": "warning device_lost [example.com/gpu] (stale)", "new": ""} {
		_, after := confirmedBefore(t, lostUnnamed, annotated("old"))
		if got := findAt(after, 700, withNode(0, 2), annotated(value)); got != want {
			t.Errorf("with the %s value, got %q, want %q", value, got, want)
		}
	}
}

func TestTheRecordsOfALastingFindingStayTheSame(t *testing.T) {
	eachFault(t, func(t *testing.T, f fault) {
		finder, _ := confirmedBefore(t, f.change, allAnswer)
		saved := finder.Records()
		findAt(finder, 601, f.change, allAnswer)
		if len(saved.Confirmed) != 1 || !reflect.DeepEqual(saved, finder.Records()) {
			t.Errorf("got %+v after %+v", finder.Records(), saved)
		}
	})
}

func TestARecordThatNoCheckCouldHaveMadeIsDropped(t *testing.T) {
	for name, damage := range map[string]func(*records.Finding){
		"an unknown kind": func(r *records.Finding) { r.Kind = "new" },
		"another ID":      func(r *records.Finding) { r.ID = "0" },
		"no severity":     func(r *records.Finding) { r.Severity = "" },
		"no part":         func(r *records.Finding) { r.Parts = nil },
		"no setting": func(r *records.Finding) {
			rule := r.Kind.Rule()
			r.About = nil
			r.ID = rule.Identify(&r.Finding)
		},
	} {
		before, _ := confirmedBefore(t, drifted, withoutGPU)
		saved := before.Records()
		damage(&saved.Confirmed[1])
		if restored := new(Finder).Restore(saved, time.Time{}); len(restored) != 1 || restored[0].Kind != snapshot.KindDeviceUnavailable {
			t.Errorf("%s: got %+v", name, restored)
		}
	}
}

func TestTheRecordsOfAFloodAreBounded(t *testing.T) {
	var ids []string
	for i := range 20 {
		ids = append(ids, "gone-"+strconv.Itoa(i))
	}
	flood := func(n *node) {
		pod := &n.State.Pods[0]
		pod.Containers = slices.Repeat(pod.Containers, 600)
		for i := range pod.Containers {
			pod.Containers[i].Name = strconv.Itoa(i)
			pod.Containers[i].Holding.Devices = gpus(ids...)
		}
	}
	finder, _ := confirmedBefore(t, flood)
	saved, parts := finder.Records().Confirmed, 0
	for _, finding := range saved {
		parts += len(finding.Parts)
	}
	if len(saved) != 512 || parts != 512+8192 {
		t.Errorf("%d findings are saved, with %d parts", len(saved), parts)
	}
}
