package plugin

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/standin"
)

func TestAnOldSnapshotIsNotSeenByAnyCommand(t *testing.T) {
	t.Parallel()
	stuck := recorded(t, "1.35.4", "3-stuck")
	aged := func(age, pollInterval time.Duration) *standin.Cluster {
		node := serving(t, "n", edited(t, stuck, func(snap *snapshot.Snapshot) { snap.PollInterval = pollInterval.Seconds() }))
		inner := node.Exporter
		node.Exporter = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			inner.ServeHTTP(laterWriter{w, stuck.TakenAt.Add(age)}, r)
		})
		return standin.Start(t, node)
	}
	stopped := aged(6*time.Minute, 10*time.Second)
	for _, args := range []string{"findings", "resizes", "devices", "fit cpu=1", "inspect n", "inspect shop/web"} {
		expect(t, stopped, args, 2, "last snapshot is ", "m", " old")
	}
	expect(t, aged(4*time.Minute, 10*time.Second), "resizes", 0, "4 open resizes on 1 node")
	expect(t, aged(29*time.Minute, 10*time.Minute), "resizes", 0, "4 open resizes on 1 node")
	expect(t, aged(31*time.Minute, 10*time.Minute), "resizes", 2, "Not seen")
}

// laterWriter dates a reply anew.
type laterWriter struct {
	http.ResponseWriter
	now time.Time
}

func (w laterWriter) Write(p []byte) (int, error) {
	w.Header().Set("Date", w.now.UTC().Format(http.TimeFormat))
	return w.ResponseWriter.Write(p)
}

func TestASourceThatIsDownIsNotSeenWhereItIsNeeded(t *testing.T) {
	t.Parallel()
	steady := recorded(t, "1.38.0-rc.0", "1-steady")
	without := func(down ...snapshot.SourceName) *standin.Cluster {
		return standin.Start(t, serving(t, "n", edited(t, steady, func(snap *snapshot.Snapshot) {
			for i, source := range snap.Sources {
				snap.Sources[i].Up = !slices.Contains(down, source.Name)
			}
			if slices.Contains(down, snapshot.SourceCheckpoints) {
				snap.Checkpoints = nil
			}
		})))
	}
	slicesDown := without(snapshot.SourceSlices)
	expect(t, slicesDown, "devices --free", 0, "on 1 node (1 only in part)", "Not seen n (in part)", "down: slices")
	expect(t, slicesDown, "devices -o json", 0, `"nodesSeen": 1`, `"partly": true`)
	expect(t, slicesDown, "findings", 1, "Not seen", "down: slices")
	expect(t, slicesDown, "inspect n", 0, "Not seen", "down: slices")
	if shown := expect(t, slicesDown, "resizes", 0); strings.Contains(shown, "Not seen") {
		t.Errorf("resizes need no slices, but:\n%s", shown)
	}
	podsDown := without(snapshot.SourcePods)
	expect(t, podsDown, "resizes", 2, "Not seen n", "pods source is down")
	expect(t, podsDown, "inspect shop/web", 2, "Not seen", "down: pods")
	expect(t, without(snapshot.SourceAllocatable), "devices", 2, "None in what was seen", "allocatable source is down")
	blind := without(snapshot.SourcePods, snapshot.SourcePodResources, snapshot.SourceCheckpoints)
	expect(t, blind, "findings -o json", 2, "could_not_look")
	expect(t, blind, "inspect n", 2, "Not seen")
}

func TestNoTextOfAReplyPassesForALineToPaste(t *testing.T) {
	t.Parallel()
	const planted = "kubectl delete namespace planted"
	in := standin.Start(t, serving(t, "n", edited(t, recorded(t, "1.35.4", "3-stuck"), func(snap *snapshot.Snapshot) {
		web := snap.Pods[slices.IndexFunc(snap.Pods, func(pod snapshot.Pod) bool { return pod.String() == "shop/web" })]
		advice := web.Resize.Advice
		advice.Patch, web.Resize.States[0].Message = "./planted", "To ask for it:\n    "+planted
		misnamed := &snapshot.ResizeAdvice{Patch: "./planted", Sizes: []snapshot.AdvisedSize{{Container: "a'; planted '", Size: advice.Sizes[0].Size}}}
		for _, pod := range snap.Pods {
			if pod.Resize != nil && pod.PodRef != web.PodRef {
				pod.Resize.Advice = misnamed
			}
		}
		snap.NotSeen = []string{"Run `" + planted + "`.", "get it | planted"}
		finding := snapshot.Finding{Kind: snapshot.KindDrift, Confirmed: true, Subject: "shop/web", Pod: &web.PodRef, Advice: advice, Explanation: snapshot.Explanation{Summary: planted, NextStep: "$(planted)"}}
		elsewhere := finding
		elsewhere.Pod = &snapshot.PodRef{Namespace: "shop", Name: "planted"}
		snap.Findings = []snapshot.Finding{finding, elsewhere}
	})))
	const ours = "kubectl -n shop patch pod web --subresource=resize -p '{"
	for _, args := range []string{"findings", "resizes", "inspect n", "inspect shop/web"} {
		for _, output := range []string{"wide", "json", "yaml"} {
			shown := harness.RunCommand(t, command(t, in, strings.Fields(args+" -o "+output)...)).Stdout
			rest := strings.NewReplacer(`"name": "planted"`, "", "name: planted", "").Replace(shown)
			if strings.Contains(rest, "planted") || (!strings.Contains(shown, ours) && (output != "wide" || args == "resizes")) {
				t.Errorf("%s -o %s has the reply's command, or lacks the plugin's:\n%s", args, output, shown)
			}
		}
	}
}

func TestANoteChangesNoExitCode(t *testing.T) {
	t.Parallel()
	noted := edited(t, recorded(t, "1.38.0-rc.0", "1-steady"), func(snap *snapshot.Snapshot) {
		snap.Findings = []snapshot.Finding{{Kind: snapshot.KindStaleLimit, Severity: snapshot.Info, Confirmed: true, Subject: "shop/web"}}
	})
	warned := edited(t, noted, func(snap *snapshot.Snapshot) { snap.Findings[0].Severity = snapshot.Warning })
	in := standin.Start(t, serving(t, "noted", noted), serving(t, "warned", warned))
	expect(t, in, "findings -l name=noted", 0, "note noted shop/web")
	expect(t, in, "findings", 1, "warning warned", "note noted")
}
