package simnode

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

const maxPatchSize = 64 << 10

// AcceptPatches serves on loopback what kubectl needs to resize one of the demo's pods, and writes a kubeconfig for it.
// It overwrites no file. The function that it returns stops serving and removes the kubeconfig.
func (d *Demo) AcceptPatches(kubeconfig string) (stop func() error, err error) {
	routes := http.NewServeMux()
	for route, discovery := range map[string]string{
		"/api":  `{"kind":"APIVersions","versions":["v1"]}`,
		"/apis": `{"kind":"APIGroupList","apiVersion":"v1","groups":[]}`,
		"/api/v1": `{"kind":"APIResourceList","groupVersion":"v1","resources":[` +
			`{"name":"pods","singularName":"pod","kind":"Pod","namespaced":true,"verbs":["get"]},` +
			`{"name":"pods/resize","kind":"Pod","namespaced":true,"verbs":["get","patch"]}]}`,
	} {
		routes.HandleFunc("GET "+route, func(w http.ResponseWriter, _ *http.Request) {
			answer(w, http.StatusOK, json.RawMessage(discovery))
		})
	}
	const podRoute = " /api/v1/namespaces/{namespace}/pods/{name}"
	routes.HandleFunc("GET"+podRoute, d.servePod)
	routes.HandleFunc("GET"+podRoute+"/resize", d.servePod)
	routes.HandleFunc("PATCH"+podRoute+"/resize", d.servePatch)
	address, stopServing, err := serveHTTP(anyLoopbackPort, nil, routes)
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(kubeconfig, os.O_WRONLY|os.O_CREATE|os.O_EXCL, readableByOwner)
	if err == nil {
		_, err = file.Write(kubeconfigFor("http://" + address))
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return nil, errors.Join(err, stopServing())
	}
	return func() error { return errors.Join(stopServing(), os.Remove(kubeconfig)) }, nil
}

func podOf(r *http.Request) string { return r.PathValue("namespace") + "/" + r.PathValue("name") }

func (d *Demo) servePod(w http.ResponseWriter, r *http.Request) {
	if pod := d.PodObject(podOf(r)); pod != nil {
		answer(w, http.StatusOK, pod)
	} else {
		answer(w, http.StatusNotFound, failure(http.StatusNotFound, "the demo has no pod "+podOf(r)))
	}
}

func (d *Demo) servePatch(w http.ResponseWriter, r *http.Request) {
	var patch corev1.Pod
	err := json.NewDecoder(io.LimitReader(r.Body, maxPatchSize)).Decode(&patch)
	if err == nil {
		err = d.patch(podOf(r), &patch.Spec, r.URL.Query().Has("dryRun"))
	}
	if err != nil {
		answer(w, http.StatusBadRequest, failure(http.StatusBadRequest, err.Error()))
		return
	}
	d.servePod(w, r)
}

// patch merges sizes into a pod's, with the API server's main checks. The demo's kubelet answers at its next step.
func (d *Demo) patch(pod string, spec *corev1.PodSpec, isDryRun bool) error {
	changes := slices.Concat(spec.InitContainers, spec.Containers)
	if spec.Resources != nil {
		changes = append(changes, corev1.Container{Name: WholePod, Resources: *spec.Resources})
	}
	d.playing.Lock()
	defer d.playing.Unlock()
	p, err := d.state(pod)
	if err != nil {
		return err
	}
	desired := maps.Clone(p.desired)
	for _, change := range changes {
		if err := p.mustHave(change.Name); err != nil {
			return err
		}
		size := desired[change.Name].merged(change.Resources)
		if min(size.CPURequest, size.CPULimit, size.MemoryRequest, size.MemoryLimit) < 0 ||
			size.CPULimit > 0 && size.CPURequest > size.CPULimit || size.MemoryLimit > 0 && size.MemoryRequest > size.MemoryLimit {
			return errors.New("a request must be between 0 and its limit")
		}
		desired[change.Name] = size
	}
	if desired.qosClass() != p.qosClass {
		return fmt.Errorf("a resize may not change the QoS class, which is %s", p.qosClass)
	}
	if isDryRun || maps.Equal(desired, p.desired) {
		return nil
	}
	d.patched[pod] = true
	return d.change(pod, WholePod, func(p *podState) {
		p.desired = desired
		p.generation++
		p.resizeAsked = d.now()
	})
}

func (s Size) merged(patch corev1.ResourceRequirements) Size {
	merge := func(list corev1.ResourceList, millicores, bytes *int64) {
		if quantity, isSet := list[corev1.ResourceCPU]; isSet {
			*millicores = quantity.MilliValue()
		}
		if quantity, isSet := list[corev1.ResourceMemory]; isSet {
			*bytes = quantity.Value()
		}
	}
	merge(patch.Requests, &s.CPURequest, &s.MemoryRequest)
	merge(patch.Limits, &s.CPULimit, &s.MemoryLimit)
	return s
}
