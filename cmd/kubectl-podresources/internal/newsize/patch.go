package newsize

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	yamlv2 "go.yaml.in/yaml/v2"
	"sigs.k8s.io/yaml"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	maxPatchBytes = 64 << 10
	patchExample  = `{"spec":{"containers":[{"name":"app","resources":{"limits":{"cpu":"2"}}}]}}`
)

// fromPatch reads a strategic merge patch. Its errors name keys and amounts, and no other value: that could be a secret.
func fromPatch(text string) (*Question, error) {
	if len(text) > maxPatchBytes {
		return nil, errors.New("--patch is larger than the limit of 64 KiB; give only the sizes")
	}
	// JSON may follow a tab, and YAML may not.
	if json.Valid([]byte(text)) {
		text = strings.TrimSpace(text)
	}
	asJSON, err := yaml.YAMLToJSONStrict([]byte(text))
	var document any
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(asJSON))
		decoder.UseNumber()
		err = decoder.Decode(&document)
	}
	if err != nil {
		return nil, errors.New("--patch is neither JSON nor YAML, or has a key twice; give one such as " + patchExample)
	}
	if !isOneDocument(text) {
		return nil, errors.New("--patch goes on after its end, as with a brace too many or a second document; give one such as " + patchExample)
	}
	if _, isObject := document.(map[string]any); !isObject {
		return nil, errors.New("--patch is no strategic merge patch, which kubectl patch takes by default; give one such as " + patchExample)
	}
	question := &Question{}
	if err := question.readPatch(document); err != nil {
		return nil, fmt.Errorf("--patch: %w", err)
	}
	if len(question.sizes) == 0 {
		return nil, errors.New("--patch has no request or limit; give one such as " + patchExample)
	}
	return question, nil
}

// isOneDocument looks at what follows the first document, which YAMLToJSONStrict passes over.
func isOneDocument(text string) bool {
	decoder := yamlv2.NewDecoder(strings.NewReader(text))
	for isFirst := true; ; isFirst = false {
		var document any
		if err := decoder.Decode(&document); err != nil {
			return errors.Is(err, io.EOF)
		}
		if !isFirst && document != nil {
			return false
		}
	}
}

// objectAt returns a value as an object that has none but some keys.
func objectAt(path string, value any, keys ...string) (map[string]any, error) {
	object, isObject := value.(map[string]any)
	if !isObject {
		return nil, fmt.Errorf("%s must be an object", path)
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		// kubectl adds the order of a list to the patches that it makes, which changes nothing.
		if !slices.Contains(keys, key) && !strings.HasPrefix(key, "$setElementOrder/") {
			return nil, fmt.Errorf("it changes more than sizes: %.80q in %s; keep only the requests and limits of cpu and memory", key, path)
		}
	}
	return object, nil
}

func (q *Question) readPatch(document any) error {
	top, err := objectAt("the pod", document, "spec")
	if err != nil {
		return err
	}
	spec, err := objectAt("spec", top["spec"], "resources", "initContainers", "containers")
	if err != nil {
		return err
	}
	if resources, found := spec["resources"]; found {
		if err := q.readResources("spec.resources", resources, snapshot.AdvisedSize{}); err != nil {
			return err
		}
	}
	for _, list := range []string{"initContainers", "containers"} {
		if containers, found := spec[list]; found {
			if err := q.readContainers(list, containers); err != nil {
				return err
			}
		}
	}
	return nil
}

func (q *Question) readContainers(list string, value any) error {
	containers, isList := value.([]any)
	if !isList {
		return fmt.Errorf("spec.%s must be a list", list)
	}
	for i, item := range containers {
		path := fmt.Sprintf("spec.%s[%d]", list, i)
		container, err := objectAt(path, item, "name", "resources")
		if err != nil {
			return err
		}
		name, _ := container["name"].(string)
		if name == "" {
			return fmt.Errorf("%s needs the container's name", path)
		}
		if slices.ContainsFunc(q.sizes, func(earlier snapshot.AdvisedSize) bool { return earlier.Container == name }) {
			return fmt.Errorf("the container %.80q is given twice; give it once", name)
		}
		asked := snapshot.AdvisedSize{Container: name, Sidecar: list == "initContainers"}
		if err := q.readResources(path+".resources", container["resources"], asked); err != nil {
			return err
		}
	}
	return nil
}

// readResources adds a container, or the whole pod, if the patch gives it some request or limit.
func (q *Question) readResources(path string, value any, asked snapshot.AdvisedSize) error {
	resources, err := objectAt(path, value, "requests", "limits")
	if err != nil {
		return err
	}
	for _, list := range []string{"requests", "limits"} {
		if amounts, found := resources[list]; found {
			if err := readAmounts(&asked.Size, path, list, amounts); err != nil {
				return err
			}
		}
	}
	if asked.Size != (snapshot.Size{}) {
		q.sizes = append(q.sizes, asked)
	}
	return nil
}

// readAmounts reads null as Unset, since it removes an amount, or all of a list.
func readAmounts(size *snapshot.Size, path, list string, value any) error {
	if value == nil {
		value = map[string]any{snapshot.ResourceCPU: nil, snapshot.ResourceMemory: nil}
	}
	amounts, err := objectAt(path+"."+list, value, snapshot.ResourceCPU, snapshot.ResourceMemory)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(amounts)) {
		field, err := fieldOf(list, name)
		if err != nil {
			return err
		}
		switch amount := amounts[name].(type) {
		case nil:
			size[field] = snapshot.Unset
		case string, json.Number:
			size[field], err = readAmount(name, fmt.Sprint(amount))
		default:
			err = fmt.Errorf("%s.%s.%s must be an amount, such as 500m or 1Gi", path, list, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
