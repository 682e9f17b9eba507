package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	maxManifestBytes = 4 << 20
	maxContainers    = 256
)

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

// fromManifests reads YAML or JSON documents, and passes over the objects that make no pod.
func fromManifests(name string, file io.Reader) (pods []snapshot.Pod, err error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxManifestBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(text) > maxManifestBytes {
		return nil, fmt.Errorf("%s is larger than the limit of 4 MiB; give the one workload's manifest", name)
	}
	decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(text), len(text))
	for number := 1; ; number++ {
		var document json.RawMessage
		if err = decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		}
		if err == nil && bytes.Contains(document, []byte(`"containers"`)) { // other kinds have other types under the same keys
			pods, err = appendPods(pods, document)
		}
		if err != nil {
			return nil, fmt.Errorf("%s, document %d: %w", name, number, err)
		}
	}
	if len(pods) == 0 {
		return nil, fmt.Errorf("%s has no Pod, and no workload with a pod template that lists containers", name)
	}
	return pods, nil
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
