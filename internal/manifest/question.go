// Package manifest reads the pods that a person asks about, from arguments or from a file.
package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/podspec"
)

// Read returns the pods that a fit command asks about: one from arguments such as "cpu=2", or those of a file.
// The file "-" is standard input.
func Read(arguments []string, file string, stdin io.Reader) ([]snapshot.Pod, error) {
	switch {
	case (len(arguments) == 0) == (file == ""):
		return nil, errors.New("give either resources, such as cpu=2 memory=4Gi, or -f FILE")
	case file == "":
		pod, err := fromArguments(arguments)
		return []snapshot.Pod{pod}, err
	case file == "-":
		return fromManifests("standard input", stdin)
	}
	opened, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	return fromManifests(file, opened)
}

// fromArguments makes one container whose requests equal its limits.
func fromArguments(arguments []string) (snapshot.Pod, error) {
	amounts := writtenList{}
	for _, argument := range arguments {
		name, amount, found := strings.Cut(argument, "=")
		if !found {
			return snapshot.Pod{}, fmt.Errorf("%.80q is not RESOURCE=AMOUNT, such as cpu=2", argument)
		}
		if _, repeated := amounts[name]; repeated {
			return snapshot.Pod{}, fmt.Errorf("%.80q is given twice; give it once", name)
		}
		amounts[name] = amount
	}
	return (&writtenSpec{Containers: []writtenContainer{{Name: "main", Resources: writtenResources{Limits: amounts}}}}).pod("")
}

// writtenSpec is a pod's spec whose quantities are still text, so that an error can name one.
type writtenSpec struct {
	Containers, InitContainers []writtenContainer
	Resources                  writtenResources
	Overhead                   writtenList
	RuntimeClassName           string
	ResourceClaims             []any
}

type writtenContainer struct {
	Name          string
	RestartPolicy *corev1.ContainerRestartPolicy
	Resources     writtenResources
}

type writtenResources struct {
	Requests, Limits writtenList
	Claims           []any
}

// UnmarshalJSON refuses a misspelt key, which would otherwise ask for nothing and fit anywhere.
func (r *writtenResources) UnmarshalJSON(data []byte) error {
	type plain writtenResources
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	decoder.UseNumber()
	if err := decoder.Decode((*plain)(r)); err != nil {
		return fmt.Errorf("resources must be requests and limits: %w", err)
	}
	return nil
}

// writtenList has a string or a number for each resource.
type writtenList map[string]any

func (l writtenList) parse() (corev1.ResourceList, error) {
	list := corev1.ResourceList{}
	for _, name := range slices.Sorted(maps.Keys(l)) {
		text := strings.TrimSpace(fmt.Sprint(l[name]))
		quantity, err := podspec.ParseQuantity(text)
		switch {
		case !isResourceName(name):
			return nil, fmt.Errorf("%.80q is not a resource; use cpu, memory, ephemeral-storage, a name such as hugepages-2Mi or one such as example.com/gpu", name)
		case err == nil && podspec.Amount(name, quantity) == snapshot.Unknown:
			err = podspec.ErrQuantityRange
		case err == nil && snapshot.IsDevice(name) && quantity.CmpInt64(quantity.Value()) != 0:
			err = errors.New("devices are counted in whole numbers")
		}
		if err != nil {
			return nil, fmt.Errorf("%s=%.80q: %w", name, text, err)
		}
		list[corev1.ResourceName(name)] = quantity
	}
	return list, nil
}

func isResourceName(name string) bool {
	if size, isHugePages := strings.CutPrefix(name, corev1.ResourceHugePagesPrefix); isHugePages {
		_, err := podspec.ParseQuantity(size)
		return err == nil
	}
	return slices.Contains([]string{"cpu", "memory", "ephemeral-storage"}, name) || (snapshot.IsDevice(name) && validation.IsQualifiedName(name) == nil)
}

// parse gives a limit with no request that request, as the API server does.
func (r *writtenResources) parse() (parsed corev1.ResourceRequirements, err error) {
	if parsed.Limits, err = r.Limits.parse(); err != nil {
		return parsed, err
	}
	if parsed.Requests, err = r.Requests.parse(); err != nil {
		return parsed, err
	}
	for name, limit := range parsed.Limits {
		if request, found := parsed.Requests[name]; !found {
			parsed.Requests[name] = limit
		} else if request.Cmp(limit) > 0 {
			return parsed, fmt.Errorf("the request for %s is above its limit, which the API server refuses", name)
		}
	}
	return parsed, nil
}

func (s *writtenSpec) pod(name string) (pod snapshot.Pod, err error) {
	var spec corev1.PodSpec
	for i, written := range slices.Concat(s.InitContainers, s.Containers) {
		container, into := corev1.Container{Name: written.Name, RestartPolicy: written.RestartPolicy}, &spec.Containers
		if container.Resources, err = written.Resources.parse(); err != nil {
			return pod, err
		}
		if i < len(s.InitContainers) {
			into = &spec.InitContainers
		}
		*into, pod.Containers = append(*into, container), append(pod.Containers, podspec.Container(&container, i < len(s.InitContainers)))
	}
	if spec.Overhead, err = s.Overhead.parse(); err != nil {
		return pod, err
	}
	podLevel, err := s.Resources.parse()
	// A pod-level limit stands in for its request only where no container has one.
	for _, request := range podspec.Requests(&corev1.Pod{Spec: corev1.PodSpec{Containers: spec.Containers, InitContainers: spec.InitContainers}}).Desired {
		if s.Resources.Requests[request.Resource] == nil {
			delete(podLevel.Requests, corev1.ResourceName(request.Resource))
		}
	}
	spec.Resources = &podLevel
	pod.Name, pod.Sizes.Desired, pod.Requests = name, podspec.Size(&podLevel, snapshot.Unknown), podspec.Requests(&corev1.Pod{Spec: spec})
	pod.Status = &snapshot.PodStatus{RuntimeClass: s.RuntimeClassName, HasClaims: len(s.ResourceClaims) > 0}
	return pod, err
}
