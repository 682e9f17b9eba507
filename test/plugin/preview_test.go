package plugin

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/clusterreport"
	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/recording"
	"github.com/podresources/podresources-exporter/test/harness/standin"
)

// measured returns a node's snapshot with what every pod uses. The kubelet's configuration may be empty.
func measured(t testing.TB, node *simnode.Node, config string, now time.Time) *snapshot.Snapshot {
	t.Helper()
	clock := clocktesting.NewFakeClock(now)
	settings := collector.Config{NodeName: node.Name(), RootFS: node.Root(), Kubeconfig: node.Kubeconfig(), PollTimeout: harness.Patience, Clock: clock}
	if config != "" {
		port, err := node.ServeConfig(config)
		harness.Must(t, err)
		defer func() { harness.Must(t, port.Close()) }()
		settings.KubeletURL = port.URL
	}
	reader, err := collector.New(settings)
	harness.Must(t, err)
	snap := *reader.Once(t.Context())
	previewed := make(chan []snapshot.Usage, 1)
	go func() { previewed <- collector.NewPreviewer(reader).Measure(t.Context(), snapshot.Selection{}) }()
	harness.Eventually(t, func() error {
		if len(previewed) > 0 {
			return nil
		}
		if clock.HasWaiters() {
			harness.Must(t, node.RunFor(time.Second))
			clock.Step(time.Second)
		}
		return errors.New("it is still measuring")
	})
	snap.Usage = <-previewed
	return &snap
}

func TestAPreviewIsWhatARealKubeletThenDid(t *testing.T) {
	t.Parallel()
	steps, err := recording.Resizes("1.34.3")
	harness.Must(t, err)
	verdicts := map[string]bool{}
	for _, step := range steps {
		exporter := httptest.NewServer(serving(t, "a", measured(t, step.StartNode(t), step.Config, step.RecordedAt)).Exporter)
		want := step.Verdict
		result := harness.RunCommand(t, command(t, standin.Start(t), "preview", want.Pod, "-p", string(want.Patch), "-o", "json", "--url", exporter.URL))
		exporter.Close()
		var got struct{ Pods []clusterreport.PodPreview }
		if err := json.Unmarshal([]byte(result.Stdout), &got); err != nil || len(got.Pods) != 1 {
			t.Fatalf("%s: %v in %s%s", step, err, result.Stdout, result.Stderr)
		}
		pod := got.Pods[0]
		inMessage := map[snapshot.Cause]string{
			"cpu": "resource: cpu", "memory": "resource: memory", "node_capacity": "enough capacity", "memory_in_use": "below current usage",
			"static_cpu_policy": "CPU Manager", "static_memory_policy": "Memory Manager",
		}[pod.Cause]
		if string(pod.Verdict) != want.Resize || !strings.Contains(want.Message, inMessage) {
			t.Errorf("%s: got %s, and the kubelet's answer was %s: %s", step, pod.Summary(), want.Resize, want.Message)
		}
		if diff := cmp.Diff(want.Restarted, pod.Restarts, cmpopts.EquateEmpty()); diff != "" && want.Resize == "applies" {
			t.Errorf("%s: restarts (-want +got):\n%s", step, diff)
		}
		verdicts[want.Resize] = true
	}
	if len(verdicts) != 5 {
		t.Errorf("the recording has only the verdicts %v", verdicts)
	}
}

