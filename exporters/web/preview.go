package web

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// preview answers ?namespace=NAME, with pod=NAME or workload=TYPE/NAME, and measure=true for what those pods use.
func (r Routes) preview(slots chan struct{}) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		query := request.URL.Query()
		chosen := snapshot.Selection{Namespace: query.Get("namespace"), Pod: query.Get("pod")}
		chosen.Workload.Type, chosen.Workload.Name, _ = strings.Cut(query.Get("workload"), "/")
		measure := query.Get("measure") == "true"
		if measure && (chosen.Namespace == "" || !chosen.IsNamed()) {
			http.Error(w, "measure=true is for one pod or workload; give namespace=NAME, and pod=NAME or workload=TYPE/NAME", http.StatusBadRequest)
			return
		}
		// The measurement waits without a slot. The excerpt copies each pod, so it is made only within one.
		var usage []snapshot.Usage
		if measure {
			usage = r.Measure(request.Context(), chosen)
		}
		measured := func(snap *snapshot.Snapshot, _ url.Values) (*snapshot.Snapshot, error) {
			part := snap.PreviewExcerpt(chosen)
			part.Usage = usage
			return part, nil
		}
		r.rendering(slots, "application/json", measured, r.JSON).ServeHTTP(w, request)
	})
}
