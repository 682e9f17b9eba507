package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const maxContainers = 256

// manifest is as much of any object as leads to a pod's spec.
type manifest struct {
	Kind     string
	Metadata struct{ Name string }
	Items    []manifest
	Spec     struct {
		writtenSpec
		Template, JobTemplate *manifest
	}
	Template *manifest
}

// fromManifests passes over the objects that make no pod.
func fromManifests(name string, file io.Reader) (pods []snapshot.Pod, err error) {
	err = readDocuments(name, file, func(_ int, document []byte) (err error) {
		if bytes.Contains(document, []byte(`"containers"`)) { // other kinds have other types under the same keys
			pods, err = appendPods(pods, document)
		}
		return err
	})
	if err == nil && len(pods) == 0 {
		return nil, fmt.Errorf("%s has no Pod, and no workload with a pod template that lists containers", name)
	}
	return pods, err
}

func appendPods(pods []snapshot.Pod, document []byte) ([]snapshot.Pod, error) {
	var object manifest
	if err := json.Unmarshal(document, &object); err != nil {
		return nil, err
	}
	for _, item := range append(object.Items, object) {
		inner := &item
		for inner != nil && len(inner.Spec.Containers) == 0 {
			inner = cmp.Or(inner.Spec.Template, inner.Spec.JobTemplate, inner.Template)
		}
		if inner == nil {
			continue
		}
		if len(inner.Spec.Containers)+len(inner.Spec.InitContainers) > maxContainers {
			return nil, fmt.Errorf("a pod has more than the limit of %d containers", maxContainers)
		}
		pod, err := inner.Spec.pod(strings.Trim(strings.ToLower(item.Kind)+"/"+item.Metadata.Name, "/"))
		if err != nil {
			return nil, err
		}
		pods = append(pods, pod)
	}
	return pods, nil
}