// shopNode has 10 CPUs, of which its pods take 6.5. Two are of the Deployment web, and use 200m and 100Mi each.
func shopNode(t testing.TB, name string) standin.Node {
	t.Helper()
	node := harness.StartNode(t, simnode.WithMachine(simnode.Machine{CPUs: 12, NUMANodes: 1, ReservedCPUs: 2, MemoryPerNode: 16 * simnode.GiB}))
	node.SetName(name)
	size := simnode.Size{CPURequest: 500, CPULimit: 8000, MemoryRequest: 64 * simnode.MiB, MemoryLimit: 512 * simnode.MiB}
	app := simnode.Container{Name: "app", Size: size, Load: simnode.Load{Millicores: 200, Anonymous: 100 * simnode.MiB}}
	tuned := app
	tuned.Env = []corev1.EnvVar{
		{Name: "GOMEMLIMIT", ValueFrom: &corev1.EnvVarSource{ResourceFieldRef: &corev1.ResourceFieldSelector{Resource: "limits.memory"}}},
		{Name: "PASSWORD", Value: recording.Canary},
	}
	pods := []simnode.Pod{
		{Namespace: "shop", Name: "web-" + name + "1", OwnerKind: "Deployment", OwnerName: "web", Containers: []simnode.Container{app}},
		{Namespace: "shop", Name: "web-" + name + "2", OwnerKind: "Deployment", OwnerName: "web", Containers: []simnode.Container{app}},
		{Namespace: "shop", Name: "tuned-" + name, Containers: []simnode.Container{tuned, {Name: "helper"}}},
		{Namespace: "batch", Name: "job-" + name, OwnerKind: "Job", OwnerName: "job", Containers: []simnode.Container{{Name: "run", Size: simnode.Size{CPURequest: 5000}}}},
	}
	harness.Must(t, node.PutPod(pods...))
	snap := measured(t, node, "", time.Now())
	snap.KubeletVersion = "v1.34.3"
	served := serving(t, name, snap)
	served.Pods = nil
	for _, pod := range pods {
		served.Pods = append(served.Pods, *node.PodObject(pod.Key()))
	}
	return served
}

// dryRuns answers each resize as an API server would, and fails the test for any other request that could change something.
type dryRuns struct {
	mu sync.Mutex
	// refuse returns a Status for a patch, or nothing.
	refuse func(patch string) (code int, status string)
	count  int
}

func startWithDryRuns(t testing.TB, nodes ...standin.Node) (*standin.Cluster, *dryRuns) {
	t.Helper()
	in, runs, objects := standin.Start(t, nodes...), &dryRuns{}, map[string][]byte{}
	for _, node := range nodes {
		for _, pod := range node.Pods {
			objects["/api/v1/namespaces/"+pod.Namespace+"/pods/"+pod.Name+"/resize"], _ = json.Marshal(pod)
		}
	}
	in.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodGet {
			return false
		}
		isDryRun := r.Method == http.MethodPatch && slices.Equal(r.URL.Query()["dryRun"], []string{"All"})
		if !isDryRun || objects[r.URL.Path] == nil || r.Header.Get("Content-Type") != "application/strategic-merge-patch+json" {
			t.Errorf("the plugin sent %s %s", r.Method, r.URL)
		}
		patch, _ := io.ReadAll(r.Body)
		if code, status := runs.answer(string(patch)); code != 0 {
			w.Header().Set("Location", r.URL.Path)
			w.WriteHeader(code)
			_, _ = io.WriteString(w, status)
			return true
		}
		patched, err := strategicpatch.StrategicMergePatch(objects[r.URL.Path], patch, corev1.Pod{})
		if err != nil {
			t.Errorf("%s: %v", patch, err)
		}
		_, _ = w.Write(patched)
		return true
	})
	return in, runs
}

func (d *dryRuns) answer(patch string) (code int, status string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.count++
	if d.refuse == nil {
		return 0, ""
	}
	return d.refuse(patch)
}

// refuseWith refuses each patch that has some text in it.
func (d *dryRuns) refuseWith(text string, code int, message string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.refuse = func(patch string) (int, string) {
		if !strings.Contains(patch, text) {
			return 0, ""
		}
		return code, fmt.Sprintf(`{"kind":"Status","message":%q,"details":{"name":"web"}}`, message)
	}
}

func (d *dryRuns) made() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.count
}

