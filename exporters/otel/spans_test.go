package otel_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

type printedIDs struct{ TraceID, SpanID string }

type printedAttributes []map[string]any

func (attributes printedAttributes) byKey() map[string]string {
	values := map[string]string{}
	for _, attribute := range attributes {
		for key, value := range attribute {
			values[key] = fmt.Sprint(value)
		}
	}
	return values
}

// printedSpan is a line of the console exporter's.
type printedSpan struct {
	Name                string
	SpanContext, Parent printedIDs
	StartTime, EndTime  time.Time
	Attributes          printedAttributes
	Resource            map[string]string
	Status              struct{ Code, Description string }
	Links               []struct{ SpanContext printedIDs }
	Events              []struct {
		Name       string
		Time       time.Time
		Attributes printedAttributes
	}
}

// printed runs a fresh exporter from start to shutdown.
func printed(t *testing.T, env []string, events ...snapshot.Event) (spans []printedSpan) {
	t.Helper()
	var console bytes.Buffer
	exporter, err := newExporter(t, &console, append(env, "OTEL_TRACES_EXPORTER=console")...)
	if err != nil {
		t.Fatal(err)
	}
	exporter.Export(events)
	exporter.Shutdown(t.Context())
	decoder := json.NewDecoder(&console)
	decoder.UseNumber()
	for decoder.More() {
		var span printedSpan
		if err := decoder.Decode(&span); err != nil {
			t.Fatal(err)
		}
		spans = append(spans, span)
	}
	return spans
}

func traceRef(n int) snapshot.SpanRef {
	sum := sha256.Sum256(fmt.Append(nil, n))
	return snapshot.SpanRef{TraceID: hex.EncodeToString(sum[:16]), SpanID: hex.EncodeToString(sum[16:24])}
}

func at(seconds int) time.Time { return time.Date(2026, 3, 1, 10, 0, seconds, 0, time.UTC) }

func web() snapshot.PodRef { return snapshot.PodRef{Namespace: "shop", Name: "web", UID: "uid-1"} }

