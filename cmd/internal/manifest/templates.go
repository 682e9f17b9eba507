package manifest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/podresources/podresources-exporter/collector/kubelet/admission"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

const maxTemplates = 256

// object is a JSON object. A value of the wrong type reads as absent, since any kind may use any key.
type object = map[string]any

func child(value any, keys ...string) any {
	for _, key := range keys {
		parent, _ := value.(object)
		value = parent[key]
	}
	return value
}

func textAt(value any, keys ...string) string {
	text, _ := child(value, keys...).(string)
	return text
}

// place is where a value is in its workload.
type place struct {
	// kind is in lower case.
	kind, namespace, name, apiVersion string
	path                              []string
	replicas                          int
}

func (p place) at(key string) place {
	p.path = append(p.path, key)
	return p
}

// key returns the last step of the path, in lower case.
func (p place) key() string {
	if len(p.path) == 0 {
		return ""
	}
	return strings.ToLower(p.path[len(p.path)-1])
}

// String leaves out the steps that every workload has, so that a Deployment's template is just "deployment/web".
func (p place) String() string {
	steps := slices.DeleteFunc(slices.Clone(p.path), func(key string) bool { return key == "spec" || key == "template" || key == "jobTemplate" })
	path := strings.ReplaceAll(strings.Join(steps, "."), ".[", "[")
	return strings.TrimSpace(words.Clip(strings.Trim(p.kind+"/"+p.name, "/"), 2*words.MaxNameRunes) + " " + words.Clip(path, 2*words.MaxNameRunes))
}

// object chooses the pods that the workload has, in any namespace if it names none.
func (p place) object() snapshot.Selection {
	if p.kind == "pod" {
		return snapshot.Selection{Namespace: p.namespace, Pod: p.name}
	}
	return snapshot.Selection{Namespace: p.namespace, Workload: snapshot.Workload{Type: p.kind, Name: p.name}}
}

// finder collects the pod templates of a file.
type finder struct{ admission.Question }

// addDocument takes the items of a List for documents of their own.
func (f *finder) addDocument(document any, position string) error {
	kind := textAt(document, "kind")
	if items, isList := child(document, "items").([]any); isList && (kind == "" || strings.HasSuffix(kind, "List")) {
		for i, item := range items {
			if fields, isObject := item.(object); isObject && fields["kind"] == nil {
				fields["kind"] = strings.TrimSuffix(kind, "List") // as the API server sends a PodList
			}
			if err := f.addDocument(item, fmt.Sprint("item ", i+1, " of ", words.Name(position))); err != nil {
				return err
			}
		}
		return nil
	}
	before := len(f.Pods)
	root := placeOf(document, 1)
	err := f.search(document, root)
	if len(f.Pods) == before {
		f.WithoutPods = append(f.WithoutPods, cmp.Or(root.String(), position))
	}
	return err
}

func placeOf(workload any, replicas int) place {
	return place{
		kind: strings.ToLower(textAt(workload, "kind")), apiVersion: textAt(workload, "apiVersion"), replicas: replicas,
		namespace: textAt(workload, "metadata", "namespace"),
		name:      cmp.Or(textAt(workload, "metadata", "name"), textAt(workload, "metadata", "generateName")),
	}
}

func (f *finder) search(value any, at place) error {
	switch value := value.(type) {
	case object:
		if len(at.path) > 0 && textAt(value, "kind") != "" && textAt(value, "metadata", "name") != "" {
			at = placeOf(value, at.replicas) // an object that another carries
		}
		return f.searchObject(value, at)
	case []any:
		for i, item := range value {
			if err := f.search(item, at.at("["+cmp.Or(textAt(item, "name"), textAt(item, "groupName"), strconv.Itoa(i))+"]")); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *finder) searchObject(value object, at place) error {
	if err := checkWorkload(value, at); err != nil {
		return fmt.Errorf("%q: %w", at, err)
	}
	isNamedTemplate := strings.Contains(at.key(), "template") || strings.Contains(at.key(), "sizes")
	switch spec, _ := value["spec"].(object); {
	case at.isBuiltInTemplate() || (len(at.path) == 0 && at.kind == "" && spec != nil && namesContainers(spec)):
		return f.add(at, value, spec, true)
	case len(at.path) > 0 && (runsImages(spec) || (isNamedTemplate && namesContainers(spec))):
		if !isNamedTemplate {
			value = nil // its other fields are its own
		}
		// Knative puts fields of its own among the pod's.
		return f.add(at, value, spec, !strings.HasPrefix(at.apiVersion, "serving.knative.dev/"))
	case len(at.path) > 1 && runsImages(value) && value["containers"] != nil:
		// A kind's own spec.containers, as a Prometheus has, patches pods that the file does not describe.
		return f.add(at, nil, value, isNamedTemplate)
	}
	for _, key := range slices.Sorted(maps.Keys(value)) {
		if key == "metadata" || key == "status" {
			continue
		}
		inner := at.at(key)
		inner.replicas = min(at.replicas*copiesOf(value, key, at), maxReplicas)
		if err := f.search(value[key], inner); err != nil {
			return err
		}
	}
	return nil
}

// runsImages reports whether an object has a list of containers, even under a misspelt key.
func runsImages(spec object) bool {
	for key, value := range spec {
		items, _ := value.([]any)
		if isLikeContainers(key) && slices.ContainsFunc(items, func(item any) bool {
			return child(item, "image") != nil || child(item, "resources", "limits") != nil || child(item, "resources", "requests") != nil
		}) {
			return true
		}
	}
	return false
}

func namesContainers(spec object) bool {
	_, hasContainers := spec["containers"]
	_, hasContainer := spec["container"]
	return hasContainers || hasContainer
}

// isLikeContainers allows for one letter that is missing, added or wrong, and for two that are swapped.
func isLikeContainers(key string) bool {
	const right = "containers"
	key = strings.ToLower(key)
	var start, end int
	for start < min(len(key), len(right)) && key[start] == right[start] {
		start++
	}
	for start+end < min(len(key), len(right)) && key[len(key)-1-end] == right[len(right)-1-end] {
		end++
	}
	return max(len(key), len(right))-start-end <= 2
}

// add takes a spec, and the template around it if that is to be checked too.
func (f *finder) add(at place, template, written object, isStrict bool) error {
	if len(f.Pods) == maxTemplates {
		return fmt.Errorf("it has more than the limit of %d pod templates; give the one workload's manifest", maxTemplates)
	}
	err := checkTemplate(template)
	if err != nil {
		return fmt.Errorf("%q: %w", at, err)
	}
	spec, err := decodeSpec(written, isStrict)
	if err != nil {
		return fmt.Errorf("%q: %w", at, err)
	}
	if at.kind == "daemonset" {
		at.replicas = admission.EachNode
		spec.Tolerations = append(spec.Tolerations, daemonSetTolerations()...)
	}
	pod := admission.NewPod(spec)
	pod.Name = at.String()
	pod.Object = at.object()
	pod.Replicas = at.replicas
	f.Pods = append(f.Pods, pod)
	return nil
}