func TestAPreviewOfOnePod(t *testing.T) {
	t.Parallel()
	in, _ := startWithDryRuns(t, shopNode(t, "a"))
	said := expect(t, in, "preview shop/web-a1 --requests cpu=4", 0, "This would apply with no restart.", "app: cpu request 500m → 4", "The API server accepts it",
		`kubectl -n shop patch pod web-a1 --subresource=resize -p '{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"4"}}}]}}'`)
	if !strings.HasPrefix(said, "This would") {
		t.Errorf("the answer is not first:\n%s", said)
	}
	// The line has all of the patch, and not only what the advice changes in it.
	expect(t, in, "preview -n shop web-a1 --requests cpu=5,memory=128Mi", 1, "This would be deferred: the node has 3.5 CPUs free, and it needs 4.5 more.",
		"Ask for at most 4 of CPU for app, or evict", "patch pod web-a1", `"requests":{"cpu":"4","memory":"128Mi"}`)
	expect(t, in, "preview shop/web-a1 --requests cpu=11 --limits cpu=22", 1, "infeasible", `"requests":{"cpu":"4"}`)
	expect(t, in, "preview shop/web-a1 --limits memory=96Mi -o yaml", 1, "verdict: error", "cause: memory_in_use", "apiServer: accepted")
	risky := expect(t, in, "preview shop/web-a1 --requests cpu=100m --limits cpu=100m,memory=105Mi", 1, "2 risks", "oom_after_resize", "uses 200m of CPU")
	risky += expect(t, in, "preview shop/tuned-a -c app --limits memory=1Gi", 1, "GOMEMLIMIT", "stale_limit")
	if strings.Contains(risky, "patch pod") || strings.Contains(risky, recording.Canary) {
		t.Errorf("a risk comes with a line, or a secret:\n%s", risky)
	}
}

func TestAWorkloadsPodsShareTheirNodesRoom(t *testing.T) {
	t.Parallel()
	in, runs := startWithDryRuns(t, shopNode(t, "a"), shopNode(t, "b"))
	expect(t, in, "preview -n shop deploy/web --requests cpu=2", 0, "For all 4 pods of deployment shop/web, this would apply.", "and 3 more like it", "To resize 4 pods", "template")
	if runs.made() != 4 {
		t.Errorf("%d dry runs for 4 pods", runs.made())
	}
	expect(t, in, "preview -n shop deployment/web --requests cpu=3", 1, "this would apply for 2 and be deferred for 2.",
		"shop/web-a1 on a, and 1 more like it", "shop/web-a2 on a", "has 1 CPU free, and it needs 2.5 more", "shop/web-b2 on b")
	// The advice for a node's first pod takes all its room, so the second is not like it.
	said := expect(t, in, "preview -n shop deployment/web --requests cpu=5", 1, "shop/web-a1 on a, and 1 more like it", "patch pod web-a1", "shop/web-a2 on a", "share its room")
	if strings.Count(said, "patch pod") != 1 {
		t.Errorf("two commands count on the same room:\n%s", said)
	}
}

func TestTheAPIServersAnswerComesFirst(t *testing.T) {
	t.Parallel()
	in, runs := startWithDryRuns(t, shopNode(t, "a"))
	const fits = "preview shop/web-a1 --requests cpu=1 -o json"
	runs.refuseWith("", http.StatusForbidden, `pods "web" is forbidden: exceeded quota: team`)
	expect(t, in, fits, 1, `"verdict": "refused"`, "exceeded quota", `"apiServer": "refused"`)
	runs.refuseWith("", http.StatusUnprocessableEntity, `Invalid value: {"env":"`+recording.Canary+`"}`)
	if said := expect(t, in, fits, 1, "Invalid value"); strings.Contains(said, recording.Canary) {
		t.Errorf("the refusal quotes the pod:\n%s", said)
	}
	runs.refuseWith("", http.StatusForbidden, `pods "web" is forbidden: User "u" cannot patch resource "pods/resize"`)
	expect(t, in, fits, 0, `"verdict": "applies"`, `"apiServer": "not_asked"`, "A quota")
	expect(t, in, "preview shop/web-a1 --requests cpu=9", 1, "refused", "above its limit")
	runs.refuseWith("", http.StatusInternalServerError, "failed calling webhook")
	expect(t, in, fits, 2, `"verdict": "unknown"`, "failed calling webhook")
	runs.refuseWith("", http.StatusTemporaryRedirect, "to the same address, without dryRun")
	expect(t, in, fits, 2, `"verdict": "unknown"`)
	runs.refuseWith(`"cpu":"4"`, http.StatusForbidden, "minimum cpu usage per Container is 5")
	if said := expect(t, in, "preview shop/web-a1 --requests cpu=5", 1, "deferred", "minimum cpu usage"); strings.Contains(said, "patch pod") {
		t.Errorf("a line that is refused is shown:\n%s", said)
	}
}

