package words

import (
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/podresources/podresources-exporter/collector/kubelet/release"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// PatchCommand returns the kubectl command that asks for some sizes. It is empty if there are none, or if a name is not
// one that Kubernetes allows: a shell or kubectl could take such a name for something else.
func PatchCommand(pod snapshot.PodRef, sizes []snapshot.AdvisedSize, kubeletVersion string) string {
	if len(sizes) == 0 || slices.ContainsFunc(sizes, isMisnamed) || !IsPodName(pod) {
		return ""
	}
	subresource := " --subresource=resize"
	if release.Parse(kubeletVersion).Lacks(release.ResizeSubresource) {
		subresource = ""
	}
	return fmt.Sprintf("kubectl -n %s patch pod %s%s -p '%s'", pod.Namespace, pod.Name, subresource, Patch(sizes))
}

// Patch returns the strategic merge patch that asks for some sizes. It removes an amount that is Unset.
func Patch(sizes []snapshot.AdvisedSize) []byte {
	spec := map[string]any{}
	for _, advised := range sizes {
		if advised.Container == "" {
			spec["resources"] = resourcesOf(advised.Size)
			continue
		}
		list := "containers"
		if advised.Sidecar {
			list = "initContainers"
		}
		earlier, _ := spec[list].([]any)
		spec[list] = append(earlier, map[string]any{"name": advised.Container, "resources": resourcesOf(advised.Size)})
	}
	patch, _ := json.Marshal(map[string]any{"spec": spec}) // maps of strings always encode
	return patch
}

func resourcesOf(size snapshot.Size) map[string]map[string]any {
	resources := map[string]map[string]any{}
	for _, field := range snapshot.Fields() {
		if size[field] == snapshot.Unknown {
			continue
		}
		list := "requests"
		if field.IsLimit() {
			list = "limits"
		}
		if resources[list] == nil {
			resources[list] = map[string]any{}
		}
		resources[list][field.Resource()] = nil
		if size[field].IsSet() {
			resources[list][field.Resource()] = Amount(field, size[field])
		}
	}
	return resources
}

func isMisnamed(advised snapshot.AdvisedSize) bool {
	return advised.Container != "" && validation.IsDNS1123Label(advised.Container) != nil
}

// IsPodName reports whether Kubernetes allows a pod's namespace and name, which then need no quoting in a command.
func IsPodName(pod snapshot.PodRef) bool {
	return validation.IsDNS1123Label(pod.Namespace) == nil && validation.IsDNS1123Subdomain(pod.Name) == nil
}

// StopCommand returns the kubectl command that signals a container's main process. It is empty for a name that
// Kubernetes does not allow.
func StopCommand(pod snapshot.PodRef, container string) string {
	if !IsPodName(pod) || validation.IsDNS1123Label(container) != nil {
		return ""
	}
	return fmt.Sprintf("kubectl -n %s exec %s -c %s -- kill 1", pod.Namespace, pod.Name, container)
}
