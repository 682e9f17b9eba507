package prometheus

import (
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func TestCompactSizesHaveEachValueOfARestingPodOnce(t *testing.T) {
	whole := snapshot.Size{snapshot.CPURequest: 500, snapshot.CPULimit: 1000}
	for _, test := range []struct {
		name      string
		allocated snapshot.Size
		want      []string
	}{
		{"both are allocated", whole, []string{"allocated_limits", "allocated_requests"}},
		{"only the status tells, which has no limits", snapshot.Size{snapshot.CPURequest: 500}, []string{"allocated_requests", "desired_limits"}},
		{"the kubelet cannot resize", snapshot.Size{}, []string{"desired_limits", "desired_requests"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			sizes := snapshot.Sizes{Desired: whole, Allocated: test.allocated, Actual: whole}
			pod := snapshot.Pod{Sizes: sizes, Containers: []snapshot.Container{{Name: "app", Sizes: sizes}}}
			snap := &snapshot.Snapshot{Node: "n", State: &snapshot.State{Pods: []snapshot.Pod{pod}}}
			text := scrape(t, NewHandler(Config{Node: "n", Snapshot: func() *snapshot.Snapshot { return snap }, CompactSizes: true}), "")
			for _, level := range []string{"container", "pod"} {
				var got []string
				for _, match := range regexp.MustCompile(`(?m)^podresources_`+level+`_(\w+_(?:requests|limits))\{`).FindAllStringSubmatch(text, -1) {
					got = append(got, match[1])
				}
				slices.Sort(got)
				if diff := cmp.Diff(test.want, got); diff != "" {
					t.Errorf("the %s's series (-want +got):\n%s", level, diff)
				}
			}
		})
	}
}
