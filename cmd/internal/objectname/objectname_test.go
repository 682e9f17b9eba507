package objectname_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/cmd/internal/objectname"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

func describe(name objectname.Name, err error) string {
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%s|%s|%s", name.Kind, name.Namespace, name.Name)
}

func TestNamesAreReadAsKubectlReadsThem(t *testing.T) {
	for _, test := range []struct{ arguments, namespace, want string }{
		{"web", "", "||web"},
		{"web", "shop", "|shop|web"},
		{"shop/web", "", "pod|shop|web"},
		{"shop/web", "other", "pod|shop|web"},
		{"pod/web", "", "pod||web"},
		{"Pods/web", "shop", "pod|shop|web"},
		{"po web", "shop", "pod|shop|web"},
		{"pod/web", "pod", "pod|pod|web"},
		{"node/a.example.com", "shop", "node||a.example.com"},
		{"deployment.apps/web", "shop", "deployment|shop|web"},
		{"jobs/worker-0", "", "pod|jobs|worker-0"},
		{"jobs/worker-0", "jobs", "pod|jobs|worker-0"},
		{"jobs/worker", "shop", `"jobs" is not a kind that this command takes; give one of: pod, node, deployment`},
		{"shop web", "", `"shop" is not a kind`},
		{"", "", "give a name"},
		{"/web", "", `"/web" names no pod`},
		{"shop/", "", `"shop/" names no pod`},
		{"shop/../..", "", "names no pod"},
		{"pod a b", "", "names no pod"},
		{"web", "a;b", `"a;b" is not the name of a namespace`},
	} {
		got := describe(objectname.Parse(strings.Fields(test.arguments), test.namespace, objectname.Pod, objectname.Node, objectname.Deployment))
		if got != test.want && (strings.Contains(test.want, "|") || !strings.Contains(got, test.want)) {
			t.Errorf("%q in %q: got %s, want %s", test.arguments, test.namespace, got, test.want)
		}
	}
}

func TestANameIsCompletedFromANode(t *testing.T) {
	pod := func(namespace, name string) snapshot.Pod {
		return snapshot.Pod{PodRef: snapshot.PodRef{Namespace: namespace, Name: name}}
	}
	snap := &snapshot.Snapshot{Node: "here", State: &snapshot.State{
		Pods:     []snapshot.Pod{pod("a", "db"), pod("a", "here"), pod("a", "web"), pod("b", "db")},
		Rejected: []snapshot.Pod{pod("a", "web"), pod("b", "late")},
		Findings: []snapshot.Finding{{Kind: snapshot.KindEvictedAfterResize, Pod: new(pod("b", "evicted").PodRef)}},
	}}
	for argument, want := range map[string]string{
		"web":        "pod|a|web",
		"pod/late":   "pod|b|late",
		"evicted":    "pod|b|evicted",
		"b/db":       "pod|b|db",
		"here":       "node||here",
		"node/here":  "node||here",
		"pod/here":   "pod|a|here",
		"absent":     "pod||absent",
		"db":         `the node has a pod db in each of the namespaces "a, b"; choose one with --namespace`,
		"node/there": `this exporter is on node "here", and not on there; ask that node's`,
	} {
		name, err := objectname.Parse([]string{argument}, "", objectname.Pod, objectname.Node)
		if err != nil {
			t.Fatal(err)
		}
		if got := describe(name.On(snap)); got != want {
			t.Errorf("%s: got %s, want %s", argument, got, want)
		}
	}
}

func FuzzANameNeedsNoQuoting(f *testing.F) {
	f.Add("pod/web", "shop")
	f.Add("shop/web", "")
	f.Fuzz(func(t *testing.T, argument, namespace string) {
		name, err := objectname.Parse([]string{argument}, namespace, objectname.Pod)
		if name.Namespace == "" {
			name.Namespace = "default"
		}
		if err == nil && !words.IsPodName(snapshot.PodRef{Namespace: name.Namespace, Name: name.Name}) {
			t.Errorf("%+v was accepted", name)
		}
	})
}
