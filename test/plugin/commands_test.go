package plugin

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/yaml"

	"github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/exporters/text"
	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/recording"
	"github.com/podresources/podresources-exporter/test/harness/standin"
)

// expect runs the plugin, and wants an exit code and some phrases in order, whatever the spaces between words.
func expect(t *testing.T, in *standin.Cluster, args string, exitCode int, phrases ...string) string {
	t.Helper()
	result := harness.RunCommand(t, command(t, in, strings.Fields(args)...))
	rest, hasAll := strings.Join(strings.Fields(result.Stdout+result.Stderr), " "), true
	for _, phrase := range phrases {
		if _, rest, hasAll = strings.Cut(rest, phrase); !hasAll {
			t.Errorf("%s: lacks %q", args, phrase)
			break
		}
	}
	if result.ExitCode != exitCode || !hasAll {
		t.Errorf("%s: want exit code %d; got %d and:\n%s%s", args, exitCode, result.ExitCode, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

func TestEachCommandAnswersForTheWholeCluster(t *testing.T) {
	t.Parallel()
	damaged := recording.MustLoad(t, "1.38.0-rc.0", "1-steady")
	damaged.Files[simnode.KubeletRoot+"/dra_manager_state"] = []byte(`{"Data":"{}","Checksum":1}`)
	in := standin.Start(t,
		serving(t, "stuck", recorded(t, "1.35.4", "3-stuck")),
		serving(t, "steady", recorded(t, "1.38.0-rc.0", "1-steady")),
		serving(t, "unwell", snapshotOf(t, damaged.StartNode(t), damaged.RecordedAt)),
		standin.Node{Name: "windows", Labels: map[string]string{"kubernetes.io/os": "windows"}},
	)
	expect(t, in, "findings", 1, "on 3 nodes (1 only in part) SEVERITY", "critical unwell dra_manager_state", "warning stuck shop/web resize is deferred")
	expect(t, in, "findings -l name=steady", 0, "No findings on 1 node")
	expect(t, in, "findings -o wide -l name=stuck", 1, "Ask for at most 1729m of CPU for app")
	expect(t, in, "resizes", 0, "4 open resizes on 3 nodes", "shop/web stuck", "deferred: cpu", `kubectl -n shop patch pod web --subresource=resize`)
	expect(t, in, "resizes -n ml", 0, "2 open resizes")
	expect(t, in, "resizes -n ml -A", 0, "4 open resizes")
	expect(t, in, "devices", 0, "accel.example.com (DRA) 3 6 3 3", "example.com/gpu 3 12 12 0", "Holders", "example.com/gpu.shared ml/notebook main", "2 0.6667")
	expect(t, in, "devices --free -l name=steady", 0, "Free", "accel.example.com steady pool lab-node 1 accel-1", "example.com/nic steady No NUMA 1 0000:3b:02.")
	expect(t, in, "inspect steady", 0, "Node steady:", "Devices", "Example A1", "CPUs by core")
	expect(t, in, "inspect web -n shop", 0, "Pod shop/web on stuck", "1729m")
	expect(t, in, "inspect shop/absent", 2, "not found")
	expect(t, in, "inspect shop/../..", 2, "names no pod")
	expect(t, in, "inspect pod/web -n shop", 0, "Pod shop/web on stuck")
	expect(t, in, "inspect node/steady -n shop", 0, "Node steady:")
	expect(t, in, "inspect absent", 2, `no Linux node "absent"`, "get pods in default", "not found", "--namespace")
	expect(t, in, "findings -o xml", 2, "--output")

	for _, args := range []string{"findings -l name=steady", "resizes", "devices", "fit cpu=1m"} {
		var fromJSON, fromYAML map[string]any
		harness.Must(t, json.Unmarshal([]byte(expect(t, in, args+" -o json", 0)), &fromJSON))
		harness.Must(t, yaml.Unmarshal([]byte(expect(t, in, args+" -o yaml", 0)), &fromYAML))
		if fromJSON["nodesSeen"] == nil || len(fromJSON) != len(fromYAML) {
			t.Errorf("%s: the JSON is %v, and the YAML %v", args, fromJSON, fromYAML)
		}
	}
}

func TestInspectSaysOfAPodWhatTheNodeItselfWould(t *testing.T) {
	t.Parallel()
	snap := recorded(t, "1.33.4", "3-stuck")
	in := standin.Start(t, serving(t, snap.Node, snap))
	for _, pod := range slices.Concat(snap.Pods, snap.Rejected) {
		var want strings.Builder
		harness.Must(t, report.Pod(&want, snap, pod.Namespace, pod.Name, report.Options{}))
		if got := expect(t, in, "inspect "+pod.String(), 0); got != want.String() {
			t.Errorf("got:\n%s\nwant:\n%s", got, &want)
		}
	}
}

func TestANodeThatIsNotSeenIsNamedAndSpoilsNoOther(t *testing.T) {
	t.Parallel()
	steady := recorded(t, "1.38.0-rc.0", "1-steady")
	answering := func(name string, code int, body string) standin.Node {
		return standin.Node{Name: name, Exporter: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/api/v1/nodes")
			http.Error(w, body, code)
		})}
	}
	impostor := serving(t, "good", steady)
	impostor.Name = "g-misnamed"
	in := standin.Start(t,
		serving(t, "good", steady),
		standin.Node{Name: "a-missing"},
		answering("b-partial", http.StatusOK, `{"node": "b-partial", "pods": []}`),
		answering("c-password", http.StatusUnauthorized, "Unauthorized"),
		answering("d-tls", http.StatusBadRequest, "Client sent an HTTP request to an HTTPS server."),
		answering("e-fenced", http.StatusServiceUnavailable, `{"kind": "Status", "message": "error trying to reach service"}`),
		answering("f-other", http.StatusOK, "<html>"),
		impostor,
		answering("h-redirect", http.StatusFound, ""),
	)
	expect(t, in, "findings", 1, "No findings on 1 node, and 8 not seen", "a-missing No pod with the labels", "b-partial (monitoring/exporter-b-partial), f-other", "The reply is not a snapshot", "c-password", "password",
		"d-tls", "TLS", "e-fenced", "NetworkPolicy", "g-misnamed", "another node", "h-redirect", "302")
	expect(t, in, "devices", 0, "example.com/gpu 1 4 4 0", "Not seen")
	expect(t, in, "fit cpu=100m", 0, "good fits")
	expect(t, in, "fit cpu=100", 2, "never fits", "Not seen")
	expect(t, in, "inspect f-other", 2, "f-other was not seen through the pod monitoring/exporter-f-other", "not a snapshot")
	expect(t, in, "findings --exporter-selector=app=other", 2, "Could not look: no node was seen", "No pod with the labels app=other")
	expect(t, in, "findings -l name=absent", 2, "no Linux node matches")
	expect(t, in, "findings -l !name -o json", 2, `"result": "could_not_look", "nodesSeen": 0`, `"exporter": "monitoring/exporter-c-password"`)

	hung := standin.Start(t, standin.Node{Name: "slow", Exporter: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })})
	expect(t, hung, "resizes --node-timeout=50ms", 2, "slow (monitoring/exporter-slow) Its exporter did not answer within 50ms")
}