func TestInspectShowsARefusalInPlaceOfItsLine(t *testing.T) {
	t.Parallel()
	in, runs := startWithDryRuns(t, stuckNode(t, serving(t, recording.NodeName, recorded(t, "1.35.4", "3-stuck")).Exporter))
	expect(t, in, "inspect shop/web", 0, "patch pod web")
	runs.refuseWith("", http.StatusForbidden, `pods "web" is forbidden: User "u" cannot patch resource "pods/resize"`)
	expect(t, in, "inspect shop/web", 0, "patch pod web")
	runs.refuseWith("", http.StatusForbidden, "exceeded quota: team")
	said := expect(t, in, "inspect shop/web", 0, "the API server refuses the advised size: exceeded quota: team.")
	said += expect(t, in, "wait shop/web --timeout=0", 1, "The time is up for pod shop/web: the resize is deferred (cpu).", "exceeded quota")
	if strings.Contains(said, "patch pod") || runs.made() != 4 {
		t.Errorf("after %d dry runs:\n%s", runs.made(), said)
	}
}

func TestWithoutAnExporterAPreviewSaysWhatItCan(t *testing.T) {
	t.Parallel()
	bare := shopNode(t, "a")
	bare.Exporter = nil
	in, runs := startWithDryRuns(t, bare)
	expect(t, in, "preview shop/web-a1 --requests cpu=1", 2, "unknown", "The API server accepts it", "cannot be judged: the room", "No pod with the labels")
	expect(t, in, "preview shop/tuned-a -c app --limits memory=1Gi", 1, "unknown", "GOMEMLIMIT")
	expect(t, in, "preview -n shop", 1, "pod/tuned-a 1 with restart", "deployment/web 2 unknown", "Not seen")
	expect(t, in, "wait shop/web-a1", 0, "has applied", "The kernel was not waited for")
	expect(t, in, "wait shop/web-a1 --watch-harm=1h", 2, "harm could not be looked for")
	runs.refuseWith("", http.StatusForbidden, "exceeded quota")
	expect(t, in, "preview shop/web-a1 --requests cpu=1", 1, "refused by the API server: exceeded quota")
}

func TestAnExporterThatLagsIsNotBelieved(t *testing.T) {
	t.Parallel()
	node := shopNode(t, "a")
	delete(node.Pods[0].Spec.Containers[0].Resources.Limits, corev1.ResourceCPU)
	in, _ := startWithDryRuns(t, node)
	expect(t, in, "preview shop/web-a1 --requests cpu=1", 2, "has not seen the pod as it is now")
}

func TestWithNoSizeAPreviewListsWhatIsInTheWay(t *testing.T) {
	t.Parallel()
	in, runs := startWithDryRuns(t, shopNode(t, "a"), shopNode(t, "b"))
	expect(t, in, "preview -n shop", 1, "Of 3 workloads, 1 can be resized in place, 2 would restart or need to.",
		"pod/tuned-a 1 with restart 3500m", "stale_limit (app, memory)", "deployment/web 4 in place 1750m")
	expect(t, in, "preview -n shop deployment/web -o json", 0, `"name": "web"`, `"cpuMillicores": 1750`, `"obstacles": []`)
	expect(t, in, "preview", 1, "Of 4 workloads", "batch job/job 2")
	expect(t, in, "preview -n empty", 2, "No pod is running there")
	expect(t, in, "wait shop/web-a1", 0, "has applied the spec of pod shop/web-a1, and the kernel has its limits.")
	if runs.made() != 0 {
		t.Errorf("%d dry runs of no size", runs.made())
	}
}

