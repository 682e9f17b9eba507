package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	strictjson "sigs.k8s.io/json"

	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

const (
	maxContainers = 256
	// maxResources bounds the names in one list of requests or limits.
	maxResources = 32
	// maxSpecEntries bounds a spec's keys and list items, each of which can become a struct of some hundred bytes.
	maxSpecEntries = 50_000
)

// decode reads a value as the API server does: by exact names and, if strict, with none that is unknown.
func decode(value, into any, isStrict bool) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if mostEntries(text) > maxSpecEntries {
		return errors.New("it has more than the limit of 50,000 keys and list items in one pod")
	}
	unknown, err := strictjson.UnmarshalStrict(text, into)
	switch {
	case err != nil:
		return fmt.Errorf("%.300q", strings.TrimPrefix(err.Error(), "json: "))
	case isStrict && len(unknown) > 0:
		named := words.FirstOf(unknown, words.MaxNamesInSentence, func(err error) string { return words.Clip(err.Error(), words.MaxMessageRunes) })
		return fmt.Errorf("%s; check the spelling and the indentation", named)
	}
	return nil
}

// checkTemplate finds a field that is beside a spec, or in its metadata, and should not be.
func checkTemplate(template object) error {
	around := maps.Clone(template)
	for _, key := range []string{"apiVersion", "kind", "spec", "status"} {
		delete(around, key)
	}
	return decode(around, &struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
	}{}, true)
}

// decodeSpec returns a spec with the API server's defaults for its requests.
func decodeSpec(written object, isStrict bool) (*corev1.PodSpec, error) {
	if err := checkQuantities("", written); err != nil {
		return nil, err
	}
	var pod struct {
		Spec corev1.PodSpec `json:"spec"`
	}
	if err := decode(object{"spec": written}, &pod, isStrict); err != nil {
		return nil, err
	}
	spec := &pod.Spec
	switch {
	case len(spec.Containers) == 0:
		return nil, errors.New("its spec has no containers")
	case len(spec.Containers)+len(spec.InitContainers) > maxContainers:
		return nil, fmt.Errorf("it has more than the limit of %d containers", maxContainers)
	}
	if err := checkNodeAffinity(spec.Affinity); err != nil {
		return nil, err
	}
	return spec, setDefaults(spec)
}

func checkNodeAffinity(affinity *corev1.Affinity) error {
	if affinity == nil || affinity.NodeAffinity == nil {
		return nil
	}
	required := affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	if required == nil {
		return nil
	}
	if _, err := nodeaffinity.NewNodeSelector(required); err != nil {
		return fmt.Errorf("its node affinity is not valid: %.300q", err.Error())
	}
	return nil
}

// checkQuantities runs before decoding, which names no bad quantity, and would take hours over one such as 1e-999999999.
func checkQuantities(key string, value any) error {
	if items, isList := value.([]any); isList {
		for _, item := range items {
			if err := checkQuantities("", item); err != nil {
				return err
			}
		}
	}
	fields, _ := value.(object)
	isResourceList := key == "requests" || key == "limits" || key == "overhead"
	if isResourceList && len(fields) > maxResources {
		return fmt.Errorf("%s has more than the limit of %d resources", key, maxResources)
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		var err error
		switch {
		case isResourceList && !isResourceName(name):
			err = fmt.Errorf("%.80q is not a resource; use cpu, memory, ephemeral-storage, a name such as hugepages-2Mi or one such as example.com/gpu", name)
		case isResourceList, fields[name] != nil && ((key == "emptyDir" && name == "sizeLimit") || (key == "resourceFieldRef" && name == "divisor")):
			err = checkQuantity(name, fields[name])
		default:
			err = checkQuantities(name, fields[name])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func checkQuantity(name string, value any) error {
	text := strings.TrimSpace(fmt.Sprint(value))
	quantity, err := sizes.ParseQuantity(text)
	switch {
	case err != nil:
	case sizes.Amount(name, quantity) == snapshot.Unknown:
		err = sizes.ErrQuantityRange
	case snapshot.IsDevice(name) && quantity.CmpInt64(quantity.Value()) != 0:
		err = errors.New("devices are counted in whole numbers")
	}
	if err != nil {
		return fmt.Errorf("%s=%.80q: %w", name, text, err)
	}
	return nil
}

// isResourceName also takes storage, which the claim of an ephemeral volume requests.
func isResourceName(name string) bool {
	if size, isHugePages := strings.CutPrefix(name, corev1.ResourceHugePagesPrefix); isHugePages {
		_, err := sizes.ParseQuantity(size)
		return err == nil
	}
	return slices.Contains([]string{"cpu", "memory", "ephemeral-storage", "storage"}, name) || (snapshot.IsDevice(name) && validation.IsQualifiedName(name) == nil)
}

// setDefaults follows SetDefaults_Pod in pkg/apis/core/v1/defaults.go.
func setDefaults(spec *corev1.PodSpec) error {
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			if err := setRequests(&containers[i].Resources, nil); err != nil {
				return err
			}
		}
	}
	ofContainers := resourcehelper.AggregateContainerRequests(&corev1.Pod{Spec: *spec}, resourcehelper.PodResourcesOptions{})
	if len(ofContainers) > maxResources {
		return fmt.Errorf("it asks for more than the limit of %d resources", maxResources)
	}
	if spec.Resources != nil {
		if err := setRequests(spec.Resources, ofContainers); err != nil {
			return err
		}
	}
	for name, total := range resourcehelper.PodRequests(&corev1.Pod{Spec: *spec}, resourcehelper.PodResourcesOptions{}) {
		if sizes.Amount(string(name), total) == snapshot.Unknown {
			return fmt.Errorf("the total of %s: %w", name, sizes.ErrQuantityRange)
		}
	}
	return nil
}

// setRequests gives a limit with no request that request. For a whole pod, its containers' total comes first.
// Its errors follow validateResourceRequirements in pkg/apis/core/validation/validation.go.
func setRequests(resources *corev1.ResourceRequirements, ofContainers corev1.ResourceList) error {
	requests := corev1.ResourceList{}
	for name, limit := range resources.Limits {
		if total, found := ofContainers[name]; found && !snapshot.IsHugePages(string(name)) {
			limit = total
		}
		requests[name] = limit
	}
	maps.Copy(requests, resources.Requests)
	resources.Requests = requests
	for _, name := range slices.Sorted(maps.Keys(requests)) {
		request := requests[name]
		switch limit, hasLimit := resources.Limits[name]; {
		case name == corev1.ResourceStorage:
			return errors.New(`"storage" is not a resource of a pod; use ephemeral-storage`)
		case hasLimit && request.Cmp(limit) > 0:
			return fmt.Errorf("the request for %s is above its limit, which the API server refuses", name)
		case (snapshot.IsDevice(string(name)) || snapshot.IsHugePages(string(name))) && (!hasLimit || request.Cmp(limit) != 0):
			return fmt.Errorf("the request for %s needs a limit that equals it, or the API server refuses it", name)
		case request.Cmp(ofContainers[name]) < 0:
			return fmt.Errorf("the pod's request for %s is below its containers' total, which the API server refuses", name)
		}
	}
	return nil
}
