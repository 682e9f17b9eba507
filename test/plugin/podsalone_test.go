package plugin

import (
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/podsonly"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/recording"
	"github.com/podresources/podresources-exporter/test/harness/standin"
)

// stuckNode has the pods of a recording with four open resizes.
func stuckNode(t *testing.T, exporter http.Handler) standin.Node {
	t.Helper()
	node := standin.Node{Name: recording.NodeName, Labels: map[string]string{"pool": "a"}, Exporter: exporter}
	for _, pod := range recording.MustLoad(t, "1.35.4", "3-stuck").Pods {
		node.Pods = append(node.Pods, *pod)
	}
	return node
}

func TestThePodsAloneAnswerSomeoneWithOneNamespace(t *testing.T) {
	t.Parallel()
	in := standin.Start(t, stuckNode(t, http.NotFoundHandler()))
	in.Forbid("/v1/pods", "/nodes", "/monitoring/", "/ml/")
	shown := expect(t, in, "resizes -n shop", 0, "2 open resizes, from the pods alone", "shop/web lab-node", "deferred: cpu", "app: cpu request", "An exporter would add", "does not let you list pods") +
		expect(t, in, "inspect shop/web", 0, "Pod shop/web on lab-node", "deferred: cpu", "short by", "Sizes", "An exporter would add")
	for _, unknown := range []string{"no findings", "patch pod web", "could have", "Holds"} {
		if strings.Contains(shown, unknown) {
			t.Errorf("the pods alone cannot tell %q:\n%s", unknown, shown)
		}
	}
	expect(t, in, "resizes -n shop -o json", 0, `"nodesSeen": 0`, `"cause": "cpu"`, `"podsAlone": {`)
	expect(t, in, "inspect shop/web -o yaml", 0, "cause: cpu", "An exporter would add")
	expect(t, in, "resizes", 2, "--namespace")
	expect(t, in, "resizes -n ml", 2, "list pods in ml")
	expect(t, in, "resizes -n shop --recent", 2, "does not let you")

	in.Forbid("/proxy")
	expect(t, in, "resizes", 0, "4 open resizes, from the pods alone", "get pods/proxy")
	expect(t, in, "inspect shop/web", 0, "deferred: cpu", "get pods/proxy")
}

func TestThePodsAloneAnswerInAClusterWithNoExporter(t *testing.T) {
	t.Parallel()
	in := standin.Start(t, stuckNode(t, nil), standin.Node{Name: "empty", Labels: map[string]string{"pool": "b"}})
	expect(t, in, "resizes", 0, "4 open resizes, from the pods alone", "Install the chart")
	expect(t, in, "resizes -l pool=a", 0, "4 open resizes")
	expect(t, in, "resizes -l pool=b", 0, "0 open resizes")
	expect(t, in, "inspect shop/web", 0, "deferred: cpu", "No pod with the labels")
	expect(t, in, "resizes --recent", 2, "Not seen")
}

func TestAnExporterThatFailsIsNotPassedOver(t *testing.T) {
	t.Parallel()
	in := standin.Start(t, stuckNode(t, http.NotFoundHandler()))
	expect(t, in, "resizes -n shop", 2, "Not seen", "404")
	expect(t, in, "inspect shop/web", 2, "not seen", "404")
}

func TestAPodAloneHasTheStatesThatItsExporterGives(t *testing.T) {
	t.Parallel()
	releases, err := recording.Releases()
	harness.Must(t, err)
	compared := 0
	for _, release := range releases {
		step, err := recording.Load(release, "3-stuck")
		if err != nil {
			continue
		}
		whole := recorded(t, release, step.Name)
		for _, pod := range step.Pods {
			alone := podsonly.Snapshot(pod, step.RecordedAt.Add(5*time.Minute))
			if len(alone.Pods) == 0 {
				continue
			}
			got, want := alone.Pods[0].Resize, whole.Pod(alone.Pods[0].PodRef).Resize
			if got == nil && want == nil {
				continue
			}
			if compared++; got == nil || want == nil || !reflect.DeepEqual(got.States, want.States) || got.Stuck != want.Stuck {
				t.Fatalf("%s %s: alone it has %+v, and on its node %+v", release, pod.Name, got, want)
			}
			if got.Advice != nil && slices.ContainsFunc(got.States, func(state snapshot.ResizeState) bool { return state.Name == snapshot.Deferred }) {
				t.Errorf("%s %s: advice on room that was not seen: %+v", release, pod.Name, got.Advice)
			}
		}
	}
	if compared < 20 {
		t.Errorf("only %d resizes were compared", compared)
	}
}

func TestAMisspeltNamespaceIsNotTakenForAQuietOne(t *testing.T) {
	t.Parallel()
	in := standin.Start(t, stuckNode(t, serving(t, recording.NodeName, recorded(t, "1.38.0-rc.0", "1-steady")).Exporter))
	for _, list := range []string{"findings", "resizes", "resizes --recent", "devices", "findings -o json"} {
		expect(t, in, list+" -n shpo", 0, `No pod was found in the namespace "shpo"`)
	}
	if said := expect(t, in, "findings -n shop", 0, "No findings"); strings.Contains(said, "namespace") {
		t.Errorf("shop has pods:\n%s", said)
	}
	in.Forbid("/shpo/")
	expect(t, in, "findings -n shpo", 0, `Whether the namespace "shpo" has any pod could not be checked`)
	expect(t, standin.Start(t, stuckNode(t, nil)), "resizes -n shpo", 0, "from the pods alone", "No pod was found")
}
