package newsize

import (
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// patchFor returns the patch for a pod with the container app and the sidecar proxy, or else the error.
func patchFor(flags Flags) string {
	question, err := flags.Read()
	if err != nil {
		return err.Error()
	}
	if question == nil {
		return "no size"
	}
	sizes, err := question.For(snapshot.PodRef{Namespace: "shop", Name: "web"}, Containers{Init: []string{"proxy"}, Regular: []string{"app"}})
	if err != nil {
		return err.Error()
	}
	return string(words.Patch(sizes))
}

func TestSizesAreReadOrRefusedWithTheirCause(t *testing.T) {
	limits := func(entries ...string) Flags { return Flags{Limits: entries} }
	patch := func(text string) Flags { return Flags{Patch: text} }
	ofApp := func(resources string) Flags {
		return patch(`{spec: {containers: [{name: app, resources: ` + resources + `}]}}`)
	}
	for _, test := range []struct {
		flags Flags
		want  string
	}{
		{Flags{}, "no size"},
		{Flags{Requests: []string{"cpu=0.5"}, Limits: []string{"memory=1.5Gi"}}, `"containers":[{"name":"app","resources":{"limits":{"memory":"1536Mi"},"requests":{"cpu":"500m"}}}]`},
		{Flags{Container: "proxy", Limits: []string{"cpu=1"}}, `"initContainers":[{"name":"proxy"`},
		{ofApp("{limits: {cpu: 2}, requests: {cpu: 0.25}}"), `{"limits":{"cpu":"2"},"requests":{"cpu":"250m"}}`},
		{ofApp("{limits: {cpu: null}}"), `{"limits":{"cpu":null}}`},
		{ofApp("{limits: null}"), `{"limits":{"cpu":null,"memory":null}}`},
		{patch(`{"spec":{"resources":{"limits":{"memory":"1Gi"}}}}`), `{"spec":{"resources":{"limits":{"memory":"1Gi"}}}}`},
		{patch(`{"spec":{"$setElementOrder/containers":[{"name":"app"}],"containers":[{"name":"app","resources":{"limits":{"cpu":"1"}}}]}}`), `{"cpu":"1"}`},
		{limits("cpu=1", " memory=1Gi"), `{"limits":{"cpu":"1","memory":"1Gi"}}`},
		{limits("memory=1288490188800m"), `{"memory":"1288490189"}`},
		{patch("\t" + patchExample), patchExample},
		{patch("\ufeff---\r\nspec:\r\n  resources: {limits: {cpu: 1}}\r\n---\r\n"), `{"spec":{"resources":{"limits":{"cpu":"1"}}}}`},

		{Flags{Container: "app"}, "needs a size"},
		{Flags{Patch: "{}", Limits: []string{"cpu=1"}}, "give either"},
		{Flags{Container: "db", Limits: []string{"cpu=1"}}, `no container "db"; it has: app, proxy`},
		{limits("cpu"), "not RESOURCE=AMOUNT"},
		{limits("cpu=1", "cpu=2"), "given twice"},
		{limits("nvidia.com/gpu=1"), "use cpu or memory"},
		{limits("cpu=lots"), "not a number"},
		{limits("cpu=-1"), "out of range"},
		{limits("cpu=1e-999999999"), "out of range"},
		{limits("cpu=0"), "above 0"},
		{limits("cpu=1Gi"), "unit of memory"},
		{limits("memory=512m"), "did you mean 512Mi?"},
		{limits("memory=512"), "did you mean 512Mi?"},
		{ofApp("{limits: {memory: 512m}}"), "did you mean 512Mi?"},
		{ofApp("{limits: {ephemeral-storage: 1Gi}}"), `more than sizes: "ephemeral-storage" in spec.containers[0].resources.limits`},
		{ofApp("{limits: {cpu: [1]}}"), "must be an amount"},
		{ofApp("{}"), "has no request or limit"},
		{patch("{spec: {containers: [{name: app, image: other}]}}"), `more than sizes: "image"`},
		{patch("{spec: {containers: [{resources: {}}]}}"), "needs the container's name"},
		{patch("{spec: {containers: [{name: proxy, resources: {limits: {cpu: 1}}}]}}"), "among the initContainers"},
		{patch("{spec: {initContainers: [{name: app, resources: {limits: {cpu: 1}}}]}}"), "among the containers"},
		{patch(`[{"op":"replace"}]`), "no strategic merge patch"},
		{patch(patchExample + "}"), "goes on after its end"},
		{patch(patchExample + "\n" + patchExample), "goes on after its end"},
		{patch(patchExample + "\n---\n---\nmetadata: {}"), "goes on after its end"},
		{patch("{spec: "), "neither JSON nor YAML"},
		{patch(strings.Repeat(" ", maxPatchBytes+1)), "64 KiB"},
	} {
		if got := patchFor(test.flags); !strings.Contains(got, test.want) {
			t.Errorf("%.200v: got %s, want %s", test.flags, got, test.want)
		}
	}
}

// FuzzPatch wants the patch that is sent to mean what the one that was given does.
func FuzzPatch(f *testing.F) {
	f.Add(`{"spec":{"containers":[{"name":"app","resources":{"limits":{"cpu":"2","memory":null}}}]}}`)
	f.Add("spec:\n  resources: &a {requests: {memory: 1.1Gi}}\n  initContainers: [{name: proxy, resources: *a}]")
	f.Fuzz(func(t *testing.T, text string) {
		sent := patchFor(Flags{Patch: text})
		if !strings.HasPrefix(sent, "{") {
			return
		}
		// An amount such as 1k is sent as 1000, which would be refused if a person wrote it.
		if again := patchFor(Flags{Patch: sent}); again != sent && !strings.Contains(again, "is in bytes") {
			t.Errorf("%s is read as %s", sent, again)
		}
	})
}
