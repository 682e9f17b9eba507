package deploy

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/podresources/podresources-exporter/test/harness"
)

type routedAlert struct {
	Labels map[string]string `json:"labels"`
}

func TestTheRouteGroupsEachAlertByItsWorkloadOrItsNode(t *testing.T) {
	t.Parallel()
	// Some of kubernetes-mixin's and node-mixin's alerts have names like ours.
	want := map[string][]string{"": {"KubeletDown", "KubeletTooManyPods", "NodeDiskIOSaturation"}}
	for _, group := range parseGroups(t, allRules(t, "")) {
		groupedBy := "node"
		if group.Name == "podresources-resizes" {
			groupedBy = "workload"
		}
		for _, r := range group.Rules {
			// PodResourcesExporterAbsent inhibits that one.
			if r.Alert != "" && r.Alert != "PodResourcesExporterMissing" {
				want[groupedBy] = append(want[groupedBy], r.Alert)
			}
		}
	}
	names := []string{"PodResourcesExporterMissing"}
	for _, grouped := range want {
		slices.Sort(grouped)
		names = append(names, grouped...)
	}

	alertmanager := harness.StartAlertmanager(t)
	postAlerts(t, alertmanager, names)
	harness.Eventually(t, func() error {
		if diff := cmp.Diff(want, alertsByGroupLabels(t, alertmanager)); diff != "" {
			return fmt.Errorf("groups (-want +got):\n%s", diff)
		}
		return nil
	})
}

func postAlerts(t *testing.T, alertmanager string, names []string) {
	t.Helper()
	var alerts []routedAlert
	for _, name := range names {
		alerts = append(alerts, routedAlert{map[string]string{"alertname": name, "node": "n1", "workload": "web", "pod": name}})
	}
	body, err := json.Marshal(alerts)
	harness.Must(t, err)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, alertmanager+"/api/v2/alerts", bytes.NewReader(body))
	harness.Must(t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	harness.Must(t, err)
	defer response.Body.Close()
	expect(t, "status", response.StatusCode, http.StatusOK)
}

func alertsByGroupLabels(t *testing.T, alertmanager string) map[string][]string {
	t.Helper()
	body, err := harness.Fetch(t.Context(), alertmanager+"/api/v2/alerts/groups?inhibited=false")
	harness.Must(t, err)
	var groups []struct {
		Labels map[string]string
		Alerts []routedAlert
	}
	harness.Must(t, json.Unmarshal([]byte(body), &groups))
	names := map[string][]string{}
	for _, group := range groups {
		key := strings.Join(slices.Sorted(maps.Keys(group.Labels)), ",")
		for _, alert := range group.Alerts {
			names[key] = append(names[key], alert.Labels["alertname"])
		}
		slices.Sort(names[key])
	}
	return names
}