func TestBadInputToAPreviewGetsItsCause(t *testing.T) {
	t.Parallel()
	node := shopNode(t, "a")
	node.Pods[1].Status.Phase = corev1.PodPending
	in, runs := startWithDryRuns(t, node)
	for args, cause := range map[string]string{
		"preview shop/tuned-a -c main --limits cpu=1":    `no container "main"; it has: app, helper`,
		"preview shop/tuned-a --limits cpu=1":            "name one with -c: app, helper",
		"preview shop/web-a2 --limits cpu=1":             "is not running",
		"preview shop/web-a1 --limits memory=512m":       "did you mean 512Mi?",
		`preview shop/web-a1 -p {"metadata":{}}`:         "changes more than sizes",
		"preview shop/web-a1 --patch=":                   "the size is empty",
		"preview shop/web-a1 --requests= --limits=":      "the size is empty",
		"preview -n shop --limits cpu=1":                 "give a name",
		"preview -n shop statefulset/web --limits cpu=1": "there are pods of deployment/web",
		"preview shop/none --limits cpu=1":               "not found",
		"wait shop/none":                                 "there is no pod shop/none",
		"wait shop/web-a1 --timeout=-1s":                 "must not be negative",
	} {
		expect(t, in, args, 2, cause)
	}
	if runs.made() != 0 {
		t.Errorf("%d dry runs of bad input", runs.made())
	}
}

func TestFitPointsToPreviewForWhatRunsAlready(t *testing.T) {
	t.Parallel()
	in, file := standin.Start(t, shopNode(t, "a")), filepath.Join(t.TempDir(), "web.yaml")
	const spec = "spec: {containers: [{name: app, resources: {requests: {cpu: 100m}}}]}"
	for manifest, want := range map[string]string{
		"{kind: Pod, metadata: {name: web-a1, namespace: shop}, " + spec + "}":          "`kubectl podresources preview shop/web-a1`",
		"{kind: Deployment, metadata: {name: web}, spec: {template: {" + spec + "}}}":   "`kubectl podresources preview -n shop deployment/web`",
		"{kind: Pod, metadata: {name: web-a1, namespace: another}, " + spec + "}":       "",
		"{kind: ReplicationController, metadata: {}, spec: {template: {" + spec + "}}}": "",
	} {
		harness.Must(t, os.WriteFile(file, []byte(manifest), 0o600))
		if said := expect(t, in, "fit -f "+file, 0, want); want == "" && strings.Contains(said, "preview") {
			t.Errorf("%s does not run:\n%s", manifest, said)
		}
	}
}

func TestTheDemoAnswersAPreview(t *testing.T) {
	t.Parallel()
	demo, err := simnode.StartDemo(simnode.WithClock(clocktesting.NewFakeClock(time.Now())))
	harness.Must(t, err)
	t.Cleanup(func() { harness.Must(t, demo.Close()) })
	exporter := httptest.NewServer(serving(t, "demo", measured(t, demo.Node, "", time.Now())).Exporter)
	defer exporter.Close()
	in := standin.Start(t)
	expect(t, in, "preview shop/search-0 --limits memory=3Gi --url "+exporter.URL, 0, "This would apply", "patch pod search-0")
	expect(t, in, "preview shop/search-0 --requests cpu=9 --limits cpu=18 --url "+exporter.URL, 1, "This would be deferred")
	expect(t, in, "preview shop/none --limits memory=3Gi --url "+exporter.URL, 2, "is not running on a node of --url")
}
