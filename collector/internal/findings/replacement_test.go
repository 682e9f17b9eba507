package findings

import (
	"fmt"
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

const mebibyte = 1 << 20

func memorySize(request, limit snapshot.Amount) snapshot.Size {
	return snapshot.Size{snapshot.MemoryRequest: request, snapshot.MemoryLimit: limit}
}

func resizedMemory(askedBy string, from, to snapshot.Amount) func(*node) {
	return func(n *node) {
		n.State.RecentResizes = []snapshot.ClosedResize{{
			Pod: n.State.Pods[0].PodRef, Outcome: snapshot.Completed, AskedBy: askedBy, Trace: snapshot.SpanRef{TraceID: "raise"},
			Changes: []snapshot.SizeChange{{Container: "main", Old: memorySize(0, from), New: memorySize(0, to)}},
		}}
	}
}

func using(use snapshot.MemoryUse) func(*node) {
	return func(n *node) { n.State.Pods[0].Containers[0].Cgroup.Memory = &use }
}

func withTemplate(template *polldata.Template) func(*node) {
	return func(n *node) {
		n.Templates = fresh(polldata.Templates{ByNodeUID: map[string]*polldata.Template{"a": template}})
	}
}

func templateOf(main snapshot.Size) *polldata.Template {
	return &polldata.Template{Sizes: map[string]snapshot.Size{"main": main}}
}

// outgrownTemplate has the pod "a", of a StatefulSet, raised from 256Mi to 1Gi and using 600Mi.
func outgrownTemplate(n *node) {
	n.Health = append(n.Health, snapshot.Source{Name: snapshot.SourceCgroups, Up: true})
	n.State.Pods[0].Status.Workload = snapshot.Workload{Type: "statefulset", Name: "store"}
	n.Pods.Value.ByNodeUID = map[string]*polldata.Pod{"a": {Controller: polldata.Controller{Kind: "StatefulSet", Name: "store"}}}
	resizedMemory("kubectl-patch", 256*mebibyte, 1024*mebibyte)(n)
	withTemplate(templateOf(memorySize(snapshot.Unset, 256*mebibyte)))(n)
	using(snapshot.MemoryUse{Anonymous: 600 * mebibyte})(n)
}

func TestWhichPodsAreComparedWithTheirTemplate(t *testing.T) {
	beforeTheHistory := func(n *node) {
		n.State.RecentResizes = nil
		n.SourcePod("a").HasResizedMemoryLimit = true
	}
	const outgrown, measured, onlyAskedFor, unwatched = "finding, {true true}", "{true false}", "{false false}", ""
	for name, test := range map[string]struct {
		change func(*node)
		// want has the finding, and what the next poll is to read.
		want string
	}{
		"raised by hand":                  {func(*node) {}, outgrown},
		"raised before the history":       {beforeTheHistory, outgrown},
		"memory-backed files count":       {using(snapshot.MemoryUse{Anonymous: 200 * mebibyte, Shared: 57 * mebibyte}), outgrown},
		"the page cache does not":         {using(snapshot.MemoryUse{Anonymous: 256 * mebibyte, Cache: 700 * mebibyte}), measured},
		"the template is yet to be read":  {withTemplate(nil), measured},
		"the template has enough for now": {withTemplate(templateOf(memorySize(0, 800*mebibyte))), measured},
		"the template was corrected":      {withTemplate(templateOf(memorySize(0, 1024*mebibyte))), onlyAskedFor},
		"the template has no limit":       {withTemplate(templateOf(memorySize(0, snapshot.Unset))), onlyAskedFor},
		"the controller has gone":         {withTemplate(&polldata.Template{}), onlyAskedFor},
		"raised by the VPA":               {resizedMemory("updater", 256*mebibyte, 1024*mebibyte), unwatched},
		"the VPA has resized it since":    {func(n *node) { n.State.Pods[0].Status.ResizeAskedBy = "updater" }, unwatched},
		"the raise was taken back":        {func(n *node) { n.State.RecentResizes[0].Outcome = snapshot.Reverted }, unwatched},
		"nothing controls it":             {func(n *node) { n.SourcePod("a").Controller = polldata.Controller{} }, unwatched},
		"it is being deleted":             {func(n *node) { n.State.Pods[0].Status.Deleting = true }, unwatched},
		"lowered": {func(n *node) {
			beforeTheHistory(n)
			resizedMemory("kubectl-patch", 2048*mebibyte, 1024*mebibyte)(n)
		}, unwatched},
	} {
		var finder Finder
		var got []string
		if strings.Contains(findAt(&finder, 0, outgrownTemplate, test.change), string(snapshot.KindReplacementTooSmall)) {
			got = append(got, "finding")
		}
		if wanted, isWatched := finder.Raised()["a"]; isWatched {
			got = append(got, fmt.Sprint(wanted))
		}
		if strings.Join(got, ", ") != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestTheLineGivesTheTemplateThePodsMemory(t *testing.T) {
	requesting := func(request, inTemplate snapshot.Amount) func(*node) {
		return func(n *node) {
			main := &n.State.Pods[0].Containers[0]
			main.Sizes.Desired[snapshot.MemoryRequest] = request
			main.Sizes.Actuated[snapshot.MemoryRequest] = request
			withTemplate(templateOf(memorySize(inTemplate, 256*mebibyte)))(n)
		}
	}
	withPodLevelLimit := func(n *node) {
		limit := memorySize(0, 2048*mebibyte)
		n.State.Pods[0].Sizes = snapshot.Sizes{Desired: limit, Actuated: limit}
		n.Templates.Value.ByNodeUID["a"].Sizes[""] = memorySize(snapshot.Unset, 700*mebibyte)
	}
	ownedBy := func(owner snapshot.Workload) func(*node) {
		return func(n *node) { n.Templates.Value.ByNodeUID["a"].Owner = owner }
	}
	const main = `{"containers":[{"name":"main","resources":{"limits":{"memory":"1Gi"}`
	for name, test := range map[string]struct {
		change func(*node)
		want   string
	}{
		"the request is the template's":   {requesting(128*mebibyte, 128*mebibyte), `patch statefulset store -p '{"spec":{"template":{"spec":` + main + `}}]}}}}'`},
		"the request was raised too":      {requesting(1024*mebibyte, 256*mebibyte), main + `,"requests":{"memory":"1Gi"}}}]}`},
		"the request would follow":        {requesting(256*mebibyte, snapshot.Unset), main + `,"requests":{"memory":"256Mi"}}}]}`},
		"the pod's own limit must follow": {withPodLevelLimit, main + `}}],"resources":{"limits":{"memory":"2Gi"}}}`},
		"an operator owns it": {
			ownedBy(snapshot.Workload{Type: "postgresql", Name: "db"}), "to 1Gi in the postgresql db, which would undo a change to the statefulset. (no line)",
		},
	} {
		n := nodeAt(0, outgrownTemplate, test.change)
		new(Finder).Update(n.Inputs, n.Inventory, n.Joined)
		finding := n.State.Findings[0]
		got := finding.NextStep + " (no line)"
		if finding.Template != nil {
			got = words.TemplateCommand("ml", finding.Template)
		}
		if !strings.Contains(got, test.want) || finding.Trace.TraceID != "raise" {
			t.Errorf("%s: got %s, with the trace %q", name, got, finding.Trace.TraceID)
		}
	}
}

func TestATemplateThatCannotBeReadClearsNothingAndSaysSo(t *testing.T) {
	denied := withTemplate(&polldata.Template{Failure: &snapshot.Failure{Message: "403", Remedy: "let the exporter get statefulsets"}})
	unmeasured := func(n *node) { n.State.Pods[0].Containers[0].Cgroup.Memory = nil }
	for name, change := range map[string]func(*node){"denied": denied, "not asked for yet": withTemplate(nil), "not measured": unmeasured} {
		var finder Finder
		findAt(&finder, 0, outgrownTemplate)
		findAt(&finder, 60, outgrownTemplate)
		if got := findAt(&finder, 61, outgrownTemplate, change); got != "warning replacement_too_small [memory] (stale)" {
			t.Errorf("%s: got %q", name, got)
		}
	}
	n := nodeAt(0, outgrownTemplate, denied)
	new(Finder).Update(n.Inputs, n.Inventory, n.Joined)
	const want = "cannot tell whether a replacement of ml/a would have enough memory. 403; let the exporter get statefulsets."
	if got := strings.Join(n.State.NotSeen, " "); !strings.Contains(got, want) || len(n.State.Findings) > 0 {
		t.Errorf("got %q and the findings %v", got, n.State.Findings)
	}
}