func equal(t *testing.T, what string, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// deferredResize waits for CPU, is found stuck at stuckAt seconds, and completes.
func deferredResize(ref snapshot.SpanRef, stuckAt int) []snapshot.Event {
	deferred := snapshot.ResizeState{
		Name: snapshot.Deferred, Cause: snapshot.CauseCPU, Message: "no room", Since: at(1),
		Shortfall: snapshot.Quantity{Resource: "cpu", Amount: 1200},
	}
	resize := snapshot.Resize{
		Start: at(0), Stuck: true, Trace: ref, States: []snapshot.ResizeState{{Name: snapshot.InProgress}, deferred},
		Changes: []snapshot.SizeChange{{
			Container: "app",
			Old:       snapshot.Size{500, snapshot.Unset, 64 << 20, snapshot.Unknown},
			New:       snapshot.Size{2000, snapshot.Unset, 64 << 20, 1 << 30},
		}},
	}
	return []snapshot.Event{
		snapshot.ResizeStuck{Pod: web(), Resize: resize, At: at(stuckAt)},
		snapshot.ResizeStateEnded{Pod: web(), Trace: ref, State: deferred, End: at(240)},
		snapshot.ResizeStateEnded{Pod: web(), Trace: ref, State: snapshot.ResizeState{Name: snapshot.InProgress, Since: at(240)}, End: at(242)},
		snapshot.ResizeClosed{
			ClosedResize: snapshot.ClosedResize{Pod: web(), Start: resize.Start, End: at(242), Outcome: snapshot.Completed, Changes: resize.Changes, Trace: ref},
			WasStuck:     resize.Stuck,
			SpecChanges:  []time.Time{at(30)},
		},
	}
}

func TestAResizeIsOneTraceWithItsRealTimes(t *testing.T) {
	ref := traceRef(1)
	spans := printed(t, nil, deferredResize(ref, 120)...)

	var outline []string
	ids := map[string]bool{}
	for _, s := range spans {
		outline = append(outline, fmt.Sprintf("%s %s-%s %s", s.Name, s.StartTime.Sub(at(0)), s.EndTime.Sub(at(0)), s.Status.Code))
		ids[s.SpanContext.SpanID] = true
		if s.Name != "resize" {
			equal(t, "the parent of "+s.Name, printedIDs(ref), s.Parent)
		}
	}
	equal(t, "spans", []string{
		"resize.stuck 0s-2m0s Error", "resize.deferred 1s-4m0s Unset", "resize.in_progress 4m0s-4m2s Unset", "resize 0s-4m2s Unset",
	}, outline)
	equal(t, "distinct span IDs", 4, len(ids))

	root := spans[3]
	equal(t, "the root's IDs", printedIDs(ref), root.SpanContext)
	equal(t, "the root's attributes", map[string]string{
		"k8s.namespace.name": "shop", "k8s.pod.name": "web", "k8s.pod.uid": "uid-1",
		"podresources.resize.outcome": "completed", "podresources.resize.stuck": "true",
		"podresources.resize.changes": "[app: cpu_request 500m to 2 app: memory_limit unknown to 1Gi]",
	}, root.Attributes.byKey())
	equal(t, "the sizes", map[string]string{
		"k8s.container.name":                             "app",
		"podresources.resize.old.cpu_request_millicores": "500", "podresources.resize.new.cpu_request_millicores": "2000",
		"podresources.resize.old.memory_request_bytes": "67108864", "podresources.resize.new.memory_request_bytes": "67108864",
		"podresources.resize.new.memory_limit_bytes": "1073741824",
	}, root.Events[0].Attributes.byKey())
	equal(t, "the spec change", at(30), root.Events[1].Time)
	for _, s := range spans[:2] {
		got := s.Attributes.byKey()
		equal(t, "the cause on "+s.Name, []string{"cpu", "no room", "1200"},
			[]string{got["podresources.resize.cause"], got["podresources.resize.message"], got["podresources.resize.shortfall.amount"]})
	}
}

func TestARestartedExporterRepeatsNoStuckSpanUnderANewID(t *testing.T) {
	stuckID := func(trace, stuckAt int) string {
		return printed(t, nil, deferredResize(traceRef(trace), stuckAt)[0])[0].SpanContext.SpanID
	}
	if first := stuckID(1, 120); first != stuckID(1, 200) || first == stuckID(2, 120) {
		t.Error("the ID of resize.stuck must depend on the resize and on nothing else")
	}
}

func TestATraceIsSampledWholeAndAsSampledSays(t *testing.T) {
	for sampler, wantSome := range map[string]bool{"traceidratio": true, "parentbased_traceidratio": true, "parentbased_always_off": false} {
		t.Run(sampler, func(t *testing.T) {
			const traces = 40
			env := []string{"OTEL_TRACES_SAMPLER=" + sampler, "OTEL_TRACES_SAMPLER_ARG=0.5", "OTEL_TRACES_EXPORTER=console"}
			judge, err := newExporter(t, &bytes.Buffer{}, env...)
			if err != nil {
				t.Fatal(err)
			}
			var events []snapshot.Event
			want, got := map[string]int{}, map[string]int{}
			for n := range traces {
				events = append(events, deferredResize(traceRef(n), 120)...)
				if judge.Sampled(traceRef(n)) {
					want[traceRef(n).TraceID] = 4
				}
			}
			for _, s := range printed(t, env, events...) {
				got[s.SpanContext.TraceID]++
			}
			equal(t, "spans by trace", want, got)
			if (len(got) > 0) != wantSome || len(got) == traces {
				t.Errorf("%d of %d traces were sampled", len(got), traces)
			}
		})
	}
}

func TestAReleaseSpansTheTimeHeldAndLinksToItsAssign(t *testing.T) {
	numa := snapshot.NewIDSet(0)
	holding := snapshot.Holding{
		CPUs:    snapshot.NewIDSet(2, 3),
		Memory:  []snapshot.MemoryBlock{{Resource: "memory", Bytes: 1 << 30, NUMA: numa}},
		Devices: []snapshot.DeviceGroup{{Resource: "example.com/gpu", Devices: []snapshot.Device{{ID: "GPU-a0"}}}},
		DRA:     []snapshot.DRADevice{{Claim: "c", Driver: "d", Pool: "p", Device: "x"}, {Claim: "old", CDIDevice: "v/k=0"}},
	}
	spans := printed(t, nil,
		snapshot.Assigned{Pod: web(), Container: "app", Holding: holding, NUMA: numa, At: at(5), Span: traceRef(1)},
		snapshot.Released{Pod: web(), Container: "app", Holding: holding, NUMA: numa, Since: at(5), At: at(50), Assign: traceRef(1)},
		snapshot.Released{Pod: web(), Holding: holding, Since: at(0), At: at(50)},
	)
	assign, release, heldFromStart := spans[0], spans[1], spans[2]
	equal(t, "the assign's IDs", printedIDs(traceRef(1)), assign.SpanContext)
	equal(t, "the link", assign.SpanContext, release.Links[0].SpanContext)
	equal(t, "the time held", []time.Time{at(5), at(50)}, []time.Time{release.StartTime, release.EndTime})
	equal(t, "links with no assign", 0, len(heldFromStart.Links))
	equal(t, "the assign has a length", true, assign.EndTime.After(assign.StartTime))
	for _, s := range spans[:2] {
		equal(t, s.Name, map[string]string{
			"k8s.namespace.name": "shop", "k8s.pod.name": "web", "k8s.pod.uid": "uid-1", "k8s.container.name": "app",
			"podresources.allocation.numa_nodes": "0", "podresources.allocation.memory": "[memory=1Gi on 0]",
			"podresources.allocation.cpuset": "2-3", "podresources.allocation.cpu_count": "2",
			"podresources.allocation.device_resources": "[example.com/gpu]",
			"podresources.allocation.devices":          "[example.com/gpu=GPU-a0]", "podresources.allocation.device_count": "1",
			"podresources.allocation.dra_devices": "[c=d/p/x old=v/k=0]", "podresources.allocation.dra_device_count": "2",
		}, s.Attributes.byKey())
	}
}

func TestASpanNamesItsWorkloadAsTheConventionsDo(t *testing.T) {
	for kind, want := range map[string]string{"deployment": "store", "rollout": ""} {
		spans := printed(t, nil, snapshot.Assigned{Pod: web(), Workload: snapshot.Workload{Type: kind, Name: "store"}, At: at(0), Span: traceRef(1)})
		equal(t, kind, want, spans[0].Attributes.byKey()["k8s."+kind+".name"])
	}
}

func TestAttributesAreBoundedAndCountsStayExact(t *testing.T) {
	devices := make([]snapshot.Device, 400_000)
	for i := range devices {
		devices[i].ID = fmt.Sprint("slice-", i)
	}
	devices[0].ID = strings.Repeat("é", 1<<20)
	spans := printed(t, nil,
		snapshot.Assigned{Pod: web(), At: at(0), Holding: snapshot.Holding{Devices: []snapshot.DeviceGroup{{Resource: "a/b", Devices: devices}}}},
		snapshot.ResizeStateEnded{Pod: web(), End: at(0), State: snapshot.ResizeState{Name: snapshot.Error, Message: devices[0].ID}},
	)
	equal(t, "the count", "400000", spans[0].Attributes.byKey()["podresources.allocation.device_count"])
	for _, s := range spans {
		if size := len(fmt.Sprint(s.Attributes)); size > 4<<10 {
			t.Errorf("%s has %d bytes of attributes", s.Name, size)
		}
	}
}

func TestAPollHasAChildForEachSource(t *testing.T) {
	failure := &snapshot.Failure{Reason: snapshot.ReasonDenied, Message: "the socket refused", Remedy: "run as root"}
	spans := printed(t, nil, snapshot.HealthChanged{Start: at(0), End: at(3), Reads: []snapshot.SourceRead{
		{Source: snapshot.Source{Name: snapshot.SourcePodResources, Failure: failure}, Changed: true, Start: at(0), End: at(2)},
		{Source: snapshot.Source{Name: snapshot.SourceTopology, Up: true}, Start: at(2), End: at(3)},
	}})
	var outline []string
	for _, s := range spans {
		outline = append(outline, fmt.Sprintf("%s %s %q %q child=%t",
			s.Name, s.EndTime.Sub(s.StartTime), s.Status.Description, s.Attributes.byKey()["error.type"], s.Parent == spans[2].SpanContext))
	}
	equal(t, "spans", []string{
		`poll.podresources 2s "the socket refused" "denied" child=true`,
		`poll.topology 1s "" "" child=true`,
		`poll 3s "down: podresources" "" child=false`,
	}, outline)
}

func TestTheEnvironmentOverrulesTheResource(t *testing.T) {
	env := []string{"OTEL_SERVICE_NAME=mine", "OTEL_RESOURCE_ATTRIBUTES=k8s.cluster.name=eu%201"}
	got := printed(t, env, deferredResize(traceRef(1), 120)[0])[0].Resource
	equal(t, "the resource", []string{"mine", "1.2.3", "node-1", "eu 1"},
		[]string{got["service.name"], got["service.version"], got["k8s.node.name"], got["k8s.cluster.name"]})
}
