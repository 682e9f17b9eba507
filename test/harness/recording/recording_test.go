package recording_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/recording"
)

func TestPlayingAStepLeavesNothingOfTheOneBefore(t *testing.T) {
	steps, err := recording.All()
	harness.Must(t, err)
	if len(steps) < 43 {
		t.Fatalf("got %d steps, want at least 43", len(steps))
	}
	node := harness.StartNode(t)
	var earlier []string
	for _, step := range steps {
		harness.Must(t, step.Play(node))

		want := map[string]string{}
		for path, content := range step.Files {
			if !strings.HasSuffix(path, "/") {
				want[path] = string(content)
			}
		}
		if diff := cmp.Diff(want, filesUnder(t, node.Root())); diff != "" || len(want) == 0 {
			t.Errorf("%s has %d files (-recorded +played):\n%s", step, len(want), diff)
		}

		var present []string
		for _, pod := range step.Pods {
			key := pod.Namespace + "/" + pod.Name
			present = append(present, key)
			if played := node.PodObject(key); played == nil || played.UID != pod.UID || played.Spec.NodeName != node.Name() {
				t.Errorf("%s: pod %s was played as %v", step, key, played)
			}
		}
		for _, key := range earlier {
			if !slices.Contains(present, key) && node.PodObject(key) != nil {
				t.Errorf("%s still has pod %s", step, key)
			}
		}
		earlier = present
	}
}

func filesUnder(t *testing.T, root string) map[string]string {
	t.Helper()
	files := map[string]string{}
	harness.Must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		files[strings.TrimPrefix(path, root)] = string(content)
		return err
	}))
	return files
}

func TestEventsEndWhereTheLastStepDoes(t *testing.T) {
	for _, release := range []string{"1.29.4", "1.31.4", "1.32.3", "1.33.4", "1.34.3", "1.37.2"} {
		events, err := recording.Events(release)
		harness.Must(t, err)
		last, err := recording.Load(release, "6-drifted")
		harness.Must(t, err)
		if !slices.IsSortedFunc(events, func(a, b recording.Event) int { return a.At.Compare(b.At) }) {
			t.Errorf("%s: the events are out of order", release)
		}

		node := harness.StartNode(t)
		for _, event := range events {
			event.Play(node)
		}
		for _, pod := range last.Pods {
			played := node.PodObject(pod.Namespace + "/" + pod.Name)
			if played == nil || !cmp.Equal(played.Spec, pod.Spec) {
				t.Errorf("%s: the events leave %s as %v", release, pod.Name, played)
			}
		}
		if node.PodObject("shop/hog") != nil {
			t.Errorf("%s: the deleted pod is still there", release)
		}
		if web := node.PodObject("shop/web"); !strings.Contains(web.String(), recording.Canary) {
			t.Errorf("%s: shop/web has lost its canary", release)
		}
	}
}
