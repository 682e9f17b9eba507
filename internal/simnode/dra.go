package simnode

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
)

const draPath = "/apis/resource.k8s.io/"

// draObjects is what the API server has of resource.k8s.io. It is never changed.
type draObjects struct {
	version string
	slices  []any
	// generation counts the calls of SetSlices.
	generation int
	// replaced is closed at the next.
	replaced chan struct{}
}

// SetSlices makes the API server serve one version of resource.k8s.io, such as "v1", with these ResourceSlices. It
// expires the open watches of them. With no version the server has no such group.
func (n *Node) SetSlices(version string, slices ...any) {
	a := n.api
	a.mu.Lock()
	defer a.mu.Unlock()
	close(a.conduct.dra.replaced)
	a.conduct.dra = draObjects{version, slices, a.conduct.dra.generation + 1, make(chan struct{})}
}

// DeviceTaint is a taint on one device of a Slice.
type DeviceTaint struct {
	Device string `json:"-"`
	Key    string `json:"key"`
	Effect string `json:"effect"`
}

// Slice returns a ResourceSlice of version v1 that is a whole pool. Each device is its name and its attributes.
func Slice(driver, pool string, devices map[string]map[string]any, taints ...DeviceTaint) map[string]any {
	type object = map[string]any
	var listed []object
	for _, name := range slices.Sorted(maps.Keys(devices)) {
		attributes := object{}
		for key, value := range devices[name] {
			attributes[key] = object{"string": value}
			if _, isInt := value.(int); isInt {
				attributes[key] = object{"int": value}
			}
		}
		device := object{"name": name, "attributes": attributes}
		if own := slices.DeleteFunc(slices.Clone(taints), func(taint DeviceTaint) bool { return taint.Device != name }); len(own) > 0 {
			device["taints"] = own
		}
		listed = append(listed, device)
	}
	return object{
		"metadata": object{"name": pool + "-" + driver},
		"spec":     object{"driver": driver, "pool": object{"name": pool, "generation": 1, "resourceSliceCount": 1}, "devices": listed},
	}
}

// GrantAdminAccess makes a claim one that has its device for admin access.
func (n *Node) GrantAdminAccess(namespace string, claim Claim) {
	n.api.adminClaims.Store(namespace+"/"+claim.Name, claim)
}

func (a *apiServer) serveSlices(w http.ResponseWriter, r *http.Request) {
	dra := a.currentConduct().dra
	version := strconv.Itoa(dra.generation)
	switch {
	case r.PathValue("version") != dra.version:
		answer(w, http.StatusNotFound, nil)
	case !isWatch(r):
		answer(w, http.StatusOK, map[string]any{"metadata": metav1.ListMeta{ResourceVersion: version}, "items": dra.slices})
	default:
		send := startWatch(w, r)
		if r.URL.Query().Get("resourceVersion") == version {
			select {
			case <-dra.replaced:
			case <-r.Context().Done():
				return
			}
		}
		_ = send(watch.Error, failure(http.StatusGone, errExpired.Error()))
	}
}

func (a *apiServer) serveClaim(w http.ResponseWriter, r *http.Request) {
	results := []map[string]any{}
	if stored, found := a.adminClaims.Load(r.PathValue("namespace") + "/" + r.PathValue("name")); found {
		claim, _ := stored.(Claim)
		results = append(results, map[string]any{"driver": claim.Driver, "pool": claim.Pool, "device": claim.Device, "adminAccess": true})
	}
	answer(w, http.StatusOK, json.RawMessage(fmt.Sprintf(`{"status":{"allocation":{"devices":{"results":%s}}}}`, mustJSON(results))))
}