func TestARefusalNamesThePermission(t *testing.T) {
	t.Parallel()
	in := standin.Start(t, serving(t, "good", recorded(t, "1.38.0-rc.0", "1-steady")))
	in.Forbid("/proxy")
	expect(t, in, "findings", 2, "monitoring/exporter-good", "get pods/proxy", "rbac.viewers")
	in.Forbid("/v1/pods")
	expect(t, in, "findings", 2, "list pods in all namespaces")
	in.Forbid("/nodes")
	expect(t, in, "findings", 1, "No findings on 1 node", "Any other node", "list nodes")
	expect(t, in, "inspect good", 0, "Node good")
}

func TestItCanBeTriedOnTheDemo(t *testing.T) {
	t.Parallel()
	in, url := standin.Start(t), " --url="+harness.Start(t, nil, "--demo").URL
	expect(t, in, "resizes"+url, 0, "demo-node", "deployment web")
	expect(t, in, "inspect shop/cache-0"+url, 0, "back to")
	expect(t, in, "inspect demo-node"+url, 0, "Example A1")
	expect(t, in, "inspect sessions-0"+url, 0, "Pod shop/sessions-0")
	expect(t, in, "inspect pod/sessions-0"+url, 0, "Pod shop/sessions-0")
	expect(t, in, "inspect absent"+url, 2, "pod absent is not on node demo-node")
	expect(t, in, "inspect node/other"+url, 2, `is on node "demo-node"`)
	for _, args := range []string{"findings", "resizes", "resizes --recent", "devices", "fit cpu=14", "inspect demo-node"} {
		shown := harness.RunCommand(t, command(t, in, strings.Fields(args+" -o wide"+url)...)).Stdout
		for line := range strings.SplitSeq(shown, "\n") {
			if text.Width(line) > 160 && !strings.HasPrefix(strings.TrimSpace(line), "kubectl ") {
				t.Errorf("%s: a line is %d columns wide: %s", args, text.Width(line), line)
			}
		}
	}
}

func TestAPodWithNoNamespaceIsInThatOfTheContext(t *testing.T) {
	t.Parallel()
	in := standin.Start(t, serving(t, "stuck", recorded(t, "1.35.4", "3-stuck")))
	config, err := clientcmd.LoadFromFile(in.Kubeconfig)
	harness.Must(t, err)
	config.Contexts[config.CurrentContext].Namespace = "shop"
	harness.Must(t, clientcmd.WriteToFile(*config, in.Kubeconfig))
	expect(t, in, "inspect web", 0, "Pod shop/web on stuck")
	expect(t, in, "inspect pod/web", 0, "Pod shop/web on stuck")
	expect(t, in, "inspect stuck", 0, "Node stuck")
	expect(t, in, "inspect node/web", 2, `no Linux node "web"`)
	in.Forbid("/v1/pods")
	expect(t, in, "inspect web", 0, "Pod shop/web on stuck", "Not seen without an exporter")
}
